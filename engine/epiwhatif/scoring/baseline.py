"""The forecast to beat: same as last week, give or take the series' own past changes."""

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.outlook import even_levels
from epiwhatif.core.series import CaseSeries
from epiwhatif.scoring.origins import periods_a_week, regroup

BASELINE = "same as last week"
DRAWS = 201
LEAST_CHANGES = 3


def baseline_draws(series: CaseSeries, horizon: int) -> Floats:
    """A daily series repeats its last seven days, so that it keeps its weekday pattern."""
    counts, week = series.counts.clip(0), periods_a_week(series)
    if series.period == "irregular" and series.total_days >= 7:
        counts = regroup(series, counts, np.arange(series.total_days, -1, -7)[::-1])
    last_week = np.array([_latest(counts[day - week :: -week], counts) for day in range(week)])
    # In square roots: a winter's changes, added to a summer's count, would be too easy to beat.
    spreads = [_spread(np.sqrt(counts), lag) for lag in range(week, horizon + week, week)]
    ahead = np.arange(horizon)
    roots = np.sqrt(last_week[ahead % week]) + np.array(spreads)[ahead // week].T
    return np.asarray(np.minimum(roots.clip(0) ** 2, series.quantity.ceiling))


def _latest(same_weekday_backwards: Floats, counts: Floats) -> float:
    candidates = np.concatenate([same_weekday_backwards, counts[::-1], [0.0]])
    return float(candidates[~np.isnan(candidates)][0])


def _spread(counts: Floats, lag: int) -> Floats:
    """Evenly spaced quantiles of past changes over `lag` periods, taken in both directions."""
    for shorter in range(min(lag, len(counts) - 1), 0, -1):
        changes = counts[shorter:] - counts[:-shorter]
        changes = changes[~np.isnan(changes)]
        if len(changes) >= (LEAST_CHANGES if shorter > 1 else 1):
            levels = even_levels(DRAWS)
            # A series too short for this lag is scaled up as a random walk would be.
            return np.asarray(np.quantile([changes, -changes], levels) * np.sqrt(lag / shorter))
    return np.zeros(DRAWS)

"""Where a backtest cuts a series, and the counts that each forecast is then held to."""

from dataclasses import dataclass

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.given import is_whole
from epiwhatif.core.series import CaseSeries
from epiwhatif.scoring.vintages import published_lengths

MOST_ORIGINS = 200
LEAST_PUBLISHED_ORIGINS = 6
"""With this many publications to start from, a backtest keeps to them."""
GUIDE_SPLIT = (0.36, 0.30)
"""The calibration guide's shares for training and validation. The rest is the test."""


@dataclass(frozen=True)
class Origin:
    """Fit to the first `periods`, and forecast `horizon` more."""

    periods: int
    horizon: int
    block: str = ""


def periods_a_week(series: CaseSeries) -> int:
    return 7 if series.period == "day" else 1


def rolling_origins(series: CaseSeries, horizon: int, count: int) -> list[Origin]:
    """Up to `count` cuts, evenly spread and at least a week apart."""
    if not (is_whole(count) and 1 <= count <= MOST_ORIGINS):
        raise InputError(f"A backtest takes from 1 to {MOST_ORIGINS} origins, got {count!r}.")
    week, least = periods_a_week(series), _least_periods(series)
    # Skip the zeros before an outbreak: there is nothing to fit in them.
    start = min(int(np.argmax(series.counts > 0)), len(series) - least - 1)
    first = start + max(least, min(5 * week, (len(series) - start) // 3))
    latest = len(series) - min(horizon, max(1, (len(series) - first) // 3))
    room = max(0, latest - first) // week + 1
    cuts = np.linspace(max(first, latest), first, min(int(count), room))
    return [Origin(int(cut), horizon) for cut in _on_publications(series, cuts.round())]


def _on_publications(series: CaseSeries, cuts: Floats) -> Ints:
    """Move cuts to where a publication ended, since only those were ever forecast from."""
    lengths = np.unique(published_lengths(series))
    lengths = lengths[(cuts.min() <= lengths) & (lengths <= cuts.max())]
    if not len(lengths):
        return np.unique(cuts).astype(np.int64)
    room = min(len(lengths), (lengths[-1] - lengths[0]) // periods_a_week(series) + 1)
    if room >= min(len(cuts), LEAST_PUBLISHED_ORIGINS):
        cuts = np.linspace(lengths[-1], lengths[0], min(len(cuts), room))
    moved = lengths[np.abs(lengths - cuts[:, None]).argmin(axis=1)]
    return np.unique(np.where(cuts < lengths[0], cuts, moved)).astype(np.int64)


def split_origins(series: CaseSeries, shares: tuple[float, float] = GUIDE_SPLIT) -> list[Origin]:
    """Train, then validate; train on both, then test."""
    if not (np.shape(shares) == (2,) and min(shares) > 0 and sum(shares) < 1):
        raise InputError(
            "Give two shares, for training and validation. They must be above 0 and sum to under 1."
        )
    train, validation = shares
    least = _least_periods(series)
    first, second = round(train * len(series)), int((train + validation) * len(series) + 1e-9)
    if not least <= first < second < len(series):
        raise InputError(
            f"That split leaves too few counts: training needs {least}, and validation and test "
            "one each. Give training a larger share, or use rolling origins."
        )
    unit = series.future_edges(1)[1]

    def periods(start: int, stop: int) -> int:
        days = series.edges[stop] - series.edges[start]
        return max(1, int(days // unit)) if series.period == "irregular" else stop - start

    return [
        Origin(first, periods(first, second), "validation"),
        Origin(second, periods(second, len(series)), "test"),
    ]


def _least_periods(series: CaseSeries) -> int:
    least = 7 if series.period == "day" else 3
    if len(series) <= least:
        raise InputError(
            f"A backtest needs at least {least + 1} counts, some to fit and some to forecast, and "
            f"this series has {len(series)}. Come back when more have been reported."
        )
    return least


def outcomes(series: CaseSeries, origin: Origin) -> Floats:
    """What was reported in each forecast period. NaN where there is nothing fair to score."""
    counts = np.where((series.counts < 0) | series.incomplete, np.nan, series.counts)
    if series.bounds is not None:  # One suppressed cell in a large sum hardly matters.
        counts[np.ptp(series.bounds, axis=1) > counts / 5] = np.nan
    if series.period == "irregular":
        edges = series.edges[origin.periods] + series.future_edges(origin.horizon)
        return regroup(series, counts, edges)
    later = counts[origin.periods : origin.periods + origin.horizon]
    return np.pad(later, (0, origin.horizon - len(later)), constant_values=np.nan)


def regroup(series: CaseSeries, counts: Floats, edges: Ints) -> Floats:
    """`counts` moved into other periods, each report spread evenly over its days."""
    if series.prevalence:
        return np.interp(edges[1:], series.edges[1:], counts, left=np.nan, right=np.nan)
    days = np.diff(series.edges)
    adds = series.quantity.adds_over_time
    daily = np.pad(
        np.repeat(counts / days if adds else counts, days),
        (0, max(0, edges[-1] - series.total_days)),
        constant_values=np.nan,
    )
    return np.add.reduceat(daily[: edges[-1]], edges[:-1]) / (1 if adds else np.diff(edges))

"""A report far below the course of the series is more likely late than true."""

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.series import CaseSeries

TAIL, SCALE = 4, 0.75
"""The log of final over expected is Student's, with this scale in units of `completeness_sd`."""
MOMENTUM = 0.3
"""The share of the last week's growth that is expected to go on."""
RECENT_WEEKS = 26
LEAST_SURPRISE = 0.05
UNSEEN_BATCHES, BATCH_SIZE = 2, 0.2
"""After n publications, a batch is held back with a chance of 2 / (n + 2), by this mean log."""
_BATCHES = -BATCH_SIZE * np.log1p(-(np.arange(50) + 0.5) / 50)
_ERRORS = np.sinh(np.linspace(-4, 4, 81))


def allow_for_shortfall(series: CaseSeries, share: Floats, sd: Floats) -> tuple[Floats, Floats]:
    """`share` and `sd` by Bayes' rule, given how each corrected value follows those before it.

    Both the error and the series' own moves have heavy tails. So an ordinary move changes almost
    nothing, and a sudden drop is put down to lateness as far as this series' revisions allow.
    """
    surprise, noise = _surprises(series, share)
    at = np.flatnonzero((sd > 0) & np.isfinite(surprise))
    prior = _student(_ERRORS / SCALE) * np.gradient(_ERRORS)
    weights = prior * _student((surprise[at, None] + sd[at, None] * _ERRORS) / noise[at, None])
    weights /= weights.sum(axis=1, keepdims=True)
    shift = weights @ _ERRORS
    spread = (weights * np.abs(_ERRORS - shift[:, None])).sum(axis=1)
    share, sd = share.copy(), sd.copy()
    share[at] *= np.exp(-shift * sd[at])
    sd[at] *= spread / np.average(np.abs(_ERRORS), weights=prior)
    return share, sd


def held_back(series: CaseSeries, levels: Floats, at: Ints) -> Floats:
    """(levels, periods `at`): quantiles of the log of what a batch that was held back will add.

    A short archive has yet to see a large hospital miss a deadline, so its usual revisions
    understate the risk. The chance halves with each week of age, and a sudden drop raises it.
    """
    added = np.zeros((len(levels), len(at)))
    if series.revisions is None or series.completeness_sd is None:
        return added
    share, sd = series.lateness
    surprise, noise = _surprises(series, share)
    # A count gets no more complete while no new file comes.
    today = min(series.total_days, series.revisions.published[-1] + 1)
    weeks_old = (today - series.edges[1:]).clip(0) // 7
    chances = UNSEEN_BATCHES / (len(series.revisions.published) + UNSEEN_BATCHES) * 0.5**weeks_old
    for column, period in enumerate(at):
        fits = _student((surprise[period] + np.append(0, _BATCHES)) / np.hypot(noise, sd)[period])
        odds = np.append(
            1 - chances[period], np.full(len(_BATCHES), chances[period] / len(_BATCHES))
        )
        below = np.cumsum(odds * np.nan_to_num(fits, nan=1))
        added[:, column] = np.append(0, _BATCHES)[np.searchsorted(below, levels * below[-1])]
    return added


def _surprises(series: CaseSeries, share: Floats) -> tuple[Floats, Floats]:
    """How far each corrected value's log is from its course, and the usual size of that."""
    values, week = series.counts, 7 if series.period == "day" else 1
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.where(values > 0, np.log(values / share), np.nan)
    change = np.append(np.full(week, np.nan), logs[week:] - logs[:-week])[: len(logs)]
    lately = np.convolve(np.append(np.full(week, np.nan), change), np.ones(week) / week, "valid")
    surprise = change - MOMENTUM * lately[:-1]
    earlier = surprise[np.isfinite(surprise)][-RECENT_WEEKS * week : -1]
    if len(earlier) < 3 or series.period == "irregular":
        return np.full(len(values), np.nan), np.ones(len(values))
    # Wider than the usual move, since a turning point must not be taken for lateness.
    usual = max(1.5 * np.abs(earlier).mean(), LEAST_SURPRISE)
    return surprise, np.sqrt(usual**2 + series.quantity.is_count / values.clip(1))


def _student(x: Floats) -> Floats:
    return np.asarray((1 + x**2 / TAIL) ** (-(TAIL + 1) / 2))

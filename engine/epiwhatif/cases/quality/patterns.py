"""What a reader of the series should know before fitting it: corrections, backlogs and waves."""

import numpy as np

from epiwhatif.cases.account import Account, figure, many
from epiwhatif.cases.choices import listed
from epiwhatif.cases.quality.observations import repairs
from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.series import CaseSeries

_SMOOTHING_DAYS, _TROUGH, _LEAST_SHARE, _LEAST_CASES = 21, 0.5, 0.08, 20


def pattern_notes(series: CaseSeries) -> list[str]:
    counts, found, account = series.counts, repairs(series), Account()
    if (negative := np.flatnonzero(counts < 0)).size:
        largest = negative[counts[negative].argmin()]
        account.note(
            f"{many(len(negative), 'negative correction')}, the largest {figure(-counts[largest])} "
            f"on {_days(series, np.array([largest]))}. The fit sets each against the excess that "
            "it cancels, or else skips it.",
            "corrections",
        )
    if found.backlog.any():
        account.note(
            f"Probable backlog on {_days(series, np.flatnonzero(found.backlog))}: far above the "
            "counts around it. It stays in the table, but the fit skips it.",
            "backlog",
        )
    if paused := int((found.joins_next & ~(np.nan_to_num(counts) != 0)).sum()):
        account.note(
            f"{many(paused, 'period')} with a zero or no count seem to be reported with the next "
            "count, so the fit takes them together.",
            "pauses",
        )
    if found.awaited.any():
        account.note(
            "The series ends in zeros after large counts. The fit takes them as not yet in.",
            "awaited",
        )
    days = np.diff(series.edges)
    levels = np.where(found.backlog, np.nan, counts.clip(0))
    if series.quantity.is_count:
        waves = count_waves(np.repeat(levels / days, days), _LEAST_CASES)
    else:
        waves = count_waves(np.repeat(levels, days), 0)
    if waves > 1:
        account.note("The series has several waves.", "waves")
    return account.notes


def _days(series: CaseSeries, periods: Ints) -> str:
    ends = series.table["end"].iloc[periods]
    return listed([f"{end:%Y-%m-%d}" if series.dated else f"day {end}" for end in ends], 5)


def count_waves(daily: Floats, least: float) -> int:
    """The sizeable rises of the smoothed curve, each after a fall to half of the peak before it."""
    known = np.flatnonzero(~np.isnan(daily))
    if len(known) < 2 * _SMOOTHING_DAYS:
        return 1
    filled = (
        daily if len(known) == len(daily) else np.interp(np.arange(len(daily)), known, daily[known])
    )
    so_far = np.append(0, filled.cumsum())
    smooth = so_far[_SMOOTHING_DAYS::7] - so_far[:-_SMOOTHING_DAYS:7]
    least = max(_LEAST_SHARE * smooth.max(), least)
    waves, peak, trough, rising = 0, 0.0, 0.0, False
    for value in smooth.tolist():
        if not rising and value >= max(least, trough / _TROUGH):
            waves, rising, peak = waves + 1, True, value
        elif rising and value < peak * _TROUGH:
            rising, trough = False, value
        if value > peak:
            peak = value
        if value < trough:
            trough = value
    return waves

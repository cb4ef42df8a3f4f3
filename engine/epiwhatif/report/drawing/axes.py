"""Round ends and ticks for the axes of a chart that we draw ourselves."""

import datetime as dt
import math
from collections.abc import Iterator

from epiwhatif.core.words import short_day_text

MOST_TICKS = 9
# For each round top of an axis, within a power of ten, the gap between its ticks.
_GAPS = {1.5: 0.25, 2: 0.5, 3: 0.5, 4: 1, 5: 1, 6: 1, 8: 2, 10: 2}


def value_ticks(highest: float) -> list[float]:
    """From zero to the first round number above `highest`."""
    power = 10.0 ** math.floor(math.log10(highest))
    top = next((top for top in _GAPS if top * power > highest), 10)
    return [k * _GAPS[top] * power for k in range(round(top / _GAPS[top]) + 1)]


def time_ticks(
    origin: dt.date | int, first: int, last: int, most: int = MOST_TICKS
) -> dict[int, str]:
    """Labels for some of the days from `first` to `last`, which count from `origin`."""
    for ticks in _choices(origin, first, last):
        if len(ticks) <= most:
            break
    return dict(list(ticks.items())[:: math.ceil(len(ticks) / most) or 1])


def _choices(origin: dt.date | int, first: int, last: int) -> Iterator[dict[int, str]]:
    """Ever sparser ticks."""
    if not isinstance(origin, dt.date):
        for gap in (step * 10**power for power in range(9) for step in (1, 2, 5)):
            days = range(first + -(origin + first) % gap, last + 1, gap)
            yield {day: f"Day {origin + day}" for day in days}
        return
    for gap in (1, 2, 7, 14):
        # In step with the data's last day, on which its weeks end.
        if len(days := range(first + (-1 - first) % gap, last + 1, gap)) <= MOST_TICKS:
            yield {day: short_day_text(origin + dt.timedelta(day), False) for day in days}
    start, end = origin + dt.timedelta(first), origin + dt.timedelta(last)
    years = range(start.year, end.year + 1)
    for gap in (1, 2, 3, 6, 12):
        dates = (dt.date(year, month, 1) for year in years for month in range(1, 13, gap))
        yield {
            (date - origin).days: f"{date:%b %Y}" if gap > 1 else short_day_text(date, False)
            for date in dates
            if start <= date <= end
        }

"""Which weeks make up the season, or the wave, that a series is in."""

import calendar
import math

import numpy as np
import pandas as pd

from epiwhatif.api.questions.blocks import block_edges, in_blocks
from epiwhatif.core.series import CaseSeries

FIRST_MONTH = {"north": 10, "south": 4}
"""Respiratory seasons are counted from about week 40, and half a year from that in the south."""
LEAD_IN_DAYS = 28
"""This close to a season's start, the season in question is the coming one."""
YEARLY = 0.35
"""The correlation with a year earlier above which a series is taken to have seasons."""
WAVE_FOLD, SHALLOW_FOLD = 2.5, 1.5
"""A trough parts two waves if the series rises this many times above it on both sides.
Where a year has had no such trough, a shallow one will do."""


def calendar_season(series: CaseSeries, hemisphere: str | None) -> tuple[int, int] | None:
    """Its first day and the day after its last, from the series' day 0. None if it has none."""
    if not series.dated:
        return None
    month = FIRST_MONTH.get(str(hemisphere)) or _quietest_month(series)
    if month is None:
        return None
    soon = series.labels([series.total_days + LEAD_IN_DAYS])[0]
    first = pd.Timestamp(year=soon.year - (soon.month < month), month=month, day=1)
    start = series.day_of(first)
    return start, start + 365 + calendar.isleap(first.year + (month > 2))


def _log_levels(series: CaseSeries) -> pd.Series:
    """By the last day of each week or month. A few cases are no wave."""
    edges = block_edges(series)
    values = pd.Series(in_blocks(series, series.counts[None, :], edges)[0], edges[1:] - 1)
    floor = 3 if series.quantity.is_count else values.max() / 100 + 1e-300
    return pd.Series(np.log(values + floor))


def _quietest_month(series: CaseSeries) -> int | None:
    """Where the seasons part, for a series that has repeated itself over at least two years."""
    if series.total_days < 2 * 365:
        return None
    year = 12 if series.period == "month" else 52
    logs = _log_levels(series)
    logs -= logs.rolling(year, center=True, min_periods=year // 2).mean()
    pairs = pd.concat([logs, logs.shift(year)], axis=1).dropna()
    if len(pairs) < year or not pairs.corr("spearman").to_numpy()[0, 1] > YEARLY:
        return None
    months = pd.DatetimeIndex(series.labels(logs.index.to_numpy())).month
    by_month = logs.groupby(months).mean()
    return int(by_month.index[int(by_month.argmin())])


def wave_start(series: CaseSeries) -> int:
    """The first day of the latest wave: the last deep trough, or else the series' start."""
    # Irregular reports come in bursts, and the lull between two is no trough.
    weeks = 5 if series.period == "irregular" else 2
    levels = pd.Series(np.exp(_log_levels(series))).dropna().rolling(weeks, min_periods=1).mean()
    start = _last_trough(levels, WAVE_FOLD)
    if series.total_days - start > 365:
        return max(start, _last_trough(levels, SHALLOW_FOLD))
    return start


def _last_trough(levels: pd.Series, fold: float) -> int:
    start, highest, lowest, trough, fallen = 0, -math.inf, math.inf, 0, False
    for day, level in zip(levels.index, levels, strict=True):
        if fallen and level > lowest * fold:
            start, highest, fallen = trough, -math.inf, False
        if level > highest and not fallen:
            highest = lowest = level
        if level <= lowest:
            lowest, trough = level, int(day) - 6
        fallen = fallen or lowest < highest / fold
    return start

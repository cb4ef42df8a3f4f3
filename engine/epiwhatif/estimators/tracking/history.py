"""A series of any period as the even steps that the network reads, and its neighbours' trend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from epiwhatif.cases.quality.observations import Observations, observations
from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.series import CaseSeries
from epiwhatif.estimators.tracking.weekday import weekday_multipliers
from epiwhatif.networks.forecaster.inputs import (
    KEPT_WEEKS,
    group_trend,
    pseudo_count_scale,
)
from epiwhatif.networks.forecaster.network import WEEKS_AHEAD

LEAST_COMPLETENESS = 0.6
LEAST_PLACES = 3  # One neighbour's noise would pass for a shared trend.
MONTHS_AHEAD = 8


@dataclass(frozen=True, kw_only=True)
class History:
    """Every array ends on the data's last day. Steps are weeks, or months for a monthly series.

    A rate, share or concentration is in pseudo-counts, so that its unit cannot matter.
    """

    seen: Observations
    scale: float  # counts for each of the series' own units
    rates: Floats  # reports per day, or the stock for prevalence
    weekday: Floats
    steps: Floats
    coming: Ints  # (steps, 2): start and stop of the steps ahead, from the day after the data
    units: Floats  # each coming step's total over the network's value for it


@dataclass(frozen=True)
class Neighbours:
    """How a group of places has moved, up to one place's last day."""

    trend: Floats
    places: int
    silent_steps: int  # at the end, in which none of them has reported


@lru_cache(maxsize=256)  # A batch asks twice: for the neighbours' trend, and for the fit.
def history_of(series: CaseSeries) -> History:
    seen, is_count = observations(series), series.quantity.is_count
    if not is_count and not series.prevalence:  # A level holds for however long its period is.
        periods = (seen.stop - seen.start) / series.usual_days
        seen = replace(seen, low=seen.low * periods, high=seen.high * periods)
    rates = _daily_rates(series, seen)[-7 * KEPT_WEEKS :]
    daily, monthly = series.period == "day", series.period == "month"
    if series.period in ("week", "month"):
        edges = series.edges - series.total_days + len(rates)
        edges, ahead = (
            edges[edges >= 0],
            series.future_edges(MONTHS_AHEAD if monthly else WEEKS_AHEAD),
        )
    else:
        edges = np.arange(len(rates), -7, -7)[::-1].clip(0)
        ahead = 7 * np.arange(WEEKS_AHEAD + 1)
    snapshots = series.prevalence and not daily
    step_days = 1.0 if snapshots else series.usual_days if monthly else 7.0

    def steps(weekday: Floats) -> Floats:
        return step_days * _step_means(rates, weekday, edges, 1 if snapshots else 3)

    weekday = np.ones(len(rates))
    scale = 1.0 if is_count or not len(seen) else pseudo_count_scale(steps(weekday))
    rates *= scale
    if daily and not series.prevalence:
        weekday = weekday_multipliers(rates)
    coming = np.column_stack([ahead[1:] - 1 if snapshots else ahead[:-1], ahead[1:]])
    return History(
        seen=replace(seen, low=seen.low * scale, high=seen.high * scale),
        scale=scale,
        rates=rates,
        weekday=weekday,
        steps=steps(weekday),
        coming=coming,
        units=np.diff(coming)[:, 0] / step_days,
    )


def weeks_up_to(series: CaseSeries, last_day: int, weeks: int) -> Floats:
    """Its weekly totals, the last of which ends on its day `last_day`, even past its end."""
    history = history_of(series)
    days = (
        np.arange(last_day + 1 - 7 * weeks, last_day + 1) - series.total_days + len(history.rates)
    )
    inside = (days >= 0) & (days < len(history.rates))
    days = days.clip(0, len(history.rates) - 1)
    rates, edges = np.where(inside, history.rates[days], np.nan), 7 * np.arange(weeks + 1)
    return 7 * _step_means(rates, history.weekday[days], edges, 3)


def _daily_rates(series: CaseSeries, seen: Observations) -> Floats:
    rates = np.full(series.total_days, np.nan)
    # A week's shortfall has been measured, or typed. A day's soon outweighs its count.
    least = LEAST_COMPLETENESS if series.period == "day" and len(seen) else 0
    usable = seen.completeness >= (least and min(least, np.median(seen.completeness)))
    counts, stop = (seen.count / seen.completeness)[usable], seen.stop[usable]
    lengths = np.ones_like(stop) if series.prevalence else stop - seen.start[usable]
    days = np.repeat(stop - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    rates[days] = np.repeat(counts / lengths, lengths)
    return rates


def _step_means(rates: Floats, weekday: Floats, edges: Ints, least_days: int) -> Floats:
    known = np.isfinite(rates)
    days, weight, total = (
        np.add.reduceat(values, edges[:-1])
        for values in (1.0 * known, weekday * known, np.nan_to_num(rates))
    )
    enough = (days >= min(least_days, days.max())) & (days > 0)
    return np.where(enough, total / weight.clip(1e-9), np.nan)


def neighbours(group: Sequence[CaseSeries]) -> list[Neighbours | None]:
    """For each series, the trend of all that keep its calendar. None where those are too few."""
    ends = [_last_day(series) for series in group]
    calendars = [
        (series.period == "month", series.dated, end if series.period == "month" else end % 7)
        for series, end in zip(group, ends, strict=True)
    ]
    found: list[Neighbours | None] = [None] * len(group)
    for calendar in set(calendars):
        members = [index for index, own in enumerate(calendars) if own == calendar]
        if len(members) < LEAST_PLACES:
            continue
        steps = [history_of(group[index]).steps[-208:] for index in members]
        behind = [(max(ends[other] for other in members) - ends[index]) // 7 for index in members]
        width = max(len(own) + late for own, late in zip(steps, behind, strict=True))
        table = np.full((len(members), width), np.nan)
        for row, own, late in zip(table, steps, behind, strict=True):
            row[width - late - len(own) : width - late] = own
        trend = group_trend(table)
        for index, late in zip(members, behind, strict=True):
            silent = silent_at_end(table[:, : width - late])
            found[index] = Neighbours(trend[:, : width - late].copy(), len(members), silent)
    return found


def silent_at_end(rows: Floats) -> int:
    """How many of the last columns hold no value."""
    reported = np.flatnonzero(np.isfinite(np.atleast_2d(rows)).any(axis=0))
    return int(rows.shape[-1] - 1 - reported.max(initial=-1))


def _last_day(series: CaseSeries) -> int:
    last = series.table["end"].iloc[-1]
    return int(last.toordinal() if series.dated else last)

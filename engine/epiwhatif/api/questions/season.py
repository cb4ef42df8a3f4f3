"""The season's questions, answered from joint paths: its peak, its total and its end."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from epiwhatif.api.questions.blocks import block_edges, in_blocks, periods_from
from epiwhatif.api.questions.nowcast import nowcast
from epiwhatif.api.questions.season_span import calendar_season, wave_start
from epiwhatif.api.questions.trend import Range
from epiwhatif.cases.quality.observations import repairs
from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import Outlook
from epiwhatif.core.series import CaseSeries, When
from epiwhatif.outlook.forecast import forecast
from epiwhatif.scoring.origins import periods_a_week

DAYS_AHEAD, MOST_DAYS_AHEAD = 182, 371
QUIET_DAYS = 42
"""An outbreak has ended with its last case before this many days without one."""
LEAST_COVERED = 0.75
"""The share of its weeks that an earlier season must have, to be compared."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Season:
    """A season, or the latest wave of a series without seasons, week by week.

    A monthly series has months in place of weeks. Counts are added over each week, and all else
    is averaged.

    Attributes
    ----------
    series
        The series that was fitted.
    edges
        Week k covers the days from `edges[k]` up to `edges[k + 1]`, from the series' day 0.
    draws
        (draws, weeks): the weeks so far, with late reports allowed for, and then the forecast.
    is_yearly
        Whether it is a season of the calendar, and not just the latest wave.
    """

    series: CaseSeries
    edges: Ints
    draws: Floats
    totals: Floats | None
    """Each draw's count over all the weeks. None for what cannot be added."""
    is_yearly: bool
    is_steady: bool = False
    """Whether the fit holds transmission as it is, with no season and no change in behaviour."""

    @cached_property
    def ends(self) -> pd.Index:
        """Each week's last day."""
        return self.series.labels(self.edges[1:] - 1).rename("end")

    @property
    def weeks_so_far(self) -> int:
        return int((self.edges[1:] <= self.series.total_days).sum())

    @cached_property
    def peak_week(self) -> pd.Series:
        """Each week's chance of being the highest. The first wins a tie."""
        _, chances = peak_of(self.draws)
        return pd.Series(chances, self.ends, name="chance")

    @property
    def chance_peak_passed(self) -> float:
        """That no coming week is higher than the highest so far."""
        return float(self.peak_week.iloc[: self.weeks_so_far].sum())

    @cached_property
    def peak_height(self) -> Range:
        return Range.of(peak_of(self.draws)[0])

    @cached_property
    def coming_peak_height(self) -> Range | None:
        """In the draws whose peak is still ahead."""
        ahead = np.nan_to_num(self.draws, nan=-1).argmax(axis=1) >= self.weeks_so_far
        return Range.of(peak_of(self.draws[ahead])[0]) if ahead.any() else None

    @cached_property
    def total(self) -> Range | None:
        """From the first week to the last."""
        return None if self.totals is None else Range.of(self.totals)

    @cached_property
    def end_week(self) -> pd.Series:
        """Each week's chance of holding the last case before six weeks without one.

        What the chances lack of 1 is that of no such end within these weeks.
        """
        ended = self._last_weeks[self._last_weeks >= 0]
        chances = np.bincount(ended, minlength=len(self.ends)) / len(self.draws)
        return pd.Series(chances, self.ends, name="chance")

    @cached_property
    def final_size(self) -> Range | None:
        """The count up to that end, in the draws that have one."""
        if self.totals is None or not (ended := self._last_weeks >= 0).any():
            return None
        later = np.arange(len(self.ends)) > self._last_weeks[:, None]
        return Range.of((self.totals - np.nansum(self.draws * later, axis=1))[ended])

    @cached_property
    def _last_weeks(self) -> Ints:
        """Each draw's last week with a case, or -1 if it does not end."""
        if not self.series.quantity.is_count:
            return np.full(len(self.draws), -1)
        weeks = np.arange(len(self.ends))
        quiet = math.ceil(QUIET_DAYS / np.diff(self.edges).mean() - 0.1)
        last_case = np.maximum.accumulate(np.where(self.draws >= 0.5, weeks, -1), axis=1)
        over = (weeks - last_case >= quiet) & (last_case >= 0) & (weeks >= self.weeks_so_far - 1)
        return np.where(over.any(axis=1), last_case[np.arange(len(over)), over.argmax(axis=1)], -1)

    @cached_property
    def earlier(self) -> pd.DataFrame:
        """The same weeks of the file's earlier years: a row a week, and a column a season."""
        series, columns = self.series, {}
        comparable = series.dated and self.edges[-1] - self.edges[0] <= MOST_DAYS_AHEAD + 7
        for years in range(self.edges[0] // 365 + 1, 0, -1) if comparable else ():
            week = 1 if series.period == "month" else 7
            edges = self.edges - week * round(years * 365.25 / week)
            values = in_blocks(series, series.counts[None, :], edges)[0]
            values[(edges[:-1] < -3) | (edges[1:] > series.total_days)] = np.nan
            if np.isfinite(values).mean() >= LEAST_COVERED and np.nanmax(values) > 0:
                columns[self._name(edges)] = values
        return pd.DataFrame(columns, self.ends)

    @property
    def name(self) -> str:
        """Such as 2024-25, or empty for a wave."""
        return self._name(self.edges) if self.is_yearly else ""

    def _name(self, edges: Ints) -> str:
        first, last = self.series.labels([edges[1] + 7, edges[-1] - 1])
        one_year = first.month <= 4 if self.is_yearly else first.year == last.year
        return f"{first.year}" if one_year else f"{first.year}-{(first.year + 1) % 100:02}"

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row for each earlier season: its peak and total, and the chance of exceeding each."""
        earlier, heights = self.earlier, peak_of(self.draws)[0]
        table = pd.DataFrame({"peak": earlier.max()}).rename_axis("season")
        table["chance_higher_peak"] = [(heights > peak).mean() for peak in table["peak"]]
        if self.totals is not None:
            table["total"] = earlier.interpolate(limit_direction="both").sum()
            table["chance_higher_total"] = [(self.totals > each).mean() for each in table["total"]]
        return table


def peak_of(draws: Floats) -> tuple[Floats, Floats]:
    """Each draw's highest week, and each week's chance of being it. The first wins a tie."""
    known = np.nan_to_num(draws, nan=-1)
    wins = np.bincount(known.argmax(axis=1), minlength=draws.shape[1])
    return known.max(axis=1), wins / len(draws)


def season(fit: Fit, first: When | None = None, last: When | None = None) -> Season:
    """The peak, total and end of the season that a fit is in.

    Parameters
    ----------
    fit
        From `fit`.
    first, last
        Days in the first and last weeks. By default the season starts in October for `north`, in
        April for `south`, or in the quietest month of a series that repeats yearly. Otherwise it
        is the latest wave. It runs to the season's end, but at most 26 weeks past the data.

    Returns
    -------
    Season
    """
    if not isinstance(fit, Fit):
        raise InputError("season takes a Fit: pass your series to fit first.")
    series = fit.series
    start, stop, is_yearly = _span(fit, first, last)
    days = 30 if series.period == "month" else 7
    blocks = max(1, -(-(stop - series.total_days) // days) - (days == 30 and last is None))
    return _from_paths(forecast(fit, blocks * periods_a_week(series)), start, stop, is_yearly)


def _span(fit: Fit, first: When | None, last: When | None) -> tuple[int, int, bool]:
    series = fit.series
    usual, reach = calendar_season(series, fit.settings.season), series.total_days + DAYS_AHEAD
    start, stop = usual or (wave_start(series), reach)
    if usual and series.period != "month":
        stop -= 6  # The week in which the next season starts belongs to that one.
    start = start if first is None else series.day_of(first)
    stop = min(stop, reach) if last is None else series.day_of(last) + 1
    if not max(start, 0) < stop <= series.total_days + MOST_DAYS_AHEAD:
        raise InputError(
            "Give the season's first day and then its last. It must end after the data starts, "
            "and within a year after the data ends."
        )
    chosen = first is not None and series.dated and stop - start <= MOST_DAYS_AHEAD
    return start, stop, usual is not None or chosen


def _from_paths(outlook: Outlook, start: int, stop: int, is_yearly: bool) -> Season:
    fit, series, week = outlook.fit, outlook.fit.series, periods_a_week(outlook.fit.series)
    adds = series.quantity.adds_over_time
    past = block_edges(series)
    past = past[max(0, int(np.searchsorted(past, start, "right")) - 1) :]
    # The days before the first whole week belong to the total, though to no week.
    periods = periods_from(series, 0 if start < past[0] else past[0])
    recent = nowcast(fit, max(periods, 1)).draws  # A season may begin after the data.
    blocks = outlook.horizon // week
    coming = outlook.draws[:, : blocks * week].reshape(len(outlook.draws), blocks, week)
    draws = np.hstack([in_blocks(series, recent, past), coming.sum(2) if adds else coming.mean(2)])
    edges = np.append(past, series.total_days + outlook.edges[week::week])
    kept = np.flatnonzero((edges[1:] > start) & (edges[:-1] < stop))
    if not len(kept):
        raise InputError("That season holds no whole week of the data or the forecast.")
    totals = None
    if adds:
        is_past = kept < len(past) - 1
        totals = draws[:, kept[~is_past]].sum(axis=1)
        if is_past.any():
            totals += _total(series, recent, edges[kept[is_past][-1] + 1])
    return Season(
        series=series,
        edges=edges[kept[0] : kept[-1] + 2],
        draws=draws[:, kept],
        totals=totals,
        is_yearly=is_yearly,
        is_steady=not any(part.forecast_days for part in fit.parts),
    )


def _total(series: CaseSeries, recent: Floats, stop: int) -> Floats:
    """All that was reported up to `stop`, backlogs and corrections too, and what is still due."""
    last = slice(len(series) - recent.shape[1], None)
    counts, joins = series.counts[last], repairs(series).joins_next[last]
    values = np.where(joins | (counts < 0), counts, recent)
    return np.asarray(np.nansum(values[:, series.edges[:-1][last] < stop], axis=1))

"""The forecast hubs' calendar and file format.

Horizon 0 is the week that ends on the reference date, and only earlier weeks may be used.
"""

import datetime as dt
from calendar import SATURDAY
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from epiwhatif.api.questions.blocks import in_blocks, periods_from
from epiwhatif.api.questions.nowcast import nowcast
from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.given import as_day
from epiwhatif.core.outlook import Outlook, quantiles
from epiwhatif.core.series import CaseSeries
from epiwhatif.outlook.forecast import forecast
from epiwhatif.scoring.origins import periods_a_week

WEEK = dt.timedelta(days=7)
DEFAULT_WEEKS, MOST_WEEKS_LATE, MOST_SEASON_WEEKS = 4, 12, 53
TARGETS = {
    "influenza": "wk inc flu hosp",
    "covid-19": "wk inc covid hosp",
    "rsv": "wk inc rsv hosp",
}


@dataclass(frozen=True, eq=False)
class Paths:
    """Draws by week: `draws` is (draws, weeks), and `ends` has each week's last day."""

    ends: pd.Index
    draws: Floats

    def at(self, ends: pd.Index) -> Floats:
        return np.asarray(self.draws[:, self.ends.get_indexer(ends)], np.float64)


def default_target(pathogen: str | None) -> str:
    return TARGETS.get(str(pathogen).strip().lower(), "wk inc case")


def as_date(reference: dt.date | str) -> dt.date:
    with suppress(InputError):
        if isinstance(day := as_day(reference), dt.date):
            return day
    raise InputError(f"Write the reference date as 2025-01-18, not {reference}.")


def as_season(weeks: Sequence[dt.date | str] | None) -> tuple[dt.date, dt.date] | None:
    if weeks is None:
        return None
    days = [] if isinstance(weeks, str) else [as_day(week) for week in weeks]
    match days:
        case [dt.date() as first, dt.date() as last]:
            return first, last
    raise InputError("Give the season as two dates: the ends of its first and last weeks.")


def suits_a_hub(series: CaseSeries) -> bool:
    return series.dated and series.period != "month" and not series.prevalence


def reading_before(reference: dt.date | None, reading: Mapping[str, Any]) -> dict[str, Any]:
    """Reading options under which later rows cannot even sway the reader's guesses."""
    if reference is None or reading.get("end") is not None:
        return dict(reading)
    return {**reading, "end": reference - WEEK}


def known_before(reference: dt.date, series: CaseSeries) -> CaseSeries:
    """The periods that end before the reference date's week starts."""
    if not suits_a_hub(series):
        raise InputError("Hubverse output needs new counts with dates, by day or by week.")
    published = series.revisions.published if series.revisions else [np.inf]
    if published[0] <= series.day_of(reference) < published[-1]:
        series = series.as_of(reference)
    periods = int(np.searchsorted(series.edges[1:] - 1, series.day_of(reference - WEEK), "right"))
    if periods == 0:
        raise InputError(f"It has no counts from before the week ending {reference}.")
    series = series if periods == len(series) else series.head(periods)
    days_late = _days_late(reference, series)
    # Weekly counts bring their own weeks. Days are summed into the hubs', which end on a Saturday.
    if series.period == "day" and (days_short := (SATURDAY - reference.weekday()) % 7):
        raise InputError(
            f"The reference date {reference} is a {reference:%A}, but the hubs' weeks end on a "
            f"Saturday. Give {reference + dt.timedelta(days_short)} for that week."
        )
    if series.period != "day" and days_late % 7:
        raise InputError(
            f"The reference date {reference} is a {reference:%A}, but the counts' last period "
            f"ends on a {series.last_end:%A}. Give the last day of a week."
        )
    return series


def _days_late(reference: dt.date, series: CaseSeries) -> int:
    return series.day_of(reference - WEEK) - (series.total_days - 1)


def week_ends(reference: dt.date, horizons: Sequence[int]) -> pd.DatetimeIndex:
    days = np.datetime64(reference) + 7 * np.asarray(horizons, np.int64)
    return pd.DatetimeIndex(days.astype("datetime64[us]"), name="end")


def season_horizons(reference: dt.date, first: dt.date, last: dt.date) -> range:
    """The horizons of the weeks that end on `first`, on `last` and between."""
    for day in (first, last):
        if (day - reference).days % 7:
            raise InputError(
                f"The season's week {day} ends on a {day:%A}, but the reference date is a "
                f"{reference:%A}. Give the last day of each week."
            )
    horizons = range((first - reference).days // 7, (last - reference).days // 7 + 1)
    if not horizons or max(-horizons[0], horizons[-1], len(horizons)) > MOST_SEASON_WEEKS:
        raise InputError(
            "Give the season's first week and then its last. They must be within a year of each "
            "other, and of the reference date."
        )
    return horizons


def weekly_paths(fit: Fit, reference: dt.date, horizons: range) -> tuple[Outlook, Paths]:
    """The outlook, and these weeks: nowcast where the counts reach, and forecast after."""
    series = fit.series
    days_late, week = _days_late(reference, series), periods_a_week(series)
    if days_late > 7 * MOST_WEEKS_LATE:
        raise InputError(
            f"The counts end on {series.last_end:%Y-%m-%d}, over {MOST_WEEKS_LATE} "
            f"weeks before the reference date {reference}. Check the date."
        )
    # In periods from the first after the data.
    start, stop = (days_late * week // 7 + week * at for at in (horizons.start, horizons.stop))
    outlook = forecast(fit, max(stop, week))
    draws = outlook.draws[:, max(start, 0) : stop]
    if start < 0:
        draws = np.hstack([_reported(fit, -start), draws])
    return outlook, Paths(week_ends(reference, horizons), by_week(series, draws))


def by_week(series: CaseSeries, draws: Floats) -> Floats:
    """Days are added into whole weeks, or averaged if they are rates, shares or people ill."""
    week = periods_a_week(series)
    weeks = draws.shape[1] // week
    days = draws[:, : weeks * week].reshape(len(draws), weeks, week)
    values = days.sum(axis=2) if series.quantity.adds_over_time else days.mean(axis=2)
    return np.asarray(values, np.float32)


def _reported(fit: Fit, periods: int) -> Floats:
    """(draws, periods) up to the data's end, once all reports are in. Before the data is zero."""
    series = fit.series
    edges = series.total_days + np.arange(-periods, 1) * (7 // periods_a_week(series))
    draws = nowcast(fit, periods_from(series, edges[0])).draws
    if series.period == "irregular":
        draws = in_blocks(series, draws, edges)
    return np.pad(np.nan_to_num(draws), ((0, 0), (periods - draws.shape[1], 0)))


def quantile_values(places: Sequence[Floats], levels: Sequence[float], whole: bool) -> Floats:
    """(places, weeks, levels). Counts are whole, so their quantiles are too."""
    values = np.array([quantiles(draws, levels).T for draws in places])
    return values.round().astype(np.int64) if whole else values


def output_rows(
    reference: dt.date,
    target: str,
    output_type: str,
    locations: Sequence[Any],
    horizons: Sequence[int] | None,
    ids: Sequence[Any],
    values: Floats,
) -> pd.DataFrame:
    """The hubs' eight columns, from values by place, week and id. A peak has no horizons."""
    place, week, item = np.indices(values.shape).reshape(3, -1)
    ends = [None] if horizons is None else week_ends(reference, horizons).strftime("%Y-%m-%d")
    return pd.DataFrame(
        {
            "reference_date": reference.isoformat(),
            "target": target,
            "horizon": pd.array([None], "Int64")[week]
            if horizons is None
            else np.asarray(horizons)[week],
            "target_end_date": pd.Index(ends, dtype="str")[week],
            "location": pd.Index(locations)[place],
            "output_type": output_type,
            "output_type_id": pd.Index(ids)[item],
            # Draws are kept in single precision, whose last digits are noise.
            "value": _significant(values.ravel()) if output_type != "pmf" else values.ravel(),
        }
    )


def _significant(values: Floats, digits: int = 6) -> Floats:
    if values.dtype.kind == "i":
        return values
    scale = 10.0 ** (digits - 1 - np.floor(np.log10(values.clip(1e-30))))
    return np.asarray((values * scale).round() / scale)

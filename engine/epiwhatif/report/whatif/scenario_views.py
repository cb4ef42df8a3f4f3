"""What the chart of scenarios shows: its views, and the numbers of each."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.words import (
    capitalised,
    period_name,
)
from epiwhatif.outlook.plans.plan import FORECAST
from epiwhatif.outlook.plans.worlds import real_world
from epiwhatif.outlook.replay.projection import whole_periods
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.report.whatif.outcomes import counted, per_period

BAND_COLUMNS = ["low95", "low50", "median", "high50", "high95"]
PAST_DAYS = 90
_TITLES = {
    "cases": "Cases",
    "rt": "Rt",
    "admissions": "Admissions",
    "beds_risk": "Chance of running out",
    "beds": "Beds",
    "icu_risk": "Chance for ICU",
    "icu": "ICU",
    "deaths": "Deaths",
}
_AXES = {
    "rt": "Rt",
    "beds": "Beds occupied",
    "icu": "ICU beds occupied",
    "beds_risk": "Chance of too few beds that week, %",
    "icu_risk": "Chance of too few ICU beds that week, %",
}


class Line(NamedTuple):
    days: Ints
    """Counted from the first after the data."""
    band: Floats
    """Five quantiles, which are alike for a chance."""


def views(comparison: Comparison) -> dict[str, str]:
    """What can be charted, with a title for each."""
    no_change = comparison.outcomes[0]
    risks = () if comparison.fit.is_point_estimate else no_change.over_capacity
    known = {*no_change.bands, *(f"{ward}_risk" for ward in risks)}
    titles = {name: title for name, title in _TITLES.items() if name in known}
    titles["cases"] = capitalised(counted(comparison).removeprefix("the "))
    if counted(comparison) == "admissions":
        titles.pop("admissions", None)
    return titles


def is_chance(view: str) -> bool:
    return view.endswith("_risk")


def without_name(name: str) -> str:
    return f"Without “{name}”"


def projection_day(comparison: Comparison) -> int | None:
    """Where the forecast of transmission ends, if that is well inside the chart."""
    reach = [part.forecast_days for part in comparison.fit.parts if part.forecast_days]
    return min(reach) if reach and min(reach) < 0.85 * comparison.days else None


def scenario_numbers(comparison: Comparison, view: str = "cases") -> pd.DataFrame:
    """A row for each line and period (or day, for Rt and beds)."""
    series, lines = comparison.fit.series, scenario_lines(comparison, view)
    days = np.concatenate([line.days for line in lines.values()])
    table = pd.DataFrame(np.hstack([line.band for line in lines.values()]).T, columns=BAND_COLUMNS)
    table.insert(0, "end", series.labels(series.total_days + days))
    table.insert(0, "scenario", np.repeat(list(lines), [len(line.days) for line in lines.values()]))
    if is_chance(view):
        return table[["scenario", "end"]].assign(chance=table["median"] / 100)
    return table[["scenario", "end", "median"]] if comparison.fit.is_point_estimate else table


def scenario_lines(comparison: Comparison, view: str) -> dict[str, Line]:
    """A replayed past starts before the data ends. Chances are in percent."""
    if view not in views(comparison):
        raise InputError(f"There is no view {view!r}. Choose from {', '.join(views(comparison))}.")
    outcomes, series = comparison.outcomes, comparison.fit.series
    if is_chance(view):
        weeks = np.arange(6, comparison.days + 6, 7).clip(max=comparison.days - 1)
        ward = view.removesuffix("_risk")
        return {o.name: Line(weeks, np.tile(100 * o.over_capacity[ward], (5, 1))) for o in outcomes}
    if view in ("rt", "beds", "icu"):
        return {o.name: Line(np.arange(comparison.days), o.bands[view]) for o in outcomes}
    bands = {outcome.name: outcome.bands[view] for outcome in outcomes}
    for outcome in outcomes if view == "cases" else ():
        if outcome.past is not None:
            bands[outcome.name] = np.hstack([outcome.past, outcome.bands[view]])
        if outcome.without is not None:
            bands[without_name(outcome.name)] = outcome.without
    if view == "cases" and comparison.forecast is not None:
        bands[FORECAST] = comparison.forecast
    coming = whole_periods(comparison.fit, comparison.days)
    ends = np.concatenate([series.edges - series.total_days, coming[1:]])
    lines = {}
    for name, band in bands.items():
        lengths = np.diff(ends)[-band.shape[1] :]
        lines[name] = Line(ends[-band.shape[1] :] - 1, band * _to_weeks(comparison, lengths))
    return lines


def _to_weeks(comparison: Comparison, lengths: Ints) -> Floats | int:
    """Counts at irregular intervals are drawn by the week, as the coming ones are."""
    series = comparison.fit.series
    return 7 / lengths if series.period == "irregular" and series.quantity.adds_over_time else 1


def recent_counts(comparison: Comparison, view: str, since: int = 0) -> tuple[Ints, Floats]:
    """They reach back a fortnight before the past day `since`, at least."""
    series = comparison.fit.series
    days = series.edges[1:] - 1 - series.total_days
    counts = series.counts * _to_weeks(comparison, np.diff(series.edges))
    shown = np.isfinite(counts) & (days >= -max(PAST_DAYS, comparison.days // 2, 14 - since))
    shown &= view == "cases"
    return days[shown], counts[shown]


def view_limit(comparison: Comparison, view: str) -> tuple[str, float | None]:
    hospital = comparison.plan.hospital
    if hospital and view in ("beds", "icu"):
        return "Capacity", hospital.capacity("beds" if view == "beds" else "icu")
    limits = {"cases": ("Threshold", comparison.plan.threshold), "rt": ("Level", 1.0)}
    return limits.get(view, ("", None))


def view_title(comparison: Comparison, view: str) -> str:
    series = comparison.fit.series
    if view == "cases":
        unit = f", {series.unit}" * bool(series.unit and not series.quantity.is_count)
        return capitalised(per_period(comparison) or views(comparison)[view]) + unit
    return _AXES.get(view) or f"{views(comparison)[view]} a {period_name(series)}"


def chart_caption(comparison: Comparison, view: str) -> str:
    if is_chance(view):
        return (
            "The chance that demand is over capacity on some day of each week. The peak's date is "
            "uncertain, so the chance that it happens at all is higher than in any one week."
        )
    lines, has_ranges = [], not comparison.fit.is_point_estimate
    if has_ranges:
        lines.append("Lines are medians, and bands are 50% and 95% ranges.")
    if has_ranges and view in ("beds", "icu"):
        lines.append(
            "A ring marks the likely height of the peak, whenever it comes: it is over capacity "
            "when beds are likelier than not to run out."
        )
    elif has_ranges and view != "rt":
        lines.append("The peak's date is uncertain, so read its height from the table.")
    if real_world(comparison.plan, comparison.first_day).taken:
        lines.append("No change includes what was taken.")
    if view == "cases":
        lines.append("Single reports will scatter more widely.")
    if view == "cases" and comparison.forecast is not None:
        lines.append("The dashed forecast allows for measures by others; no change does not.")
    if projection_day(comparison) is not None:
        lines.append("Past the line marked Projection, the model carries on alone.")
    if comparison.stochastic:
        lines.append("Who is infected is left to chance.")
    return " ".join(lines)

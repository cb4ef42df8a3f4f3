"""A scenario's outcomes, each with its interval, or with the reason why it is withheld."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import quantiles
from epiwhatif.core.series import CaseSeries
from epiwhatif.outlook.fitted import fitted_counts
from epiwhatif.outlook.replay.history import EffectSeen
from epiwhatif.outlook.replay.projection import DAYS_WITHOUT_POPULATION, whole_periods
from epiwhatif.outlook.results.attack import attack_rate, infected_so_far
from epiwhatif.outlook.results.outcomes import NEAR_DAYS, Summary

Unit = Literal["count", "level", "share", "day", "ratio", "rate", "passing", "chance"]
"""A level is in the series' own unit. Passing is the chance of an event, and its day."""

# A coming peak must top the counts of this many past days.
WAVE_DAYS = 182
LEAST_CHANCE_TO_DATE = 0.05
# After this many days without a count, the next one starts a new outbreak.
QUIET_DAYS = 42
_TOTALS = ("cases", "infections", "admissions", "deaths")
STILL_RISING, NO_REBOUND = "after the last day", "no rebound"
NEEDS_POPULATION, NEEDS_IMMUNE = "needs the population", "needs the share already immune"


@dataclass(frozen=True, kw_only=True)
class Figure:
    """A point estimate has no `low`, `high` or `chance`. Day 0 is the first after the data."""

    unit: Unit
    median: float | None = None
    low: float | None = None
    high: float | None = None
    """With `low`, the 95% interval."""
    chance: float | None = None
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class FitFacts:
    """What the figures of all scenarios need to know of the fit."""

    days: int
    last_days: tuple[int, int]
    """Of the first and the last coming period."""
    highest_so_far: Floats
    """By draw, the highest expected count of the present wave."""
    attack_withheld: str
    infected_so_far: Floats | None
    population: float
    is_count: bool
    counted_so_far: float
    """In the present outbreak."""

    @property
    def unit(self) -> Unit:
        return "count" if self.is_count else "level"


def fit_facts(fit: Fit, days: int) -> FitFacts:
    series, priors, edges = fit.series, fit.settings.priors, whole_periods(fit, days)
    scale = edges[1] / np.diff(series.edges) if series.period == "irregular" else 1
    recent = series.edges[1:] > series.total_days - WAVE_DAYS
    smooth = replace(fit, parts=tuple(replace(part, weekday=None) for part in fit.parts))
    fitted = fitted_counts(smooth) * (scale if series.quantity.adds_over_time else 1)
    withheld = "" if "immune" in priors else NEEDS_IMMUNE
    return FitFacts(
        days=days,
        last_days=(int(edges[1]) - 1, int(edges[-1]) - 1),
        highest_so_far=np.nanmax(fitted[:, recent], axis=1, initial=0),
        attack_withheld=NEEDS_POPULATION if fit.settings.population is None else withheld,
        infected_so_far=infected_so_far(fit),
        population=fit.settings.population_or_inf,
        is_count=series.quantity.is_count,
        counted_so_far=_present_outbreak(series),
    )


def _present_outbreak(series: CaseSeries) -> float:
    busy = np.flatnonzero(series.counts > 0)
    quiet = np.flatnonzero(series.edges[busy[1:]] - series.edges[busy[:-1] + 1] >= QUIET_DAYS)
    return float(np.nansum(series.counts[busy[quiet[-1] + 1] if len(quiet) else 0 :]))


def figures(summary: Summary, known: FitFacts, size_limit: float | None) -> dict[str, Figure]:
    """Those of one world by itself."""
    values, each = summary.values, known.unit
    found = (
        {"cases": interval(values["cases"])}
        if known.is_count
        else {"mean": interval(values["cases"] / known.days, each)}
    )
    found |= {
        "peak": interval(values["peak"], each),
        "peak_day": _peak_day(values["peak"], values["peak_day"], known),
        "attack_rate": _attack_rate(values["infections"] + summary.more_infected, known),
        "rt": interval(values["rt"], "ratio"),
        "growth": interval(values["growth"], "rate"),
    }
    if "rebound" in values:
        rebounds = values["rebounds"].mean() >= LEAST_CHANCE_TO_DATE
        found["rebound"] = replace(
            interval(values["rebound"], each), note="" if rebounds else NO_REBOUND
        )
    if "ended_day" in values and len(values["ended_day"]) > 1:
        found["died_out"] = passing(values["ended_day"])
        if "cases_to_end" in values:
            size = np.minimum(known.counted_so_far + values["cases_to_end"], known.population)
            found["final_size"] = interval(size)
            if size_limit is not None:
                small = (size <= size_limit) & np.isfinite(values["ended_day"])
                found["stays_small"] = Figure(unit="chance", chance=float(small.mean()))
    for name in ("admissions_counted", "deaths_counted", "beds", "icu"):
        if name in values:
            found[name.removesuffix("_counted")] = interval(values[name])
    for name in ("threshold_day", "beds_day", "icu_day", "beds_free_day", "icu_free_day"):
        if name in values:
            found[name] = passing(values[name])
    return found


def differences(summary: Summary, other: Summary, known: FitFacts, since: int) -> dict[str, Figure]:
    """What a world averts beside the `other`, from the day `since` to the end."""

    def totals(world: Summary, name: str) -> Floats:
        return world.values[name] + world.so_far.get(name, 0)

    found = {}
    for name in _TOTALS:
        if name in summary.values and (known.is_count or name in ("admissions", "deaths")):
            found[f"{name}_averted"] = interval(totals(other, name) - totals(summary, name))
    own, others = totals(summary, "cases"), totals(other, "cases")
    found["share_averted"] = interval(
        np.where(others > 0, 1 - own / others.clip(1e-300), 0), "share"
    )
    if not known.is_count:
        found["mean_lowered"] = interval((others - own) / (known.days - since), "level")
    elif since:
        found["cases_averted_so_far"] = interval(other.so_far["cases"] - summary.so_far["cases"])
        found["cases_averted_to_come"] = interval(other.values["cases"] - summary.values["cases"])
    elif known.days > NEAR_DAYS:
        near = other.values["near_cases"] - summary.values["near_cases"]
        found["near_cases_averted"] = interval(near)
    both = np.array([other.values["peak_day"], summary.values["peak_day"]])
    inside = ((both > known.last_days[0]) & (both < known.last_days[1])).all(axis=0)
    if inside.mean() >= 0.9 and known.population < np.inf:
        found["peak_delay"] = interval(both[1] - both[0])
    if known.population == np.inf and -since > DAYS_WITHOUT_POPULATION:
        return {name: Figure(unit=own.unit, note=NEEDS_POPULATION) for name, own in found.items()}
    return found


def beside_no_change(summary: Summary, no_change: Summary, known: FitFacts) -> dict[str, Figure]:
    """For a scenario that alters a taken measure, or adds to it: what that alone averts."""
    averted = no_change.values["cases"] - summary.values["cases"]
    by_day = 1 if known.is_count else known.days
    return {"averted_beside_no_change": interval(averted / by_day, known.unit)}


def capacity_without(without: Summary) -> dict[str, Figure]:
    """For taken measures: whether the coming days would have passed capacity without them."""
    names = (name for name in ("beds_day", "icu_day") if name in without.values)
    return {f"{name}_without": passing(without.values[name]) for name in names}


def effects(seen: EffectSeen | None) -> dict[str, Figure]:
    if seen is None:
        return {}
    return {
        "effect_estimated": interval(seen.estimated, "share"),
        "effect_assumed": interval(seen.assumed, "share"),
    }


def interval(values: Floats, unit: Unit = "count", chance: float | None = None) -> Figure:
    low, median, high = map(float, quantiles(values, (0.025, 0.5, 0.975)))
    if len(values) == 1:
        return Figure(unit=unit, median=median, chance=chance)
    return Figure(unit=unit, median=median, low=low, high=high, chance=chance)


def _peak_day(sizes: Floats, days: Floats, known: FitFacts) -> Figure:
    """The chance that the peak is still ahead, and its day in the draws in which it is."""
    ahead = sizes > known.highest_so_far
    if known.population == np.inf and ahead.mean() >= LEAST_CHANCE_TO_DATE:
        return Figure(unit="day", note=NEEDS_POPULATION)
    if np.mean(ahead & (days == known.last_days[1])) >= 0.9:
        return Figure(unit="day", note=STILL_RISING)
    return passing(np.where(ahead, days, np.inf))


def _attack_rate(coming: Floats, known: FitFacts) -> Figure:
    if known.attack_withheld:
        return Figure(unit="share", note=known.attack_withheld)
    return interval(attack_rate(known.infected_so_far, coming, known.population), "share")


def passing(days: Floats) -> Figure:
    """The chance of an event, and its day in the draws that have it."""
    happening = days[np.isfinite(days)]
    chance = None if len(days) == 1 else len(happening) / len(days)
    if len(happening) < LEAST_CHANCE_TO_DATE * len(days):
        return Figure(unit="passing", chance=chance)
    return interval(happening, "passing", chance)

"""Scenarios beside "no change", on the fit's own draws."""

import datetime as dt
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.settings import FitSettings
from epiwhatif.outlook.assumed import assumed_fit
from epiwhatif.outlook.groups.figures import group_figures
from epiwhatif.outlook.groups.groups import ADULTS, CHILDREN
from epiwhatif.outlook.groups.outcomes import group_values
from epiwhatif.outlook.groups.strata import Strata, strata_of
from epiwhatif.outlook.plans.plan import NO_CHANGE, Plan, Scenario
from epiwhatif.outlook.plans.worlds import (
    World,
    brought_forward,
    days_overtaken,
    real_world,
    worlds_of,
)
from epiwhatif.outlook.replay.attribution import with_credit_given
from epiwhatif.outlook.replay.forward import chance_parts
from epiwhatif.outlook.replay.history import effect_seen, first_day
from epiwhatif.outlook.replay.projection import Projection, usable_days
from epiwhatif.outlook.results.figures import (
    Figure,
    beside_no_change,
    capacity_without,
    differences,
    effects,
    figures,
    fit_facts,
)
from epiwhatif.outlook.results.outcomes import Summary, bands, summarise

Remember = Callable[[str, Hashable, Callable[[], Any]], Any]
# The forecast is shown beside "no change" once their medians are this far apart.
NOTABLE_DIFFERENCE = 0.05


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    name: str
    figures: dict[str, Figure]
    bands: dict[str, Floats]
    """Quantiles at `LEVELS`: cases, admissions and deaths by period; rt, beds and icu by day."""
    past: Floats | None = None
    """For a counterfactual, the bands of its counts in the data's last periods."""
    without: Floats | None = None
    """For taken measures, the bands of the counts without them: those periods, then the coming."""
    over_capacity: dict[str, Floats] = field(default_factory=dict)
    """For each ward, the chance in each coming week that it is over capacity on some day."""
    groups: dict[str, dict[str, Figure]] = field(default_factory=dict)
    """The figures of each group in the coming days, and then of all children and all adults."""
    beds_by_age: dict[str, Floats] = field(default_factory=dict)
    """The bands of the beds of those two."""

    @property
    def by_group(self) -> pd.DataFrame:
        """A row of medians for each group: people, infections, cases, admissions and so on."""
        if not self.groups:
            raise InputError("The plan has no groups. Give them as Plan(groups=Groups()).")
        medians = {
            group: {name: figure.median for name, figure in own.items()}
            for group, own in self.groups.items()
            if group not in (CHILDREN, ADULTS)
        }
        return pd.DataFrame.from_dict(medians, orient="index").rename_axis("group")


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison:
    fit: Fit
    plan: Plan
    days: int
    """Fewer than the plan asks for, if the fit has no population."""
    outcomes: tuple[Outcome, ...]
    """No change, then the plan's scenarios."""
    forecast: Floats | None
    """The bands of the forecast, where it expects measures that "no change" leaves out."""
    stochastic: bool
    attack_includes_past: bool
    implied_now: dict[str, float]
    """The beds of each ward that the hospital's rates alone would fill today."""
    moved_days: dict[str, int] = field(default_factory=dict)
    """By scenario, how far its proposals moved to stay ahead of the data. `plan` has them there."""

    @property
    def first_day(self) -> dt.date | int:
        return self.fit.series.day_after

    def __getitem__(self, name: str) -> Outcome:
        return {outcome.name: outcome for outcome in self.outcomes}[name]


def compare(
    fit: Fit | None, plan: Plan, remember: Remember | None = None, by_group: bool = True
) -> Comparison:
    """Replay a plan's scenarios on a fit's draws.

    Parameters
    ----------
    fit
        From `fit`, or None to start from `plan.outbreak`.
    plan
        The scenarios, the days ahead and the hospital.
    remember
        A cache, called as `remember(kind, key, compute)`.
    by_group
        False saves the time that each group's outcomes take.

    Returns
    -------
    Comparison
        `comparison[name].figures` holds a scenario's outcomes. What it averts is counted from its
        first start to the plan's end: beside no change for proposals and counterfactuals, and
        beside the world without them for taken measures.
    """
    given, recall = starting_fit(fit, plan), remember or (lambda _kind, _key, compute: compute())
    first, groups = given.series.day_after, plan.groups_on(given.series)
    real = real_world(plan, first)
    start = recall(
        "credited fit", (given, real, groups), lambda: with_credit_given(given, real.taken, groups)
    )
    days = usable_days(start, plan.days)
    if waiting := [
        scenario.name for scenario in plan.scenarios if lacks_facts(start.settings, scenario)
    ]:
        raise InputError(
            f"{waiting[0]} needs the population and the share already immune. Give both with the "
            "fit: the second is the prior called immune, which may be fixed at 0."
        )

    if plan.hospital:
        plan.hospital.check(start)
    strata = recall("strata", (start, groups), lambda: strata_of(start, groups)) if groups else None
    by_group &= groups is not None
    key = (start, days, plan.threshold, plan.hospital, groups, by_group)
    plan, moved_days = _up_to_date(plan, first)

    def summarised(world: World, since: int) -> Summary:
        run = Projection(start, world, days, strata=strata)
        summary = summarise(run, plan.threshold, plan.hospital, since)
        if by_group:
            summary.groups, summary.beds_by_age = group_values(run, plan.hospital)
        return summary

    def shared(world: World, since: int) -> Summary:
        kept: Summary = recall("no change", (*key, world, since), lambda: summarised(world, since))
        return kept

    def outcome(scenario: Scenario) -> Outcome:
        world, other = worlds_of(scenario, real, first)
        since = first_day(start, [*{*world.measures} ^ {*other.measures}])
        own = shared(real, since) if world == real else summarised(world, since)
        beside = shared(other, since)
        found = figures(own, known, plan.size_threshold) | differences(own, beside, known, since)
        without = None
        if other != real:
            found |= effects(effect_seen(start, world.taken, strata)) | capacity_without(beside)
            without = np.hstack([b for b in (beside.past, beside.bands["cases"]) if b is not None])
            if world != real:
                found |= beside_no_change(own, no_change, known)
        return Outcome(
            name=scenario.name,
            figures=found,
            bands=own.bands,
            past=own.past if scenario.counterfactual else None,
            without=without,
            over_capacity=own.over_capacity,
            groups=group_figures(own, beside),
            beds_by_age=own.beds_by_age,
        )

    no_change = shared(real, first_day(start, real.taken))
    known = recall("scenario context", (start, days), lambda: fit_facts(start, days))
    forecast = recall(
        "forecast apart",
        (start, days, real, groups),
        lambda: _forecast_apart(start, real, days, no_change, strata),
    )
    unchanged = Outcome(
        name=NO_CHANGE,
        figures=figures(no_change, known, plan.size_threshold),
        bands=no_change.bands,
        over_capacity=no_change.over_capacity,
        groups=group_figures(no_change),
        beds_by_age=no_change.beds_by_age,
    )
    outcomes = (
        recall("scenario", (*key, plan.size_threshold, real, own), partial(outcome, own))
        for own in plan.scenarios
    )
    wards = plan.hospital.wards if plan.hospital else ()
    return Comparison(
        fit=given,
        plan=plan,
        days=days,
        outcomes=(unchanged, *outcomes),
        forecast=forecast,
        stochastic=any(chance_parts(start, unaided=True)),
        attack_includes_past=known.infected_so_far is not None,
        implied_now={w: float(np.median(no_change.values[f"{w}_implied"])) for w in wards},
        moved_days=moved_days,
    )


def _up_to_date(plan: Plan, first: dt.date | int) -> tuple[Plan, dict[str, int]]:
    moved = {
        s.name: days_overtaken(s.measures, first) for s in plan.scenarios if not s.counterfactual
    }
    moved = {name: days for name, days in moved.items() if days}
    scenarios = (
        replace(s, measures=brought_forward(s.measures, first)) if s.name in moved else s
        for s in plan.scenarios
    )
    return replace(plan, scenarios=tuple(scenarios)), moved


def lacks_facts(settings: FitSettings, scenario: Scenario) -> bool:
    """Whether it vaccinates people while their number, or their immunity, is unknown."""
    known = settings.population is not None and "immune" in settings.priors
    return not known and any(measure.needs_population for measure in scenario.measures)


def starting_fit(fit: Fit | None, plan: Plan) -> Fit:
    if not (isinstance(plan, Plan) and isinstance(fit, Fit | None)):
        raise InputError("Give a Fit (or None for no data), and then a Plan.")
    if fit is not None:
        return fit
    if plan.outbreak is None:
        raise InputError("Give case counts to fit, or add an outbreak to start from without data.")
    return assumed_fit(plan.outbreak)


def _forecast_apart(
    fit: Fit, real: World, days: int, no_change: Summary, strata: Strata | None
) -> Floats | None:
    if all(part.unaided_transmission is None for part in fit.parts):
        return None
    aided = bands(Projection(fit, real, days, unaided=False, strata=strata).counts)
    median, unaided = aided[2], no_change.bands["cases"][2]
    return aided if np.abs(median - unaided).max() > NOTABLE_DIFFERENCE * unaided.max() else None

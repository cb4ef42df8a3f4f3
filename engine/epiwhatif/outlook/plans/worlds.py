"""What a plan's scenarios mean on one series: which measures were taken, and which are proposed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from epiwhatif.outlook.days import Day, days_between, later
from epiwhatif.outlook.measures import Measure
from epiwhatif.outlook.plans.plan import Plan, Scenario


@dataclass(frozen=True)
class World:
    """One course of events."""

    measures: tuple[Measure, ...] = ()
    """All that happens in it, each on its own dates."""
    taken: tuple[Measure, ...] = ()
    """What really happened, and so shaped the counts."""


def was_taken(measure: Measure, first: Day) -> bool:
    """`first` is the day after the data."""
    return days_between(first, measure.start) < 0 if measure.taken is None else measure.taken


def days_overtaken(measures: Sequence[Measure], first: Day) -> int:
    """By how many days the data has passed the start of the earliest proposal."""
    return max([0, *(days_between(m.start, first) for m in measures if not was_taken(m, first))])


def brought_forward(measures: Sequence[Measure], first: Day) -> tuple[Measure, ...]:
    """Proposals that the data has overtaken move on together, and keep their lengths."""
    days = days_overtaken(measures, first)
    return tuple(m if not days or was_taken(m, first) else shifted(m, days) for m in measures)


def shifted(measure: Measure, days: int) -> Measure:
    end = None if measure.end is None else later(measure.end, days)
    return replace(measure, start=later(measure.start, days), end=end)


def world_with(measures: Sequence[Measure], first: Day, taken: Sequence[Measure] = ()) -> World:
    """Measures that name none as taken come on top of `taken`."""
    current = brought_forward(measures, first)
    if own := tuple(measure for measure in current if was_taken(measure, first)):
        return World(current, own)
    return World((*taken, *current), tuple(taken))


def real_world(plan: Plan, first: Day) -> World:
    """No change: it holds the taken measures of the first scenario that has any."""
    worlds = (world_with(s.measures, first) for s in plan.scenarios if not s.counterfactual)
    taken = next((world.taken for world in worlds if world.taken), ())
    return World(taken, taken)


def worlds_of(scenario: Scenario, real: World, first: Day) -> tuple[World, World]:
    """The scenario's world, and the one that it is compared with."""
    if scenario.counterfactual:
        return World(scenario.measures, real.taken), real
    world = world_with(scenario.measures, first, real.taken)
    if any(was_taken(measure, first) for measure in scenario.measures):
        return world, World((), world.taken)
    return world, real


def still_proposed(measures: Sequence[Measure], before: Day, now: Day) -> tuple[Measure, ...]:
    """As the day after the data moves from `before` to `now`, no proposal becomes a fact."""

    def is_overtaken(measure: Measure) -> bool:
        alike = type(measure.start) is type(before) is type(now)
        return alike and not was_taken(measure, before) and was_taken(measure, now)

    return tuple(replace(m, taken=False) if is_overtaken(m) else m for m in measures)


def on_newer_data(plan: Plan, before: Day, now: Day) -> Plan:
    """The beds that were occupied at the old data's end say nothing of the new end."""
    scenarios = (
        replace(s, measures=still_proposed(s.measures, before, now)) for s in plan.scenarios
    )
    hospital = plan.hospital
    if hospital and now != before:
        hospital = replace(hospital, beds_now=None, icu_now=None)
    return replace(plan, scenarios=tuple(scenarios), hospital=hospital)

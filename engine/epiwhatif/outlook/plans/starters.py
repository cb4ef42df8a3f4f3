"""Where a plan starts from, and how it moves to another outbreak's dates."""

import datetime as dt
from dataclasses import replace
from typing import Any

from epiwhatif.outlook.assumed import Outbreak
from epiwhatif.outlook.days import Day, day_number, days_between, later
from epiwhatif.outlook.measures import Measure, ReduceTransmission
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.outlook.plans.worlds import was_taken


def example_outbreak(start: dt.date) -> Outbreak:
    return Outbreak(pathogen="influenza", start=start, population=100_000, reporting=0.2)


def example_scenarios(first: Day) -> tuple[Scenario, ...]:
    cut = ReduceTransmission(by=0.3, start=first, end=later(first, 27), taken=False)
    return (Scenario(name="Distancing", measures=(cut,)),)


def suggested_measure(kind: type[Measure], first: Day) -> Measure:
    values: dict[str, Any] = {name: setting.suggested for name, setting in kind.settings().items()}
    values["end"] = kind.usual_days and later(first, kind.usual_days - 1)
    return kind(
        start=first, taken=False, **{name: value for name, value in values.items() if value}
    )


def alternatives(scenario: Scenario, first: Day) -> list[Scenario]:
    """What else could be done, or could have been, about its taken measures."""
    taken = [replace(m, taken=True) for m in scenario.measures if was_taken(m, first)]
    if not taken:
        return []
    earlier = tuple(replace(m, start=later(m.start, -7)) for m in taken)
    found = [
        Scenario(name="Started a week earlier", measures=earlier, counterfactual=True),
        Scenario(name="Never taken", counterfactual=True),
    ]
    lifted = [replace(m, end=later(first, -1)) if _can_lift(m, first) else m for m in taken]
    return [Scenario(name="Lifted now", measures=tuple(lifted))] * (lifted != taken) + found


def _can_lift(measure: Measure, first: Day) -> bool:
    goes_on = measure.end is None or days_between(first, measure.end) >= 0
    return measure.can_be_lifted and days_between(first, measure.start) < 0 and goes_on


def wrong_calendar(plan: Plan, first: Day) -> bool:
    """Whether some measure has a date where the series has day numbers, or the reverse."""
    return any(type(measure.start) is not type(first) for measure in _measures(plan))


def out_of_reach(plan: Plan, first: Day) -> bool:
    """Whether the measures seem made for another outbreak: none starts near this one's end."""
    offsets = [days_between(first, measure.start) for measure in _measures(plan)]
    return (
        bool(offsets)
        and not any(m.taken for m in _measures(plan))
        and not any(-180 < offset < plan.days for offset in offsets)
    )


def moved_to(plan: Plan, first: Day) -> Plan:
    """The same measures, as far apart as they were, with the earliest starting on `first`."""
    earliest = min(day_number(measure.start) for measure in _measures(plan))

    def moved(measure: Measure) -> Measure:
        start, end = (
            None if day is None else later(first, min(day_number(day) - earliest, 36500))
            for day in (measure.start, measure.end)
        )
        return replace(measure, start=start, end=end, taken=False)  # type: ignore[arg-type]

    scenarios = (replace(s, measures=tuple(map(moved, s.measures))) for s in plan.scenarios)
    return replace(plan, scenarios=tuple(scenarios))


def _measures(plan: Plan) -> list[Measure]:
    return [measure for scenario in plan.scenarios for measure in scenario.measures]

"""The analysis' plan, as the What if page shows and changes it."""

import datetime as dt
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any

import streamlit as st

from epiwhatif.core.errors import InputError
from epiwhatif.core.given import as_day
from epiwhatif.outlook.plans.plan import MAX_SCENARIOS, Plan, Scenario
from epiwhatif.outlook.plans.starters import example_outbreak, example_scenarios
from epiwhatif.ui.widgets.text import show_error
from epiwhatif.ui.work.workspace import Workspace

Path = tuple[str | int, ...]
SHOWS_EXAMPLE = "whatif.example"
_REFUSAL = "whatif_refusal"


def current_plan(work: Workspace) -> Plan:
    """The plan as the page shows it: the analysis' own, after our examples."""
    plan = shared_plan(work)
    return replace(plan, scenarios=(*_examples(work, plan), *plan.scenarios))


def shared_plan(work: Workspace) -> Plan:
    """Without the examples, which a reader would take for the analyst's proposal."""
    plan = work.analysis.plan
    if work.series is None and plan.outbreak is None:
        return replace(plan, outbreak=example_outbreak(dt.date.today()))
    return plan


def _examples(work: Workspace, plan: Plan) -> tuple[Scenario, ...]:
    """They follow the data's dates until they are edited, kept or deleted."""
    if not work.recall(SHOWS_EXAMPLE, not plan.scenarios):
        return ()
    taken = {scenario.name for scenario in plan.scenarios}
    free = [s for s in example_scenarios(first_day(work, plan)) if s.name not in taken]
    return tuple(free[: MAX_SCENARIOS - len(taken)])


def is_example(work: Workspace, scenario: Scenario) -> bool:
    """Whether it is our suggestion, which the visitor has neither changed nor kept."""
    return scenario in _examples(work, shared_plan(work))


def set_plan(work: Workspace, plan: Plan, all_own: bool = False) -> None:
    """Store the plan as the page shows it. With `all_own`, no scenario is an example any more."""
    own = tuple(s for s in plan.scenarios if all_own or not is_example(work, s))
    work.keep(SHOWS_EXAMPLE, own != plan.scenarios)
    work.edit(plan=replace(plan, scenarios=own))


def disown_examples(work: Workspace) -> None:
    set_plan(work, current_plan(work), all_own=True)


def has_own_plan(work: Workspace) -> bool:
    """Whether there are what-ifs to share. With no data, the assumed outbreak is one."""
    plan = replace(work.analysis.plan, closed=None)
    return (plan if work.series is None else replace(plan, outbreak=None)) != Plan()


def first_day(work: Workspace, plan: Plan) -> dt.date | int:
    """The first day after the data, or that of the assumed outbreak."""
    if work.series is None:
        return as_day(plan.outbreak.start if plan.outbreak else dt.date.today())
    return work.series.day_after


def change(work: Workspace, path: Path, edit: Callable[[Any], object]) -> None:
    """Edit the list or mapping at `path`. An edit that spoils the plan is refused, with why."""
    values: Any = current_plan(work).to_dict()
    try:
        edit(reduce(getitem, path, values))
        set_plan(work, Plan.from_dict(values))
    except InputError as error:
        refuse(error)
    except IndexError:  # A second click on something that the first one removed.
        pass


def setter(work: Workspace, path: Path) -> Callable[[str, Any], None]:
    return lambda name, value: change(work, path, lambda item: item.update({name: value}))


def stored(work: Workspace, path: Path) -> Any:
    """For callbacks: an earlier one may have changed what they closed over."""
    values: Any = current_plan(work).to_dict()
    return reduce(getitem, path, values)


def refuse(error: InputError) -> None:
    """A scenario's error names the scenario, which the page shows already."""
    cause = error.__cause__ if isinstance(error.__cause__, InputError) else error
    st.session_state[_REFUSAL] = str(cause)


def guarded(
    key: str, store: Callable[[Any], None], required: bool = False
) -> Callable[[Any], None]:
    """`store` for the widget `key`. What it refuses is told by `show_refusal(key)`."""

    def keep(value: Any) -> None:
        if value is None and required:
            refuse(InputError("This cannot be left empty."))
        else:
            store(value)
        if reason := st.session_state.pop(_REFUSAL, None):
            st.session_state[f"{_REFUSAL}{key}"] = reason

    return keep


def show_refusal(key: str = "") -> None:
    if reason := st.session_state.pop(f"{_REFUSAL}{key}", None):
        show_error(f"That change was not made. {reason}")

"""The editor of scenarios. It shows one at a time, which keeps each redraw short."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from epiwhatif.core.words import day_text
from epiwhatif.outlook.days import Day, days_between, later
from epiwhatif.outlook.described import Described
from epiwhatif.outlook.measures import KINDS, Measure, Vaccinate
from epiwhatif.outlook.plans.plan import MAX_NAME_LENGTH, MAX_SCENARIOS, Plan, Scenario
from epiwhatif.outlook.plans.starters import alternatives, suggested_measure
from epiwhatif.outlook.plans.worlds import brought_forward, was_taken
from epiwhatif.ui.whatif import groups, sliders
from epiwhatif.ui.whatif.editing import (
    Path,
    change,
    disown_examples,
    guarded,
    is_example,
    setter,
    show_refusal,
    stored,
)
from epiwhatif.ui.whatif.fields import day_box, number_boxes
from epiwhatif.ui.whatif.starting import waiting_for_people
from epiwhatif.ui.work.settings import bound
from epiwhatif.ui.work.workspace import Workspace

_SELECTED = "whatif_selected"
_BY_PRIORITY = "Vaccinate by priority"
RANGE_EITHER_SIDE = 0.1


def selected(plan: Plan) -> int:
    """The number of the scenario on show, or -1 if there is none."""
    return min(int(st.session_state.get(_SELECTED, 0)), len(plan.scenarios) - 1)


def edit_scenarios(work: Workspace, plan: Plan, first: Day) -> None:
    names, number = [scenario.name for scenario in plan.scenarios], selected(plan)
    is_full = len(names) >= MAX_SCENARIOS
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        if names:
            choose = bound(
                "whatif_scenario", names[number], lambda name: _select(names.index(name))
            )
            st.selectbox("Scenario", names, **choose)
        st.button(
            "New",
            icon=":material/add:",
            disabled=is_full,
            on_click=add_scenario,
            args=(work, ()),
        )
    if not names:
        return
    scenario = plan.scenarios[number]
    with st.container():  # What follows keeps its place, and so the keyboard its focus.
        _tell_of_moves(scenario, first)
        for place, measure in enumerate(scenario.measures):
            with st.container(border=True):
                _edit_measure(
                    work, measure, number, place, None if scenario.counterfactual else first
                )
        if scenario.counterfactual:
            st.caption(
                "This replays the past with these measures, in place of those that were taken."
            )
        elif others := alternatives(scenario, first):
            _offer_alternatives(work, others, is_full)
        elif not scenario.measures:
            st.caption("Add a measure to say what happens in this scenario.")
        elif scenario.name in waiting_for_people(work, plan):
            st.info("Not shown yet: answer the question above the results.")
        elif is_example(work, scenario):
            st.caption(
                "**An example.** Until you change or keep it, links and briefs leave it out, "
                "and a measure that you add replaces it."
            )
            st.button("Keep it", icon=":material/check:", on_click=disown_examples, args=(work,))
    _add_measure_menu(work, number, first)
    _manage(work, scenario, number, is_full)


def _tell_of_moves(scenario: Scenario, first: Day) -> None:
    """The boxes keep the dates that were typed, which are then not those of the results."""
    slot = st.empty()  # Always there, so that the boxes below keep their place and the focus.
    run = (
        scenario.measures if scenario.counterfactual else brought_forward(scenario.measures, first)
    )
    moves = [
        f"“{new.title}” from {day_text(new.start)}"
        + ("" if new.end is None else f" to {day_text(new.end)}")
        for old, new in zip(scenario.measures, run, strict=True)
        if new.start != old.start
    ]
    if moves:
        slot.info(f"The data has passed the start below, so the results use {', '.join(moves)}.")


def _offer_alternatives(work: Workspace, others: list[Scenario], is_full: bool) -> None:
    st.caption("Add a scenario in which it is…")
    with st.container(horizontal=True, gap="xsmall"):
        for other in others:
            arguments = (work, other.measures, other.name, other.counterfactual)
            st.button(other.name, on_click=add_scenario, args=arguments, disabled=is_full)


def add_scenario(
    work: Workspace, measures: tuple[Measure, ...], name: str = "", counterfactual: bool = False
) -> None:
    def append(scenarios: list[dict[str, Any]]) -> None:
        free = _free_name(scenarios, name or "Scenario", 1 if name else len(scenarios) + 1)
        scenarios.append(
            Scenario(name=free, measures=measures, counterfactual=counterfactual).to_dict()
        )
        _select(len(scenarios) - 1)

    change(work, ("scenarios",), append)


def _free_name(scenarios: list[dict[str, Any]], stem: str, least: int) -> str:
    taken = {scenario["name"] for scenario in scenarios}
    names = (f"{stem} {k}" if k > 1 else stem for k in count(least))
    return next(name for name in names if name not in taken)


def _select(number: int) -> None:
    st.session_state[_SELECTED] = number


def _add_measure_menu(work: Workspace, number: int, first: Day) -> None:
    kinds, path = {kind.title: kind for kind in KINDS.values()}, ("scenarios", number)
    kinds[_BY_PRIORITY] = Vaccinate

    def add(title: str | None) -> None:
        if title is None:
            return
        measure = suggested_measure(kinds[title], first)
        if title == _BY_PRIORITY:
            measure = replace(measure, groups=groups.oldest_first(work))
        shown = Scenario.from_dict(stored(work, path))
        is_blank = not shown.measures and re.fullmatch(r"Scenario( \d+)?", shown.name)
        if not (is_blank or is_example(work, shown)):
            change(work, (*path, "measures"), lambda measures: measures.append(measure.to_dict()))
            return
        # It replaces an example, or a plan to vaccinate would hold a cut that nobody asked for.
        name = _free_name(stored(work, path[:1]), title, 1)
        own = replace(shown, name=name, measures=(measure,)).to_dict()
        change(work, path, lambda scenario: scenario.update(own))

    # Not a menu button, which sends the keyboard's focus back to the top of the page.
    label, keywords = "Add measure", bound("whatif_add", None, add)
    st.selectbox(
        label, sorted(kinds), None, placeholder=label, label_visibility="collapsed", **keywords
    )


def _manage(work: Workspace, scenario: Scenario, number: int, is_full: bool) -> None:
    def copy() -> None:
        name = f"Copy of {scenario.name}"[: MAX_NAME_LENGTH - 2].strip()
        add_scenario(work, scenario.measures, name, scenario.counterfactual)

    # Not a popover, whose contents the Tab key reaches only after the whole page.
    box = st.expander("Rename, copy or delete", key="whatif_manage", on_change="rerun")
    if box.open:
        store = setter(work, ("scenarios", number))
        rename = bound("whatif_name", scenario.name, guarded("whatif_name", partial(store, "name")))
        with box:
            st.text_input("Name", max_chars=MAX_NAME_LENGTH, **rename)
            show_refusal("whatif_name")
            _switches(scenario, "whatif", store)
        box.button(
            "Copy this scenario", icon=":material/content_copy:", disabled=is_full, on_click=copy
        )
        box.button(
            "Delete this scenario",
            icon=":material/delete:",
            on_click=change,
            args=(work, ("scenarios",), lambda scenarios: scenarios.pop(number)),
        )


def _switches(item: Described, key: str, store: Callable[[str, Any], None]) -> None:
    for name, label in item.switches().items():
        st.toggle(label, **bound(f"{key}_{name}", getattr(item, name), partial(store, name)))


def _edit_measure(
    work: Workspace, measure: Measure, number: int, place: int, first: Day | None
) -> None:
    """`first` is the day after the data. A counterfactual has none, as it keeps to its dates."""
    path = ("scenarios", number, "measures", place)
    key, store = f"whatif_{number}_{place}_{measure.kind}", setter(work, path)
    # Settings that are off unless asked for wait under More.
    extras = [name for name in measure.settings() if measure.default(name) in (0, None)]
    st.markdown(f"**{measure.title}**")
    sliders.show_sliders(measure, number, place)
    for name, setting in measure.settings().items():
        if setting.unit != "share" and name not in extras:
            number_boxes(type(measure), name, key, getattr(measure, name), store)
    _edit_dates(work, measure, path, key, first)
    with st.container():  # What follows keeps its place, and so the keyboard its focus.
        if measure.groups or measure.aims_at_oldest:
            groups.ask_whom(work, measure, key, store)
        if first is not None and (measure.taken or days_between(first, measure.start) < 0):
            happened = bound(f"{key}_taken", was_taken(measure, first), partial(store, "taken"))
            st.toggle("This really happened", **happened)
    sliders.show_sentence(measure, place)
    more = st.expander("More, or remove", key=f"{key}_more", on_change="rerun", type="compact")
    if not more.open:
        return
    with more:
        for name in filter(measure.may_be_range, measure.settings()):
            if name not in extras:
                _range_toggle(work, measure, name, path, key)
        for name in extras:
            number_boxes(type(measure), name, key, getattr(measure, name), store)
        _switches(measure, key, store)
        if not (measure.groups or measure.aims_at_oldest):
            groups.ask_whom(work, measure, key, store)
        groups.ask_where(work, measure, key, store)
        st.button(
            "Remove this measure",
            key=f"{key}_remove",
            icon=":material/delete:",
            on_click=change,
            args=(work, path[:-1], lambda measures: measures.pop(path[-1])),
        )


def _edit_dates(work: Workspace, measure: Measure, path: Path, key: str, first: Day | None) -> None:
    dated, store = isinstance(measure.start, dt.date), setter(work, path)

    def move(start: Any) -> None:
        """The measure keeps its length. One dated into the past is taken to have happened."""
        dates: dict[str, Any] = {"start": start}
        if first is not None:
            dates["taken"] = days_between(first, start) < 0
        if measure.end is not None:
            dates["end"] = later(start, days_between(measure.start, measure.end))
        change(work, path, lambda values: values.update(dates))

    day_box("From", f"{key}_start", measure.start, dated, move)
    if measure.can_end:
        day_box("Until", f"{key}_end", measure.end, dated, partial(store, "end"), required=False)


def _range_toggle(work: Workspace, measure: Measure, name: str, path: Path, key: str) -> None:
    store, most = setter(work, path), measure.settings()[name].most

    def switch(to_range: bool) -> None:
        value = stored(work, (*path, name))
        # When one run cuts another short, Streamlit may report a change that was not made.
        if to_range == isinstance(value, list):
            return
        middle = round(sum(value) / 2, 2) if isinstance(value, list) else value
        ends = (max(middle - RANGE_EITHER_SIDE, 0), min(middle + RANGE_EITHER_SIDE, most))
        store(name, [round(end, 4) for end in ends] if to_range else middle)

    keywords = bound(f"{key}_{name}_range", isinstance(getattr(measure, name), tuple), switch)
    st.toggle("The effect is uncertain: give a range", **keywords)

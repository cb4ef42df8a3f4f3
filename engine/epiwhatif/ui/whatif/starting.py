"""From the workspace and the plan to a comparison, asking first for what is missing."""

from dataclasses import replace

import streamlit as st

from epiwhatif.outlook.assumed import assumed_fit
from epiwhatif.outlook.care import no_beds
from epiwhatif.outlook.days import Day
from epiwhatif.outlook.plans.plan import Plan
from epiwhatif.outlook.plans.starters import moved_to, out_of_reach, wrong_calendar
from epiwhatif.outlook.results.comparison import Comparison, compare, lacks_facts
from epiwhatif.ui.shell.access import computing
from epiwhatif.ui.whatif.editing import set_plan
from epiwhatif.ui.widgets.text import escape
from epiwhatif.ui.work.workspace import Workspace


def offer_new_dates(work: Workspace, plan: Plan, first: Day) -> None:
    """Ends the page if the measures' dates cannot be used at all."""
    unusable = wrong_calendar(plan, first)
    if not (unusable or out_of_reach(plan, first)):
        st.empty()  # So that what follows keeps its place, and the keyboard its focus.
        return
    with st.container():
        st.info("These scenarios seem to be dated for another outbreak.", icon=":material/event:")
        st.button(
            "Move their measures to start now",
            on_click=lambda: set_plan(work, moved_to(plan, first)),
        )
    if unusable:
        st.stop()


def waiting_for_people(work: Workspace, plan: Plan) -> list[str]:
    """The names of scenarios that need the population or the share immune."""
    if work.series is None:  # An assumed outbreak states both.
        return []
    return [scenario.name for scenario in plan.scenarios if lacks_facts(work.settings, scenario)]


def beds_withheld(work: Workspace, plan: Plan) -> str:
    """Why there can be no beds for now, if there cannot."""
    series, population = work.series, work.settings.population
    if plan.hospital is None:
        return "" if series is None else no_beds(series, population)
    return next(iter(plan.hospital.conflicts(series, population).values()), "")


def ready_plan(work: Workspace, plan: Plan) -> Plan:
    """Without the scenarios that wait for a fact, or a hospital whose entries conflict."""
    waiting = waiting_for_people(work, plan)
    ready = tuple(scenario for scenario in plan.scenarios if scenario.name not in waiting)
    return replace(
        plan, scenarios=ready, hospital=None if beds_withheld(work, plan) else plan.hospital
    )


def ready_comparison(work: Workspace, plan: Plan, by_group: bool = True) -> Comparison:
    if work.series is None and (outbreak := plan.outbreak):
        fit = work.remember("assumed fit", outbreak, lambda: assumed_fit(outbreak))
    else:
        fit = work.fit()
    with computing():
        return compare(fit, ready_plan(work, plan), work.remember, by_group)


def current_comparison(work: Workspace, plan: Plan) -> Comparison:
    """For other pages, with a note on what is left out."""
    if names := escape(", ".join(waiting_for_people(work, plan))):
        st.info(
            f"To include {names}, give the population and the share immune on the What if page.",
            icon=":material/groups:",
        )
    if plan.hospital and (reason := beds_withheld(work, plan)):
        st.info(f"Beds are left out. {escape(reason)}", icon=":material/local_hospital:")
    return ready_comparison(work, plan)

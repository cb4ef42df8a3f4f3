"""Scenarios beside "no change", on the fit's own draws."""

import streamlit as st

from epiwhatif.store.work.analyses import summary
from epiwhatif.ui.shell.navigation import link_to
from epiwhatif.ui.whatif import closed, editing, facts, groups, scenarios, sliders, starting, tabs
from epiwhatif.ui.widgets.text import escape, page_header
from epiwhatif.ui.work import files, workspace

work = workspace.current()
files.require_settled(work)
sliders.store_moves(work, editing.current_plan(work))
plan = editing.current_plan(work)
first = editing.first_day(work, plan)
if plan.closed and closed.is_shown(work):
    closed.show_page(work, plan.closed)
    st.stop()
purpose = (
    "With no data, everything here is assumed. Counts on the Forecast page start another analysis."
    if work.series is None
    else escape(f"Measures tried on {work.analysis.title}. {summary(work.series)}.")
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    page_header("What if", purpose)
    closed.offer(work)
starting.offer_new_dates(work, plan, first)
# On a tablet the results wrap below the controls, where columns would squeeze both.
row = st.container(horizontal=True, gap="medium")
controls = row.container(width=290, key="whatif_controls")
outcomes = row.container(key="whatif_outcomes")

with controls:
    scenarios.edit_scenarios(work, plan, first)
    if work.series is None and plan.outbreak:
        if (
            box := st.expander("The outbreak", True, key="whatif_outbreak", on_change="rerun")
        ).open:
            with box:
                facts.ask_outbreak(work, plan.outbreak)
    else:
        # Set once, or the box would shut on whoever has just typed the population into it.
        st.session_state.setdefault("whatif_people", work.settings.population is None)
        if (box := st.expander("People", key="whatif_people", on_change="rerun")).open:
            with box:
                facts.ask_people(work)
    with st.container():  # What follows keeps its place, and so the keyboard its focus.
        if plan.groups_on(work.series):
            groups.offer_groups(work, plan)
    if (box := st.expander("Days ahead and threshold", key="whatif_reach", on_change="rerun")).open:
        with box:
            facts.ask_reach(work, plan)
    if (box := st.expander("Save or open a file", key="whatif_files", on_change="rerun")).open:
        with box:
            facts.offer_file(work)
    link_to("share", "Share, or get a director's brief")

with outcomes:
    if waiting := starting.waiting_for_people(work, plan):
        with st.container():
            facts.ask_what_is_missing(work, waiting)
    else:
        st.empty()  # So that what follows keeps its place, and the keyboard its focus.
    tabs.show_tabs(work, plan)

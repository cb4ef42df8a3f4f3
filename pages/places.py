"""The weekly report: every virus and place on one page, updated from each week's files."""

from functools import partial

import streamlit as st

from epiwhatif.store.work.reports import weeks_at
from epiwhatif.ui.report.current import choose_report, wait_for_background_run
from epiwhatif.ui.report.earlier_work import offer_earlier_file, show_earlier_runs
from epiwhatif.ui.report.files import ask_files
from epiwhatif.ui.report.managing import open_place, show_management
from epiwhatif.ui.report.week_view import choose_week, show_places, show_week
from epiwhatif.ui.widgets.text import page_header, stop_on_input_error
from epiwhatif.ui.work import workspace

page_header("Weekly report", "Many places and viruses on one page, updated from each week's files.")
work = workspace.current()

with stop_on_input_error():
    show_earlier_runs()
    wait_for_background_run(work)
    row = st.container(horizontal=True)
    with row:
        report = choose_report(work)
    ask_files(work, report)
    offer_earlier_file(work, report)
    if weeks := weeks_at(report.id):
        with row:
            week = choose_week(weeks)
        show_week(week)
        show_management(work, report, week)
        show_places(week, partial(open_place, work, report))

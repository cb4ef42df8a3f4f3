"""Which report this tab shows, and publishing a change to it."""

from functools import partial

import streamlit as st

from epiwhatif.api.weekly.report import Report
from epiwhatif.jobs import queue
from epiwhatif.jobs.kinds.report import request
from epiwhatif.store.work.reports import list_reports, load_report, publish_report
from epiwhatif.ui.widgets import jobs
from epiwhatif.ui.widgets.batches import progress_bar
from epiwhatif.ui.work.settings import bound
from epiwhatif.ui.work.workspace import Workspace

MOST_TO_WAIT_FOR = 250
_CHOSEN, _NEW = "report.id", ""


def choose_report(work: Workspace) -> Report:
    """The latest changed, unless the visitor picks another. A new one is empty, and not stored."""
    entries = {each.id: each for each in list_reports(visitor=work.visitor)}
    if st.session_state.get(_CHOSEN) not in (*entries, _NEW):
        st.session_state[_CHOSEN] = next(iter(entries), None)
    chosen = st.session_state[_CHOSEN]
    if entries:
        titles = {each.id: each.title for each in entries.values()} | {_NEW: "Start a new report"}
        store = partial(st.session_state.__setitem__, _CHOSEN)
        keywords = bound("report.choice", chosen, store)
        st.selectbox("Report", list(titles), format_func=titles.__getitem__, width=400, **keywords)
    if not chosen:
        titles_taken = {each.title for each in entries.values()}
        names = ("Weekly report", *(f"Weekly report {n}" for n in range(2, len(entries) + 2)))
        return Report(title=next(name for name in names if name not in titles_taken))
    load = partial(load_report, chosen, visitor=work.visitor)
    return work.remember("report", (chosen, entries[chosen].version), load)


def publish(work: Workspace, report: Report) -> None:
    """While the visitor waits or, for many places, in the background."""
    if report.series_count > MOST_TO_WAIT_FOR:
        jobs.start("report", report.title, {"request": request(report, work.visitor)})
        st.session_state[_CHOSEN] = report.id
        return
    with progress_bar("Forecasting places") as progress:
        publish_report(report, visitor=work.visitor, progress=progress)
    st.session_state[_CHOSEN] = report.id


def wait_for_background_run(work: Workspace) -> None:
    """Ends the page while a week is being made."""
    latest = next(iter(queue.list_jobs(work.visitor.id, "report")), None)
    if latest and latest.state != "done":
        st.caption("This report has too many places to wait for, so it is made in the background.")
        jobs.follow(latest)
        if latest.active:
            st.stop()

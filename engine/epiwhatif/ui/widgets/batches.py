"""Short batches run while the visitor waits; long ones go to the background."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import streamlit as st

from epiwhatif.api.fitting.batches import Progress
from epiwhatif.jobs import queue
from epiwhatif.ui.shell.access import computing, current_visitor
from epiwhatif.ui.widgets import jobs

T = TypeVar("T")
MOST_FITS_TO_WAIT_FOR = 64
_COST_IN_FITS = {"ensemble": 30, "abc": 20}
_BACKGROUND, _CLOCK = "Background runs", ":material/schedule:"


def is_quick(estimators: list[str], times: int) -> bool:
    return times * sum(_COST_IN_FITS.get(name, 1) for name in estimators) <= MOST_FITS_TO_WAIT_FOR


@contextmanager
def progress_bar(what: str) -> Iterator[Progress]:
    bar = st.progress(0.0, text=f"{what}…")

    def show(done: int, total: int) -> None:
        bar.progress(done / total, text=f"{what}: {done} of {total}")

    try:
        with computing():
            yield show
    finally:
        bar.empty()


def start_job(kind: str, title: str, request: Callable[[], bytes]) -> None:
    st.info("This is too long to wait for. It will go on if you close the tab.", icon=_CLOCK)
    if st.button("Run in the background", type="primary"):
        jobs.open_job(kind, jobs.start(kind, title, {"request": request()}))
        st.rerun()


def wants_background_runs(kind: str, otherwise: str) -> bool:
    """Offers the choice only to a visitor who has such runs."""
    if not queue.list_jobs(current_visitor().id, kind):
        return False
    key = f"{kind}.view"
    if f"jobs.opened.{kind}" in st.session_state:
        st.session_state[key] = _BACKGROUND
    st.session_state.setdefault(key, _BACKGROUND if jobs.RUN in st.query_params else otherwise)
    view = st.segmented_control(
        "Show", [otherwise, _BACKGROUND], required=True, key=key, label_visibility="collapsed"
    )
    if view != _BACKGROUND:
        st.query_params.pop(jobs.RUN, None)
    return view == _BACKGROUND


def job_result(kind: str, load: Callable[[bytes], T]) -> T:
    """Shows the chosen run's progress and controls, and ends the page until it has a result."""
    job = jobs.choose_job(kind, "Run")
    if job is None:
        st.stop()
    jobs.follow(job)
    if job.state != "done":
        st.stop()
    return jobs.result_of(job, "result", load)

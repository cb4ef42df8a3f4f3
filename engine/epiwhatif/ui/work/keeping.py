"""Ties each browser tab to its analysis by the address, and each analysis to the store."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st

from epiwhatif.core.errors import InputError
from epiwhatif.store.work.analyses import restore_analysis
from epiwhatif.ui.widgets.downloads import hold_early_downloads
from epiwhatif.ui.widgets.text import escape
from epiwhatif.ui.work import workspace
from epiwhatif.ui.work.switching import open_by_id, open_latest
from epiwhatif.ui.work.workspace import Workspace

_PARAMETER, _ADDRESSED = "analysis", "keeping.addressed"
_HIDDEN = "<style>div:has(> .st-key-unseen) {display: none}</style>"


@contextmanager
def keeping_work(in_address: bool) -> Iterator[None]:
    """Opens the tab's analysis before a run, and stores it after one that changed it."""
    work = workspace.current()
    with suppress(InputError):  # `synchronise` says when the store is down.
        _follow_address(work)
    work.synchronise()
    with st.sidebar.container(key="unseen"):
        st.html(_HIDDEN)
        hold_early_downloads()
        if in_address:
            _write_address(work)
    _show_notices(work)
    try:
        yield
    finally:  # Also after st.stop and st.rerun, when Streamlit can no longer be called.
        work.synchronise(refresh=False)


def _follow_address(work: Workspace) -> None:
    """It differs from what this tab last wrote after a reload, Back or Forward."""
    asked, written = st.query_params.get(_PARAMETER, ""), st.session_state.get(_ADDRESSED)
    st.session_state[_ADDRESSED] = asked or written or ""
    if asked != written and re.fullmatch("[0-9a-f]{16}", asked):
        open_by_id(work, asked)
    elif written is None and work.analysis.is_blank:
        open_latest(work)


def _write_address(work: Workspace) -> None:
    """Through a widget, since the menu drops every other parameter."""
    if _PARAMETER not in st.session_state:  # A widget writes nothing the first time it is drawn.
        st.query_params[_PARAMETER] = work.record.id
    st.session_state[_ADDRESSED] = st.session_state[_PARAMETER] = work.record.id
    st.text_input("Analysis", key=_PARAMETER, bind="query-params")


def _show_notices(work: Workspace) -> None:
    with st.sidebar.container():
        if work.problem:
            st.warning(f"Your work will not survive a reload. {escape(work.problem)}")
        if work.record.deleted:
            st.warning("This analysis has been deleted.")
            st.button("Restore it", on_click=restore_analysis, args=(work.visitor, work.record.id))
    if work.clashed:
        work.clashed = False
        st.toast(
            "This analysis was changed in another tab, so your last change was not made. "
            "The page now shows the latest. Make the change again if you still want it.",
            icon=":material/tab:",
            duration="infinite",
        )

"""The open analysis' name, and the visitor's others: to open, rename, delete or restore."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from epiwhatif.api.work.analysis import MAX_NAME_LENGTH, Analysis
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice
from epiwhatif.store.work import analyses
from epiwhatif.store.work.analyses import UNDO_DAYS, Listing, summary
from epiwhatif.ui.shell.navigation import link_to
from epiwhatif.ui.widgets.text import escape
from epiwhatif.ui.work.files import STARTED_AFRESH
from epiwhatif.ui.work.settings import bound
from epiwhatif.ui.work.switching import open_by_id, open_latest
from epiwhatif.ui.work.workspace import Workspace

_RENAMING, _DELETED = "listing.renaming", "listing.deleted"
_ERASE = "Erase all of these for good"


def show_title(work: Workspace, more: str = "") -> None:
    """Which analysis this is, what it counts, and where."""
    with st.container(gap=None):
        st.header(escape(work.analysis.title), anchor=False)
        if (series := work.series) is not None:
            source = f" Read as “{series.name}” from {work.source}." if work.source else ""
            sums = [n for n in series.notes if isinstance(n, Notice) and n.code == "groups"]
            st.caption(escape(" ".join([f"{summary(series)}.{source}", *sums, more])))


def show_without_counts(work: Workspace) -> None:
    if not work.analysis.is_blank:
        show_title(work)
        link_to("whatif", "This analysis has no counts. Go to its what-ifs")
    offer_analyses(work)


def offer_analyses(work: Workspace) -> None:
    listed: list[Listing] = []
    with suppress(InputError):  # The sidebar already says when the store is down.
        listed = [] if work.problem else analyses.list_analyses(work.visitor)
    others = [each for each in listed if not each.deleted and each.id != work.record.id]
    deleted = [each for each in listed if each.deleted]
    with st.container(horizontal=True, gap="medium"):
        _menu(work, "Open another analysis", "folder_open", others, open_by_id)
        if not work.analysis.is_blank:
            _button(work, "New analysis", "add", _start_afresh)
            _button(work, "Rename", "edit", lambda _: st.session_state.update({_RENAMING: True}))
            _button(work, "Delete", "delete", _delete)
        _menu(work, "Restore a deleted one", "restore_from_trash", deleted, _restore, _ERASE)
    if st.session_state.get(_RENAMING):
        keywords = bound("analysis_name", work.analysis.title, lambda text: _rename(work, text))
        st.text_input("Name", max_chars=MAX_NAME_LENGTH, width=620, **keywords)
    if title := st.session_state.pop(_DELETED, None):
        st.info(f"{escape(title)} was deleted. You can restore it for {UNDO_DAYS} days.")


def _button(work: Workspace, label: str, icon: str, act: Callable[[Workspace], None]) -> None:
    st.button(label, icon=f":material/{icon}:", type="tertiary", on_click=_try, args=(act, work))


def _menu(
    work: Workspace,
    label: str,
    icon: str,
    entries: list[Listing],
    act: Callable[[Workspace, str], None],
    *more: str,
) -> None:
    labels: dict[str, str] = {}
    for each in entries:
        text = escape(f"{each.name} · {each.summary}")
        while text in labels.values():
            text += " (another)"
        labels[each.id] = text
    if labels:
        st.menu_button(
            label,
            [*labels, *more],
            key=f"listing.{icon}",
            format_func=lambda option: labels.get(option, option),
            icon=f":material/{icon}:",
            type="tertiary",
            on_click=lambda: _try(act, work, st.session_state[f"listing.{icon}"]),
        )


def _try(act: Callable[..., None], *arguments: object) -> None:
    try:
        act(*arguments)
    except InputError as error:
        st.toast(escape(error), icon=":material/error:")


def _start_afresh(work: Workspace) -> None:
    work.start(Analysis())
    work.keep(STARTED_AFRESH, True)


def _rename(work: Workspace, text: str) -> None:
    work.edit(name=" ".join(text.split()))
    st.session_state[_RENAMING] = False


def _delete(work: Workspace) -> None:
    work.synchronise()
    analyses.delete_analysis(work.visitor, work.record.id)
    st.session_state[_DELETED] = work.analysis.title
    open_latest(work)


def _restore(work: Workspace, choice: str) -> None:
    if choice == _ERASE:
        return analyses.erase_deleted(work.visitor)
    analyses.restore_analysis(work.visitor, choice)
    return open_by_id(work, choice)

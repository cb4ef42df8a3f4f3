"""Each week's files. Those that continue a section update it, and others may start one."""

import secrets
from dataclasses import replace

import streamlit as st

from epiwhatif.api.weekly.example import example_report
from epiwhatif.api.weekly.report import Report
from epiwhatif.api.work.analysis import MAX_NAME_LENGTH
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice
from epiwhatif.ui.report.current import publish
from epiwhatif.ui.report.new_section import NewFile, ask_about
from epiwhatif.ui.report.populations import ask_populations
from epiwhatif.ui.shell.access import computing
from epiwhatif.ui.widgets.text import escape, show_error, show_warnings
from epiwhatif.ui.work.workspace import Workspace

_WAITING, _ROUND = "report.files", "report.round"


def ask_files(work: Workspace, report: Report) -> None:
    waiting: list[NewFile] = work.held(_WAITING, list)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = (
            "This week's files" if report.sections else "Your files: one a virus, or one for all"
        )
        key = f"report.upload.{st.session_state.setdefault(_ROUND, 0)}"
        uploads = st.file_uploader(label, accept_multiple_files=True, key=key, width=620)
        asked = bool(report.sections) and st.button(
            "Update the report", type="primary", disabled=not uploads, icon=":material/refresh:"
        )
    try:
        if uploads and (asked or not report.sections):
            files = [
                NewFile(key=secrets.token_hex(8), name=u.name, data=u.getvalue()) for u in uploads
            ]
            waiting += _update(work, report, files) if asked else files
            st.session_state[_ROUND] += 1
            st.rerun()
        if waiting:
            _ask_about_waiting(work, report, waiting)
            return
        if not report.sections:
            _offer_beginnings(work, report)
        _offer_open_analysis(work, report)
    except InputError as error:
        show_error(error)


def _update(work: Workspace, report: Report, files: list[NewFile]) -> list[NewFile]:
    """Returns the files that continue no section."""
    with st.spinner("Reading the files…"), computing():
        changed = report.with_files([file.open() for file in files])
    unused = {n.facts["file"]: n for n in changed.notices if n.code.startswith("file_")}
    if changed.sections != report.sections:
        publish(work, changed)
    for file in files:
        file.given["why"] = unused.get(file.name)
    return [file for file in files if file.name in unused]


def _ask_about_waiting(work: Workspace, report: Report, waiting: list[NewFile]) -> None:
    changes = []
    for file in waiting:
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{escape(file.name)}**")
                leave = f"{file.key}.leave"
                st.button(
                    "Leave it out", key=leave, type="tertiary", on_click=waiting.remove, args=[file]
                )
            show_warnings(filter(None, [file.given.get("why")]))
            changes.append(ask_about(file, report))
            st.checkbox("Then use it again, for another virus or column", key=f"{file.key}.again")
    people = ask_populations("Populations, if you have them", "report.new")
    if st.button("Add to the report", type="primary", disabled=None in changes):
        report, notices = replace(report, notices=()), list[Notice]()
        for change in filter(None, changes):
            report = change(replace(report, notices=()), people)
            notices += report.notices
        publish(work, replace(report, notices=tuple(notices)))
        waiting[:] = [
            NewFile(key=secrets.token_hex(8), name=file.name, data=file.data)
            for file in waiting
            if st.session_state[f"{file.key}.again"]
        ]
        st.rerun()


def _offer_beginnings(work: Workspace, report: Report) -> None:
    st.caption(
        "A row for each place and date will do, and so will a column for each place. "
        "Next week, drop the new files here and the report keeps everything else."
    )
    if st.button(
        "Try flu and RSV in eight simulated regions", icon=":material/science:", type="tertiary"
    ):
        publish(work, example_report(report))
        st.rerun()


def _offer_open_analysis(work: Workspace, report: Report) -> None:
    series, name = work.series, work.analysis.title[:MAX_NAME_LENGTH]
    if series is None or not series.dated or report.holds(series):
        return
    if st.button(f"Add the open analysis, {escape(name)}", icon=":material/add:", type="tertiary"):
        publish(work, replace(report, notices=()).add(name, work.analysis))
        st.rerun()

"""Each hub's checked submission, from the report's latest counts."""

from dataclasses import replace

import streamlit as st

from epiwhatif.api.hub.submission import Submission
from epiwhatif.api.weekly.hubs import report_submission, with_hub
from epiwhatif.api.weekly.report import Report
from epiwhatif.report.documents.csv import to_csv
from epiwhatif.store.work.reports import save_report
from epiwhatif.ui.widgets.batches import progress_bar
from epiwhatif.ui.widgets.text import escape, show_notes, show_warnings
from epiwhatif.ui.work.workspace import Workspace

_MADE = "report.submissions"


def ask_hubs(work: Workspace, report: Report) -> None:
    kept = [section.name for section in report.sections if section.hub]
    with st.form(f"report.hub.{report.id}.{report.version}", border=False):
        if kept:
            st.caption(escape(f"The hub's rules are kept for: {', '.join(kept)}."))
        configs = st.file_uploader("Each hub's tasks.json", accept_multiple_files=True, width=620)
        model = st.text_input("Team and model, as the hubs know them", report.model_id, width=300)
        asked = st.form_submit_button("Make and check the submissions")
    if asked:
        st.session_state.pop(_MADE, None)
        changed = replace(report, model_id=model.strip())
        for config in configs:
            changed = with_hub(changed, config)[0]
        names = [section.name for section in changed.sections if section.hub] or [""]
        with progress_bar("Forecasting for the hub") as progress:
            made = {name: report_submission(changed, name, progress) for name in names}
        is_changed = bool(configs) or changed.model_id != report.model_id
        if is_changed:
            save_report(changed, visitor=work.visitor)
        st.session_state[_MADE] = (report.id, report.version + is_changed), made
        st.rerun()
    of, made = st.session_state.get(_MADE, (None, {}))
    for name, submission in made.items() if of == (report.id, report.version) else ():
        _offer(name, submission)


def _offer(name: str, submission: Submission) -> None:
    st.markdown(f"**{escape(name)}**")
    show_warnings(notice for notice in submission.notices if notice.severity != "note")
    show_notes(notice for notice in submission.notices if notice.severity == "note")
    st.download_button(
        f"Download {escape(submission.file_name)}",
        lambda: to_csv(submission.table),
        file_name=submission.file_name,
        mime="text/csv",
        key=f"report.submission.{name}",
        on_click="ignore",
        icon=":material/download:",
        type="primary",
    )

"""Further signals of the open analysis: adding one from a file, and removing it."""

from dataclasses import dataclass, field

import streamlit as st

from epiwhatif.api.work.other_signals import read_beside, with_signal, without_signal
from epiwhatif.cases.cells.tables import Table
from epiwhatif.cases.choices import Choices
from epiwhatif.cases.reading import Reading
from epiwhatif.core.series import CaseSeries
from epiwhatif.store.work.analyses import summary
from epiwhatif.ui.data.guesses import show_guesses
from epiwhatif.ui.data.reading import Upload, ask_about, ask_for_upload
from epiwhatif.ui.widgets.text import escape
from epiwhatif.ui.work.files import current_upload
from epiwhatif.ui.work.workspace import Workspace

_HELD = "signal upload"


@dataclass(kw_only=True, eq=False)
class _HeldSignal:
    """The latest signal's file, while it is in memory, so that an answer can be changed."""

    upload: Upload
    analysis_id: str
    choices: Choices = field(default_factory=Choices)
    """The visitor's answers, with the place that was chosen for them."""
    read: CaseSeries | None = None
    name: str = ""
    """That of the signal which this file added."""


def ask_for_signals(work: Workspace) -> None:
    with st.container(gap="xxsmall"):
        ask_for_upload("signals", "Another signal", lambda *file: _take(work, *file))
        st.caption(
            "Emergency visits, positivity, wastewater or deaths from the same place. They help "
            "most when they are more recent."
        )
        if main := current_upload(work):
            label = "Use another column of this file"
            st.button(label, type="tertiary", on_click=_take, args=(work, main.data, main.name))
    held = _read_held(work)
    for series in work.analysis.also:
        with st.container(gap="xxsmall"):
            st.markdown(f"Also using **{escape(series.name)}**")
            st.caption(escape(f"{summary(series)}."))
            upload = held.upload if held and held.name == series.name else None
            show_guesses(series, upload, f"signals.{series.name}")
            key = f"signals.remove.{series.name}"
            st.button("Remove", key, type="tertiary", on_click=_remove, args=(work, series.name))


def _take(work: Workspace, data: bytes, name: str) -> None:
    upload = Upload.of(data, name)
    if (main := current_upload(work)) and main.digest == upload.digest:
        upload.choices = Choices(sheet=main.choices.sheet, date=main.choices.date)
    upload.digest = f"signal.{upload.digest}"  # Its questions are not those of the main counts.
    work.hold(_HELD, _HeldSignal(upload=upload, analysis_id=work.record.id))


def _read_held(work: Workspace) -> _HeldSignal | None:
    held: _HeldSignal | None = work.held(_HELD, lambda: None)
    if held is None or held.analysis_id != work.record.id:
        return None
    if held.name and held.name not in work.analysis.also_reading:
        return None
    others = without_signal(work.analysis, held.name)

    def read(table: Table, choices: Choices) -> Reading:
        reading, held.choices = read_beside(others, table, choices)
        return reading

    held.upload.read(read)
    if (series := ask_about(held.upload)) is None:
        st.button("Cancel", type="tertiary", on_click=work.hold, args=(_HELD, None))
    elif series is not held.read:
        added = with_signal(others, series, held.choices, held.upload.name)
        held.read = series
        held.name = next(iter(added.also_reading.keys() - others.also_reading.keys()), "")
        work.become(added)
    return held


def _remove(work: Workspace, name: str) -> None:
    work.become(without_signal(work.analysis, name))

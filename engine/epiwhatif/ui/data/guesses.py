"""What the reader guessed or left out, beside the numbers that depend on it."""

from collections.abc import Callable

import streamlit as st

from epiwhatif.cases.choices import Question
from epiwhatif.core.notice import Notice
from epiwhatif.core.series import CaseSeries
from epiwhatif.ui.data.reading import Upload
from epiwhatif.ui.widgets.text import escape

_CHANGES = {
    ("kind", "new"): "They are new in each period",
    ("kind", "cumulative"): "They are a running total",
    ("signal", "rate"): "They are a rate",
    ("out_of", "1"): "They are out of 1",
    ("out_of", "100"): "They are in percent",
    ("trailing", "no"): "It is not a sum or average of several days",
    ("repeats", "add"): "Count every row",
    ("incomplete_days", "0"): "Use them anyway",
}


def show_guesses(series: CaseSeries, upload: Upload | None, key: str = "guess") -> None:
    """Without the file, which is only held for a while, a guess can be seen but not changed."""

    def answer(question: Question, option: str) -> None:
        assert upload is not None
        upload.choose(upload.choices.answer(question, option))

    show_doubts(series.notes, answer if upload else None, key)


def show_doubts(
    notes: list[str], answer: Callable[[Question, str], None] | None, key: str = "guess"
) -> None:
    for note in notes:
        if not isinstance(note, Notice) or note.severity == "note":
            continue
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            icon = "help" if note.severity == "guess" else "info"
            st.markdown(f":orange[:material/{icon}:] {escape(note)}", width="content")
            if note.severity == "guess" and answer is not None:
                used, instead = str(note.facts[note.code]), str(note.facts["instead"])
                st.button(
                    _CHANGES.get((note.code, instead), f"It is {instead}"),
                    key=f"{key}.{note.code}",
                    icon=":material/swap_horiz:",
                    on_click=answer,
                    args=(Question(str(note), note.code, [used, instead]), instead),
                )
            elif note.severity == "guess":
                st.caption("To change this, upload the file again.", width="content")

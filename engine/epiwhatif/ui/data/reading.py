"""An uploaded file, and the questions that it raises.

The file is held in memory, so that a guess can be changed. Only the counts are stored.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from epiwhatif.cases.cells.tables import Table, read_table
from epiwhatif.cases.choices import ALL, NO_DATE, OVER, ROWS, Choices, Question
from epiwhatif.cases.reading import Reading, read_with
from epiwhatif.core.errors import InputError
from epiwhatif.core.series import CaseSeries
from epiwhatif.ui.shell.access import computing
from epiwhatif.ui.widgets.text import escape, show_error
from epiwhatif.ui.work.settings import bound

_OPTION_LABELS = {
    "count": {ROWS: "Each row is one case", ALL: "All of them, added up"},
    "date": {NO_DATE: "None: take the rows in order"},
    "where": {ALL: "All of them, added up", "": "(blank)"},
    "signal": {
        "cases": "Cases",
        "admissions": "Hospital admissions",
        "deaths": "Deaths",
        "rate": "A rate, such as per 100,000",
        "share": "A share or percentage",
        "wastewater": "A level in wastewater",
    },
    "out_of": {"1": "Out of 1: 0.2 is 20%", "100": "In percent: 0.2 is 0.2%"},
    "trailing": {
        "no": "Its own day or week",
        "sum": "The last seven days, as a sum",
        "average": "The last seven days, as a daily average",
    },
    "kind": {
        "new": "New in each period",
        "cumulative": "A running total",
        "prevalence": "People ill at the time",
    },
    "date_order": {
        "day-first": "Day first: 31/12/2025",
        "month-first": "Month first: 12/31/2025",
        "year-first": "Year first: 25/12/31",
    },
    "weeks": {"iso": "ISO: Monday to Sunday", "mmwr": "MMWR: Sunday to Saturday"},
    "dated_by": {"start": "Its first day", "end": "Its last day"},
    "absent": {"zero": "No cases", "missing": "Unknown", "irregular": "In the next report"},
    "decimal": {"point": "A point: 1,234.5", "comma": "A comma: 1.234,5"},
    "period": {"day": "Day", "week": "Week", "month": "Month"},
    "repeats": {"add": "Add them up", "last": "The last one stands"},
}


def option_label(choice: str, option: str) -> str:
    if choice == "count" and OVER in option:
        return "{} as a share of {}".format(*option.split(OVER, 1))
    return _OPTION_LABELS.get(choice, {}).get(option, option)


@dataclass(kw_only=True, eq=False)
class Upload:
    data: bytes
    name: str
    digest: str
    choices: Choices
    asked: list[Question] = field(default_factory=list)
    """The questions so far. They stay on the first page, so that an answer can be changed."""
    outcome: Reading | InputError | None = None
    table: Table | None = None
    groups: dict[str, list[str]] | None = None

    @classmethod
    def of(cls, data: bytes, name: str, choices: Choices | None = None) -> "Upload":
        digest = hashlib.sha256(data).hexdigest()
        return cls(data=data, name=name, digest=digest, choices=choices or Choices())

    def choose(self, choices: Choices) -> None:
        if choices.sheet != self.choices.sheet:
            # Another sheet has other columns.
            self.table, self.groups, choices = None, None, Choices(sheet=choices.sheet)
            self.asked = [question for question in self.asked if question.choice == "sheet"]
        self.choices, self.outcome = choices, None

    def change(self, **changes: Any) -> None:
        self.choose(replace(self.choices, **changes))

    def answer_to(self, question: Question) -> Any:
        if question.column is not None:
            return self.choices.where.get(question.column)
        return getattr(self.choices, question.choice)

    def read(self, how: Callable[[Table, Choices], Reading] = read_with) -> Reading | InputError:
        if self.outcome is None:
            with st.spinner("Reading the file…"), computing():
                try:
                    self.table = self.table or read_table(self.data, self.choices.sheet)
                    self.outcome = how(self.table, self.choices)
                except InputError as error:
                    self.outcome = error.with_traceback(None)
        return self.outcome


def ask_for_upload(key: str, label: str, take: Callable[[bytes, str], None]) -> None:
    """The box empties once its file is taken, so it never names a file that is not shown."""
    box = f"{key}.file.{st.session_state.setdefault(f'{key}.uploads', 0)}"

    def on_change() -> None:
        if (file := st.session_state[box]) is not None:
            st.session_state[f"{key}.uploads"] += 1
            take(file.getvalue(), file.name)

    st.file_uploader(label, key=box, on_change=on_change)


def offer_to_remove(name: str, key: str, remove: Callable[[], None]) -> None:
    """Streamlit empties an upload box when its page is left, though the file is still held."""
    label = f"Using {escape(name)}. Remove it"
    st.button(label, f"remove.{key}", icon=":material/close:", on_click=remove)


def ask_about(upload: Upload, show_answers: bool = True) -> CaseSeries | None:
    outcome = upload.read()
    upload.asked = [q for q in upload.asked if upload.answer_to(q) is not None]
    answered = list(upload.asked) if show_answers else []
    if isinstance(outcome, Question):
        upload.asked.append(outcome)
    for question in answered + [outcome] * isinstance(outcome, Question):
        assert isinstance(question, Question)
        _ask(upload, question)
    if isinstance(outcome, Reading):
        return outcome.series
    if not isinstance(outcome, Question):
        show_error(outcome)
    return None


def _ask(upload: Upload, question: Question) -> None:
    given = upload.answer_to(question)
    given = given[0] if isinstance(given, list) and len(given) == 1 else given
    if given is not None and str(given) not in question.options:
        return  # The data page gave an answer that this list cannot show.

    def store(option: str | None) -> None:
        if option is not None:
            upload.choose(upload.choices.answer(question, option))

    key = f"reading.{upload.digest}.{question.choice}.{question.column}"
    show_question(question, key, None if given is None else str(given), store)


def show_question(
    question: Question, key: str, given: str | None, store: Callable[[str | None], None]
) -> None:
    st.selectbox(
        escape(question.text),
        question.options,
        format_func=lambda option: option_label(question.choice, option),
        placeholder="Choose one",
        width=620,
        **bound(key, given, store),
    )

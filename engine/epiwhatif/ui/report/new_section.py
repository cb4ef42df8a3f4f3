"""A file that is new to the report: how to read it, and what it is about."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from epiwhatif.api.places.populations import Place
from epiwhatif.api.weekly.report import Report
from epiwhatif.api.weekly.section import read_section
from epiwhatif.api.work.analysis import keywords_of
from epiwhatif.cases.cells.tables import Table, read_table
from epiwhatif.cases.cells.vocabulary import AGE, PLACE, names_a_measure, pathogen_named_in
from epiwhatif.cases.choices import ALL, COLUMNS, ROWS, Choices, Question
from epiwhatif.cases.reading import Groups, group_values
from epiwhatif.core.errors import InputError
from epiwhatif.core.quantity import SIGNALS
from epiwhatif.core.words import capitalised, day_text, plural
from epiwhatif.ui.data.guesses import show_doubts
from epiwhatif.ui.data.reading import show_question
from epiwhatif.ui.shell.access import computing
from epiwhatif.ui.widgets.text import escape, show_error
from epiwhatif.ui.work.settings import bound, pathogen_input, season_input

Change = Callable[[Report, list[Place] | None], Report]
"""Applies a file to a report, given the populations."""
_NEW, _AUTOMATIC, _ONE_SERIES = "", "", "(one)"


@dataclass(kw_only=True, eq=False)
class NewFile:
    """Its rows may be patients', so it is held in memory and never stored."""

    key: str
    name: str
    data: bytes
    given: dict[str, Any] = field(default_factory=dict)
    answers: list[tuple[Question, str]] = field(default_factory=list)
    _read: tuple[str, Groups | InputError] | None = None

    def open(self) -> io.BytesIO:
        file = io.BytesIO(self.data)
        file.name = self.name
        return file

    @cached_property
    def table(self) -> Table:
        with computing():
            return read_table(self.open())

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        try:
            return group_values(self.table)
        except Question:  # It is asked when the file is read.
            return {}

    def read(self, by: str | None, choices: Choices) -> Groups | InputError:
        if self._read is None or self._read[0] != repr((by, choices)):
            try:
                with st.spinner("Reading the file…"), computing():
                    self._read = repr((by, choices)), read_section(self.open(), by, choices)
            except InputError as error:
                self._read = repr((by, choices)), error
        return self._read[1]

    def field(self, name: str, default: Any) -> tuple[str, Any, Callable[[Any], None]]:
        """The key, value and store of a widget."""
        return (
            f"{self.key}.{name}",
            self.given.get(name, default),
            partial(self.given.__setitem__, name),
        )

    def select(self, label: str, name: str, options: dict[str, str]) -> str:
        """The first option is the default."""
        key, value, store = self.field(name, None)
        keywords = bound(key, value if value in options else next(iter(options)), store)
        chosen = st.selectbox(
            escape(label), list(options), format_func=options.__getitem__, width=190, **keywords
        )
        return str(chosen)


def ask_about(file: NewFile, report: Report) -> Change | None:
    """None while something is still open."""
    if report.sections:
        uses = {_NEW: "A new section"} | {
            s.name: f"New counts of {s.name}" for s in report.sections
        }
        if section := file.select("Use it as", "use", uses):
            return lambda report, _: report.with_files(assigned={section: file.open()})
    try:
        by, choices = _ask_reading(file)
    except InputError as error:
        show_error(error)
        return None
    groups = file.read(by, choices)
    if isinstance(groups, Question):
        _ask(file, len(file.answers), groups, None)
    elif isinstance(groups, InputError):
        show_error(groups)
    else:
        return _ask_meaning(file, by, choices, groups)
    return None


def _ask_reading(file: NewFile) -> tuple[str | None, Choices]:
    labels, columns = file.labels, list(file.table.cells.columns)
    likeliest = sorted(labels, key=lambda n: (not PLACE(n), not AGE(n), -len(labels[n])))
    splits = {name: f"Column {name}" for name in likeliest}
    apart = {_ONE_SERIES: "One place only", COLUMNS: "A column each"}
    if len(columns) > 2 and not any(map(names_a_measure, columns)):
        apart = dict(reversed(apart.items()))
    with st.container(horizontal=True):
        by = file.select("Places or age groups", "by", splits | apart)
        where = {
            name: file.select(f"Rows of {name}", f"where.{name}", _values(values))
            for name, values in labels.items()
            if name != by
        }
        counts = {_AUTOMATIC: "Automatic"} | {name: name for name in columns if name not in labels}
        count = "" if by == COLUMNS else file.select("Column of counts", "count", counts)
        signals = {_AUTOMATIC: "Automatic"} | {name: name.capitalize() for name in SIGNALS}
        signal: Any = file.select("What is counted", "signal", signals)
    chosen = {name: value for name, value in where.items() if value}
    choices = Choices(count=count or None, signal=signal or None, where=chosen)
    for position, (question, given) in enumerate(file.answers):
        _ask(file, position, question, given)
        choices = choices.answer(question, given)
    return None if by == _ONE_SERIES else by, choices


def _values(values: list[str]) -> dict[str, str]:
    return {_AUTOMATIC: "Automatic", ALL: "All, added up"} | {value: value for value in values}


def _ask(file: NewFile, position: int, question: Question, given: str | None) -> None:
    def answer(option: str | None) -> None:
        file.answers[position:] = [] if option is None else [(question, option)]

    show_question(question, f"{file.key}.{position}.{question.choice}", given, answer)


def _ask_meaning(file: NewFile, by: str | None, choices: Choices, groups: Groups) -> Change:
    first = next(iter(groups.values()))
    show_doubts(first.notes, lambda question, option: file.answers.append((question, option)))
    answers = (*choices.where.values(), choices.count)
    chosen = " ".join(str(each) for each in answers if each not in (None, ALL, ROWS))
    said = f"{chosen} {first.name}"
    virus = pathogen_named_in(said) or pathogen_named_in(f"{said} {file.name}")
    stem = re.sub(r"[\W\d_]+", " ", PurePath(file.name).stem).strip() or first.quantity.noun
    title = bound(*file.field("name", capitalised(chosen.replace("_", " ") or stem)))
    pathogen, season = file.field("pathogen", virus), file.field("season", None)
    with st.container(horizontal=True):
        name = st.text_input("Name in the report", width=190, **title)
        with st.container(width=190):
            pathogen_input(*pathogen)
        with st.container(width=190):
            season_input(*season)
    st.caption(
        f"Read as {first.quantity.noun} in {plural(len(groups), 'place')}, to "
        f"{day_text(max(series.table['end'].iloc[-1] for series in groups.values()))}."
        + " Only admissions count towards beds."
        * (first.signal == "cases")
    )
    return lambda report, populations: report.add(
        name.strip(),
        file.open(),
        by,
        populations=populations,
        reading=keywords_of(choices),
        pathogen=pathogen[1],
        season=season[1],
    )

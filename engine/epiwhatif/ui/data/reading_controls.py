"""A control for each of the reader's guesses. Left empty, it shows what was guessed."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from epiwhatif.cases.cells.tables import Table
from epiwhatif.cases.choices import ALL, ALLOWED, MAX_INCOMPLETE_DAYS, NO_DATE, ROWS, Choices
from epiwhatif.cases.meaning.counts import share_options
from epiwhatif.cases.reading import Reading, group_values
from epiwhatif.ui.data.reading import Upload, option_label
from epiwhatif.ui.widgets.text import escape
from epiwhatif.ui.work.settings import bound

_WIDTH = 235
_FILTERS_IN_VIEW = 3
_DETAILS = {
    "out_of": "A share is written",
    "trailing": "Each value covers",
    "date_order": "Order of day and month",
    "weeks": "Calendar of weeks",
    "dated_by": "A week is dated by",
    "absent": "A date with no row",
    "decimal": "Decimal mark",
    "repeats": "Rows with the same date",
}


def show_controls(upload: Upload) -> None:
    outcome, table = upload.read(), upload.table
    if table is None:
        return
    reading = outcome if isinstance(outcome, Reading) else None
    given = [upload.choices.count, *upload.choices.where.values()]
    is_summed = any(isinstance(each, list) and len(each) > 1 for each in given)
    adds = st.toggle("Add up several columns or regions", is_summed, key="data.adds")
    controls = _Controls(upload, table, reading.guesses if reading else {}, adds)
    with st.container(horizontal=True):
        controls.columns()
    if upload.groups is None:
        upload.groups = group_values(table)
    filters = list(upload.groups.items())
    with st.container(horizontal=True):
        for column, values in filters[:_FILTERS_IN_VIEW]:
            controls.filter(column, values)
    with st.container(horizontal=True):
        controls.pick("period", "Count by", ALLOWED["period"])
        controls.span(reading)
    with st.expander("More ways to read it"), st.container(horizontal=True):
        for choice, label in _DETAILS.items():
            controls.pick(choice, label, ALLOWED[choice])
        controls.number("year", "Year of the first date", 1800, 2200)
        for column, values in filters[_FILTERS_IN_VIEW:]:
            controls.filter(column, values)
    st.button(
        "Undo my changes",
        icon=":material/undo:",
        type="tertiary",
        disabled=upload.choices == Choices(sheet=upload.choices.sheet),
        on_click=upload.choose,
        args=(Choices(sheet=upload.choices.sheet),),
    )


@dataclass(frozen=True)
class _Controls:
    upload: Upload
    table: Table
    guesses: dict[str, str]
    adds: bool

    def _chosen(self, chosen: list[str]) -> list[str]:
        """The latest replaces the others, unless they are to be added up."""
        return chosen if self.adds and not {ALL, ROWS} & set(chosen) else chosen[-1:]

    def _count(self, chosen: list[str]) -> str | list[str] | None:
        chosen = self._chosen(chosen)
        return chosen[0] if len(chosen) == 1 else chosen or None

    def _keywords(self, choice: str, shown: Any, convert: Any = lambda value: value) -> Any:
        guess = self.guesses.get(choice)
        return {
            "width": _WIDTH,
            "placeholder": f"Guessed: {option_label(choice, guess)}" if guess else "Automatic",
            **bound(
                f"data.{choice}",
                shown,
                lambda value: self.upload.change(**{choice: convert(value)}),
            ),
        }

    def pick(self, choice: str, label: str, options: Sequence[str]) -> None:
        given = getattr(self.upload.choices, choice)
        keywords = self._keywords(choice, given if given in options else None)
        st.selectbox(label, options, None, partial(option_label, choice), **keywords)

    def number(
        self, choice: str, label: str, low: int, high: int, about: str | None = None
    ) -> None:
        keywords = self._keywords(choice, getattr(self.upload.choices, choice))
        st.number_input(label, low, high, None, help=about, **keywords)

    def columns(self) -> None:
        names = [str(name) for name in self.table.cells.columns]
        if len(self.table.sheets) > 1:
            self.pick("sheet", "Sheet", self.table.sheets)
        self.pick("date", "Dates", [*names, NO_DATE])
        options = [*names, *share_options(names), ALL, ROWS]
        st.multiselect(
            "Counts",
            options,
            format_func=partial(option_label, "count"),
            select_all=False,
            **self._keywords("count", _among(self.upload.choices.count, options), self._count),
        )
        self.pick("signal", "They measure", ALLOWED["signal"])
        self.pick("kind", "The counts are", ALLOWED["kind"])

    def filter(self, column: str, values: list[str]) -> None:
        def store(chosen: list[str]) -> None:
            others = {k: v for k, v in self.upload.choices.where.items() if k != column}
            self.upload.change(where=others | ({column: self._chosen(chosen)} if chosen else {}))

        options = [ALL, *values]
        st.multiselect(
            escape(column),
            options,
            format_func=partial(option_label, "where"),
            placeholder="All, each case once",
            select_all=False,
            width=_WIDTH,
            **bound(
                f"data.where.{column}",
                _among(self.upload.choices.where.get(column), options),
                store,
            ),
        )

    def span(self, reading: Reading | None) -> None:
        for choice, label in (("start", "Start the fit at"), ("end", "End the data at")):
            given = getattr(self.upload.choices, choice)
            if isinstance(given, int) or (reading and not reading.series.dated):
                keywords = self._keywords(choice, given) | {"placeholder": "Day number"}
                st.number_input(label, value=None, step=1, **keywords)
                continue
            shown = given and dt.date.fromisoformat(str(given)[:10])
            keywords = self._keywords(choice, shown, lambda day: day and day.isoformat())
            del keywords["placeholder"]
            limits = dt.date(1800, 1, 1), dt.date(2200, 1, 1)
            st.date_input(label, None, *limits, format="YYYY-MM-DD", **keywords)
        self.number(
            "incomplete_days",
            "Last days that are incomplete",
            0,
            MAX_INCOMPLETE_DAYS,
            "The fit does not use these days. Enter 0 if every count is final. Left empty, late "
            "reports are allowed for where cases are dated by onset or specimen.",
        )


def _among(given: Any, options: list[str]) -> list[str]:
    return [item for item in (given if isinstance(given, list) else [given]) if item in options]

"""One export, read column by column, keeping every fault with its row."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from epiwhatif.cases.cells.tables import Source, Table, read_table
from epiwhatif.cases.cells.vocabulary import BLANK_MARKS, is_total
from epiwhatif.cases.choices import listed
from epiwhatif.cases.when.dates import parse_days, parse_times, without_clock
from epiwhatif.core.errors import InputError
from epiwhatif.hospital.records.formats import Columns, Format, namesakes
from epiwhatif.hospital.records.ids import ROUNDED

_ROWS_IN_MESSAGE = 50


class BadRows(InputError):
    """`problems` lists every one: file, row, problem."""

    def __init__(self, problems: pd.DataFrame) -> None:
        self.problems = problems
        lines = [f"{f}, row {r}: {p}" for f, r, p in problems.head(_ROWS_IN_MESSAGE).to_numpy()]
        if len(problems) > _ROWS_IN_MESSAGE:
            lines.append(f"And {len(problems) - _ROWS_IN_MESSAGE:,} more.")
        super().__init__("\n".join(["Some rows need correcting.", *lines]))


def _spaced(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _respell(cells: pd.Series, spell: Callable[[str], str]) -> pd.Series:
    codes, texts = cells.factorize()
    spelled = pd.array([spell(text) for text in texts], dtype="str")
    return pd.Series(spelled.take(codes), cells.index, name=cells.name)


def keyword(text: str) -> str:
    """One spelling, whatever the case, spacing or closing full stop."""
    return _spaced(text).lower().removesuffix(".")


def keywords(cells: pd.Series) -> pd.Series:
    return _respell(cells, keyword)


def _is_clock(cells: pd.Series) -> bool:
    texts = pd.Series(cells.unique(), dtype="str")
    given = texts[~texts.str.lower().isin(BLANK_MARKS)]
    return bool((without_clock(" " + given) == "").mean() > 0.5)


@contextmanager
def naming(label: str) -> Iterator[None]:
    """With four files in hand, an error must say which it is about."""
    try:
        yield
    except InputError as error:
        error.args = (f"{label}: {error}",)
        raise


class ExportSheet:
    def __init__(
        self, form: Format, source: Source | Table, columns: Columns, date_order: str | None
    ) -> None:
        self.label, self._date_order = form.label, date_order
        self.notes: list[str] = []
        self._faults: list[pd.Series] = []
        with naming(self.label):
            table = read_table(source)
            chosen = {field: name and table.column(name) for field, name in columns.items()}
            self.headings = form.guess(list(table.cells.columns)) | chosen
            for field in form.fields:
                if field.required and not self.headings[field.name]:
                    raise InputError(
                        f"No column is named {field.name}. The file has: "
                        f"{listed(list(table.cells.columns))}. Say which it is, or rename it."
                    )
        cells = table.cells
        self.cells = cells.iloc[:-1] if len(cells) > 1 and is_total(cells.iat[-1, 0]) else cells

    def text(self, field: str) -> pd.Series:
        heading = self.headings[field]
        return self.cells[heading] if heading else pd.Series("", self.cells.index, dtype="str")

    def labels(self, field: str, required: bool = True) -> pd.Series:
        values = _respell(self.text(field), _spaced).astype("category")
        names = values.cat.categories
        # A ward may be called "ND", but nothing is called "NULL".
        blank = names[names.str.lower().isin({""} if required else BLANK_MARKS) | (names == "NULL")]
        values = values.cat.remove_categories(blank)
        if required:
            self.fault(values.isna(), f"{self.headings[field]} is empty.")
        return values

    def patients(self, required: bool = True) -> pd.Series:
        ids = self.labels("patient_id", required)
        rounded = ids.cat.categories[ids.cat.categories.str.fullmatch(ROUNDED)]
        advice = "is an id that a spreadsheet has rounded. Export the column as text."
        self.fault(ids.isin(rounded), advice, self.text("patient_id"))
        return ids

    def times(self, field: str, required: bool = True) -> pd.Series:
        column = self._with_clock(self.text(field))
        codes, stamps = column.factorize()
        distinct = pd.Series(stamps, name=column.name)
        days, dates = without_clock(distinct).factorize()
        with naming(self.label):
            name = f"column {column.name}"
            read = parse_days(list(dates), self._date_order, serials=True, name=name)
            parsed = parse_times(distinct.where(~np.isnan(read.days[days]), ""), read.order)
        times = pd.Series(parsed.to_numpy("datetime64[ms]")[codes], column.index)
        blank = distinct.str.lower().isin(BLANK_MARKS).to_numpy()[codes]
        advice = f"in {column.name} is not a date. Write it as 2025-03-31 14:30."
        self.fault(times.isna() & ~blank, advice, quoting=column)
        if required:
            self.fault(pd.Series(blank, column.index), f"{column.name} is empty.")
        return times

    def _with_clock(self, column: pd.Series) -> pd.Series:
        """Many exports give the day and the time of day in two columns."""
        pair = namesakes(str(column.name), list(self.cells.columns))
        clocks = [name for name in pair if len(pair) == 2 and _is_clock(self.cells[name])]
        if len(clocks) != 1:
            return column
        days, clock = self.cells[pair[pair[0] == clocks[0]]], self.cells[clocks[0]]
        known = ~(keywords(days).isin(BLANK_MARKS) | keywords(clock).isin(BLANK_MARKS))
        return days.mask(known, without_clock(days) + " " + clock)

    def fault(self, rows: pd.Series, problem: str, quoting: pd.Series | None = None) -> None:
        if rows.any():
            quotes = "" if quoting is None else "“" + quoting[rows].str[:40] + "” "
            self._faults.append(pd.Series(quotes, rows.index[rows], dtype="str") + problem)

    def note(self, rows: pd.Series, what: str) -> None:
        if rows.any():
            named = listed(rows.index[rows].tolist(), 8)
            self.notes.append(f"{self.label}: {what} (row{'s' * int(rows.sum() > 1)} {named}).")

    def problems(self) -> pd.DataFrame:
        faults = pd.concat([pd.Series(dtype="str"), *self._faults]).sort_index(kind="stable")
        return pd.DataFrame({"file": self.label, "row": faults.index, "problem": faults.array})

    def without_faults(self, table: pd.DataFrame) -> pd.DataFrame:
        faulty = table.index.isin(self.problems()["row"])
        self.note(pd.Series(faulty, table.index), "left out for their faults")
        return table[~faulty]


def require_no_faults(sheets: Sequence[ExportSheet]) -> None:
    problems = pd.concat([sheet.problems() for sheet in sheets], ignore_index=True)
    if len(problems):
        raise BadRows(problems)

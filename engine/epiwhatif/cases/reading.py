"""From a file to a CaseSeries, or to one for each place.

1. `read_table` turns bytes into cells of text under a header.
2. `lay_out` puts time down the rows, and sees what each column holds.
3. `_understand` finds each row's day and value, what the values measure, and which rows stand.
4. `choose_rows` keeps each case once, and `find_kind` tells new counts from a running total.
5. `assemble` makes the periods, with their revisions and what is missing from them.

Each step takes a person's choice first, then the file's words, then its figures, and else asks.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from epiwhatif.cases.account import Account
from epiwhatif.cases.ages import counts_by_age
from epiwhatif.cases.applicable import require_suited, require_used
from epiwhatif.cases.assembly import Chosen, assemble, choose_rows, is_unnamed
from epiwhatif.cases.cells import limits
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.cells.columns import distinct, joint
from epiwhatif.cases.cells.tables import Source, Table, read_table
from epiwhatif.cases.choices import ALL, COLUMNS, Choices, Question, listed
from epiwhatif.cases.meaning.entries import COLUMN_LABEL, Entries, find_entries, select
from epiwhatif.cases.meaning.groups import require_one_measure
from epiwhatif.cases.meaning.kinds import find_kind
from epiwhatif.cases.meaning.layout import Layout, label_columns, lay_out
from epiwhatif.cases.meaning.persons import as_cases
from epiwhatif.cases.meaning.signals import (
    descriptions,
    find_place,
    find_quantity,
    measure_name,
    name_of,
)
from epiwhatif.cases.meaning.trailing import with_window
from epiwhatif.cases.meaning.versions import with_versions
from epiwhatif.cases.when.dates import day_of_choice
from epiwhatif.core.arrays import Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice
from epiwhatif.core.quantity import Signal
from epiwhatif.core.series import CaseSeries


@dataclass(frozen=True)
class Reading:
    series: CaseSeries
    guesses: dict[str, str]
    """What was used for each choice that mattered, by its name in Choices."""


class Groups(dict[str, CaseSeries]):
    """A series for each group. `problems` says why any other group could not be read."""

    def __init__(self) -> None:
        super().__init__()
        self.problems: dict[str, str] = {}

    @contextmanager
    def reading(self, name: str, asks: bool = True) -> Iterator[None]:
        """One group's fault is its own, but a question is for the whole file."""
        try:
            yield
        except InputError as error:
            if asks and isinstance(error, Question):
                raise
            self.problems[name] = str(error)


def read_cases(
    source: Source | Table,
    count: str | Sequence[str] | None = None,
    date: str | None = None,
    where: Mapping[str, Any] | None = None,
    kind: str | None = None,
    sheet: str | None = None,
    signal: Signal | None = None,
    **choices: Any,
) -> CaseSeries:
    """Read a surveillance file as it comes.

    Parameters
    ----------
    source
        A path, bytes, an open file or a DataFrame.
    count
        The column of values, a list of columns to add up, "(all)", "(rows)" for a line list, or
        "positives / tests" for one column as a percentage of another.
    date
        The column of dates, or "(none)" to take the rows in order.
    where
        For each column, the value or values to keep.
    kind
        "new", "cumulative" or "prevalence".
    sheet
        The sheet of a workbook.
    signal
        "cases", "admissions", "deaths", "rate", "share" or "wastewater".
    **choices
        The other fields of `Choices`. Whatever is not given is worked out from the file.

    Returns
    -------
    CaseSeries
        Its `notes` say how the file was read.

    Raises
    ------
    InputError
        If the file leaves something open, or a choice cannot apply. It names the keyword to set.
    """
    given = _choices(
        count=count, date=date, where=where, kind=kind, sheet=sheet, signal=signal, **choices
    )
    return read_with(read_table(source, given.sheet), given).series


def read_with(table: Table, choices: Choices) -> Reading:
    account = _opened(table)
    layout, choices = lay_out(table, choices, account)
    return Reading(_one_series(layout, choices, account), account.guesses)


def _opened(table: Table) -> Account:
    return Account([Notice(note, "table") for note in table.notes])


def _one_series(layout: Layout, choices: Choices, account: Account) -> CaseSeries:
    entries, at = _understand(layout, choices, account)
    chosen = choose_rows(entries, at, choices, account)
    kind = find_kind(entries, chosen.at, chosen.groups, chosen.stated_total, choices, account)
    until = _given_end(entries, choices)
    series = assemble(entries, chosen, kind, choices, until)

    # The ages need counts alone, and a line list's revisions are slow to make.
    plain = replace(entries, versions=None) if entries.line_list else entries

    def part(rows: Ints) -> CaseSeries:
        return assemble(plain, choose_rows(plain, rows, choices, Account()), kind, choices, until)

    series = replace(series, by_age=counts_by_age(entries, at, series, part))
    require_used(choices, account.guesses, series)
    name = "Cases" if is_unnamed(entries) else measure_name(entries)
    return replace(series, name=name, place=find_place(entries, at, chosen.at, choices))


def _understand(layout: Layout, choices: Choices, account: Account) -> tuple[Entries, Ints]:
    """What the table's rows are, and those that were chosen and still stand."""
    entries = find_entries(layout, choices, account)
    at = select(entries, choices, account)
    require_one_measure(entries, at)
    entries = replace(entries, descriptions=descriptions(entries, at))
    entries = replace(entries, quantity=find_quantity(entries, at, choices, account))
    require_suited(choices, entries)
    if entries.line_list:
        return as_cases(entries, at, choices, account)
    return with_versions(with_window(entries, at, choices, account), at, account)


def _given_end(entries: Entries, choices: Choices) -> int | None:
    if choices.end is None:
        return None
    end = day_of_choice(choices.end, entries.timeline.dated)
    if entries.line_list and end - np.nanmin(entries.days) > limits.MAX_SPAN_YEARS * 366:
        raise InputError(
            f"{choices.end} is more than {limits.MAX_SPAN_YEARS} years after the data."
        )
    return int(end)


def read_groups(source: Source | Table, by: str | None = None, **choices: Any) -> Groups:
    """Read a series for each place or group of one file.

    Parameters
    ----------
    source
        A path, bytes, an open file or a DataFrame.
    by
        The column that names the groups, or "(columns)" for a column each. Without it, the file's
        one column of labels, or else its columns.
    **choices
        The keywords of `read_cases`.

    Returns
    -------
    Groups
        A dict of series in the file's order. Its `problems` say why any other was not read.
    """
    given = _choices(**choices)
    table = read_table(source, given.sheet)
    if by == COLUMNS and given.count is None:
        limits.require_within(table.cells.size, limits.MAX_SHEET_CELLS, "counts")
    account = _opened(table)
    layout, given = lay_out(table, given, account)
    by = None if by == COLUMNS else by or _only_group_column(layout, given)
    if by is None:
        by, given = COLUMN_LABEL, replace(given, count=given.count or ALL)
    elif words.MEASURE(by) and not words.PLACE(by) and by not in given.where:
        return _each_measure(layout, by, given, account)
    entries, at = _understand(layout, replace(given, where={by: ALL, **given.where}), account)
    codes, names = entries.labels(entries.layout.column(by))
    order = at[np.argsort(codes[at], kind="stable")]
    parts = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    limits.require_within(len(parts), limits.MAX_GROUPS, "groups")
    groups, chosen = Groups(), {}
    for rows in parts:
        with groups.reading(name := names[codes[rows[0]]] or "(blank)"):
            chosen[name] = choose_rows(entries, rows, given, account.copy())
    if not chosen:
        return groups
    shared = Account(guesses=account.guesses)
    kind = _shared_kind(entries, list(chosen.values()), given, shared)
    # A line list covers every place up to its last case anywhere.
    until = _given_end(entries, given) or int(max(rows.days.max() for rows in chosen.values()))
    tiers = [name for name in entries.label_columns if words.PLACE_TIER(name) and name != by]
    for name, own in chosen.items():
        own.account.notes += shared.notes
        for column in tiers[:1]:
            codes, texts = entries.labels(column)
            tier = texts[codes[own.at[0]]]
            own.account.note(f"Its {column} is {tier}.", tier=tier)
        with groups.reading(name, asks=False):
            series = assemble(entries, own, kind, given, until)
            groups[name] = replace(series, name=name, place=name_of(entries, own.at, name))
    if groups:
        longest = max(groups, key=lambda name: len(groups[name]))
        require_used(given, chosen[longest].account.guesses, groups[longest])
    return groups


def _each_measure(layout: Layout, by: str, choices: Choices, account: Account) -> Groups:
    """Groups that measure different things, and so each have a signal and a kind of their own."""
    groups, names = Groups(), distinct(layout.cells[layout.column(by)])[1]
    limits.require_within(len(names), limits.MAX_MEASURES, f"different things in {by}")
    for name in filter(None, names):
        with groups.reading(name):
            own = replace(choices, where={**choices.where, by: name})
            groups[name] = replace(_one_series(layout, own, account.copy()), name=name)
    return groups


def group_values(table: Table) -> dict[str, list[str]]:
    """The values to choose from in each column that could name groups."""
    layout = lay_out(table, Choices(), Account())[0]
    return {name: sorted(distinct(layout.cells[name])[1]) for name in _group_columns(layout)}


def _group_columns(layout: Layout) -> list[str]:
    most = min(limits.MAX_GROUPS, len(layout.cells) / 2)
    return [
        name
        for name in label_columns(layout)
        if 1 < layout.cells[name].nunique() <= most and (layout.cells[name] != "").mean() > 0.3
    ]


def _only_group_column(layout: Layout, choices: Choices) -> str | None:
    fixed = [layout.column(name) for name in choices.where]
    columns = _group_columns(layout)
    columns = [name for name in columns if name not in fixed] or columns
    if len(columns) > 1:
        raise Question("Which column names the places?", "by", columns)
    return next(iter(columns), None)


def _shared_kind(entries: Entries, chosen: list[Chosen], choices: Choices, account: Account) -> str:
    """One column is of one kind, so a place with few counts is judged with all the others."""
    places = np.repeat(np.arange(len(chosen)), [len(rows.at) for rows in chosen])
    at = np.concatenate([rows.at for rows in chosen])
    groups = joint(places, np.concatenate([rows.groups for rows in chosen]))
    return find_kind(entries, at, groups, None, choices, account)


def _choices(**given: Any) -> Choices:
    known = [field.name for field in fields(Choices)]
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"There is no option {unknown[0]}. Choose from {listed(known)}.")
    if isinstance(date := given.get("date"), list | tuple) and date:
        given["date"] = date[-1]  # The year or month that goes with it is found from there.
    if isinstance(given.get("count"), int):
        given["count"] = str(given["count"])
    return Choices(**{name: value for name, value in given.items() if value is not None})

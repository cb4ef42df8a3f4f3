"""Each place's population, from a table that gives places by code, name or abbreviation."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from epiwhatif.api.places.states import ABBREVIATIONS
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.cells.columns import sample
from epiwhatif.cases.cells.numbers import is_numeric
from epiwhatif.cases.cells.tables import Source, Table, read_table
from epiwhatif.cases.cells.vocabulary import fold
from epiwhatif.cases.choices import listed
from epiwhatif.core.errors import InputError

_WHOLE_NUMBER = re.compile(r"(\d+|\d{1,3}(?:([,.'’\s])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,]0{1,2})?")
_SCIENTIFIC = re.compile(r"\d+([.,]\d+)?[eE]\+?\d{1,2}")
_PEOPLE = words.POPULATION | words.Words("people residents inhabitants persons", "popest")
_NOT_PEOPLE = words.RATE | words.Words("rank change growth share", "densi dichte")
_CODE = words.IDENTIFIER | words.Words("^location$")
_ABBREVIATION = words.Words("abbr abbrev usps postal sigla", "abbreviat abkurz")


@dataclass(frozen=True, kw_only=True)
class Place:
    code: str
    name: str
    abbreviation: str = ""
    population: float | None = None


@dataclass(frozen=True, kw_only=True)
class PopulationColumns:
    """Which column holds what. None where the table has none, or does not make it plain."""

    population: str | None
    code: str | None
    name: str | None
    abbreviation: str | None


def find_columns(table: Table) -> PopulationColumns:
    cells = table.cells
    samples = {name: sample(cells[name]) for name in cells.columns}
    numeric = [name for name, texts in samples.items() if is_numeric(texts)]
    population = _population_column(list(cells.columns), numeric)
    # The column that tells most places apart comes first.
    others = sorted(
        (name for name in samples if name != population and samples[name] and not _PEOPLE(name)),
        key=lambda name: -cells[name].nunique(),
    )
    letters = [n for n in others if all(re.fullmatch("[A-Z]{2,3}", text) for text in samples[n])]
    digits = [n for n in others if all(text.isdecimal() and len(text) < 9 for text in samples[n])]
    abbreviations = [*filter(_ABBREVIATION, others), *letters]
    names = [name for name in others if name not in (*numeric, *abbreviations)]
    codes = [name for name in others if _CODE(name) and not re.match("(?i)lat|lon", name)]
    codes += [name for name in digits if words.PLACE(name) or name == cells.columns[0]]
    most = cells[others[0]].nunique() if others else 0
    named = cells[names[0]].nunique() if names else min(most, 2)
    code = next((name for name in codes if cells[name].nunique() >= named), None)
    return PopulationColumns(
        population=population,
        code=code,
        name=next((name for name in names if name != code), None),
        abbreviation=next((name for name in abbreviations if name != code), None),
    )


def _population_column(headers: list[str], numeric: list[str]) -> str | None:
    """The one that is called so, the latest of several years, or else the only figures."""
    named = [name for name in headers if _PEOPLE(name) and not _NOT_PEOPLE(name)]
    plain = [name for name in named if fold(name) in ("population", "total population")]
    figures = [name for name in numeric if not (_CODE(name) or _NOT_PEOPLE(name))]
    found = plain or named or [n for n in figures if n != headers[0] and not words.PLACE(n)]
    undated = {re.sub(r"(19|20)\d\d", "", name) for name in found}
    return max(found) if len(undated) == 1 else None


def read_populations(
    source: Source | Table | Mapping[str, float], columns: PopulationColumns | None = None
) -> list[Place]:
    if isinstance(source, Mapping | pd.Series):
        return [
            Place(code=str(key), name=str(key), population=None if pd.isna(people) else people)
            for key, people in source.items()
        ]
    table = population_table(source)
    columns = columns or find_columns(table)
    code = columns.code or columns.name or columns.abbreviation
    if columns.population is None or code is None:
        raise InputError(
            "The populations need a column of codes or names, and one column headed population. "
            f"The table has: {listed(list(table.cells.columns))}."
        )
    cells = table.cells
    places = [
        Place(code=key, name=name or key, abbreviation=short, population=_number(text, row))
        for row, key, name, short, text in zip(
            cells.index,
            _codes(cells[code]),
            cells[columns.name or code],
            cells[columns.abbreviation] if columns.abbreviation else [""] * len(cells),
            cells[columns.population],
            strict=True,
        )
        if key
    ]
    seen: dict[str, Place] = {}
    for place in places:
        if seen.setdefault(place_key(place.code), place).population != place.population:
            raise InputError(f"The populations give two figures for {place.code}. Keep one.")
    return places


def population_table(source: Source | Table) -> Table:
    try:
        return read_table(source)
    except InputError as error:
        raise InputError(f"In the populations: {error}") from error


def _codes(column: pd.Series) -> list[str]:
    """A FIPS code has two digits or five, whatever zeros a spreadsheet has dropped."""
    if "fips" not in str(column.name).lower():
        return list(column)
    return [code.zfill(2 if len(code) < 3 else 5) if code.isdecimal() else code for code in column]


def match_places(labels: Iterable[str], known: list[Place]) -> dict[str, Place]:
    """By code, or else by a name or abbreviation that only one place has.

    Unknown places get no population.
    """
    named: dict[str, set[Place]] = {}
    for place in known:
        for name in filter(None, (place.name, place.abbreviation)):
            named.setdefault(place_key(name), set()).add(place)
    index = {name: next(iter(places)) for name, places in named.items() if len(places) == 1}
    index |= {place_key(place.code): place for place in known}
    for name, letters in ABBREVIATIONS.items():
        if name in index:
            index.setdefault(letters.lower(), index[name])
    places = {label: index.get(place_key(label), Place(code=label, name=label)) for label in labels}
    return {label: _with_zeros(place, label) for label, place in places.items()}


def _with_zeros(place: Place, label: str) -> Place:
    """A hub knows 01 and not 1, so whichever file has kept the zeros gives the code."""
    return replace(place, code=label) if label == place.code.zfill(len(label)) else place


def place_key(label: str) -> str:
    """Spreadsheets drop the zeros in front of a code, so 1 and 01 are one place."""
    return label.lstrip("0") if label.isdecimal() else fold(label) or label


def _number(text: str, row: int) -> float | None:
    if text.lower() in ("", "na", "n/a", "nan"):
        return None
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return float(re.sub(r"\D", "", whole[1]))
    if _SCIENTIFIC.fullmatch(text):
        return float(text.replace(",", "."))
    raise InputError(f"Row {row} of the populations has {text[:40]!r}, not a whole number.")

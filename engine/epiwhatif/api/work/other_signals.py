"""Further signals of an analysis: reading them for the same place, and keeping them up to date."""

from dataclasses import replace

from epiwhatif.api.work.analysis import Analysis, stem_of
from epiwhatif.api.work.updates import continued, match
from epiwhatif.cases.account import Account
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.cells.labels import matching
from epiwhatif.cases.cells.tables import Table
from epiwhatif.cases.choices import ALL, Choices, Question
from epiwhatif.cases.meaning.layout import lay_out
from epiwhatif.cases.reading import Reading, group_values, read_with
from epiwhatif.core.errors import InputError
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import capitalised

_SAYS_NOTHING = words.Words("^(values?|counts?|n|number|total|cases|rate|percent)$")


def read_beside(analysis: Analysis, table: Table, choices: Choices) -> tuple[Reading, Choices]:
    """Another signal of the analysis' outbreak, and the choices that it was read with.

    A file of many places is never added up unasked, since the main signal may be of one of them.
    """
    if (main := analysis.series) is None:
        raise InputError("Give the main counts first.")
    choices = replace(choices, where=_same_place(analysis, table, choices))
    reading = read_with(table, choices)
    if reading.series.dated != main.dated:
        raise InputError("Only one of the two signals has dates, so they cannot be lined up.")
    if match(main, reading.series) != "continues":
        return reading, choices
    layout = lay_out(table, Choices(), Account())[0]
    taken = {reading.guesses.get("count"), *layout.clocks, *choices.where}
    if choices.count is None and (others := [n for n in layout.numeric if n not in taken]):
        raise Question("Which column holds the other signal?", "count", others)
    raise InputError("These are the counts that are being forecast. Choose something else.")


def _same_place(analysis: Analysis, table: Table, choices: Choices) -> dict[str, object]:
    where = dict(choices.where)
    chosen = {k: v if isinstance(v, list) else [v] for k, v in analysis.reading.where.items()}
    places = [name for column in filter(words.PLACE, chosen) for name in chosen[column]]
    places += [analysis.series.place] if analysis.series and analysis.series.place else []
    for column, values in group_values(table).items():
        if column in where or (words.MEASURE(column) and not words.PLACE(column)):
            continue
        names = places if words.PLACE(column) else chosen.get(column, [])
        if found := {value for name in names for value in matching(name, values)}:
            where[column] = sorted(found)
        elif words.PLACE(column) and not any(map(words.PLACE, where)):
            text = f"Which {column} are the main counts from?"
            raise Question(text, "where", [*values, ALL], column)
    return where


def with_signal(analysis: Analysis, series: CaseSeries, reading: Choices, source: str) -> Analysis:
    """With one more signal. Newer data for one that it has takes that one's place."""
    for other in analysis.also:
        if match(other, series) == "continues":
            return with_newer_signal(analysis, other.name, series, reading)
    name = capitalised(series.name.replace("_", " "))
    name = capitalised(stem_of(source)) if _SAYS_NOTHING(name) and source else name
    while name in analysis.also_reading or any(name == other.name for other in analysis.also):
        name += " (another)"
    return replace(
        analysis,
        also=(*analysis.also, replace(series, name=name)),
        also_reading={**analysis.also_reading, name: reading},
    )


def with_newer_signal(
    analysis: Analysis, name: str, series: CaseSeries, reading: Choices
) -> Analysis:
    also = tuple(
        replace(continued(other, series), name=name) if other.name == name else other
        for other in analysis.also
    )
    return replace(analysis, also=also, also_reading={**analysis.also_reading, name: reading})


def without_signal(analysis: Analysis, name: str) -> Analysis:
    return replace(
        analysis,
        also=tuple(other for other in analysis.also if other.name != name),
        also_reading={key: each for key, each in analysis.also_reading.items() if key != name},
    )


def with_signals_from(analysis: Analysis, table: Table) -> tuple[Analysis, list[str]]:
    """With newer data for each further signal that `table` continues, and those signals' names."""
    names = []
    for other in analysis.also:
        reading = analysis.also_reading.get(other.name, Choices())
        try:
            series = read_with(table, reading).series
        except InputError:  # The file is of something else.
            continue
        if match(other, series) == "continues":
            analysis = with_newer_signal(analysis, other.name, series, reading)
            names.append(other.name)
    return analysis, names

"""The options that say how to read a file, shared by every command that takes one."""

import functools
from typing import Annotated, Any

import typer

from epiwhatif.cli.option_groups import Command, with_options
from epiwhatif.core.errors import InputError

_OPTIONS: dict[str, tuple[Any, str]] = {
    "count": (list[str], "A column (repeat to add several), '(all)', '(rows)' or 'PART / WHOLE'."),
    "date": (str, "The column of dates, or '(none)' to take the rows in order."),
    "where": (list[str], "COLUMN=VALUE: keep these rows. Repeat for more columns or values."),
    "signal": (str, "cases, admissions, deaths, rate, share or wastewater."),
    "out_of": (str, "1 if a share of 0.2 is 20%, or 100 if it is 0.2%."),
    "kind": (str, "new, cumulative or prevalence."),
    "trailing": (str, "sum or average if each value covers the last seven days; else no."),
    "sheet": (str, "The sheet of a workbook."),
    "date_order": (str, "day-first, month-first or year-first."),
    "year": (int, "The year of the first date, for dates written without one."),
    "weeks": (str, "iso (Monday to Sunday) or mmwr (Sunday to Saturday)."),
    "dated_by": (str, "start or end: which day of its week a date is."),
    "absent": (str, "A date with no row is zero, missing, or irregular (in the next report)."),
    "decimal": (str, "point or comma: the decimal mark."),
    "period": (str, "week or month: put days together. Without dates, what a row covers."),
    "repeats": (str, "add or last: what to do with rows that repeat a date or a case id."),
    "incomplete_days": (int, "The last N days are incomplete; 0 for none."),
    "start": (str, "Leave out the periods before this date or day number."),
    "end": (str, "Leave out the periods after this date or day number."),
}


def with_reading_options(command: Command) -> Command:
    """Replace a command's `reading` parameter by the options.

    The command then gets them in `reading`, as keywords for `read_cases` or `read_groups`.
    """

    @functools.wraps(command)
    def run(reading: dict[str, Any], **arguments: Any) -> None:
        where, counts = _parse_where(reading.get("where") or []), reading.get("count") or [None]
        count = counts[0] if len(counts) == 1 else counts
        command(reading=reading | {"where": where, "count": count}, **arguments)

    options = {
        name: (Annotated[kind | None, typer.Option(help=text)], None)
        for name, (kind, text) in _OPTIONS.items()
    }
    return with_options(run, "reading", options)


def _parse_where(pairs: list[str]) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for pair in pairs:
        column, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--where takes COLUMN=VALUE, such as Region=North; got {pair}.")
        where.setdefault(column, []).append(value)
    return where

"""What a person can tell the reader, and the questions that it asks when they have not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from epiwhatif.core.errors import InputError
from epiwhatif.core.quantity import SIGNALS, Signal
from epiwhatif.core.series import When

ROWS = "(rows)"
"""As `count`: each row is one case."""
NO_DATE = "(none)"
"""As `date`: the rows are periods in order."""
ALL = "(all)"
"""As a value in `where`: add up the column's groups."""
COLUMNS = "(columns)"
"""As `by`: each column of counts is a group."""
OVER = " / "
"""In `count`, between a numerator and its denominator."""

ALLOWED = {
    "signal": SIGNALS,
    "out_of": ("1", "100"),
    "kind": ("new", "cumulative", "prevalence"),
    "trailing": ("no", "sum", "average"),
    "date_order": ("day-first", "month-first", "year-first"),
    "weeks": ("iso", "mmwr"),
    "dated_by": ("start", "end"),
    "absent": ("zero", "missing", "irregular"),
    "decimal": ("point", "comma"),
    "period": ("day", "week", "month"),
    "repeats": ("add", "last"),
}
MAX_INCOMPLETE_DAYS = 120
_OPTIONS_SHOWN = 25


@dataclass(frozen=True, kw_only=True)
class Choices:
    """How to read a file. Whatever is None is worked out from the file."""

    count: str | Sequence[str] | None = None
    """A column, several to add up, ALL for every column of counts, ROWS, or "part / whole"."""
    date: str | None = None
    where: Mapping[str, Any] = field(default_factory=dict)
    """For each column, the value or list of values to keep."""
    signal: Signal | None = None
    out_of: str | None = None
    """Whether a share of 0.2 is 20% or 0.2%."""
    kind: str | None = None
    trailing: str | None = None
    """Each value is a sum or a daily average over the last seven days, or is not."""
    sheet: str | None = None
    date_order: str | None = None
    year: int | None = None
    """The year of the first date, for dates written without one."""
    weeks: str | None = None
    dated_by: str | None = None
    """Whether a week's date is its first day or its last."""
    absent: str | None = None
    """A date with no row had no cases, is missing, or is covered by the next report."""
    decimal: str | None = None
    period: str | None = None
    """Weeks or months to put days together in. Without dates, what one row covers."""
    repeats: str | None = None
    """Rows with one date and group, or with one case id, are added up or stand for one."""
    incomplete_days: int | None = None
    start: When | None = None
    end: When | None = None

    def __post_init__(self) -> None:
        if isinstance(self.out_of, int):
            object.__setattr__(self, "out_of", str(self.out_of))
        for name, allowed in ALLOWED.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} must be one of {', '.join(allowed)}; got {value!r}.")
        for name, low, high in (("incomplete_days", 0, MAX_INCOMPLETE_DAYS), ("year", 1800, 2200)):
            value = getattr(self, name)
            if value is not None and not (
                isinstance(value, int | np.integer) and low <= value <= high
            ):
                raise InputError(f"{name} must be a whole number from {low} to {high}.")
        if not isinstance(self.where, Mapping):
            raise InputError("where must map columns to values, such as {'Region': 'North'}.")

    def answer(self, question: "Question", option: str) -> Self:
        if question.column is not None:
            return replace(self, where={**self.where, question.column: option})
        value: Any = int(option) if question.choice in ("year", "incomplete_days") else option
        return replace(self, **{question.choice: value})


class Question(InputError):
    """Something that the file leaves open. The app offers `options`; the message lists them."""

    def __init__(
        self, text: str, choice: str, options: Sequence[str], column: str | None = None
    ) -> None:
        self.text, self.choice, self.options, self.column = text, choice, list(options), column
        flag = f"--where {column}=VALUE" if column else f"--{choice.replace('_', '-')}"
        super().__init__(f"{text} Set {choice} ({flag}) to one of: {listed(self.options)}.")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.text, self.choice, self.options, self.column)


def listed(items: Sequence[object], most: int = _OPTIONS_SHOWN) -> str:
    """The items for a message, shortened where there are many."""
    shown = ", ".join(str(item)[:60] for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")

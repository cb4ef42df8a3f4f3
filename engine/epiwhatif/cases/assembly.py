"""From chosen rows to a CaseSeries, with the notes that reconcile the two."""

import re
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from epiwhatif.cases.account import Account, day_label, figure, many
from epiwhatif.cases.cells import limits
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.choices import Choices
from epiwhatif.cases.history import revisions_of
from epiwhatif.cases.meaning.entries import Entries, dated_rows
from epiwhatif.cases.meaning.groups import separate, settle_repeats
from epiwhatif.cases.meaning.trailing import without_overlap
from epiwhatif.cases.quality.delays import completeness
from epiwhatif.cases.quality.patterns import pattern_notes
from epiwhatif.cases.quality.unfinished import with_flagged_periods, without_unfinished
from epiwhatif.cases.reports import DatedValues, add_up
from epiwhatif.cases.when.dates import as_date, day_of_choice
from epiwhatif.cases.when.periods import Periods, find_periods, zero_periods
from epiwhatif.cases.when.timeline import UNDATED_DAYS
from epiwhatif.cases.when.views import as_times, regroup
from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice
from epiwhatif.core.series import CaseSeries, Period

_COLUMNS = pd.Index(["end", "days", "count"])
"""Made once, since thousands of places would each spend longer on their own than on their rows."""
_KIND_NOTES = {
    "new": "new {}",
    "cumulative": "cumulative, so the series is their differences",
    "prevalence": "the people ill on each date, not new cases",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Chosen:
    """The rows of one series that hold a count."""

    at: Ints
    days: Floats
    groups: Ints
    blanks: Floats
    dashes: Floats
    """The days of rows whose count is blank, or a dash."""
    stated_total: float | None
    account: Account


def choose_rows(entries: Entries, at: Ints, choices: Choices, account: Account) -> Chosen:
    at, stated_total = dated_rows(entries, at, account)
    timeline = entries.timeline
    if timeline.days is None:
        step = UNDATED_DAYS[timeline.unit or "day"]
        limits.require_within(len(at) * step / 366, limits.MAX_SPAN_YEARS, "years of rows")
        entries.days[at] = np.arange(1, len(at) + 1) * step
    if choices.end is not None:
        late = entries.days[at] > day_of_choice(choices.end, timeline.dated)
        account.leave_out(
            late.sum(), f"Left out {many(late.sum(), 'row')} after {choices.end}.", "end"
        )
        if not len(at := at[~late]):
            raise InputError(f"No row is dated on or before {choices.end}. Choose a later end.")
    at, groups = separate(entries, without_overlap(entries, at, account), account)
    blank, dash, days = np.isnan(entries.values[at]), entries.numbers.dash[at], entries.days[at]
    if blank.all():
        raise InputError(f"Column {entries.count} has no counts in the chosen rows.")
    account.leave_out(
        blank.sum(), f"{many(blank.sum(), 'row has', 'rows have')} no count.", "blank_rows"
    )
    return Chosen(
        at=at[~blank],
        days=days[~blank],
        groups=groups[~blank],
        blanks=days[blank & ~dash],
        dashes=days[dash],
        stated_total=stated_total,
        account=account,
    )


def assemble(
    entries: Entries, chosen: Chosen, kind: str, choices: Choices, until: int | None
) -> CaseSeries:
    """`until` is the day that a line list runs to, if that is after its last case."""
    account, quantity = chosen.account, entries.quantity
    _describe_values(entries, kind, account)
    at, groups = settle_repeats(entries, chosen.at, chosen.groups, kind, choices, account)
    reports = add_up(entries, at, groups, chosen.blanks, kind, account)
    periods = find_periods(entries, reports, chosen.blanks, until, kind, choices, account)
    counts, low, high = np.full((3, len(periods.ends)), np.nan)
    shares = np.ones(len(counts))
    for whole, part in zip(
        (counts, low, high, shares),
        (reports.counts, reports.low, reports.high, reports.reporting),
        strict=True,
    ):
        whole[periods.reported] = part
    _fill_absent(entries, chosen, periods, counts, kind, choices)
    period_of = _period_of_each_row(entries.days[at], reports, periods)
    if (kind != "prevalence" and quantity.is_count) or choices.incomplete_days:
        shares *= completeness(entries, at, periods, counts, kind, choices, account)
    ends = as_times(periods.ends) if entries.timeline.dated else periods.ends
    bounds = np.where((high > low)[:, None], np.column_stack([low, high]), np.nan)
    table = pd.DataFrame(dict(enumerate((ends, periods.lengths, counts))), copy=False)
    table.columns = _COLUMNS
    series = CaseSeries(
        table=table,
        period=periods.period,
        prevalence=kind == "prevalence",
        signal=quantity.signal,
        unit=quantity.unit,
        revisions=revisions_of(entries, at, period_of, periods, counts, kind),
        imported=_imported(entries, at, period_of, len(counts), account) if kind == "new" else None,
        bounds=bounds if (high > low).any() else None,
        completeness=shares if (shares < 1).any() else None,
    )
    if quantity.is_count:
        _check_totals(counts, chosen.stated_total, kind, account)
    if choices.incomplete_days is None:
        series = with_flagged_periods(series, entries, at, period_of, account)
        series = without_unfinished(series, periods, entries, at, account)
    last_day = periods.ends[len(series) - 1]
    if choices.period not in (None, series.period):
        calendar = choices.weeks or (
            "mmwr" if any(map(words.MMWR, entries.layout.clocks)) else "iso"
        )
        period = cast(Period, choices.period)
        series = regroup(series, period, calendar, entries.line_list, account)
        last_day = day_of_choice(series.day_after, series.dated) - 1
    series = _from_start(series, choices, account)
    notes = [*_summary(entries, series, len(at), last_day), *account.notes, *pattern_notes(series)]
    return replace(series, notes=notes)


def _period_of_each_row(days: Floats, reports: DatedValues, periods: Periods) -> Ints:
    first = reports.days[0]
    by_day = np.zeros(int(reports.days[-1] - first) + 1, np.int64)
    by_day[(reports.days - first).astype(np.int64)] = periods.reported
    return np.asarray(by_day[(days - first).astype(np.int64)])


def _describe_values(entries: Entries, kind: str, account: Account) -> None:
    quantity = entries.quantity
    column = "The values" if is_unnamed(entries) else f"The values in {entries.count}"
    if not quantity.is_count:
        unit = f" ({quantity.unit})" * bool(quantity.unit)
        account.note(f"{column} were read as {quantity.noun}{unit}.", signal=quantity.signal)
    if not entries.line_list and (quantity.is_count or kind != "new"):
        account.note(f"{column} were read as {_KIND_NOTES[kind].format(quantity.noun)}.", kind=kind)


def is_unnamed(entries: Entries) -> bool:
    return entries.line_list or bool(re.fullmatch(r"Counts?\*?|Column \d+", entries.count))


def _fill_absent(
    entries: Entries, chosen: Chosen, periods: Periods, counts: Floats, kind: str, choices: Choices
) -> None:
    """A blank cell is missing. A date with no row, or a dash, may be a zero."""
    absent = np.isnan(counts)
    if not absent.any():
        return
    inside = chosen.blanks[
        (chosen.blanks > chosen.days.min()) & (chosen.blanks < chosen.days.max())
    ]
    blank = np.zeros_like(absent)
    blank[np.searchsorted(periods.ends, inside).clip(0, len(blank) - 1)] = choices.absent != "zero"
    zeros = zero_periods(entries, counts, absent & ~blank, kind, choices)
    counts[zeros] = 0
    unit, row = periods.period, "no row or a dash" if len(chosen.dashes) else "no row"
    later = " The next count includes their cases." * (kind == "cumulative")
    for which, text, guess in (
        (zeros, f"{row}, and taken as zero.", "zero"),
        (absent & ~blank & ~zeros, f"{row}, and taken as missing, not zero.{later}", "missing"),
        (absent & blank, f"a blank count, and taken as missing, not zero.{later}", None),
    ):
        if number := which.sum():
            text = text.replace(", and", " and was" if number == 1 else " and were", 1)
            chosen.account.note(f"{many(number, f'{unit} has', f'{unit}s have')} {text}", "absent")
            if guess:
                chosen.account.guesses.setdefault("absent", guess)


def _imported(
    entries: Entries, at: Ints, period_of: Ints, size: int, account: Account
) -> Floats | None:
    """The cases of each period that a label, or a yes under such a header, says were imported."""
    for column in entries.origin_columns:
        codes, texts = entries.labels(column)
        marks = np.array([words.marks_import(column, text) for text in texts])[codes[at]]
        if marks.any():
            imported = np.bincount(period_of, entries.values[at] * marks, size).astype(float)
            account.note(
                f"{column} marks {many(imported.sum(), 'case')} as imported. They are in the "
                "counts, but do not show local spread.",
                "imported",
            )
            return imported
    return None


def _check_totals(counts: Floats, stated: float | None, kind: str, account: Account) -> None:
    if stated is not None and not np.isnan(stated) and kind == "new":
        verdict = "agrees with" if np.isclose(stated, np.nansum(counts)) else "differs from"
        account.note(
            f"The file's own total, {figure(stated)}, {verdict} the sum of the counts.", "total"
        )


def _from_start(series: CaseSeries, choices: Choices, account: Account) -> CaseSeries:
    """Cut after differencing, so that a running total does not book its past on the first day."""
    if choices.start is None:
        return series
    day = day_of_choice(choices.start, series.dated)
    start = series.day_of(as_date(day) if series.dated else int(day))
    first = int(np.searchsorted(series.edges[1:] - 1, start))
    if first == len(series):
        raise InputError(f"The series ends before {choices.start}. Choose an earlier start.")
    if first:
        earlier = many(first, "earlier period")
        account.note(f"The fit starts at {choices.start}, after {earlier}.", "start")
    return series.take(slice(first, None))


def _summary(entries: Entries, series: CaseSeries, used: int, last: float) -> list[str]:
    dated = entries.timeline.dated
    span = " to ".join(day_label(day, dated) for day in (last - series.total_days + 1, last))
    unit, quantity = "report" if series.period == "irregular" else series.period, series.quantity
    highest = figure(np.nan_to_num(series.counts).max())
    if quantity.adds_over_time:
        size = f"{figure(np.nansum(series.counts))} {quantity.noun} in all"
    elif series.prevalence:
        size = f"at most {highest} people ill"
    else:
        size = f"a highest value of {highest}{' ' * (len(series.unit) > 1)}{series.unit}"
    rows = len(entries.values)
    return [
        Notice(f"Read {many(rows, 'row')}: {used:,} used and {rows - used:,} left out.", "rows"),
        Notice(f"The series has {many(len(series), unit)}, covering {span}, with {size}.", "span"),
    ]

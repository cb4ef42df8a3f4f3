"""Which days each report covers, and what the dates without a report mean."""

from dataclasses import dataclass

import numpy as np

from epiwhatif.cases.account import Account, many
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.choices import Choices
from epiwhatif.cases.meaning.entries import Entries
from epiwhatif.cases.reports import DatedValues
from epiwhatif.cases.when import calendars
from epiwhatif.cases.when.timeline import UNDATED_DAYS
from epiwhatif.core.arrays import Bools, Floats, Ints
from epiwhatif.core.series import Period

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_FEW, _SMALL, _SMALL_FILE = 5, 15, 20


@dataclass(frozen=True, kw_only=True, eq=False)
class Periods:
    period: Period
    ends: Ints
    lengths: Ints
    reported: Ints
    """The period of each report."""


def find_periods(
    entries: Entries,
    reports: DatedValues,
    blanks: Floats,
    until: int | None,
    kind: str,
    choices: Choices,
    account: Account,
) -> Periods:
    days, timeline = reports.days.astype(np.int64), entries.timeline
    period = _period(entries, reports, kind, choices)
    if period == "irregular" and len(days) < 8 and choices.absent is None:
        # A few counts among blank rows, one for every day, are a daily series with gaps.
        every_day = np.isin(np.arange(days[0], days[-1]), np.append(days, blanks)).all()
        period = "day" if every_day else period
    if period == "month" and timeline.dated:
        account.note("Each count covers a calendar month.", "months")
        months = days.astype("datetime64[D]").astype("datetime64[M]")
        edges = np.arange(months[0], months[-1] + 2).astype("datetime64[D]").astype(np.int64)
        return Periods(
            period=period,
            ends=edges[1:] - 1,
            lengths=np.diff(edges),
            reported=(months - months[0]).astype(np.int64),
        )
    if period == "irregular":
        steps = np.diff(days)
        usual = int(np.median(steps[:5])) if len(steps) else 1
        marks, reported = days, np.arange(len(days))
    else:
        usual = UNDATED_DAYS[period]
        marks, reported = _fill(days, usual)
        # A line list has no row for the days since its last case.
        if entries.line_list and until is not None:
            marks = np.append(marks, np.arange(marks[-1] + usual, until + 1, usual))
    starts = period != "day" and _dated_by(entries, days, period, kind, choices, account) == "start"
    if starts:
        lengths = np.diff(marks, append=marks[-1] + usual)
    else:
        lengths = np.diff(marks, prepend=marks[0] - usual)
    ends = marks + lengths - 1 if starts else marks
    _describe(period, ends, lengths, starts, timeline.dated and timeline.unit is None, account)
    return Periods(period=period, ends=ends, lengths=lengths, reported=reported)


def _period(entries: Entries, reports: DatedValues, kind: str, choices: Choices) -> Period:
    unit, steps = entries.timeline.unit, np.diff(reports.days)
    if unit is not None:
        return "week" if unit == "week" else "month" if unit == "month" else "day"
    if entries.window > 7:
        return "irregular"
    if entries.weekly and choices.absent != "irregular":
        return "week"
    if len(steps) == 0:
        return "week" if words.WEEK(entries.timeline.column) else "day"
    enough = len(steps) >= (4 if entries.line_list else 1)
    if enough and entries.timeline.dated and _is_monthly(reports.days):
        return "month"
    whole_weeks = steps % 7 == 0
    if entries.line_list:
        return "week" if enough and whole_weeks.all() else "day"
    counted = kind == "new" and entries.quantity.is_count
    sparse = counted and not entries.writes_zeros and np.median(reports.counts) <= 3
    about_a_week = (steps >= 6) & (steps <= 9)
    weekly = (whole_weeks | about_a_week).mean() >= 0.85 and whole_weeks.mean() >= 0.5
    if weekly and (about_a_week.mean() >= 0.4 or sparse or choices.absent in ("zero", "missing")):
        return "irregular" if choices.absent == "irregular" else "week"
    if choices.absent is not None:
        return "irregular" if choices.absent == "irregular" and steps.max() > 1 else "day"
    daily = (steps == 1).mean()
    if sparse and (daily >= 0.1 or len(steps) < 8):
        return "day"
    # Many daily series went over to weekly reports, each with the cases since the last.
    large = kind == "cumulative" or not entries.quantity.is_count or reports.counts[1:] > _SMALL
    slowed = np.convolve((steps >= 3) & large, np.ones(5))[4:].max(initial=0) == 5
    return "day" if daily >= (0.85 if kind == "cumulative" else 0.5) and not slowed else "irregular"


def _is_monthly(days: Floats) -> bool:
    years, months, day = calendars.year_month_day(days)
    steps = np.diff(years * 12 + months)
    fixed = np.ptp(day) == 0 or (days == calendars.month_ends(years, months)).all()
    return bool(fixed and (steps == 1).mean() >= 0.4)


def _fill(days: Ints, length: int) -> tuple[Ints, Ints]:
    """The days with more put in wherever whole periods are absent, and where the first went."""
    spans = np.maximum(np.round(np.diff(days) / length), 1).astype(np.int64)
    reported = np.concatenate([[0], np.cumsum(spans)])
    before = np.repeat(np.arange(len(days)), np.append(spans, 1))
    return days[before] + length * (np.arange(len(before)) - reported[before]), reported


def _dated_by(
    entries: Entries, days: Ints, period: Period, kind: str, choices: Choices, account: Account
) -> str:
    timeline = entries.timeline
    if timeline.unit is not None:
        return "end"
    side = choices.dated_by or account.guesses.get("dated_by")
    weekday = np.median(calendars.weekday(days.astype(float)))
    if choices.weeks and period == "week":
        first = 0 if choices.weeks == "iso" else 6
        stated = {first: "start", (first + 6) % 7: "end"}.get(int(weekday))
        if stated and side in (None, stated):
            side, account.guesses["weeks"] = stated, choices.weeks
    if (side := side or timeline.dated_by) is None:
        # Hardly anyone ends a week on a Monday, or starts one on a Saturday.
        opens = weekday == 0 or (weekday == 6 and _sunday_opens(entries))
        side = "start" if opens and period == "week" and kind == "new" else "end"
    account.guesses["dated_by"] = side
    return side


def _sunday_opens(entries: Entries) -> bool:
    """A Sunday ends an ISO week and starts an MMWR week. A week number beside it says which."""
    for name, clock in entries.layout.clocks.items():
        if clock in ("week", "year-week"):
            cells = entries.layout.cells[name]
            parse = calendars.lone_number if clock == "week" else calendars.year_and_number
            numbers = calendars.per_row(cells, parse).reshape(len(cells), -1)[:, -1]
            years = calendars.year_month_day(entries.days)[0]
            opens = (calendars.week_ends(years, numbers, "mmwr") == entries.days + 6).sum()
            closes = (calendars.week_ends(years, numbers, "iso") == entries.days).sum()
            return bool(opens > closes or (opens == closes and words.MMWR(name)))
    return words.WEEK(entries.timeline.column)


def _describe(
    period: Period, ends: Ints, lengths: Ints, starts: bool, by_date: bool, account: Account
) -> None:
    if period == "irregular":
        spacing = (
            f"are unevenly spaced, {lengths.min()} to {lengths.max()} days apart"
            if np.ptp(lengths)
            else f"are {lengths[0]} days apart"
        )
        cover = "until the next" if starts else "since the one before"
        account.note(f"Reports {spacing}. Each covers the days {cover}.", absent="irregular")
    elif period == "week" and by_date:
        last = int(calendars.weekday(ends[-1:].astype(float))[0])
        span = f", {_WEEKDAYS[(last + 1) % 7]} to {_WEEKDAYS[last]}" * (
            not (ends % 7 != ends[0] % 7).any()
        )
        account.note(
            f"Each date was read as the {'first' if starts else 'last'} day of a week{span}.",
            "dated_by",
        )
        if odd := [str(length) for length in np.unique(lengths) if length != 7]:
            weeks = many((lengths != 7).sum(), "week is", "weeks are")
            account.note(
                f"{weeks} {' or '.join(odd)} days long, and counted as such.", "uneven_weeks"
            )


def zero_periods(
    entries: Entries, counts: Floats, absent: Bools, kind: str, choices: Choices
) -> Bools:
    """The absent periods that had no cases: all in a line list, or where zeros go unwritten."""
    if kind == "cumulative" or not entries.quantity.is_count or choices.absent == "missing":
        return np.zeros_like(absent)
    if entries.line_list or choices.absent == "zero":
        return absent
    known = np.flatnonzero(~np.isnan(counts))
    # Where chance gives several ones it gives zeros too, even if only other rows write theirs.
    omits_zeros = not entries.writes_zeros or ((counts == 1).sum() >= 3 and counts[known].all())
    if not omits_zeros or counts[known].min() > _FEW:
        return np.zeros_like(absent)
    after = np.searchsorted(known, np.arange(len(counts))).clip(0, len(known) - 1)
    beside = np.minimum(counts[known[after]], counts[known[(after - 1).clip(0)]])
    # A gap among large counts is a lost report, even in a file whose other counts are small.
    small = _SMALL if np.median(counts[known]) <= _SMALL_FILE else _FEW
    return np.asarray(absent & (beside <= small))

"""A line list: which rows are cases, each counted once, and when each was reported."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from epiwhatif.cases.account import Account, day_label, many
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.cells.columns import distinct, end_differently, joint
from epiwhatif.cases.choices import ALL, Choices, Question
from epiwhatif.cases.meaning.entries import Entries, Versions
from epiwhatif.core.arrays import Bools, Floats, Ints

_NEW_EPISODE_DAYS = 90
_SHARED_BY_CASES = words.Words(
    "hh zip postcode lat lon lng", "house famil cluster outbreak facilit school ward latit longit"
)
_LONGEST_DELAY_DAYS, _LEAST_PAIRS = 120, 20
_AWAITING_INTERVIEW_DAYS = 21
_UNLIKELY_SILENCE = 12
"""The reports that a gap would have held at the pace before it, for what follows to be a slip."""


def as_cases(
    entries: Entries, at: Ints, choices: Choices, account: Account
) -> tuple[Entries, Ints]:
    """The entries with their report dates as `versions`, and a row for each case."""
    id_column, people = _people(entries, at, choices)
    stands = ~_ruled_out(entries, at, people, choices, account)
    at = at[stands]
    if people is not None and len(at):
        at = _each_once(entries, at, people[stands], id_column, choices, account)
    column, reported = _report_days(entries, at, account)
    days = entries.days[at]
    if reported is None:
        return entries, _without_slips(entries, at, days > _last_sure_day(days), account)
    today = _last_sure_day(reported)
    if (slips := reported > today).any():
        account.note(
            f"{many(slips.sum(), 'date')} in {column} far after all the others, such as row "
            f"{entries.row(at[slips][0])}, taken as mistyped.",
            "mistyped_report_date",
        )
    reported = np.where(slips, np.nan, reported)
    days = _with_awaited_dates(days, reported, today, str(entries.timeline.column), account)
    every_day = entries.days.copy()
    every_day[at] = days
    entries = replace(entries, timeline=replace(entries.timeline, days=every_day))
    slips = days > max(today, _last_sure_day(days))
    versions = _versions(at[~slips], days[~slips], reported[~slips])
    return replace(entries, versions=versions), _without_slips(entries, at, slips, account)


def _ruled_out(
    entries: Entries, at: Ints, people: Ints | None, choices: Choices, account: Account
) -> Bools:
    columns, out = entries.layout.cells.columns, np.zeros(len(at), bool)
    chosen = [entries.layout.column(name) for name in choices.where]
    # A negative result of one test among several does not rule a case out.
    several_tests = sum("result" in name.lower() for name in columns) > 1
    for column in columns:
        unrelated = re.search("hiv|vih|vacc|preg" + "|result" * several_tests, column.lower())
        if not words.STATUS(column) or column in chosen or unrelated:
            continue
        codes, texts = distinct(entries.layout.cells[column])
        if len(texts) >= 30:
            continue
        marked, discarded, negative, positive = (
            np.array([*map(says, texts)])[codes[at]]
            for says in (words.NOT_A_CASE, words.DISCARDED, words.NEGATIVE, words.CONFIRMED)
        )
        if people is not None:
            # A negative test after a positive one marks a recovery.
            marked |= _overruled(entries.days[at], people, discarded)
            marked |= _overruled(entries.days[at], people, negative) & ~positive
        account.leave_out(
            rows := (marked & ~out).sum(),
            f"Left out {many(rows, 'row')} that {column} marks as not a case. "
            f"To count them, choose {ALL} for that column.",
            "not_cases",
        )
        out |= marked
    return out


def _overruled(days: Floats, people: Ints, marked: Bools) -> Bools:
    """The rows above a marked row of the same person and the same illness."""
    last = np.full(people.max() + 1, -1)
    last[people[marked]] = np.flatnonzero(marked)
    is_other_illness = np.abs(days[last[people]] - days) > _NEW_EPISODE_DAYS
    return np.asarray((np.arange(len(people)) < last[people]) & ~is_other_illness)


def _people(entries: Entries, at: Ints, choices: Choices) -> tuple[str, Ints | None]:
    """The column of ids, if any repeats, and one code for rows with one id, age, sex and place."""
    cells = entries.layout.cells
    named = next(filter(words.is_case_id, cells.columns), None)
    column = named or _unnamed_id(entries)
    if column is None or choices.repeats == "add" or end_differently(cells[column]):
        return "", None
    ids, texts = cells[column].str.lower().factorize()
    if len(texts) == len(cells) or len(texts) < len(cells) / (20 if named else 2):
        return "", None
    ids = np.where(np.asarray(pd.Index(texts).isin(words.BLANK_MARKS))[ids[at]], -1 - at, ids[at])
    facts = [n for n in cells.columns if words.AGE(n) or words.SEX(n) or words.PLACE(n)]
    # An id of unknown meaning may be a household's, so there only whole copies are repeats.
    facts = facts if named else list(cells.columns.drop(column))
    return column, joint(ids, *(_known_of_each(entries, name, at, ids) for name in facts))


def _each_once(
    entries: Entries, at: Ints, people: Ints, column: str, choices: Choices, account: Account
) -> Ints:
    """A person's rows are one case, at its first date."""
    order = np.lexsort((entries.days[at], people))
    later = np.diff(entries.days[at][order], prepend=0)
    again = (np.diff(people[order], prepend=-1) == 0) & ~(later > _NEW_EPISODE_DAYS)
    if again.any():
        account.guess(
            f"{many(again.sum(), 'row repeats', 'rows repeat')} an earlier row's {column}. "
            "Each case was counted once, at its first date.",
            "repeats",
            "last",
            instead="" if choices.repeats else "add",
        )
    return np.sort(at[order[~again]])


def _unnamed_id(entries: Entries) -> str | None:
    """A column whose cells are codes that hardly repeat, under a header that names an id."""
    for name, cells in entries.layout.samples.items():
        is_named = words.IDENTIFIER(name) or words.fold(name) in words.PERSONS
        is_shared = words.PLACE(name) or _SHARED_BY_CASES(name) or name in entries.layout.clocks
        if is_named and not is_shared and len(set(cells)) > 0.7 * len(cells):
            return name
    return None


def _known_of_each(entries: Entries, column: str, at: Ints, ids: Ints) -> Ints:
    """The column's codes, where a blank stands for what another row of that id says."""
    codes, texts = entries.labels(column)
    blank = np.array([text.lower() in words.BLANK_MARKS for text in texts])[codes[at]]
    if not blank.any():
        return np.asarray(codes[at])
    known = pd.Series(np.where(blank, -1, codes[at])).groupby(ids).transform("max")
    return np.where(blank, known, codes[at])


def _report_days(entries: Entries, at: Ints, account: Account) -> tuple[str, Floats | None]:
    """The column that says when each case became known, if cases are dated by something earlier."""
    own = str(entries.timeline.column)
    if not entries.timeline.dated or words.REPORT(own):
        return "", None
    names = [n for n, clock in entries.layout.clocks.items() if clock == "date" and n != own]
    early = words.ONSET(own) or words.SPECIMEN(own)
    for name in [*filter(words.REPORT, names), *filter(words.LATER_EVENT, names if early else [])]:
        with suppress(Question):
            reported = entries.layout.dates(name, account.guesses.get("date_order")).days[at]
            known = _usable(reported - entries.days[at])
            enough = max(_LEAST_PAIRS, np.isfinite(entries.days[at]).sum() / 3)
            if known.sum() >= enough and np.ptp(reported[known]) > 0:
                return name, reported
    return "", None


def _usable(delays: Floats) -> Bools:
    return (delays >= 0) & (delays <= _LONGEST_DELAY_DAYS)


def _last_sure_day(days: Floats) -> float:
    """The last day, but for a few that follow a silence which the pace before it rules out."""
    days = days[~np.isnan(days)]
    few = min(max(1, len(days) // 200), 20)
    if len(days) < _LEAST_PAIRS:
        return float(days.max(initial=-np.inf))
    last = np.sort(np.partition(days, -few - 1)[-few - 1 :])
    pace = ((days > last[0] - 7) & (days <= last[0])).sum() / 7
    gaps = np.diff(last)
    silent = (gaps > 7) & (gaps * pace > _UNLIKELY_SILENCE * np.arange(few, 0, -1) ** 0.5)
    return float(last[silent.argmax()] if silent.any() else last[-1])


def _without_slips(entries: Entries, at: Ints, slips: Bools, account: Account) -> Ints:
    if slips.any():
        first = at[slips][0]
        account.note(
            f"Left out {many(slips.sum(), 'row')} dated well after all the others, such as row "
            f"{entries.row(first)} ({day_label(entries.days[first], entries.timeline.dated)}). "
            "Check for a mistyped date.",
            "mistyped_date",
            "warning",
        )
    return np.asarray(at[~slips])


def _like(delays: Floats, size: int) -> Floats:
    """`size` delays that are spread as `delays` are, in an order that favours no row."""
    golden = (np.arange(size) * 0.6180339887 + 0.5) % 1
    return np.asarray(np.sort(delays)[(golden * len(delays)).astype(np.int64)])


def _with_awaited_dates(
    days: Floats, reported: Floats, today: float, column: str, account: Account
) -> Floats:
    """Date the newest cases, whose onset nobody has asked for yet, from their report dates.

    A share of cases that never gets a date changes no trend, so only the excess over it is dated.
    """
    undated, age = np.isnan(days), today - reported
    window = min(_AWAITING_INTERVIEW_DAYS, np.nanmax(age) / 2)
    recent, older = age <= window, age > window
    usual = undated[older].mean() if older.any() else 0.0
    known = _usable(reported - days)
    excess = undated[recent].sum() - usual * recent.sum()
    if excess < max(5, 3 * np.sqrt(usual * recent.sum())) or not known.any():
        return days
    awaited = []
    for day in np.unique(age[recent & undated]):
        rows = np.flatnonzero((age == day) & undated)
        dated = ((age == day) & ~undated).sum()
        awaited.append(rows[: max(round((len(rows) + dated) * (1 - usual)) - dated, 0)])
    rows = np.concatenate(awaited)
    latest = known & (age <= 2 * _AWAITING_INTERVIEW_DAYS)
    delays = (reported - days)[latest if latest.sum() >= _LEAST_PAIRS else known]
    days = days.copy()
    days[rows] = reported[rows] - _like(delays, len(rows))
    account.note(
        f"{many(len(rows), 'new case has', 'new cases have')} no {column} yet. They were dated "
        "from their report dates and the other cases' delays, lest they look like a fall.",
        "dates_awaited",
        "warning",
    )
    return days


def _versions(at: Ints, days: Floats, reported: Floats) -> Versions:
    """A case whose report date is blank or impossible is given a usual delay."""
    dated = ~np.isnan(days)
    at, days, reported = at[dated], days[dated], reported[dated]
    known = _usable(reported - days)
    today = max(np.nanmax(reported), days.max())
    usual = _like((reported - days)[known], (~known).sum())
    reported[~known] = np.minimum(days[~known] + usual, today)
    return Versions(
        days=np.arange(reported.min(), today + 1),
        row=at,
        published=reported,
        change=np.ones(len(at)),
        adds=True,
    )

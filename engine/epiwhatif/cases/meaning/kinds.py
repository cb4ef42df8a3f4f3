"""Whether counts are new cases, a running total, or the people ill at one time."""

import re

import numpy as np

from epiwhatif.cases.account import Account
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.cells.numbers import read_numbers
from epiwhatif.cases.choices import ALLOWED, Choices, Question
from epiwhatif.cases.meaning.counts import is_running_total
from epiwhatif.cases.meaning.entries import Entries
from epiwhatif.cases.meaning.shapes import running_total_evidence
from epiwhatif.cases.when import calendars
from epiwhatif.core.arrays import Bools, Floats, Ints

_SURE_OF_TOTAL, _SURE_OF_NEW = 8, -7
"""Log odds. Among real series cut in mid-outbreak, those misjudged lay between -5 and 6."""
_RUNS_JUDGED = 9
_NEVER_TOTALLED = words.Words("visits ili ari sari inc", "admission consultation newadm ilitotal")
_TOTALLED = words.Words("total", "confirm gesamt")
_PLACES_CALLED_NEW = (
    r"new (?=york|jersey|mexico|hamp|zealand|south|bruns)|nuevo (?=leon)|nova (?=sco)"
)


def in_time_order(days: Floats, groups: Ints) -> tuple[Ints, Bools]:
    """The rows by group and then day, and which of those follow a row of their own group."""
    order = np.lexsort((days, groups))
    return order, np.diff(groups[order], prepend=-1) == 0


def restarts(days: Floats, values: Floats, follows: Bools, dated: bool) -> Bools:
    """Where a running total starts again, as year-to-date and season-to-date totals do."""
    before, after = np.roll(values, 1), np.roll(values, -1)
    # The first week of a year can end as late as 10 January.
    years = [calendars.year_month_day(days - shift)[0] for shift in (0, 3, 10)]
    new_year = dated & np.any([year != np.roll(year, 1) for year in years], axis=0)
    stays_low = np.append(follows[1:], False) & (after < before / 2)
    collapse = (values < before / 10) & (before >= 20) & stays_low
    return np.asarray(follows & ((new_year & (values < before / 2)) | collapse))


def find_kind(
    entries: Entries,
    at: Ints,
    groups: Ints,
    stated_total: float | None,
    choices: Choices,
    account: Account,
) -> str:
    if entries.line_list:
        return "new"
    if kind := choices.kind or account.guesses.get("kind"):
        return kind
    if not entries.quantity.is_count:
        running = entries.quantity.signal == "rate" and _named_kind(entries) == "cumulative"
        return "cumulative" if running else "new"
    days = entries.days[at]
    order, follows = in_time_order(days, groups)
    values = entries.values[at][order]
    restart = restarts(days[order], values, follows, entries.timeline.dated)
    # A wave that ends in one collapse is not a running total; one that restarts each year is.
    restart &= restart.sum() * 20 <= follows.sum()
    steps = np.diff(values, prepend=0)[follows & ~restart]
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    named = _named_kind(entries)
    if named and (named != "cumulative" or falls <= max(1, rises / 2)):
        return named
    if falls > 2 + rises / 2 or not rises or not values[:-1].any() or stated_total == values.sum():
        return "new"
    if told := _told_by_other_column(entries, at):
        return told
    runs = np.split(values, np.flatnonzero(~follows | restart)[1:])
    largest = sorted(runs, key=lambda run: -run.sum())[:_RUNS_JUDGED]
    # Places rise together, so several of them say less than their number suggests.
    evidence = sum(map(running_total_evidence, largest)) / len(largest) ** 0.5
    given_back = -steps[steps < 0].sum() / steps[steps > 0].sum()
    # Smooth growth is the same curve as its own running total.
    if evidence > 0 and running_total_evidence(rise := np.diff(largest[0])) > 0:
        evidence *= rise[-1] <= 1.5 * rise[0]
    if falls >= max(3, rises / 6) and evidence < _SURE_OF_TOTAL:  # Too often for corrections.
        evidence = min(evidence, 0)
    return _decided(entries, evidence, _habit(entries, days), given_back, account)


def _habit(entries: Entries, days: Floats) -> float:
    """What publishers' habits add to the evidence for a running total."""
    said, steps = " ; ".join(entries.descriptions), np.diff(np.unique(days))
    if _NEVER_TOTALLED(said) or words.ONSET(entries.timeline.column):
        return -20
    if entries.versions is not None:
        return -10
    if len(steps) and np.median(steps) == 7:
        return -4 if words.WEEK(entries.timeline.column) and not _TOTALLED(said) else 0
    return 3 if len(steps) and np.ptp(steps) > 1 and entries.timeline.unit != "month" else 0


def _decided(
    entries: Entries, evidence: float, habit: float, given_back: float, account: Account
) -> str:
    """`given_back` is the falls as a share of the rises, which corrections keep small."""
    odds = evidence + habit
    if odds >= _SURE_OF_TOTAL and given_back < 0.5:
        text = "The counts hardly ever fall, so they were read as a running total."
        account.guess(text, "kind", "cumulative", instead="new")
        return "cumulative"
    if (given_back > 0.2 and evidence < -1) or (given_back > 0 and evidence < _SURE_OF_NEW):
        return "new"
    # A total is seldom corrected downwards, so one fall in evenly spaced cases says enough.
    fell = given_back > 0 and habit <= 0 and words.PEOPLE(entries.descriptions[0])
    if odds < (2 if fell else -2 if habit < 0 else _SURE_OF_NEW):
        text = "The counts hardly ever fall, but were read as new in each period."
        account.guess(text, "kind", "new", instead="cumulative")
        return "new"
    raise Question(
        "The counts hardly ever fall. Are they new cases in each period, a running total, or the "
        "people ill at the time?",
        "kind",
        ALLOWED["kind"],
    )


def _named_kind(entries: Entries) -> str | None:
    """What the column's name says, or the chosen measure, or the table's title."""
    for name in entries.descriptions:
        text = re.sub(_PLACES_CALLED_NEW, "", words.fold(name))
        counted = words.CASES(text) or words.OTHER_MEASURE(text) or " " not in text
        if words.CUMULATIVE(text) and not words.SO_FAR(text):
            return "cumulative"
        if words.NEW(text) and counted:
            return "new"
        if words.PREVALENCE(text) and counted and not words.WEEK(text):
            return "prevalence"
    # "Daily report" and "current situation" head files of every kind.
    title = entries.layout.title
    if words.CUMULATIVE(title):
        return "cumulative"
    return "prevalence" if words.PREVALENCE(title) and "patient" in title.lower() else None


def _told_by_other_column(entries: Entries, at: Ints) -> str | None:
    own = entries.values[at[:500]]
    for name in entries.layout.numeric[:50]:
        if name != entries.count and name not in entries.layout.clocks:
            other = read_numbers(entries.layout.cells[name].iloc[at[:500]], "point").values
            if is_running_total(own, other):
                return "cumulative"
            if is_running_total(other, own):
                return "new"
    return None

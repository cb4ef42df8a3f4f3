"""Which column holds the counts, or whether each row is one case."""

import re

import numpy as np

from epiwhatif.cases.account import Account
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.cells.columns import distinct, joint
from epiwhatif.cases.cells.numbers import read_numbers
from epiwhatif.cases.choices import ALL, OVER, ROWS, Choices, Question
from epiwhatif.cases.meaning.layout import Layout, is_label
from epiwhatif.cases.when.timeline import Timeline
from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError

_ROWS_JUDGED = 5_000
_PLAINLY_COUNTS = words.Words(
    "cases casos casi count counts ^n$ ^value$ observation freq", "anzahl aantal 数$ 數$"
)
_LOCAL = words.Words("local locally domestic", "autochton autochthon autocton")
_ROW_NUMBERS = words.Words("objectid fid index idx row unnamed", "^column")


def _head(layout: Layout, name: str) -> Floats:
    column = layout.cells[name][:_ROWS_JUDGED]
    try:
        return read_numbers(column).values
    except Question:
        return read_numbers(column, "comma").values


def count_columns(layout: Layout, timeline: Timeline) -> list[str]:
    """The columns of numbers that could be counts, without rates or constants if others remain."""
    taken = {*layout.clocks, timeline.column, *layout.labels}
    names = [
        name
        for name in layout.numeric
        if name not in taken and not (is_label(layout, name) or words.POPULATION(name))
    ]
    if len(names) == 1:
        return names
    for is_unlikely in (_numbers_the_rows, _is_statistic, _is_named_rate, _is_broken, _is_fixed):
        likely = [name for name in names if not is_unlikely(layout, name)]
        # Among many places' rates, a few may happen to be whole.
        by_chance = is_unlikely is _is_broken and len(likely) * 4 < len(names) - 1
        names = names if by_chance or not likely else likely
    # Among columns of states, ID is Idaho and SE is Sergipe.
    initials = {name for name in layout.numeric if re.fullmatch("[A-Z]{2,3}", name)}
    if len(initials.intersection(names)) >= 3:
        wanted = initials.union(names) - {timeline.column}
        return [name for name in layout.numeric if name in wanted]
    return names


def _numbers_the_rows(layout: Layout, name: str) -> bool:
    cells = layout.samples[name]
    if len(set(cells)) < 0.9 * len(cells) or _PLAINLY_COUNTS(name):
        return False
    sampled = [int(cell) for cell in cells if cell.isdecimal()]
    if sampled and max(sampled) - min(sampled) > 2 * len(layout.cells):
        return False
    values = np.sort(_head(layout, name))
    return len(values) > 2 and bool((np.diff(values) == 1).mean() > 0.9)


def _is_statistic(_: Layout, name: str) -> bool:
    """An error, a bound or a delay. A place such as Lower Saxony has a capital and no more."""
    return words.STATISTIC(name) and not re.fullmatch(r"([A-Z][^\W_]{2,} ?){2,}", name)


def _is_named_rate(_: Layout, name: str) -> bool:
    return bool(words.RATE(name) or words.measured_signal(name))


def _is_broken(layout: Layout, name: str) -> bool:
    """Whether the numbers are not whole."""
    if _PLAINLY_COUNTS(name) or all(map(str.isdecimal, layout.samples[name])):
        return False
    return bool(np.nansum(_head(layout, name) % 1))


def _is_fixed(layout: Layout, name: str) -> bool:
    """Whether the value never changes, or only from place to place, as a code does."""
    values, places = set(layout.samples[name]), layout.places
    groups = int(places.max()) + 1
    if groups * 3 > len(places) or words.CASES(name) or words.NEW(name):
        return False
    if groups < len(values) and len(places) == len(layout.cells):
        return False
    # Among a column for each place, one with no cases is still a place.
    if values == {"0"} and len(layout.numeric) > 3 and groups == 1:
        return False
    return int(joint(places, distinct(layout.cells[name].iloc[: len(places)])[0]).max()) < groups


def choose_count(
    layout: Layout, timeline: Timeline, choices: Choices, account: Account
) -> str | list[str]:
    names = count_columns(layout, timeline)
    repeated = timeline.days is not None and _repeats(timeline.days)
    if timeline.days is None and not names:
        raise InputError("The file has neither a column of dates nor a column of counts.")
    if not names:
        return _rows_or_refuse(layout, timeline, repeated)
    if _lists_people(layout, names, repeated):
        return ROWS
    others = set_aside(layout, names)
    shares = share_options(names)
    measured = [name for name in (*names, *others) if words.measured_signal(name)]
    if choices.signal is not None:
        signals = {
            n: words.measured_signal(n) or words.counted_signal(n) for n in (*names, *others)
        }
        suited = [name for name, signal in signals.items() if signal == choices.signal]
        suited = suited or shares * (choices.signal == "share")
        if len(suited) == 1 and (len(names) > 1 or not _PLAINLY_COUNTS(names[0]) or measured):
            return suited[0]
    if len(names) == 2 and any(map(words.IMPORTED, names)) and any(map(_LOCAL, names)):
        return names
    if len(names) == 2 and (new := _differences_of_other(layout, *names)):
        account.note(f"{new} and its running total say the same, so {new} was used.", kind="new")
        return new
    named = any(says(names[0]) for says in (words.CASES, words.NEW, words.CUMULATIVE))
    named = named or names[0] in measured or bool(words.counted_signal(names[0]))
    # Beside a rate or a level, the one column of whole numbers is often its tests or its sites.
    beside = any(
        (_is_named_rate(layout, name) or _is_broken(layout, name)) and not is_label(layout, name)
        for name in others
    )
    counts_cases = (named or words.PEOPLE(names[0])) and words.fold(names[0]) != "n"
    doubtful = (beside and (words.DENOMINATOR(names[0]) or not counts_cases)) or (
        repeated and not named and _describes_people(layout)
    )
    if len(names) == 1 and not doubtful:
        return names[0]
    options = [*names, *shares, *[ALL] * (len(names) > 1), *[ROWS] * repeated, *others]
    raise Question("Which column holds the counts?", "count", options)


def share_options(names: list[str]) -> list[str]:
    """Each pair of columns that looks like positives and tests, as a value for `count`."""
    wholes = [n for n in names if words.DENOMINATOR(n) and not words.POSITIVE(n)]
    parts = [n for n in names if n not in wholes and (len(names) == 2 or words.POSITIVE(n))]
    return [f"{part}{OVER}{whole}" for part in parts[:20] for whole in _nearest(part, wholes)[:2]]


def _nearest(part: str, wholes: list[str]) -> list[str]:
    """Those that share most words with `part`, so that flu is not set against tests for RSV."""
    own = set(words.fold(part).split())
    apart = [(-len(own & (said := set(words.fold(n).split()))), bool(said - own)) for n in wholes]
    return [name for name, gap in zip(wholes, apart, strict=True) if gap == min(apart)]


def set_aside(layout: Layout, names: list[str]) -> list[str]:
    """The other columns of numbers, which were taken for rates or codes."""
    taken = {*names, *layout.clocks, *layout.labels}
    return [name for name in layout.numeric if name not in taken]


def _repeats(days: Floats) -> bool:
    known = days[:_ROWS_JUDGED][~np.isnan(days[:_ROWS_JUDGED])]
    return len(days) > _ROWS_JUDGED or len(np.unique(known)) < len(known)


def _rows_or_refuse(layout: Layout, timeline: Timeline, repeated: bool) -> str:
    """A table of counts whose counts cannot be read must not pass for a line list."""
    for name, cells in layout.samples.items():
        named = name != timeline.column and name not in layout.clocks and words.CASES(name)
        named = named and not is_label(layout, name) and (not repeated or len(layout.samples) == 2)
        if named or (not cells and words.PEOPLE(name) and not _describes_people(layout)):
            raise InputError(
                f"Column {name} holds {'text, not counts' if cells else 'no counts'}. "
                f"If each row is one case, set count to {ROWS}."
            )
    is_archive = any(map(words.VERSION, layout.clocks))
    if (is_archive or not repeated) and not _describes_people(layout):
        others = [name for name in layout.numeric if name not in layout.clocks]
        raise Question(
            "No column of counts was found. Is each row one case?", "count", [ROWS, *others]
        )
    return ROWS


def _describes_people(layout: Layout) -> bool:
    return _has_case_ids(layout) or any(words.AGE(n) or words.SEX(n) for n in layout.samples)


def _has_case_ids(layout: Layout) -> bool:
    def names_cases(name: str) -> bool:
        if _ROW_NUMBERS(name) or name == "_id" or words.PLACE(name):
            return False
        if not (words.IDENTIFIER(name) or words.is_case_id(name)):
            return words.fold(name) in words.PERSONS
        return not re.search("lat|lon", name.lower())

    rows = layout.cells.iloc[:_ROWS_JUDGED]
    return any(
        rows[name].nunique() > (0.2 if words.is_case_id(name) else 0.9) * len(rows)
        for name in layout.samples
        if names_cases(name)
    )


def _lists_people(layout: Layout, names: list[str], repeated: bool) -> bool:
    """Whether the columns of numbers are only facts about each case, such as a weight or a flag."""
    if not repeated:
        return False
    ages = [name for name in layout.samples if words.AGE(name)]
    personal = len(ages) + any(map(words.SEX, layout.samples))
    dates = sum(clock == "date" for clock in layout.clocks.values())
    identified = _has_case_ids(layout)
    sayings = (
        [_PLAINLY_COUNTS] if identified and personal else [words.CASES, words.NEW, words.CUMULATIVE]
    )
    flags = [name for name in names if set(layout.samples[name]) == {"0", "1"}]
    if any(says(name) for says in sayings for name in names if name not in flags):
        return False
    if any(map(words.measured_signal, names)) and not (identified and personal):
        return False
    return identified or (dates > 1 and any(age in layout.numeric for age in ages))


def _differences_of_other(layout: Layout, first: str, second: str) -> str | None:
    for new, running in ((first, second), (second, first)):
        if is_running_total(_head(layout, running), _head(layout, new)):
            return new
    return None


def is_running_total(running: Floats, new: Floats) -> bool:
    """Down the rows or up them."""
    steps = np.diff(running)
    return any(
        (moved := (steps != 0) & ~np.isnan(steps + added)).sum() >= 2
        and (steps == added)[moved].mean() > 0.9
        for added in (new[1:], -new[:-1])
    )

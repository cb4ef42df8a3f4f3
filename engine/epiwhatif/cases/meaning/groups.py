"""Several rows for one date: which to add up, which to leave out, and what to ask."""

import numpy as np
import pandas as pd

from epiwhatif.cases.account import Account, day_label, many
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.cells.columns import joint
from epiwhatif.cases.choices import ALL, Choices, Question, listed
from epiwhatif.cases.meaning.entries import COLUMN_LABEL, Entries
from epiwhatif.cases.meaning.totals import without_overlaps
from epiwhatif.core.arrays import Ints
from epiwhatif.core.errors import InputError

_NAMES_PEOPLE = (words.PLACE, words.AGE, words.SEX)
_NAMES_GROUPS = (*_NAMES_PEOPLE, words.MEASURE)
_EVERYONE = words.Words("^(all|all+ages|overall|total)$")


def separate(entries: Entries, at: Ints, account: Account) -> tuple[Ints, Ints]:
    """The rows to add up or to average, and the group of each."""
    if entries.line_list or entries.timeline.days is None:
        return at, np.zeros(len(at), np.int64)
    columns = [name for name in entries.label_columns if np.ptp(entries.labels(name)[0][at])]
    varying = [name for name in columns if _splits(entries, at, _times(entries, at), name)]
    if not entries.quantity.is_count:
        at = _totals_of_levels(entries, at, varying, account)
    elif varying:
        at = without_overlaps(entries, at, varying, account)
    groups, key = _key(entries, at, _times(entries, at), columns)
    if key and entries.quantity.is_count:
        account.note(f"Added up {many(groups.max() + 1, 'group')} of {listed(key)}.", "groups")
    elif key:
        _require_weights(entries, at, key, account)
    return at, groups


def _totals_of_levels(entries: Entries, at: Ints, columns: list[str], account: Account) -> Ints:
    """Rates and shares do not add up, so the file's own figure for everyone is the one to use."""
    for column in sorted(columns, key=lambda name: not words.PLACE(name)):
        codes, texts = entries.labels(column)
        present = np.unique(codes[at]).tolist()
        totals = [code for code in present if words.is_total(texts[code])]
        if not totals and len(present) > 3 and not words.COUNTRY(column):
            totals = [code for code in present if words.is_country(texts[code])]
        if not totals and entries.weight_column is None:
            totals = [code for code in present if not texts[code]]
        # "All adults" beside "All ages" is a part.
        totals = [code for code in totals if _EVERYONE(texts[code])] or totals
        if len(totals) == 1 < len(present):
            others = codes[at] != totals[0]
            account.leave_out(
                others.sum(),
                f"Used {texts[totals[0]] or 'the blank'} in {column}, the file's own figure for "
                f"all its groups: {many(others.sum(), 'row')} left out.",
                "total_used",
            )
            at = at[~others]
    return at


def _require_weights(entries: Entries, at: Ints, key: list[str], account: Account) -> None:
    weighted = entries.denominators is not None or entries.weight_column is not None
    weights, counted = np.nan_to_num(entries.weights[at]), ~np.isnan(entries.values[at])
    weighted = weighted and (weights > 0)[counted].mean() > 0.9
    # Rows with the same people behind them are different measures, not parts of a whole.
    unnamed = [name for name in key if not any(says(name) for says in _NAMES_PEOPLE)]
    same_people = joint(_times(entries, at), pd.factorize(weights)[0]).max() < 0.7 * len(at)
    key = unnamed if weighted and same_people and unnamed else key
    if weighted and not (same_people and unnamed):
        by = entries.weight_column if entries.denominators is None else "their denominators"
        account.note(f"Averaged the groups of {listed(key)}, weighted by {by}.", "groups")
        return
    codes, texts = entries.labels(key[0])
    raise Question(
        f"The file gives {entries.quantity.noun} for each {key[0]}, with no total. Such values "
        "cannot be added. Which should be used?",
        "where",
        [texts[code] for code in np.unique(codes[at])],
        key[0],
    )


def _times(entries: Entries, at: Ints) -> Ints:
    return entries.days[at].astype(np.int64)


def _splits(entries: Entries, at: Ints, cells: Ints, column: str) -> bool:
    return bool(joint(cells, entries.labels(column)[0][at]).max() > joint(cells).max())


def _key(entries: Entries, at: Ints, cells: Ints, columns: list[str]) -> tuple[Ints, list[str]]:
    """The fewest columns that tell the rows of one cell apart, and places that take turns."""
    key: list[str] = []
    groups = np.zeros(len(at), np.int64)
    for column in columns:
        codes = entries.labels(column)[0][at]
        cells, finer = joint(cells), joint(cells, codes)
        recurs = 1 < len(pd.unique(codes)) <= max(len(at) / 2, 1)
        takes_turns = not key and words.PLACE(column) and (np.diff(codes) != 0).any()
        if (finer.max() > cells.max() or takes_turns) and (recurs or words.PLACE(column)):
            cells, groups = finer, joint(groups, codes)
            key.append(column)
    return groups, key


def identifying_codes(entries: Entries, at: Ints, cells: Ints) -> Ints:
    """A code for each row's group, which a remark such as "provisional" does not change."""
    named = [
        entries.labels(name)[0][at]
        for name in entries.label_columns
        if name in entries.layout.labels or any(says(name) for says in _NAMES_GROUPS)
    ]
    return joint(_key(entries, at, joint(cells, *named), entries.label_columns)[0], *named)


def require_one_measure(entries: Entries, at: Ints) -> None:
    """Cases and deaths, or two pathogens, are added only if a person says so."""
    if entries.line_list or entries.timeline.days is None:
        return
    at = at[~np.isnan(entries.days[at])]
    for column in entries.label_columns:
        if column in entries.layout.labels or column == COLUMN_LABEL:
            continue
        codes, texts = entries.labels(column)
        names = [texts[code] for code in np.flatnonzero(np.bincount(codes[at]))]
        mixed = len(names) < 50 and not words.PLACE(column) and _name_different_things(names)
        if len(names) < 2 or not (words.MEASURE(column) or mixed):
            continue
        chosen = [entries.labels(name)[0][at] for name in entries.layout.labels]
        addable = not (words.measured_signal(entries.count) or any(map(_is_level, names)))
        if _splits(entries, at, joint(_times(entries, at), *chosen), column):
            raise Question(
                f"Column {column} seems to list different things, which may not add up. "
                "Which should be used?",
                "where",
                [*names, *[ALL] * addable],
                column,
            )


def _is_level(label: str) -> bool:
    return bool(words.measured_signal(label) or words.RATE(label))


def _name_different_things(labels: list[str]) -> bool:
    if any(words.OTHER_MEASURE(each) or _is_level(each) for each in labels if len(each) < 50):
        return True
    return sum(any(map(says, labels)) for says in words.PATHOGENS.values()) > 1


def settle_repeats(
    entries: Entries, at: Ints, groups: Ints, kind: str, choices: Choices, account: Account
) -> tuple[Ints, Ints]:
    """Deal with rows that share both their date and their group. Blank counts are gone by now."""
    if entries.line_list or (np.diff(times := _times(entries, at)) > 0).all():
        return at, groups
    if (cells := joint(groups, times)).max() + 1 == len(at):
        return at, groups
    values, sizes = entries.values[at], np.bincount(cells)
    copies = joint(cells, np.unique(values, return_inverse=True)[1]).max() == cells.max()
    batches = (sizes > 1).mean() > 0.3 and len(np.unique(sizes)) > 2
    rule = choices.repeats
    if not entries.quantity.is_count and rule is None and not copies:
        if entries.quantity.signal == "wastewater" or entries.timeline.split_weeks:
            account.note("Values that share a date were averaged.", "repeats")
            return at, groups
        rule = "last" if (sizes > 1).mean() < 0.3 else None
        if rule is None:
            raise InputError(
                f"Most dates have several values in {entries.count}, which cannot be added, and no "
                "column tells them apart. Choose the rows with where, or set repeats to last."
            )
    if rule is None and entries.versions is not None and entries.versions.adds:
        return at, groups
    through_the_day = _told_apart(entries, at, cells)
    if (
        rule is None
        and entries.quantity.is_count
        and (through_the_day or (batches and kind == "new"))
    ):
        rule = "add" if kind == "new" else "last"
    elif rule is None and (copies or (kind != "new" and (sizes > 1).mean() < 0.3)):
        rule = "last"
    if rule is None:
        first, second = at[cells == np.argmax(sizes > 1)][:2]
        when = day_label(entries.days[first], entries.timeline.dated)
        raise Question(
            f"Rows {entries.row(first)} and {entries.row(second)} are both dated {when}, with "
            "different counts. Should such rows be added up, or does the last one stand?",
            "repeats",
            ["add", "last"],
        )
    extra = len(at) - len(sizes)
    account.guesses["repeats"] = rule
    if rule == "add":
        account.note(f"Added {many(extra, 'row')} to another of the same date.", "repeats")
        return at, groups
    newest_first = entries.days[at[0]] > entries.days[at[-1]] and kind != "new"
    order = np.arange(len(at))[:: 1 if newest_first else -1]
    if through_the_day and kind == "cumulative":
        order = np.argsort(-values)
    kept = np.sort(order[np.unique(cells[order], return_index=True)[1]])
    account.leave_out(extra, f"Left out {many(extra, 'row')} with a repeated date.", "repeats")
    return at[kept], groups[kept]


def _told_apart(entries: Entries, at: Ints, cells: Ints) -> bool:
    """Whether a time of day or another date shows that repeated rows hold different cases."""
    if entries.timeline.split_weeks:
        return True
    clocks = [entries.labels(column)[0][at] for column in entries.layout.clocks]
    extra = len(at) - 1 - cells.max()
    return bool(joint(cells, *clocks).max() - cells.max() > extra / 2 and extra > len(at) / 10)

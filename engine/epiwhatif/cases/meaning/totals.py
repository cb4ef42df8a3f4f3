"""Rows that hold the same cases as other rows: totals, tiers of places and nested age bands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from epiwhatif.cases.account import Account, many
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.cells.columns import joint
from epiwhatif.cases.choices import listed
from epiwhatif.cases.meaning.entries import Entries
from epiwhatif.core.ages import age_band
from epiwhatif.core.arrays import Bools, Floats, Ints

_MOST_TIERS, _LEAST_CASES = 8, 20


@dataclass(frozen=True, eq=False)
class _Split:
    """Rows, split by the labels of one column."""

    entries: Entries
    at: Ints
    column: str
    others: list[str]

    @cached_property
    def codes(self) -> Ints:
        return self.entries.labels(self.column)[0][self.at]

    @cached_property
    def names(self) -> dict[int, str]:
        texts = self.entries.labels(self.column)[1]
        return {code: texts[code] for code in np.unique(self.codes).tolist()}

    @cached_property
    def values(self) -> Floats:
        return np.nan_to_num(self.entries.values[self.at])

    @cached_property
    def times(self) -> Ints:
        return joint(self.entries.days[self.at].astype(np.int64))

    @cached_property
    def sums(self) -> Floats:
        return np.bincount(self.codes, self.values).astype(float)

    def by_time(self, rows: Bools) -> Floats:
        return np.bincount(self.times, self.values * rows).astype(float)


def without_overlaps(entries: Entries, at: Ints, columns: list[str], account: Account) -> Ints:
    """Keep each case once. Where a total and its parts are both there, the total is used."""
    for find in (_named_total, _tiers, _nested_bands, _unnamed_total):
        for column in columns:
            split = _Split(entries, at, column, [other for other in columns if other != column])
            if len(split.names) > 1 and (found := find(split)) and found[0].any():
                dropped, why = found
                account.leave_out(
                    dropped.sum(), f"{why}: {many(dropped.sum(), 'row')} left out.", "total_used"
                )
                at = at[~dropped]
    return at


def _named_total(split: _Split) -> tuple[Bools, str] | None:
    totals = [code for code, name in split.names.items() if words.is_total(name)]
    if not totals:
        return None
    top = max(totals, key=lambda code: split.sums[code])
    is_total = np.isin(split.codes, totals)
    covered = _covered_by(split, top)
    parts = np.bincount(split.codes, split.values * (covered & ~is_total))
    needed = parts.sum() * 0.9 if len(totals) > 1 else parts.max() * 0.9
    if split.sums[top] >= needed:
        return covered, _total_note(split, top)
    named = [code for code in totals if "total" in split.names[code].lower()]
    return np.isin(split.codes, named), f"Subtotals in {split.column} were not counted twice"


def _total_note(split: _Split, code: int) -> str:
    name = split.names[code] or "A blank"
    return f"{name} in {split.column} is a total of the other groups and was not counted twice"


def _covered_by(split: _Split, code: int) -> Bools:
    """The other rows for which this label has a row with a count, at their time and place."""
    own = split.codes == code
    context = [split.times]
    for other in split.others:
        codes, texts = split.entries.labels(other)
        mine = np.unique(codes[split.at[own]])
        shared = np.isin(mine, codes[split.at[~own]]).mean() > 0.5
        has_total = any(words.is_total(texts[k]) for k in np.unique(codes[split.at]))
        beside = split.values[~own & (codes[split.at] == mine[0])].sum()
        # With one place to its name, a total is that place's only if it leaves the others out.
        local = texts[mine[0]] and beside * 0.9 < split.sums[code] < split.values[~own].sum() * 0.95
        if (len(mine) > 1 or local) and shared and not has_total:
            context.append(codes[split.at])
    cells = joint(*context)
    stated = own & ~np.isnan(split.entries.values[split.at])
    return np.asarray(~own & (np.bincount(cells, stated) > 0)[cells])


def _unnamed_total(split: _Split) -> tuple[Bools, str] | None:
    """A label that is a total by its figures: a country among its regions, or age group 0."""
    top = max(split.names, key=lambda code: split.sums[code])
    own = split.codes == top
    whole, rest = split.by_time(own), split.by_time(~own)
    both = (whole > 0) & (rest > 0)
    whole, rest = whole[both], rest[both]
    if not both.any():
        return None
    ratio = rest.sum() / whole.sum()
    if _is_national(split, top):
        return _covered_by(split, top), _total_note(split, top)
    second = max((code for code in split.names if code != top), key=lambda c: split.sums[c])
    shares = split.by_time(split.codes == second)[both] / whole
    if len(whole) < 3 or (np.ptp(shares) < 1e-9 and split.names[top]):
        return None
    tiers = max(1, round(ratio))
    if (len(split.names) > 2 * tiers or not split.names[top]) and _agree(whole, rest / tiers):
        return _covered_by(split, top), _total_note(split, top)
    return None


def _is_national(split: _Split, top: int) -> bool:
    """Whether the largest label is a country among its own regions, not among other countries."""
    countries = [code for code, name in split.names.items() if words.is_country(name)]
    if top not in countries or words.COUNTRY(split.column):
        return False
    whole, regions = (
        split.by_time(split.codes == top),
        split.by_time(~np.isin(split.codes, countries)),
    )
    if 0.9 * whole.sum() < regions.sum() < 1.05 * whole.sum():
        return len(split.names) > 2 * len(countries)
    never_less = bool((whole >= regions * 0.98).mean() > 0.95)
    of_regions = words.SUBNATIONAL(split.column) or len(split.names) > 3
    return countries == [top] and of_regions and never_less


def _tiers(split: _Split) -> tuple[Bools, str] | None:
    """Nations and districts, or a split by age and one by sex, each hold every case."""
    if len(split.names) > _MOST_TIERS:
        return None
    rows, named = np.bincount(split.codes), words.TIER(split.column)
    full = [code for code in split.names if split.sums[code] >= 0.98 * split.sums.max()]
    top = min(full or split.names, key=lambda code: rows[code])
    whole = split.by_time(split.codes == top)

    def repeats_top(code: int) -> bool:
        part = split.by_time(split.codes == code)
        if not named:
            finer = max(rows[code], rows[top]) > 1.2 * min(rows[code], rows[top])
            return bool(finer and split.others and _agree(whole, part))
        close = np.abs(part - whole)[part > 0].sum() <= 0.25 * whole[part > 0].sum()
        return bool(close or (rows[top] <= len(whole) and (whole >= part).mean() > 0.95))

    repeating = [code for code in split.names if code != top and repeats_top(code)]
    dropped = (split.codes != top) if named and repeating else np.isin(split.codes, repeating)
    return (
        dropped,
        f"{split.column} lists cases more than once, so only {split.names[top]} was used",
    )


def _agree(whole: Floats, parts: Floats) -> bool:
    """Whether two series hold the same cases. Separate ones would differ by counting noise."""
    if len(whole) < 3 or whole.sum() < _LEAST_CASES:
        return False
    exact = np.abs(parts - whole).sum() <= min(
        0.02 * whole.sum(), 0.2 * np.sqrt(whole.clip(0)).sum()
    )
    # Cases of unknown place or age are often in the total alone.
    within = (whole >= parts).mean() > 0.95 and parts.sum() > 0.9 * whole.sum()
    return bool(exact or (within and (whole > parts).sum() >= 15))


def _nested_bands(split: _Split) -> tuple[Bools, str] | None:
    if not words.AGE(split.column) or len(split.names) > 200:
        return None
    bands = {code: band for code, name in split.names.items() if (band := age_band(name))}
    dropped, wide = np.zeros(len(split.at), bool), []
    for code, (low, high) in bands.items():
        inner = [
            k for k, (a, b) in bands.items() if low <= a and b <= high and (a, b) != (low, high)
        ]
        if inner:
            dropped |= np.isin(split.codes, inner) & _covered_by(split, code)
            wide.append(split.names[code])
    return dropped, f"Age bands inside {listed(wide)} were not counted twice"

"""Next week's data: telling it from another outbreak by its counts, and joining it to the old."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice
from epiwhatif.core.revisions import Revisions
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import day_text

Match = Literal["continues", "unsure", "other"]
UNSETTLED_DAYS = 21
"""Late reports may still change the newest counts a great deal."""
SAME_WITHIN, ALIKE_WITHIN = 0.03, 0.35
"""Shares of the old value. Two regions in one season can be alike, but are not the same."""
LEAST_TELLING_TOTAL = 20
"""Below this, two places can have the same counts by chance."""


def match(old: CaseSeries, new: CaseSeries) -> Match:
    """Whether `new` is the same report as `old`, issued again or later.

    It is "unsure" where the counts cannot tell, so that the user decides.
    """
    if obstacle(old, new):
        return "other"
    both = old.table.merge(new.table, on=["end", "days"]).dropna(subset=["count_x", "count_y"])
    if both.empty:
        return "unsure" if _first_day(old, new) == old.total_days else "other"
    settled = both[both["end"] < old.labels([old.total_days - UNSETTLED_DAYS])[0]]
    judged = settled if np.count_nonzero(settled["count_x"]) >= 3 else both
    before, now = judged["count_x"].to_numpy(), judged["count_y"].to_numpy()
    change, total = np.abs(now - before), np.abs(before).sum()
    if change.sum() > ALIKE_WITHIN * total:
        return "other"
    agrees = (change <= SAME_WITHIN * np.abs(before))[(before != 0) | (now != 0)]
    if old.place and new.place and old.place != new.place:
        return "unsure"
    if old.quantity.is_count and total < LEAST_TELLING_TOTAL:
        return "continues" if agrees.all() and old.name == new.name else "unsure"
    return "continues" if agrees.sum() >= max(2, len(agrees) / 2) else "unsure"


def continued(old: CaseSeries, new: CaseSeries, keep_earlier: bool = True) -> CaseSeries:
    """`new`, with what `old` said as an earlier publication in its revisions.

    With `keep_earlier`, periods that have dropped off the start of the file are kept.
    """
    if reason := obstacle(old, new):
        raise InputError(reason)
    if keep_earlier and (offset := _first_day(old, new)) > 0 and offset in old.edges:
        new = _joined(old.head(int(np.searchsorted(old.edges, offset))), new)
    if new.revisions is not None:  # The file's own archive knows the real days of publication.
        return new
    # An upload has no such day, so it is dated by its last count, with the archive's usual lag.
    earlier = old.revisions or Revisions(
        published=np.array([old.total_days - 1]), values=old.counts[:, None]
    )
    published = earlier.published - _first_day(old, new)
    today = new.total_days + max(earlier.published[-1] - old.total_days, -1)
    if not (before := published < today).any():
        return new
    known, (was, now) = np.full((len(new), before.sum()), np.nan), shared_periods(old, new)
    known[now] = earlier.values[was][:, before]
    values = np.column_stack([known, new.counts])
    archive = Revisions(published=np.append(published[before], today), values=values)
    return replace(new, revisions=archive)


def obstacle(old: CaseSeries, new: CaseSeries) -> str:
    """Why `new` cannot follow `old`, whatever its counts."""
    if _kind(old) != _kind(new):
        return (
            f"The earlier file held {_kind(old)}, and this one holds {_kind(new)}. "
            "Check that it is the same report."
        )
    last, first = day_text(old.last_end), _first_day(old, new)
    if first + new.total_days < old.total_days:
        return f"This file ends before {last}, where the earlier one did. Give a newer file."
    if first > old.total_days:
        return f"This file leaves a gap after {last}, where the earlier one ended."
    return ""


def _kind(series: CaseSeries) -> str:
    what = "counts of new cases" if series.quantity.is_count else "rates or shares"
    what = "counts of people ill" if series.prevalence else what
    period = "at irregular intervals" if series.period == "irregular" else f"by {series.period}"
    return f"{what} {period}{'' if series.dated else ', without dates'}"


def _first_day(old: CaseSeries, new: CaseSeries) -> int:
    """The day on which `new` starts, counted from the day on which `old` does."""
    return old.day_of(new.day_after) - new.total_days


def shared_periods(old: CaseSeries, new: CaseSeries) -> tuple[Ints, Ints]:
    """Where, in each, are the periods that cover the same days in both."""
    ends = old.edges[1:], new.edges[1:] + _first_day(old, new)
    _, was, now = np.intersect1d(*ends, assume_unique=True, return_indices=True)
    alike = np.diff(old.edges)[was] == np.diff(new.edges)[now]
    return was[alike], now[alike]


def _joined(early: CaseSeries, late: CaseSeries) -> CaseSeries:
    def both(name: str, absent: float | list[float]) -> Floats | None:
        parts = [(getattr(each, name), len(each)) for each in (early, late)]
        if all(values is None for values, _ in parts):
            return None
        filled = [np.array([absent] * n) if values is None else values for values, n in parts]
        return np.concatenate(filled)

    archive = late.revisions and Revisions(
        published=late.revisions.published + early.total_days,
        values=np.vstack(
            [np.tile(early.counts[:, None], len(late.revisions.published)), late.revisions.values]
        ),
    )
    last = day_text(early.last_end)
    text = f"The values up to {last} are not in this file, and were kept from the earlier one."
    return replace(
        late,
        table=pd.concat([early.table, late.table], ignore_index=True),
        bounds=both("bounds", [np.nan, np.nan]),
        completeness=both("completeness", 1.0),
        completeness_sd=both("completeness_sd", 0.0),
        imported=both("imported", 0.0),
        by_age=_joined_ages(early, late),
        revisions=archive,
        notes=[*late.notes, Notice(text, "earlier-periods-kept", facts={"periods": len(early)})],
    )


def _joined_ages(early: CaseSeries, late: CaseSeries) -> pd.DataFrame | None:
    if early.by_age is None or late.by_age is None or early.age_bands != late.age_bands:
        return late.by_age
    kept = early.by_age[early.by_age["end"].isin(early.table["end"])]
    return pd.concat([kept, late.by_age], ignore_index=True)

"""Periods that had not ended when the file was made."""

import datetime as dt
from contextlib import suppress
from dataclasses import replace

import numpy as np

from epiwhatif.cases.account import Account, day_label, figure, many
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.choices import Question
from epiwhatif.cases.meaning.entries import Entries
from epiwhatif.cases.when.dates import EPOCH, date_of_issue
from epiwhatif.cases.when.periods import Periods
from epiwhatif.core.arrays import Ints
from epiwhatif.core.series import CaseSeries


def today() -> dt.date:
    return dt.date.today()


def without_unfinished(
    series: CaseSeries, periods: Periods, entries: Entries, at: Ints, account: Account
) -> CaseSeries:
    """Leave out a last period that is still under way, and empty rows for dates yet to come.

    Its few days would read as a steep fall. The forecast covers it instead, unless an archive
    shows how much such a period usually holds.
    """
    if not entries.timeline.dated or series.prevalence:
        return series
    ends, starts = periods.ends, periods.ends - periods.lengths + 1
    now = float((today() - EPOCH).days)
    # A file may be published on a period's last day, but today is not over.
    for day, ended in ((_published(entries, at, starts[-1], account), 0), (now, 1)):
        kept = int(np.searchsorted(ends, day - ended, "right"))
        if 0 < kept < len(ends) and not np.nan_to_num(series.counts[starts > day]).any():
            if series.revisions and series.revisions.can_complete(series.edges[1:] - 1):
                account.note(
                    f"The last period had not ended on {day_label(day, True)}. The fit completes "
                    "it as the file's earlier publications were completed.",
                    "unfinished_period",
                    "warning",
                )
                return series
            so_far = series.counts[kept]
            account.note(
                f"Left out {many(len(series) - kept, 'period')} that had not ended on "
                f"{day_label(day, True)}"
                + (f", with {figure(so_far)} so far." if so_far > 0 else "."),
                "unfinished_period",
                "warning",
            )
            return series.head(kept)
    return series


def _published(entries: Entries, at: Ints, last_start: float, account: Account) -> float:
    """The file's own date, from a column, its title or its footer. Infinite if it has none.

    A date that is not called one of publication counts only if it is the same for the whole file
    and comes after the last period began, as a season's first day or a date of birth would not.
    """
    layout, order = entries.layout, account.guesses.get("date_order")
    for name, clock in layout.clocks.items():
        if clock != "date" or name == entries.timeline.column:
            continue
        if (is_named := words.PUBLISHED(name)) or len(set(layout.samples[name])) == 1:
            with suppress(Question):
                days = layout.dates(name, order).days[at]
                if np.isfinite(days).any() and (is_named or np.nanmax(days) > last_start):
                    return float(np.nanmax(days))
    for text in filter(None, (layout.title, entries.footer)):
        if (found := date_of_issue(text, order)) and (found.stated or found.day > last_start + 1):
            return found.day
    return np.inf


def with_flagged_periods(
    series: CaseSeries, entries: Entries, at: Ints, period_of: Ints, account: Account
) -> CaseSeries:
    """Mark the last periods as incomplete where a column of the file says that they are."""
    for column in filter(words.STILL_REPORTING | words.COMPLETE, entries.label_columns):
        codes, texts = entries.labels(column)
        flags = words.is_no if words.COMPLETE(column) else words.is_yes
        flagged = period_of[np.array([*map(flags, texts)])[codes[at]]]
        if len(flagged) and flagged.max() == len(series) - 1 and flagged.min() > len(series) / 2:
            shares = np.ones(len(series)) if series.completeness is None else series.completeness
            days = str(series.total_days - series.edges[flagged.min()])
            account.guess(
                f"{column} marks the last {days} days as incomplete, so the fit does not use them.",
                "incomplete_days",
                days,
                instead="0",
            )
            return replace(series, completeness=shares * (np.arange(len(series)) < flagged.min()))
    return series

"""Counts, each with the interval of days that it covers."""

import datetime as dt
import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Bools, Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.given import as_day, require_whole
from epiwhatif.core.quantity import Quantity, Signal
from epiwhatif.core.revisions import Revisions

Period = Literal["day", "week", "month", "irregular"]
When = dt.date | str | int | float
"""A date or, for an undated series, a day number on the scale of its `end` column."""


@dataclass(frozen=True, kw_only=True, eq=False)
class CaseSeries:
    """A row for each period, in order and with no day left out between them.

    Days are also counted from the start of the first period, which is day 0.

    Attributes
    ----------
    table : DataFrame
        `end` (the period's last day; a number if undated), `days` and `count` (NaN if missing).
    signal, unit
        What the values measure, such as "share" and "%".
    notes
        How the file was read. Each is a `Notice`: text with a code and a severity.
    revisions
        The values as each publication had them, if known. See `as_of`.
    """

    table: pd.DataFrame
    period: Period
    prevalence: bool = False
    """The counts are people ill at the end of each period, not new cases."""
    signal: Signal = "cases"
    unit: str = ""
    name: str = "Cases"
    place: str = ""
    """The rows or column that were chosen, in the file's words. Empty for the whole file."""
    notes: list[str] = field(default_factory=list)
    bounds: Floats | None = None
    """(periods, 2): the least and most that a suppressed count can be; NaN elsewhere."""
    completeness: Floats | None = None
    """(periods,): the share of each period's eventual count that is in the file so far."""
    completeness_sd: Floats | None = None
    """(periods,): the standard deviation of the log of that share."""
    revisions: Revisions | None = None
    imported: Floats | None = None
    """(periods,): how many of each period's count were infected elsewhere."""
    by_age: pd.DataFrame | None = None
    """`end`, and the counts of each age band in a column of its name."""

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def quantity(self) -> Quantity:
        return Quantity(self.signal, self.unit, self.prevalence)

    @cached_property
    def dated(self) -> bool:
        return pd.api.types.is_datetime64_any_dtype(self.table["end"])

    @cached_property
    def counts(self) -> Floats:
        return self.table["count"].to_numpy(np.float64)

    @property
    def age_bands(self) -> tuple[str, ...]:
        return () if self.by_age is None else tuple(self.by_age.columns.drop("end"))

    @cached_property
    def age_counts(self) -> Floats:
        """(periods, age bands), with 0 where the ages are not known."""
        table = self.table[["end"]] if self.by_age is None else self.by_age
        return table.set_index("end").reindex(self.table["end"]).fillna(0).to_numpy(np.float64)

    @cached_property
    def edges(self) -> Ints:
        """Period k covers the days from `edges[k]` up to, but not including, `edges[k + 1]`."""
        return np.concatenate([[0], np.cumsum(self.table["days"].to_numpy(np.int64))])

    @cached_property
    def lateness(self) -> tuple[Floats, Floats]:
        """`completeness` and its sd for every period. Unless measured, it is known only roughly."""
        share = np.ones(len(self)) if self.completeness is None else self.completeness
        rough = -0.5 * np.log(share.clip(1e-3, 1))
        return share, rough if self.completeness_sd is None else self.completeness_sd

    @cached_property
    def incomplete(self) -> Bools:
        """The periods that are expected to change by enough to matter."""
        share, sd = self.lateness
        return np.asarray((np.abs(1 - share) > 0.02) | (sd > 0.05))

    @cached_property
    def last_end(self) -> Any:
        """The last period's last day: a Timestamp, or a number if undated."""
        return self.table["end"].iloc[-1]

    @property
    def total_days(self) -> int:
        return int(self.edges[-1])

    @property
    def usual_days(self) -> float:
        """The length of a period. An irregular series is forecast by the week."""
        return {"day": 1, "month": 365.25 / 12}.get(self.period, 7)

    @property
    def default_horizon(self) -> int:
        """Four weeks, or three months, in periods."""
        return {"day": 28, "month": 3}.get(self.period, 4)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of everything that a fit can depend on."""
        digest = hashlib.sha256(f"{self.period} {self.quantity} {self.labels([0])[0]}".encode())
        archive = (self.revisions.published, self.revisions.values) if self.revisions else ()
        # What a fit learns from the revisions leaves the series the same series.
        late = (self.lateness[0] == 0, *archive) if archive else self.lateness
        imported = () if self.imported is None else (self.imported,)
        ages = (self.age_counts,) if self.age_bands else ()
        for values in (self.edges, self.counts, self.bounds, *late, *imported, *ages):
            digest.update(b"|" if values is None else np.nan_to_num(values, nan=-np.inf).tobytes())
        return digest.hexdigest()

    def head(self, n: int) -> Self:
        """The first `n` periods."""
        return self.take(slice(require_whole("The number of periods", n, 0)))

    def take(self, periods: slice) -> Self:
        def part(values: Floats | None) -> Floats | None:
            return None if values is None else values[periods]

        skipped_days = self.edges[periods.indices(len(self))[0]]
        return replace(
            self,
            table=self.table.iloc[periods].reset_index(drop=True),
            bounds=part(self.bounds),
            completeness=part(self.completeness),
            completeness_sd=part(self.completeness_sd),
            imported=part(self.imported),
            revisions=self.revisions
            and Revisions(
                published=self.revisions.published - skipped_days,
                values=self.revisions.values[periods],
            ),
        )

    def as_of(self, day: When) -> Self:
        """The series as it was known on `day`.

        Without revisions, that is today's values of the periods that had ended by then.
        """
        on = self.day_of(day)
        if self.revisions is None:
            return self.head(int(np.searchsorted(self.edges[1:] - 1, on, "right")))
        issues = int(np.searchsorted(self.revisions.published, on, "right"))
        values = self.revisions.values[:, :issues]
        known = np.flatnonzero(np.isfinite(values).any(axis=1))
        if not len(known):
            raise InputError(f"Nothing in the file had been published by {as_day(day)}.")
        archive = Revisions(published=self.revisions.published[:issues], values=values)
        ends, last = self.edges[1:] - 1, int(known[-1])
        so_far = replace(archive, values=values[: last + 1])
        if ends[last] > archive.published[-1] and not so_far.can_complete(ends[: last + 1]):
            last -= 1
        counts = pd.DataFrame(values).ffill(axis=1).to_numpy()[:, -1]
        return replace(
            self,
            table=self.table.assign(count=counts),
            imported=None if self.imported is None else np.fmin(self.imported, counts),
            completeness=None,
            completeness_sd=None,
            revisions=archive,
        ).head(last + 1)

    def labels(self, days: Ints | list[int]) -> pd.Index:
        """The dates, or the file's own day numbers, of days counted from day 0."""
        after_last = np.asarray(days, np.int64) - (self.total_days - 1)
        if self.dated:
            return pd.DatetimeIndex(self.last_end.to_datetime64() + after_last.astype("m8[D]"))
        labels: pd.Index = pd.Index(self.last_end + after_last)
        return labels

    @cached_property
    def day_after(self) -> dt.date | int:
        """The first day after the data."""
        return as_day(self.labels([self.total_days])[0])

    def day_of(self, when: When) -> int:
        """The inverse of `labels`."""
        day, last = as_day(when), self.last_end
        if self.dated != isinstance(day, dt.date):
            wanted = "a date such as 2025-03-31" if self.dated else "a day number"
            raise InputError(f"{day} does not suit this series: give {wanted}.")
        after_last = (day - last.date()).days if self.dated else day - last
        return int(after_last) + self.total_days - 1

    def future_edges(self, periods: int) -> Ints:
        """As `edges`, for the next periods, counted from the first day after the data.

        An irregular series goes on in weeks.
        """
        if self.period == "month" and self.dated:
            first = self.last_end + pd.Timedelta(days=1)
            starts = pd.date_range(first, periods=periods + 1, freq=pd.DateOffset(months=1))
            return np.asarray((starts - first).days, np.int64)
        return np.arange(periods + 1) * {"day": 1, "month": 30}.get(self.period, 7)

"""One part of a report: what one file says of one virus, in one place or in many."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from epiwhatif.api.places.populations import Place, match_places, place_key
from epiwhatif.api.weekly.record import PastForecast
from epiwhatif.api.work.analysis import Analysis, keywords_of
from epiwhatif.api.work.updates import continued, match, obstacle, shared_periods
from epiwhatif.cases.cells.tables import Source, read_table
from epiwhatif.cases.choices import COLUMNS, Choices, listed
from epiwhatif.cases.reading import Groups, read_cases, read_groups
from epiwhatif.core.errors import InputError
from epiwhatif.core.given import is_number
from epiwhatif.core.series import CaseSeries

USUAL_STAY_DAYS, LONGEST_STAY_DAYS = 5.0, 120
PLACES_COMPARED, MANY_PLACES = 20, 3
SAME_WITHIN = 0.15
"""Over several places, counts this close to last week's are theirs, revised."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Section:
    """An analysis for each place, all with one way of reading and one set of settings."""

    analysis: Analysis
    """The name, the latest file's name, the reading and the settings. It has no series."""
    by: str | None
    """The column of places. None where the section is one series."""
    places: Mapping[str, CaseSeries]
    problems: Mapping[str, str] = field(default_factory=dict)
    """Why each other place in the latest file could not be read."""
    known: tuple[Place, ...] = ()
    stay_days: float | None = USUAL_STAY_DAYS
    """The mean stay that turns admissions into beds. None leaves the section out of the beds."""
    hub: str = ""
    """A hub's tasks.json, kept so that each week's submission needs no more files."""
    forecasts: tuple[PastForecast, ...] = ()

    def __post_init__(self) -> None:
        stay = self.stay_days
        if stay is not None and not (is_number(stay) and 0.5 <= stay <= LONGEST_STAY_DAYS):
            raise InputError(f"The mean stay is 0.5 to {LONGEST_STAY_DAYS} days, got {stay!r}.")
        if not self.first.dated:
            raise InputError("A report needs counts with dates.")

    @property
    def name(self) -> str:
        return self.analysis.name

    @property
    def first(self) -> CaseSeries:
        return next(iter(self.places.values()))

    @cached_property
    def last_day(self) -> pd.Timestamp:
        day_after = max(series.day_after for series in self.places.values())
        return pd.Timestamp(day_after) - pd.Timedelta(days=1)

    def analysis_of(self, label: str) -> Analysis:
        """One place by itself, read as it will be from next week's file."""
        place, whole = match_places([label], list(self.known))[label], self.analysis
        reading, settings = whole.reading, whole.settings
        if self.by is not None:
            own = replace(reading, where={**reading.where, self.by: label})
            reading = replace(reading, count=label) if self.by == COLUMNS else own
        return replace(
            whole,
            name=self.name if self.by is None else f"{self.name}, {place.name}",
            series=self.places[label],
            reading=reading,
            settings=replace(settings, population=place.population or settings.population),
        )

    def distance(self, new: Mapping[str, CaseSeries]) -> float:
        """From 0, where `new` repeats this section's counts, to infinity where it is not theirs."""
        new = self._relabelled(new)
        common = sorted(self.places.keys() & new, key=lambda at: -np.nansum(self.places[at].counts))
        pairs = [(self.places[label], new[label]) for label in common[:PLACES_COMPARED]]
        gaps = [gap for old, now in pairs if np.isfinite(gap := _gap(old, now))]
        # The middle place's, since one place's mistake can outweigh all the others' counts.
        usual = float(np.median(gaps or [0]))
        if len(gaps) >= MANY_PLACES and usual <= SAME_WITHIN:
            return usual
        agreeing = sum(match(old, now) == "continues" for old, now in pairs)
        return usual if 2 * agreeing > len(pairs) else np.inf

    def updated(self, new: Groups, source: str) -> tuple[Self, list[str]]:
        """On newer counts, and what differs from the last file. A place never loses its past."""
        arrived, places = self._relabelled(new), dict(self.places)
        refused = {
            label: reason
            for label in self.places.keys() & arrived
            if (reason := obstacle(self.places[label], arrived[label]))
        }
        if not (following := self.places.keys() & arrived.keys() - refused.keys()):
            raise InputError(next(iter(refused.values()), "It has none of the same places."))
        for label in following:
            places[label] = continued(self.places[label], arrived[label])
        added = {label: series for label, series in arrived.items() if label not in places}
        remarks = [
            text.format(listed(labels, 8))
            for labels, text in (
                ([at for at in places if at not in following], "It has nothing new for {}."),
                (list(added), "It adds {}."),
            )
            if labels
        ]
        analysis = replace(self.analysis, source=source, reading=self.analysis.next_reading)
        changed = replace(self, analysis=analysis, places=places | added, problems=new.problems)
        return changed, remarks

    def _relabelled(self, new: Mapping[str, CaseSeries]) -> dict[str, CaseSeries]:
        """A spreadsheet may have turned 01 into 1 since last week."""
        if self.by is None:
            return dict(zip(self.places, new.values(), strict=False))
        labels = {place_key(label): label for label in self.places}
        found = {}
        for label, series in new.items():
            ours = label if label in self.places else labels.get(place_key(label), label)
            found[ours] = (
                series if ours == label else replace(series, place=self.places[ours].place)
            )
        return found


def _gap(old: CaseSeries, new: CaseSeries) -> float:
    """How far the periods that they share differ, as a share of the old. NaN if that is zero."""
    was, now = shared_periods(old, new)
    apart = np.abs(new.counts[now] - old.counts[was])
    total = np.abs(old.counts[was][np.isfinite(apart)]).sum()
    return float(np.nansum(apart) / total) if total else np.nan


def read_section(source: Source, by: str | None, reading: Choices) -> Groups:
    if isinstance(source, io.IOBase) and source.seekable():
        source.seek(0)  # One file may serve several sections.
    table = read_table(source, reading.sheet)
    if by is None:
        groups, series = Groups(), read_cases(table, **keywords_of(reading))
        groups[series.place] = series
        return groups
    if not (groups := read_groups(table, by, **keywords_of(reading))):
        raise InputError(f"No place could be read. {next(iter(groups.problems.values()), '')}")
    return groups

"""A saved set of analyses, and how each week's files find their places in it."""

import datetime as dt
import os
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, Self

import numpy as np

from epiwhatif.api.fitting.fit import settings_from
from epiwhatif.api.hub.submission import USUAL_MODEL_ID
from epiwhatif.api.places.batch import MOST_PLACES, Places
from epiwhatif.api.places.populations import Place, place_key, read_populations
from epiwhatif.api.weekly.section import USUAL_STAY_DAYS, Section, read_section
from epiwhatif.api.work.analysis import MAX_NAME_LENGTH, Analysis
from epiwhatif.api.work.updates import match
from epiwhatif.cases.cells.tables import Source
from epiwhatif.cases.choices import Choices, listed
from epiwhatif.cases.reading import Groups
from epiwhatif.core.errors import InputError
from epiwhatif.core.given import is_number, require_whole
from epiwhatif.core.notice import Notice
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import day_text

MOST_SECTIONS, MOST_WEEKS_AHEAD = 20, 12
_ALSO_LEFT = "Its further signals were left behind. Add each one's file as a section."
_UNMATCHED = "Its counts continue none of the report's, so it was not used."


@dataclass(frozen=True, kw_only=True, eq=False)
class Report:
    """Analyses of several viruses, places or age groups, to be published each week.

    Parameters
    ----------
    title
        The heading of every week.
    beds
        How many beds there are for these patients, in all the places together.
    weeks_ahead
        How far to forecast. For monthly counts, it is in months.
    pooling
        Whether each place learns from what the others in its section are doing.
    """

    title: str = "Weekly report"
    beds: float | None = None
    sections: tuple[Section, ...] = ()
    weeks_ahead: int = 4
    pooling: bool = True
    model_id: str = USUAL_MODEL_ID
    """The team and the model, as the hubs know them."""
    notices: tuple[Notice, ...] = ()
    """What the latest files changed, and which of them were not used."""
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    """Also that of its standing link."""
    version: int = 0
    """How often it had been stored when it was loaded."""

    def __post_init__(self) -> None:
        names = [section.name for section in self.sections]
        if not all(0 < len(name.strip()) <= MAX_NAME_LENGTH for name in (self.title, *names)):
            raise InputError(f"A title or a section's name has 1 to {MAX_NAME_LENGTH} characters.")
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"The report has a section called {twice[0]}. Choose another name.")
        if self.beds is not None and not (is_number(self.beds) and 0 < self.beds < 1e8):
            raise InputError(f"The number of beds must be above 0, got {self.beds!r}.")
        if require_whole("The weeks ahead", self.weeks_ahead, 1) > MOST_WEEKS_AHEAD:
            raise InputError(f"A report looks up to {MOST_WEEKS_AHEAD} weeks ahead.")
        if len(names) > MOST_SECTIONS or self.series_count > MOST_PLACES:
            raise InputError(
                f"A report holds up to {MOST_SECTIONS} sections, and {MOST_PLACES:,} places over "
                "all of them. Start another."
            )

    @property
    def series_count(self) -> int:
        return sum(len(section.places) for section in self.sections)

    @property
    def day(self) -> dt.date:
        """The last day of the newest counts."""
        if not self.sections:
            raise InputError("The report is empty. Add a file to it first.")
        return max(section.last_day for section in self.sections).date()

    def holds(self, series: CaseSeries) -> bool:
        """Whether these counts, or later ones of theirs, are already a place of some section."""
        return any(
            match(series, own) == "continues"
            for section in self.sections
            for own in section.places.values()
            if own.place == series.place
        )

    def other_signals(self, section: Section) -> list[Places]:
        """The same virus in the same places, such as emergency visits beside admissions."""
        pathogen, keys = section.analysis.settings.pathogen, set(map(place_key, section.places))
        return [
            other.places
            for other in self.sections
            if pathogen
            and other.analysis.settings.pathogen == pathogen
            and other.first.signal != section.first.signal
            and any(section.places)
            and 2 * len(keys & set(map(place_key, other.places))) > len(keys)
        ]

    def __getitem__(self, name: str) -> Section:
        for section in self.sections:
            if section.name == name:
                return section
        names = listed([section.name for section in self.sections])
        raise InputError(f"The report has no section called {name}. It has: {names}.")

    def add(
        self,
        name: str,
        source: Source | Analysis,
        by: str | None = None,
        *,
        populations: Source | Mapping[str, float] | list[Place] | None = None,
        stay_days: float | None = USUAL_STAY_DAYS,
        reading: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> Self:
        """The report with one more section.

        Parameters
        ----------
        source, by
            A file or table, and its column of places or age groups if it has one. Or an analysis.
        populations, reading, **settings
            As for `forecast_places`. By default the populations are those of a section that is
            split by the same column.
        stay_days
            For admissions: the mean stay in hospital. None leaves them out of the beds.
        """
        notices = self.notices
        if isinstance(source, Analysis):
            if (series := source.fitted_series) is None:
                raise InputError("This analysis has no counts, so it cannot be in a report.")
            analysis, by = Analysis(**_without_results(source)), None
            places, problems = {series.place: series}, {}
            notices += (Notice(f"{name}: {_ALSO_LEFT}", "also_left", "warning"),) * bool(
                source.also
            )
        else:
            choices = Choices(**{k: v for k, v in (reading or {}).items() if v is not None})
            analysis = Analysis(
                source=_name_of(source), reading=choices, settings=settings_from(**settings)
            )
            groups = read_section(source, by, choices)
            places, problems = dict(groups), groups.problems
        section = Section(
            analysis=replace(analysis, name=name),
            by=by,
            places=places,
            problems=problems,
            known=self._known(by, populations),
            stay_days=stay_days,
        )
        return replace(self, sections=(*self.sections, section), notices=notices)

    def _known(self, by: str | None, populations: Any) -> tuple[Place, ...]:
        if populations is None:
            return next((s.known for s in self.sections if by and s.by == by and s.known), ())
        return tuple(
            populations if isinstance(populations, list) else read_populations(populations)
        )

    def with_section(self, name: str, section: Section | None) -> Self:
        """With the section of this name replaced or, by None, removed."""
        old = self[name]
        sections = (section if each is old else each for each in self.sections)
        return replace(self, sections=tuple(filter(None, sections)))

    def with_files(
        self, files: Iterable[Source] = (), assigned: Mapping[str, Source] | None = None
    ) -> Self:
        """The report on this week's files. `notices` says what became of each.

        A file's counts decide which sections it continues, and its name never does. `assigned`
        gives a section its file by hand, for when the counts cannot tell.
        """
        offered = [_Offer(file) for file in files]
        by_hand = {self[name].name: _Offer(file) for name, file in (assigned or {}).items()}
        sections, notices = [], list[Notice]()
        for section in self.sections:
            offer = by_hand.get(section.name) or _closest(section, offered)
            sections.append(offer.given_to(section, notices) if offer else section)
        for offer in (offer for offer in offered if not offer.is_used):
            text = f"{offer.name}: {_UNMATCHED} {offer.fault}".strip()
            notices.append(Notice(text, "file_unmatched", "warning", {"file": offer.name}))
        days = [
            (old.last_day, new.last_day) for old, new in zip(self.sections, sections, strict=True)
        ]
        if (offered or by_hand) and days and all(old == new for old, new in days):
            text = f"No file has anything after {day_text(max(days)[0])}, so there is no new week."
            notices.append(Notice(text, "nothing_new", "warning"))
        return replace(self, sections=tuple(sections), notices=tuple(notices))


class _Offer:
    """A file, read once for each way of reading that the sections have."""

    def __init__(self, source: Source) -> None:
        self.name, self.is_used, self._source = _name_of(source), False, source
        self._readings: dict[str, Groups | str] = {}

    def read_for(self, section: Section) -> Groups | str:
        reading = section.analysis.next_reading
        if (key := repr((section.by, reading))) not in self._readings:
            try:
                self._readings[key] = read_section(self._source, section.by, reading)
            except (InputError, OSError) as error:
                self._readings[key] = str(error)
        return self._readings[key]

    @property
    def fault(self) -> str:
        """Why it cannot be read, if no section's way works."""
        faults = [each for each in self._readings.values() if isinstance(each, str)]
        return faults[0] if faults and len(faults) == len(self._readings) else ""

    def given_to(self, section: Section, notices: list[Notice]) -> Section:
        self.is_used, about = True, f"{self.name}, for {section.name}:"
        try:
            if isinstance(groups := self.read_for(section), str):
                raise InputError(groups)
            section, remarks = section.updated(groups, self.name)
        except InputError as error:
            text = f"{about} it was not used. {error}"
            notices.append(Notice(text, "file_refused", "warning", {"file": self.name}))
            return section
        notices += [Notice(f"{about} {text}", "places_changed", "warning") for text in remarks]
        return section


def _closest(section: Section, offered: list[_Offer]) -> _Offer | None:
    """Of the files that continue the section, the newest, and then the most alike."""
    ranked = [
        (-max(series.last_end for series in groups.values()).toordinal(), gap, number)
        for number, offer in enumerate(offered)
        if not isinstance(groups := offer.read_for(section), str)
        and all(series.dated for series in groups.values())
        and np.isfinite(gap := section.distance(groups))
    ]
    return offered[min(ranked)[2]] if ranked else None


def _without_results(analysis: Analysis) -> dict[str, Any]:
    return {name: getattr(analysis, name) for name in ("source", "reading", "settings")}


def _name_of(source: object) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return PurePath(path).name if isinstance(path, str | os.PathLike) else "A table"

"""A piece of work. Pages edit it, the store keeps it, and its results depend on nothing else."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from epiwhatif.api.fitting.fit import fit_with
from epiwhatif.api.whatif.admissions import as_planned
from epiwhatif.api.work.updates import Match, continued, match
from epiwhatif.cases.cells.vocabulary import pathogen_named_in
from epiwhatif.cases.choices import Choices
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import Outlook
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.core.words import capitalised
from epiwhatif.outlook.forecast import forecast
from epiwhatif.outlook.plans.plan import Plan
from epiwhatif.outlook.plans.worlds import on_newer_data
from epiwhatif.outlook.results.comparison import Comparison, compare

MAX_NAME_LENGTH = 200
_PRIORS_OF_A_DISEASE = ("gamma", "sigma", "generation_days", "waning")
_PRIORS_OF_A_SIGNAL = ("reporting", "dispersion", "delay_days")


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis:
    """Everything that a forecast and its what-ifs depend on.

    Parameters
    ----------
    name
        What the user has called it, if anything. See `title`.
    source
        The name of the latest file. It is only ever shown, and decides nothing.
    reading
        How that file was read, and so how next week's will be.
    series
        The counts. Without them, the what-ifs start from `plan.outbreak`.
    also, also_reading
        Further signals of the same outbreak, and by its name, how each one's file is read.
    settings
        The arguments of `fit`.
    horizon
        The periods to forecast. None is the series' default.
    plan
        The what-ifs.
    """

    name: str = ""
    source: str = ""
    reading: Choices = field(default_factory=Choices)
    series: CaseSeries | None = None
    also: tuple[CaseSeries, ...] = ()
    also_reading: Mapping[str, Choices] = field(default_factory=dict)
    settings: FitSettings = field(default_factory=FitSettings)
    horizon: int | None = None
    plan: Plan = field(default_factory=Plan)

    @property
    def is_blank(self) -> bool:
        return not self.name and self.series is None and self.plan == Plan()

    @property
    def title(self) -> str:
        """Its name, or else one made from its file and place: "Flu cases, North"."""
        if self.name or self.series is None:
            return self.name or self.source or "What if"
        stem = stem_of(self.source) or self.series.name
        place = self.series.place
        return capitalised(stem if place in stem else f"{stem}, {place}")[:MAX_NAME_LENGTH]

    @property
    def next_reading(self) -> Choices:
        """How to read next week's file. Last week's cut-off would hide what is new in it."""
        return replace(self.reading, end=None)

    @cached_property
    def fitted_series(self) -> CaseSeries | None:
        """The series with the signal that the plan gives it."""
        return self.series and as_planned(self.series, self.plan)

    def fit(self) -> Fit:
        if self.fitted_series is None:
            raise InputError("This analysis has no counts to fit. Give it a series.")
        return fit_with(self.fitted_series, self.settings, self.also)

    def forecast(self) -> Outlook:
        return forecast(self.fit(), self.horizon)

    def compare(self) -> Comparison:
        return compare(None if self.series is None else self.fit(), self.plan)

    def match(self, series: CaseSeries) -> Match:
        """Whether the counts show `series` to be a newer issue of this analysis' data."""
        return "other" if self.series is None else match(self.series, series)

    def with_next_week(
        self, series: CaseSeries, source: str | None = None, reading: Choices | None = None
    ) -> Self:
        """The same region, settings and plan on newer counts. The old ones become a revision."""
        reading, plan = reading or self.next_reading, self.plan
        if self.series is not None:
            series = continued(self.series, series, keep_earlier=reading.start is None)
            plan = on_newer_data(plan, self.series.day_after, series.day_after)
        source = source or self.source
        # A title made from flu_week_50 may follow to week 51, but not to "export (2)".
        is_renamed = re.sub(r"\d", "", source) != re.sub(r"\d", "", self.source)
        name = self.title if is_renamed and self.series is not None else self.name
        return replace(self, name=name, series=series, source=source, reading=reading, plan=plan)

    def reread(self, series: CaseSeries, reading: Choices) -> Self:
        """With its file read in another way. What was given per period goes if the period does."""
        changed = replace(self, series=series, reading=reading)
        if self.series is None:
            return changed._with_named_pathogen(self)
        plan = on_newer_data(self.plan, self.series.day_after, series.day_after)
        if self.series.period == series.period:
            return replace(changed, plan=plan)
        return replace(changed, horizon=None, plan=replace(plan, threshold=None))

    def moved_to(self, series: CaseSeries, reading: Choices) -> Self:
        """For another region or column of the file, without what was true only of the old one."""
        is_same_place = (
            self.series is not None
            and series.quantity != self.series.quantity
            and (series.place, reading.where) == (self.series.place, self.reading.where)
        )
        known = set(self.settings.priors) | set(self.settings.transferred)
        lost = set(_PRIORS_OF_A_SIGNAL) if is_same_place else known - set(_PRIORS_OF_A_DISEASE)
        settings = replace(
            self.settings,
            priors={k: v for k, v in self.settings.priors.items() if k not in lost},
            transferred={k: v for k, v in self.settings.transferred.items() if k not in lost},
            earlier=None,
        )
        also = tuple(s for s in self.also if is_same_place and match(s, series) != "continues")
        return replace(
            self,
            name="",
            series=series,
            reading=reading,
            also=also,
            also_reading={each.name: self.also_reading.get(each.name, Choices()) for each in also},
            settings=settings if is_same_place else replace(settings, population=None, changes=()),
            plan=replace(self.plan, hospital=None, threshold=None, size_threshold=None),
        )._with_named_pathogen(self)

    @property
    def _named_pathogen(self) -> str | None:
        said = [self.series.name if self.series else "", *self.reading.where.values()]
        return pathogen_named_in(" ".join(map(str, said)))

    def _with_named_pathogen(self, before: Self) -> Self:
        """That of the chosen column or rows. One that only the earlier choice named goes."""
        old, named, was = self.settings, self._named_pathogen, before._named_pathogen
        if named in (old.pathogen, was) or (named is None and old.pathogen != was):
            return self
        own = replace(old, priors={}, transferred={}) if old.pathogen else old
        return replace(self, settings=replace(own, pathogen=named))


def stem_of(file_name: str) -> str:
    return re.sub(r"\.[A-Za-z]{2,7}$", "", file_name).replace("_", " ")


def keywords_of(reading: Choices) -> dict[str, Any]:
    """The keywords of `read_cases` that were given."""
    return {name: value for name, value in vars(reading).items() if value not in (None, {})}


def choices_of(keywords: Mapping[str, Any]) -> Choices:
    """The inverse of `keywords_of`. A file from outside may name keywords that we lack."""
    return Choices(**{k: v for k, v in keywords.items() if k in Choices.__dataclass_fields__})

"""Hospital demand: from cases to admissions, occupied beds, intensive care and deaths."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.series import CaseSeries
from epiwhatif.epidemic.compiled import for_kernel, kernel
from epiwhatif.outlook.described import Described, Effect, Setting, spread
from epiwhatif.outlook.fitted import parameter
from epiwhatif.outlook.replay.chance import counts_at, wandering_ranks
from epiwhatif.priors.signals import signal_priors

Ward = Literal["beds", "icu"]
MOST_BEDS = 1e8
_NEEDS = {"icu_stay_days": "icu_share", "days_to_death": "death_share"}


@dataclass(frozen=True, kw_only=True)
class Hospital(Described):
    """The figures that turn counts into beds. Each share may be a pair (low, high).

    Parameters
    ----------
    counts_are_admissions
        Marks a series of cases, or a rate, as admissions. A rate becomes people by the population,
        and is taken to be per 100,000 unless the series has a unit.
    admitted_share, days_to_admission
        For cases: the share of the file's counts, not of infections, that are admitted, and when.
        By default, admission follows infection as late as the pathogen's preset has it.
    stay_days, icu_stay_days
        Mean lengths of stay.
    beds_now, bed_capacity
        Beds that are occupied, and beds in all. Both include those in intensive care.
    icu_now, icu_capacity
        The same for intensive care.
    icu_share, death_share
        Of those admitted.
    days_to_death
        From admission.
    """

    counts_are_admissions: bool = False
    admitted_share: Annotated[Effect | None, Setting("Cases admitted", "share", 1)] = None
    days_to_admission: Annotated[
        float | None, Setting("Days from count to admission", "days", 60)
    ] = None
    stay_days: Annotated[float, Setting("Mean stay in days", "days", 120, least=0.5)]
    beds_now: Annotated[float | None, Setting("Beds occupied now", "number", MOST_BEDS)] = None
    bed_capacity: Annotated[
        float | None, Setting("Beds in all, occupied or free", "number", MOST_BEDS)
    ] = None
    icu_share: Annotated[Effect | None, Setting("Admitted who need ICU", "share", 1)] = None
    icu_stay_days: Annotated[float | None, Setting("Mean days in ICU", "days", 120, 0.5)] = None
    icu_now: Annotated[float | None, Setting("ICU beds occupied now", "number", MOST_BEDS)] = None
    icu_capacity: Annotated[
        float | None, Setting("ICU beds in all, occupied or free", "number", MOST_BEDS)
    ] = None
    death_share: Annotated[Effect | None, Setting("Admitted who die", "share", 1)] = None
    days_to_death: Annotated[float | None, Setting("Days from admission to death", "days", 120)] = (
        None
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.counts_are_admissions, bool):
            raise InputError("counts_are_admissions must be true or false.")
        if self.counts_are_admissions == (self.admitted_share is not None):
            raise InputError(
                "Give either the share of cases admitted (admitted_share), or say that the counts "
                "are admissions (counts_are_admissions)."
            )
        if self.counts_are_admissions and self.days_to_admission:
            raise InputError("The counts are admissions, so leave days_to_admission out.")
        if self.icu_share is None and (self.icu_now, self.icu_capacity) != (None, None):
            raise InputError("Intensive care needs the share of admitted who need it (icu_share).")

    def conflicts(
        self, series: CaseSeries | None = None, population: float | None = None
    ) -> dict[str, str]:
        """For each setting that cannot hold beside the others or the series, the reason."""
        found = {}
        if series is not None and (reason := no_beds(series, population)):
            found["signal"] = reason
        elif series is not None and series.prevalence and self.counts_are_admissions:
            found["counts_are_admissions"] = (
                "These counts are people ill at one time, so they cannot be admissions. "
                "Give the share of cases admitted."
            )
        for name, needed in _NEEDS.items():
            if getattr(self, name) is not None and getattr(self, needed) is None:
                labels = (self.settings()[field].label for field in (name, needed))
                found[name] = "“{}” can be used only with “{}”.".format(*labels)
        for name, whole in (("icu_capacity", self.bed_capacity), ("icu_now", self.beds_now)):
            if whole is not None and (getattr(self, name) or 0) > whole:
                found[name] = (
                    f"Beds include intensive care, so {getattr(self, name):,.0f} ICU beds cannot "
                    f"be among {whole:,.0f} beds."
                )
        if (in_icu := np.max(self.icu_share or 0) * self.stay("icu")) > self.stay_days:
            found["icu_stay_days"] = (
                f"Intensive care alone would take {in_icu:.3g} days for each admission, but the "
                f"whole stay is {self.stay_days:g}. The mean stay includes the days in ICU."
            )
        return found

    def check(self, fit: Fit) -> None:
        for reason in self.conflicts(fit.series, fit.settings.population).values():
            raise InputError(reason)

    def is_over_capacity(self, ward: Ward) -> bool:
        """Today, by the analyst's own count."""
        now, capacity = self.occupied_now(ward), self.capacity(ward)
        return now is not None and capacity is not None and now > capacity

    def capacity(self, ward: Ward) -> float | None:
        return self.bed_capacity if ward == "beds" else self.icu_capacity

    def occupied_now(self, ward: Ward) -> float | None:
        return self.beds_now if ward == "beds" else self.icu_now

    def stay(self, ward: Ward) -> float:
        return self.stay_days if ward == "beds" else self.icu_stay_days or self.stay_days

    def admission_wait(self, fit: Fit) -> float:
        """Mean days from a count to its admission."""
        pathogen = fit.settings.pathogen
        if self.days_to_admission is not None or self.counts_are_admissions or not pathogen:
            return self.days_to_admission or 0.0
        admitted = signal_priors("admissions", pathogen)["delay_days"].median
        return float(max(0, round(admitted - np.median(parameter(fit, "delay_days")))))

    @property
    def death_wait(self) -> float:
        return self.stay_days if self.days_to_death is None else self.days_to_death

    @property
    def wards(self) -> tuple[Ward, ...]:
        return ("beds",) if self.icu_share is None else ("beds", "icu")


def no_beds(series: CaseSeries, population: float | None) -> str:
    """Why no beds follow from this series, if none do."""
    if series.signal in ("cases", "admissions"):
        return ""
    if series.signal == "rate":
        return "" if population else "To turn a rate into beds, give the population that it is of."
    return (
        f"Beds need admissions or cases, and this series gives {series.quantity.noun}. "
        "Load the admissions to plan beds."
    )


class Occupancy(NamedTuple):
    occupied: Floats
    """(draws, coming days), with the chance of who comes and goes."""
    implied_now: Floats
    """What the rates alone put in these beds at the end of the data."""


@dataclass(frozen=True, eq=False)
class Demand:
    """The arrays are by draw and day: `past_days` of the data, then the coming days."""

    fit: Fit
    hospital: Hospital
    cases: Floats
    """Expected counts, weighted by any change in the risk of admission."""
    fatal_cases: Floats
    """The same for the risk of death."""
    past_days: int

    def admissions(self, since: int = 0) -> Floats:
        return self._admitted[:, self.past_days + since :]

    def deaths(self, since: int = 0) -> Floats:
        alike = self.fatal_cases is self.cases
        admitted = self._admitted if alike else self._admit(self.fatal_cases)
        dying = _delayed(admitted * self._share("death_share"), self.hospital.death_wait)
        return dying[:, self.past_days + since :]

    def occupancy(self, ward: Ward) -> Occupancy:
        if ward == "beds":
            return self._beds
        occupied, implied = self._occupancy("icu", self._admitted * self._share("icu_share"))
        # Each ward has a scatter of its own, which must not put more in the part than the whole.
        return Occupancy(np.minimum(occupied, self._beds.occupied), implied)

    @cached_property
    def _beds(self) -> Occupancy:
        return self._occupancy("beds", self._admitted)

    def _occupancy(self, ward: Ward, arriving: Floats) -> Occupancy:
        stay, now = self.hospital.stay(ward), self.hospital.occupied_now(ward)
        anchor = math.nan if now is None else now
        staying, implied = _two_stages(for_kernel(arriving.T), stay, self.past_days, anchor, False)
        expected = staying[self.past_days :].T
        ranks = wandering_ranks(self.fit.settings.seed, *expected.shape, stay, now is not None)
        return Occupancy(counts_at(expected, self._dispersion(stay), ranks), implied)

    @cached_property
    def _admitted(self) -> Floats:
        return self._admit(self.cases)

    def _admit(self, cases: Floats) -> Floats:
        cases = np.asfortranarray(cases)  # Each day's draws side by side, as the kernel reads.
        if (quantity := self.fit.series.quantity).signal == "rate":
            cases = cases * (self.fit.settings.population_or_inf / quantity.per_people)
        if self.hospital.counts_are_admissions:
            return cases
        wait = self.hospital.admission_wait(self.fit)
        return _delayed(cases * self._share("admitted_share"), wait)

    def _share(self, name: str) -> Floats:
        return spread(getattr(self.hospital, name), self.fit.settings.seed, name, len(self.cases))

    def _dispersion(self, stay: float) -> Floats:
        """Admissions that scatter more than chance make beds scatter too, less so in long stays."""
        if not self.hospital.counts_are_admissions:
            return np.full(len(self.cases), math.inf)
        periods_averaged = 1.6 * stay / self.fit.series.future_edges(1)[1]
        return parameter(self.fit, "dispersion") * max(1.0, float(periods_averaged))


def _delayed(flow: Floats, mean_days: float) -> Floats:
    if not mean_days:
        return flow
    return _two_stages(for_kernel(flow.T), mean_days, 0, math.nan, True)[0].T


@kernel
def _two_stages(
    arriving: Floats, mean_days: float, today: int, anchor: float, leaving: bool
) -> tuple[Floats, Floats]:
    """Those staying (or else `leaving`) by day and draw, and those inside before day `today`.

    A stay is two geometric stages of equal mean. An `anchor` then replaces those inside.
    """
    days, draws = arriving.shape
    people, inside = np.empty((days, draws)), np.zeros(draws)
    first, second = np.empty(draws), np.empty(draws)
    moving, week = 1 / (1 + mean_days / 2), min(7, days - 1)
    for draw in range(draws):
        # Before the first day, arrivals were level or grew as they did in the first week.
        early, later = arriving[0, draw], arriving[week, draw]
        fall = min(1.0, (early / later) ** (1 / week)) if early * later > 0 else 1.0
        held = (1 - moving) / (1 - (1 - moving) * fall)
        first[draw] = early * fall * held
        second[draw] = first[draw] * moving / (1 - moving) * held
    for day in range(days):
        for draw in range(draws if day == today else 0):
            inside[draw] = first[draw] + second[draw]
            if anchor >= 0:
                recent = first[draw] / inside[draw] if inside[draw] > 0 else 0.5
                first[draw], second[draw] = anchor * recent, anchor * (1 - recent)
        for draw in range(draws):
            early = first[draw] + arriving[day, draw]
            later = second[draw] + early * moving
            first[draw], second[draw] = early * (1 - moving), later * (1 - moving)
            people[day, draw] = later * moving if leaving else first[draw] + second[draw]
    return people, inside

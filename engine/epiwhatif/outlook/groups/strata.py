"""A plan's groups on one fit: their people, contacts and risks, and today's state split by them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from epiwhatif.core.ages import (
    USUAL_BANDS,
    YEARS,
    Band,
    age_band,
    band_name,
    membership,
    whole_life,
)
from epiwhatif.core.arrays import Bools, Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.series import CaseSeries
from epiwhatif.outlook.assumed import ASSUMED
from epiwhatif.outlook.fitted import parameter, today
from epiwhatif.outlook.groups.groups import Groups
from epiwhatif.outlook.replay.chance import generator
from epiwhatif.priors.age_risks import AGE_RISKS
from epiwhatif.priors.mixing import meetings, typical_pyramid
from epiwhatif.priors.vaccines import usual_vaccine

# Ours: how far, in logs, a place may differ from the default contacts and the published risks.
SETTING_SPREAD, RISK_SPREAD = 0.25, 0.3
# The counts of these last days give the share counted, and where the outbreak is now.
WAVE_DAYS, RECENT_DAYS = 180, 14
# Counts by age are drawn towards the model by this many cases.
PRIOR_CASES = 5
ADULT_FROM = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class Strata:
    """Arrays have a place for each group, and people are shares of the whole population."""

    fit: Fit
    names: tuple[str, ...]
    bands: list[Band] | None
    people: Floats
    contacts: dict[str, Floats]
    """Reciprocal: the daily contacts of one person of the row's group."""
    weights: dict[str, Floats]
    """By draw, what multiplies each setting's contacts."""
    coverage: Floats
    past_efficacy: float
    risks: dict[str, Floats]
    """For case, admission and death: (groups, draws or 1), the relative risk of one infection."""
    susceptibility: Floats
    """Multiplies the chance that a contact infects somebody who is not immune."""
    infected_now: Floats | None = None

    def chosen(self, name: str) -> Bools:
        """The groups that a name stands for: one of them, or an age band that joins several."""
        if name in self.names:
            return np.array([name == own for own in self.names])
        if self.bands and (band := age_band(name)):
            inside = np.array([band[0] <= first and last <= band[1] for first, last in self.bands])
            if (inside @ membership(self.bands) == membership([band])[0]).all():
                return inside
        raise InputError(
            f"There is no group {name}. The groups are {', '.join(self.names)}: "
            "aim the measure at those, or change them."
        )

    @property
    def keeps_forecast(self) -> bool:
        """With no counts there is no forecast to keep to, and R0 is that of the mixed groups."""
        return self.fit.settings.estimator != ASSUMED

    @property
    def children(self) -> Bools | None:
        """None unless some groups are wholly children, and some are not."""
        young = np.array([last < ADULT_FROM for _, last in self.bands or []], bool)
        return young if young.any() else None

    @cached_property
    def rates(self) -> dict[str, Floats]:
        """The force of infection on the row's group, for each share infectious in the column's."""
        scale = self.susceptibility[:, None] / self.people
        return {setting: matrix * scale for setting, matrix in self.contacts.items()}

    @cached_property
    def state(self) -> Floats:
        """(3, groups, draws): the susceptible, exposed and infectious at the end of the data."""
        now, scale = today(self.fit), self.fit.settings.population or 1
        susceptible = self._susceptible(now.susceptible / scale)
        if self.infected_now is None:
            rates = sum(self.weights[s][:, None, None] * rate for s, rate in self.rates.items())
            shares = _leading_vector(susceptible.T[:, :, None] * rates).T
        else:
            shares = self.infected_now[:, None]
        return np.array(
            [susceptible, shares * now.exposed / scale, shares * now.infectious / scale]
        )

    def _susceptible(self, share: Floats) -> Floats:
        """This wave has used up most those who meet most. Other immunity is spread evenly."""
        exposure = _leading_vector(self.people[:, None] * sum(self.rates.values())) / self.people
        wave = np.concatenate([p.infections[:, -WAVE_DAYS:].sum(axis=1) for p in self.fit.parts])
        share = share.clip(1e-9, 1)
        used = np.log1p(wave / self.fit.settings.population_or_inf / share)
        vaccinated = -np.log1p(-self.past_efficacy * self.coverage)
        hazards = vaccinated[:, None] + exposure[:, None] * used + 1e-9
        hazards += np.log(self.people @ np.exp(-hazards) / share).clip(0)
        power = np.zeros(len(share))  # Newton's method, so that the groups add up to the whole.
        for _ in range(12):
            left = self.people[:, None] * np.exp(-power * hazards)
            total = left.sum(axis=0)
            power += np.log(total / share) * total / (left * hazards).sum(axis=0)
        return np.asarray(left * share / total)

    def matched_to(self, counts: Floats, recent: Floats) -> Self:
        """Counts by age give each group's share counted, and where the outbreak is.

        A group with more counts than it could have infections must be more susceptible.
        """
        susceptible, rates = self.state[0].mean(axis=1), sum(self.rates.values())
        modelled = _leading_vector(susceptible[:, None] * rates)
        counted = _normalised(counts + PRIOR_CASES * modelled)
        least = counted * min(float(np.median(parameter(self.fit, "reporting"))), 1)
        scales = np.linspace(0, 1, 201)[:, None]
        totals = np.maximum(least, scales * modelled).sum(axis=1)
        infected = _normalised(np.maximum(least, scales[totals <= 1 + 1e-9].max() * modelled))
        tilt = infected / (rates @ infected) / susceptible
        risk, name = counted / infected, counted_as(self.fit.series)
        risks = {**self.risks, name: risk[:, None]}
        if name == "admission":  # Each group's share of the admitted who die stays as it was.
            risks["death"] = risks[name] * self.risks["death"] / self.risks[name].clip(1e-12)
        return replace(
            self,
            risks=risks,
            susceptibility=tilt / tilt.max(),
            infected_now=_normalised((recent + PRIOR_CASES * counted) / risk),
        )


def counted_as(series: CaseSeries) -> str:
    """The risk that makes an infection one of the series' counts."""
    return {"admissions": "admission", "deaths": "death"}.get(series.signal, "case")


def group_names(groups: Groups, by_age: Sequence[str] = ()) -> tuple[str, ...]:
    """`by_age` are the bands of the counts."""
    return groups.names or tuple(by_age) or tuple(map(band_name, USUAL_BANDS))


def strata_of(fit: Fit, groups: Groups) -> Strata:
    names = group_names(groups, fit.series.age_bands)
    bands, years = whole_life(names), people_by_year(groups.pyramid)
    if bands and groups.people:
        years = rescaled(years, bands, np.array(groups.people))
    member = membership(bands) if bands else None
    people = _normalised(np.array(groups.people) if member is None else member @ years)
    draws, rng = len(fit.draws), generator(fit.settings.seed, "groups")
    if groups.contacts is None:
        assert member is not None  # Groups refuses other names without their contacts.
        met = {setting: member @ pairs @ member.T for setting, pairs in meetings(years).items()}
    else:
        met = {setting: people[:, None] * matrix for setting, matrix in groups.contacts.items()}
    unsure = SETTING_SPREAD * (groups.contacts is None and draws > 1)
    found = Strata(
        fit=fit,
        names=names,
        bands=bands,
        people=people,
        contacts={name: (pairs + pairs.T) / 2 / people[:, None] for name, pairs in met.items()},
        weights={setting: rng.lognormal(0, unsure, draws) for setting in met},
        coverage=np.array(groups.coverage or [0.0] * len(names)),
        past_efficacy=usual_vaccine(fit.settings.pathogen).full_course,
        risks=_risks(fit, groups, None if member is None else member * years, len(names)),
        susceptibility=np.ones(len(names)),
    )
    counts = None if member is None else _counts_by_group(fit, member * years)
    return found if counts is None else found.matched_to(*counts)


def people_by_year(pyramid: str | Sequence[float]) -> Floats:
    """The share of people of each year of age."""
    if isinstance(pyramid, str):
        return typical_pyramid(pyramid)
    given = np.bincount(np.arange(len(pyramid)).clip(max=YEARS[-1]), pyramid, len(YEARS))
    return _normalised(given + 1e-9 * given.sum())


def rescaled(years: Floats, bands: Sequence[Band], people: Floats) -> Floats:
    """A pyramid of the same shape within each band, with these people in it."""
    if not people.sum():
        raise InputError("The pyramid holds nobody.")
    member = membership(bands)
    return _normalised(years * (people / (member @ years) @ member))


def _risks(fit: Fit, groups: Groups, years: Floats | None, number: int) -> dict[str, Floats]:
    """The user's, or else the pathogen's. `years` is each group's people by year of age."""
    admission = death = np.ones((number, 1))
    if years is not None and (known := AGE_RISKS.get(fit.settings.pathogen or "")):
        draws = len(fit.draws)
        scatter = generator(fit.settings.seed, "age risks").lognormal(
            0, RISK_SPREAD * (draws > 1), (number, draws)
        )
        admission, death = (
            (years @ risk / years.sum(axis=1))[:, None] * scatter
            for risk in (known.admission, known.death)
        )
    if groups.admission_risk:
        given = np.array(groups.admission_risk)[:, None]
        admission, death = given, given * death / admission
    if groups.death_risk:
        death = np.array(groups.death_risk)[:, None]
    return {"case": np.ones((number, 1)), "admission": admission, "death": death}


def _counts_by_group(fit: Fit, years: Floats) -> tuple[Floats, Floats] | None:
    """This wave's counts and the latest. A band's are shared out by its people."""
    series, bands = fit.series, whole_life(fit.series.age_bands)
    if bands is None:
        return None
    shared = years @ membership(bands).T
    counts = series.age_counts @ (shared / shared.sum(axis=0)).T
    ago = series.total_days - series.edges[1:]
    return counts[ago < WAVE_DAYS].sum(axis=0), counts[ago < RECENT_DAYS].sum(axis=0)


def _leading_vector(matrices: Floats) -> Floats:
    """Of a matrix or a stack of them, adding up to 1: the 512th power of each, damped."""
    size = matrices.shape[-1]
    power = matrices / matrices.sum(axis=(-2, -1), keepdims=True) + np.eye(size) / size / 10 + 1e-12
    for _ in range(9):
        power = power @ power
        power /= power.max(axis=(-2, -1), keepdims=True)
    vector = power.sum(axis=-1)
    return np.asarray(vector / vector.sum(axis=-1, keepdims=True))


def _normalised(values: Floats) -> Floats:
    return np.asarray(values / values.sum())

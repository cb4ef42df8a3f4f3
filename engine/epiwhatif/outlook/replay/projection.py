"""One world replayed, with everything that follows from it worked out when first asked for."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.fit import Fit, Part
from epiwhatif.epidemic.observation import daily_reports
from epiwhatif.outlook.care import Demand, Hospital
from epiwhatif.outlook.days import days_between
from epiwhatif.outlook.fitted import parameter, today
from epiwhatif.outlook.groups.aims import Split, aimed_among, split_world
from epiwhatif.outlook.groups.groups import Groups
from epiwhatif.outlook.groups.strata import Strata, counted_as, strata_of
from epiwhatif.outlook.plans.worlds import World
from epiwhatif.outlook.replay.forward import (
    chance_parts,
    check_population,
    levers_of,
    own_transmission,
    replay,
    rows_by_part,
    stacked,
)
from epiwhatif.outlook.replay.history import ReplayedPast, history
from epiwhatif.outlook.replay.reports import counts_between, in_own_unit, with_noise
from epiwhatif.outlook.replay.stochastic import growth_rate
from epiwhatif.outlook.results.bounds import within_population

# With no population nobody is used up, so anything further ahead would mislead.
DAYS_WITHOUT_POPULATION = 42
# Patients are traced back this many times their mean wait and stay.
STAYS_TRACED = 4


def usable_days(fit: Fit, wanted: float) -> int:
    days = min(wanted, DAYS_WITHOUT_POPULATION) if fit.settings.population is None else wanted
    return max(int(days), int(fit.series.future_edges(1)[1]))


def whole_periods(fit: Fit, days: int) -> Ints:
    """The edges of the series' periods that end within `days`."""
    edges = fit.series.future_edges(days // 28 if fit.series.period == "month" else days)
    return edges[edges <= days]


def past_periods(fit: Fit, since: int) -> Ints:
    """The edges of the series' last periods, from the one that holds the past day `since`."""
    edges = fit.series.edges - fit.series.total_days
    edges = edges[edges >= -fit.past_days]
    return np.asarray(edges[max(int(np.searchsorted(edges, since, side="right")) - 1, 0) :])


def _infected(fit: Fit) -> Floats:
    return stacked(part.infections.sum(axis=1) for part in fit.parts)


class Projection:
    """Arrays have a row a draw. Scenarios leave out the measures that a forecast expects.

    `fit` has this world's past, which differs from the data's where its measures do.
    """

    def __init__(
        self,
        fit: Fit,
        world: World,
        days: int,
        unaided: bool = True,
        stochastic: bool | None = None,
        strata: Strata | None = None,
        past: ReplayedPast | None = None,
    ) -> None:
        """`past` saves time. It must be that of a projection whose measures differ only ahead."""
        first = fit.series.day_after
        begun, taken = (
            [measure for measure in listed if days_between(first, measure.start) < 0]
            for listed in (world.measures, world.taken)
        )
        if strata is None and aimed_among((*world.measures, *world.taken), None):
            strata = strata_of(fit, Groups())
        self.past = past = past or history(fit, days, begun, taken, strata)
        self.fit, self.world, self.days = past.levers.fit, world, days
        self.has_real_past = begun == taken
        self.more_infected = 0.0 if self.fit is fit else _infected(self.fit) - _infected(fit)
        self.edges = whole_periods(fit, days)
        self.strata = strata if strata is None or self.fit is fit else replace(strata, fit=self.fit)
        coming = [measure for measure in world.measures if measure not in begun]
        check_population(fit, coming)
        self._aimed, self._begun = aimed_among(coming, strata), aimed_among(begun, strata)
        self.levers = levers_of(self.fit, days, [m for m in coming if m not in self._aimed])
        if begun or taken:
            self.levers = self.levers.times(past.levers)
        self._unaimed, self._unaided = self.levers, unaided
        if self._aimed or (strata and not strata.keeps_forecast):
            self.levers = self.levers.times(self.split.levers)
        self.by_chance = chance_parts(fit, unaided, stochastic)
        self.runs = replay(self.levers, unaided, self.by_chance)

    @cached_property
    def split(self) -> Split:
        """The coming days by group."""
        assert self.strata is not None
        betas = [own_transmission(part, self._unaided) for part in self.fit.parts]
        width = min(max(beta.shape[1] for beta in betas), self.days)
        beta = stacked(beta.take(np.arange(width), axis=1, mode="clip") for beta in betas)
        return split_world(self.strata, self._unaimed, beta, self._aimed, self._begun)

    @cached_property
    def infections(self) -> Floats:
        return stacked(run.infections for run in self.runs)

    @cached_property
    def rt(self) -> Floats:
        return stacked(run.rt for run in self.runs)

    @cached_property
    def cases(self) -> Floats:
        """Expected new cases on each coming day, free of noise and of the weekday pattern."""
        return self._among_those_left(self.daily_cases(0), np.arange(self.days + 1))

    @cached_property
    def counts(self) -> Floats:
        """What the series counts, in each coming period, as smooth as `cases`."""
        if self.fit.series.prevalence:
            return self.expected
        return in_own_unit(self.fit.series, self.by_period(self.cases), self.edges)

    @cached_property
    def expected(self) -> Floats:
        """The same with the weekday pattern."""
        return self._among_those_left(self.between(self.edges), self.edges)

    @cached_property
    def reports(self) -> Floats:
        """What a file would show."""
        drawn = with_noise(self.fit, self.expected, "reports")
        return self._among_those_left(drawn, self.edges)

    def between(self, edges: Ints, weekdays: bool = True) -> Floats:
        """The expected counts of past or coming periods."""
        prevalence = self.fit.series.prevalence
        parts = (
            (part if weekdays else replace(part, weekday=None), infections, run.infectious)
            for (part, infections), run in zip(self.weighted(), self.runs, strict=True)
        )
        totals = stacked(counts_between(*own, edges, prevalence) for own in parts)
        return in_own_unit(self.fit.series, totals, edges)

    def daily_cases(self, first: int, severity: str | None = None) -> Floats:
        """From the day `first`. With `severity`, each is weighted by how its risk has changed."""
        return stacked(
            daily_reports(part.infections, infections, part.parameters, first, self.days)
            for part, infections in self.weighted(severity)
        )

    def by_period(self, daily: Floats) -> Floats:
        if self.edges[1] == 1:
            return daily
        return np.add.reduceat(daily[:, : self.edges[-1]], self.edges[:-1], axis=1)

    def at_full_effect(self) -> tuple[Floats, Floats]:
        """Rt and growth a day, if the measures were in full force today.

        Today's, so that the effect of the measures is not mixed up with that of using people up.
        """
        levers = self._unaimed.times(self.split.settled()) if self._aimed else self._unaimed
        change, time = levers.at_full_effect()
        if self.world.measures == self.world.taken and self.world.taken:
            change = levers.transmission[:, 0]  # Not the lifting, where that does most.
        beta = stacked(own_transmission(part, unaided=True)[:, 0] for part in self.fit.parts)
        gamma, susceptible = parameter(self.fit, "gamma"), today(self.fit).susceptible
        rt = change * beta / gamma * susceptible / (self.fit.settings.population or 1)
        rate = growth_rate(rt, gamma / time, parameter(self.fit, "sigma"))
        in_steps = stacked(
            np.full(len(part), part.simulator == "agents") for part in self.fit.parts
        )
        return rt, np.where(in_steps, np.log1p(np.maximum(rate, -0.99)), rate)

    def demand(self, hospital: Hospital, since: int = 0) -> Demand:
        """It reaches back to the past day `since`, at least."""
        longest = max(hospital.stay_days, hospital.stay("icu"), hospital.days_to_death or 0)
        wanted = STAYS_TRACED * (longest + hospital.admission_wait(self.fit)) - since
        known = min(
            part.infections.shape[1] - int(np.median(part.parameter("delay_days")))
            for part in self.fit.parts
        )
        past = max(1, -since, min(int(wanted), known))
        if not self.has_real_past:  # Today's patients would have been others.
            hospital = replace(hospital, beds_now=None, icu_now=None)
        cases = self.daily_cases(-past, "admission")
        is_alike = self.levers.admission.size == self.levers.death.size == 1
        fatal = cases if is_alike else self.daily_cases(-past, "death")
        return Demand(self.fit, hospital, cases, fatal, past)

    def _among_those_left(self, counts: Floats, edges: Ints) -> Floats:
        """In a world with another past, other people would have been counted."""
        return within_population(self.fit, counts, edges) if self.has_real_past else counts

    def weighted(self, severity: str | None = None) -> list[tuple[Part, Floats]]:
        """Each part and its coming infections, weighted by a risk. By default, that of a count."""
        name = severity or counted_as(self.fit.series)
        pairs = [
            (part, run.infections) for part, run in zip(self.fit.parts, self.runs, strict=True)
        ]
        coming = getattr(self.levers, name)
        if coming.size == 1 and coming.item() == 1:
            return pairs
        paths = rows_by_part(self.fit, (self.past.severities.get(name, np.ones((1, 1))), coming))
        weighted = []
        for (part, infections), (before, after) in zip(pairs, paths, strict=True):
            past = part.infections.copy()
            past[:, -before.shape[1] :] *= before
            weighted.append((replace(part, infections=past), infections * after))
        return weighted

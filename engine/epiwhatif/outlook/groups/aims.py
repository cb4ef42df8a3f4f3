"""Measures that aim at a setting or at groups, as levers for the whole population.

Each measure sets its own levers, as ever. They are then laid on the contacts or the people that
it aims at, and the model of groups says what that does to everybody.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Bools, Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.settings import MAX_POPULATION
from epiwhatif.epidemic.compiled import for_kernel
from epiwhatif.epidemic.groups import (
    OWN,
    TWIN,
    Mixing,
    Spread,
    new_spread,
    run_groups,
)
from epiwhatif.epidemic.runs import Changes, rate_table
from epiwhatif.epidemic.steady_groups import steady_groups
from epiwhatif.outlook.days import days_between, later
from epiwhatif.outlook.fitted import parameter
from epiwhatif.outlook.groups.strata import Strata
from epiwhatif.outlook.measures import FasterIsolation, Measure, Vaccinate
from epiwhatif.outlook.measures.levers import SEVERITIES, Levers
from epiwhatif.priors.generation import generation_days

_LONGEST_WAIT_DAYS, _MOST_FACTORS = 4000, 3e7


def aimed_among(measures: Sequence[Measure], strata: Strata | None) -> list[Measure]:
    """Coverage so far aims a campaign too: its doses go to the rest."""
    covered = strata is not None and bool(strata.coverage.any())
    return [m for m in measures if m.is_aimed or (covered and isinstance(m, Vaccinate))]


@dataclass(kw_only=True, eq=False)
class _Aims:
    strata: Strata
    blank: Levers
    by_group: list[Levers]
    """What protects each group's people."""
    on_contacts: list[tuple[Bools, Floats]] = field(default_factory=list)
    """Cells by setting, infected group and infecting group, and their multiplier."""

    def mixing(self) -> Mixing:
        """A layer for each setting's cells that have the same measures on them."""
        layers, weights, factors = [], [], []
        for number, (setting, rates) in enumerate(self.strata.rates.items()):
            codes = np.zeros(rates.shape, np.int64)
            for cells, _ in self.on_contacts:
                codes = np.unique(2 * codes + cells[number], return_inverse=True)[1]
            for code in np.unique(codes):
                layer = codes == code
                paths = [path for cells, path in self.on_contacts if cells[number][layer].any()]
                layers.append(rates * layer)
                weights.append(self.strata.weights[setting])
                factors.append(reduce(np.multiply, paths, np.ones((1, 1))))
                if len(factors) * max(path.size for path in factors) > _MOST_FACTORS:
                    raise InputError(
                        "Too many measures aim at different groups. Merge some, give their effects "
                        "as single values, or look fewer days ahead."
                    )
        return Mixing(np.array(layers), np.array(weights), _by_day(factors))

    def levers(self, spread: Spread) -> Levers:
        # Rounded, so that the days before a measure stay exactly as they were.
        levers = replace(
            self.blank,
            transmission=spread.transmission.T.round(9),
            protection_waning=max(own.protection_waning for own in self.by_group),
        )
        for name in SEVERITIES if spread.shares.size else ():
            if np.ptp(self.strata.risks[name]) or any(_alters(own, name) for own in self.by_group):
                twin = np.einsum("gdn,gn->dn", spread.shares[TWIN], self._risk(name))
                own = np.einsum("gdn,gn->dn", self.severe(spread, name), self._risk(name))
                setattr(levers, name, ((own + 1e-30) / (twin + 1e-30)).T.astype(np.float64))
        return levers

    def weighted(self, shares: Floats, name: str) -> Floats:
        """From shares of infections to (groups, draws, days): of those that end as `name` says."""
        parts = shares * self._risk(name)[:, None] + 1e-30
        return np.asarray(parts / parts.sum(axis=0)).transpose(0, 2, 1)

    def _risk(self, name: str) -> Floats:
        risk = self.strata.risks[name]
        return np.broadcast_to(risk / risk.max(), self.strata.state[0].shape).astype(np.float32)

    def severe(self, spread: Spread, name: str) -> Floats:
        if not any(_alters(own, name) for own in self.by_group):
            return spread.shares[OWN]  # type: ignore[no-any-return]
        paths = _by_day([getattr(own, name) for own in self.by_group])
        return spread.shares[OWN] * paths.astype(np.float32)  # type: ignore[no-any-return]


class Split(NamedTuple):
    """A world's coming days, by group."""

    aims: _Aims
    twin: _Aims
    spread: Spread
    levers: Levers
    """What the aimed measures add to the others."""

    @property
    def strata(self) -> Strata:
        return self.aims.strata

    def shares(self, severity: str | None = None) -> Floats:
        """(groups, draws, days): of each day's infections, or of those that end that way."""
        if severity is None:
            return self.spread.shares[OWN].transpose(0, 2, 1)  # type: ignore[no-any-return]
        return self.aims.weighted(self.aims.severe(self.spread, severity), severity)

    def settled(self) -> Levers:
        """As `levers`, but with nobody used up."""
        own, twin = _settled(self.aims), _settled(self.twin)
        return replace(own, transmission=own.transmission / twin.transmission)

    def shares_before(self, severity: str) -> Floats:
        """The same for all the past, in one column."""
        return self.aims.weighted(self.spread.shares[TWIN, :, :1], severity)


def settled_levers(strata: Strata, blank: Levers, measures: Sequence[Measure]) -> Levers:
    """What aimed measures do on each day with today's immunity, as infections settle."""
    generation = generation_days(*(parameter(strata.fit, name) for name in ("gamma", "sigma")))
    return _settled(_aimed(strata, blank, measures), -np.expm1(-1 / generation))


def _settled(aims: _Aims, turnover: Floats | None = None) -> Levers:
    """Without a `turnover`, only the effect on Rt once infections have settled."""
    blank = aims.blank
    if not (aims.on_contacts or any(own is not blank for own in aims.by_group)):
        return blank
    state = aims.strata.state
    groups, turnover = (
        (0, np.zeros(state.shape[2])) if turnover is None else (len(state[0]), turnover)
    )
    spread = new_spread(groups, blank.days - blank.first, state.shape[2])
    left = _by_day([own.left_unprotected() for own in aims.by_group])
    steady_groups(for_kernel(state[0]), aims.mixing(), left, turnover, spread)
    levers = aims.levers(spread)
    if any(_alters(own, "unprotected") for own in aims.by_group):
        daily = _by_day([own.unprotected for own in aims.by_group])
        before = state[0][:, None] * np.concatenate([left[:, :1] ** 0, left[:, :-1]], axis=1)
        levers.unprotected = ((before * daily).sum(axis=0) / before.sum(axis=0)).T
    return levers


def split_world(
    strata: Strata,
    others: Levers,
    beta: Floats,
    proposed: Sequence[Measure],
    begun: Sequence[Measure],
) -> Split:
    """`others` hold all but the `proposed` aimed measures, and so the effect of the `begun`."""
    fit, state = others.fit, _after_doses(strata, begun)
    blank = Levers(fit=fit, days=others.days)
    twin, own = _aimed(strata, blank, begun), _aimed(strata, blank, proposed)
    own.on_contacts += twin.on_contacts
    twin.by_group = [blank] * len(strata.names)
    waning = max(levers.protection_waning for levers in (others, *own.by_group))
    changes = replace(others, protection_waning=waning).changes()
    spread = new_spread(state.shape[1], others.days, state.shape[2])
    run_groups(
        for_kernel(state),
        strata.people,
        own.mixing(),
        twin.mixing(),
        _by_day([levers.unprotected for levers in own.by_group]),
        for_kernel(beta),
        np.hstack([rate_table(part.parameters, len(part)) for part in fit.parts]),
        Changes(*map(for_kernel, changes)),
        fit.settings.population_or_inf,
        strata.keeps_forecast,
        spread,
    )
    levers = own.levers(spread)
    if any(_alters(group, "unprotected") for group in own.by_group):
        levers.unprotected = spread.unprotected.T
    return Split(own, twin, spread, levers)


def _after_doses(strata: Strata, begun: Sequence[Measure]) -> Floats:
    """Today's state, with fewer of the susceptible in the groups that have had their doses."""
    campaigns = [measure for measure in begun if isinstance(measure, Vaccinate)]
    if not campaigns:
        return strata.state
    first = min(days_between(strata.fit.series.day_after, each.start) for each in campaigns)
    past = Levers(fit=strata.fit, days=1, first=max(first, -_LONGEST_WAIT_DAYS))
    left = _by_day([own.left_unprotected() for own in _aimed(strata, past, campaigns).by_group])
    state = strata.state.copy()
    state[0] *= left[:, -1]
    state[0] *= strata.state[0].sum(axis=0) / state[0].sum(axis=0)
    return state


def _aimed(strata: Strata, blank: Levers, measures: Sequence[Measure]) -> _Aims:
    aims, ranges = (
        _Aims(strata=strata, blank=blank, by_group=[blank] * len(strata.names)),
        Counter[str](),
    )
    for measure in measures:
        parts: list[tuple[Bools, Measure]]
        if isinstance(measure, Vaccinate):
            parts = list(_campaigns(strata, measure))
        else:
            parts = [(_people(strata, measure), measure)]
        before = ranges
        for people, part in parts:
            levers = replace(blank, _ranges=(ranges := before.copy()))
            part.apply(levers)
            for group in np.flatnonzero(people):
                aims.by_group[group] = aims.by_group[group].times(levers)
            # A cut falls on all these people's contacts, and isolation on whom they infect.
            cells = people | (people[:, None] & (not isinstance(measure, FasterIsolation)))
            cells = cells & _settings(strata, measure)[:, None, None]
            for name in ("transmission", "infectious_time"):
                if _alters(levers, name):
                    aims.on_contacts.append((cells, getattr(levers, name)))
    return aims


def _people(strata: Strata, measure: Measure) -> Bools:
    names = measure.groups or strata.names
    if measure.groups is None and measure.aims_at_oldest:
        if not strata.bands:
            raise InputError(f"Say which groups to shield: {', '.join(strata.names)}.")
        oldest = max(strata.bands)[0]
        return np.array([first >= min(oldest, 65) for first, _ in strata.bands])
    return np.any([strata.chosen(name) for name in names], axis=0)  # type: ignore[no-any-return]


def _settings(strata: Strata, measure: Measure) -> Bools:
    inside = np.array([measure.acts_in(setting) for setting in strata.contacts])
    if not inside.any():
        raise InputError(
            f"The contacts have no setting {measure.setting or 'outside the home'}, only "
            f"{', '.join(strata.contacts)}. Aim the measure at one of those, or give its matrix."
        )
    return inside


def _campaigns(strata: Strata, measure: Vaccinate) -> Iterator[tuple[Bools, Vaccinate]]:
    """For each group, the campaign that would cover everybody as this one covers that group.

    Each name in the order gets all the doses until it reaches the uptake limit.
    """
    fit, coverage = strata.fit, strata.coverage
    knows_coverage = bool(coverage.any())
    offered = fit.settings.population_or_inf
    if measure.unvaccinated_only and not knows_coverage:
        offered *= max(1 - float(np.median(parameter(fit, "immune"))), 1e-9)
    daily = max(measure.doses_per_day / offered, 1e-15)
    lasting = np.inf if measure.end is None else days_between(measure.start, measure.end) + 1
    wanted, waited = (measure.uptake - coverage).clip(0), 0.0
    tiers = map(strata.chosen, measure.groups) if measure.groups else [np.full(len(wanted), True)]
    for tier in tiers:
        needed = strata.people @ (wanted * tier) / daily
        if needed and waited < min(lasting, _LONGEST_WAIT_DAYS):
            for group in np.flatnonzero(wanted * tier):
                # Those vaccinated before are a smaller share of the susceptible than of everybody.
                share = wanted[group] / (1 - strata.past_efficacy * coverage[group])
                yield (
                    np.arange(len(wanted)) == group,
                    replace(
                        measure,
                        start=later(measure.start, int(waited)),
                        end=None,
                        delay_days=min(measure.delay_days + waited % 1, 365),
                        doses_per_day=min(share / needed * offered, MAX_POPULATION),
                        uptake=min(share * min((lasting - waited) / needed, 1), 1),
                        unvaccinated_only=measure.unvaccinated_only and not knows_coverage,
                    ),
                )
        wanted, waited = wanted * ~tier, waited + needed


def _alters(levers: Levers, name: str) -> bool:
    return bool((getattr(levers, name) != 1).any())


def _by_day(paths: Sequence[Floats]) -> Floats:
    """(paths, days, draws), or one day or draw where all are alike."""
    return np.ascontiguousarray([path.T for path in np.broadcast_arrays(*paths)], np.float64)

"""Simulated worlds: a group of places that share strains, seasons, behaviour and measures.

A world is richer than the model that is fitted, so that the network meets what that model lacks.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.quantity import Signal
from epiwhatif.epidemic.compiled import kernel


class Forces(NamedTuple):
    """What acts on transmission in every place, each in its own way. Rates are per day."""

    generation_days: float
    latent_share: float
    local_sd: float = 0.0  # of slow local noise in log R
    local_days: float = 30.0
    flutter_sd: float = 0.0  # of local noise that lasts a few days
    coupling: float = 0.0  # share of contacts with the other places
    heterogeneity: float = 1.0  # R falls as the susceptible share to this power
    clustering: float = 0.5  # variance of daily infections beyond Poisson, over their mean
    caution: float = 0.0  # fall in log R for each e-fold of incidence above the alarm level
    alarm: float = 1.0
    memory_days: float = 14.0
    measure_rate: float = 0.0  # while incidence grows, once it has passed the trigger
    trigger: float = 0.0
    resolve: float = 0.55  # chance that a measure is enough to turn growth into decline
    decline: float = 0.04  # the usual pace of that decline
    ramp_days: float = 5.0
    relax_rate: float = 0.0
    lift_rate: float = 0.0
    emergency_days: float = math.inf  # after which caution and measures fade away


def _none() -> Floats:
    return np.zeros((1, 0))


@dataclass(frozen=True, kw_only=True)
class World:
    """Arrays by strain are (strains, days). Amounts are shares of the pool that can be infected."""

    forces: Forces
    log_r: Floats = field(default_factory=_none)
    importation: Floats = field(default_factory=_none)
    waning: Floats = field(default_factory=_none)
    severity: Floats | None = None  # relative chance that an infection is reported
    pools: Floats
    pool_share: float  # of the population
    start_susceptible: float = 1.0
    start_incidence: float = 0.0
    reporting: float
    signal: Signal = "cases"
    yearly_share: float | None = None  # counts a head in a usual year; sets `reporting`
    peak_share: float = 0.1  # for a share: its usual highest value in a year
    background: Floats | float = 0.0  # reports that are not of this epidemic, over its mean
    curve: Floats | None = None  # (places, days): incidence that is given, and not simulated
    pathogen: str | None = None
    first_day_of_year: int | None = None  # None where the calendar says nothing
    southern: bool = False
    emerging: bool = False  # the record starts with the outbreak
    textbook: bool = False  # reporting is steady
    by_onset: bool = False  # days are those of onset, which know no weekends
    holiday_bump: float = 0.0
    holiday_spread: float = 0.05  # between places
    merged: bool = False  # the places are patches of one: it starts in the first, and is summed

    @property
    def populations(self) -> Floats:
        return (self.pools.sum(keepdims=True) if self.merged else self.pools) / self.pool_share


class History(NamedTuple):
    infections: Floats  # (places, days), weighted by severity
    log_rt: Floats  # (places, days), of the first strain
    susceptible: Floats  # (places, days), of the first strain
    depletion: Floats  # (places, days): the fall in log Rt from using up susceptibles
    log_r: Floats  # (places, days), with nobody immune. Each strain counts by its cases
    restraint: Floats  # (2, days): the fall in log R from measures, and the fall that they aim at


def with_usual_counts(world: World, history: History) -> World:
    """The world with the reported share that gives its `yearly_share`."""
    if world.yearly_share is None:
        return world
    years = (history.infections / world.populations[:, None]).mean(axis=0).reshape(-1, 364).sum(1)
    usual = years[years >= years.max() / 8].mean()
    return replace(world, reporting=min(world.yearly_share / (usual + 1e-9), 0.05))


def live(world: World, rng: np.random.Generator) -> History:
    days = (world.log_r if world.curve is None else world.curve).shape[1]
    infections, log_rt, susceptible, depletion, log_r = np.zeros((5, len(world.pools), days))
    history = History(infections, log_rt, susceptible, depletion, log_r, np.zeros((2, days)))
    if world.curve is not None:
        return history._replace(
            infections=world.curve * world.pools[:, None],
            susceptible=susceptible + world.start_susceptible,
            depletion=world.curve / world.start_susceptible,
            log_r=world.forces.generation_days * np.gradient(np.log(world.curve), axis=1),
        )
    _live(
        Forces(*map(float, world.forces)),
        np.exp(world.log_r),
        world.importation,
        world.waning.clip(max=0.2),
        np.ones_like(world.log_r) if world.severity is None else world.severity,
        world.pools,
        (float(world.start_susceptible), float(world.start_incidence), world.merged),
        rng,
        history,
    )
    if not world.merged:
        return history
    total = infections.sum(axis=0, keepdims=True)
    return history._replace(
        infections=total,
        depletion=(depletion * infections).sum(axis=0) / (total + 1e-9),
        log_r=(log_r * (infections + 1e-9)).sum(axis=0) / (total + 1e-9 * len(log_r)),
        susceptible=(world.pools @ history.susceptible / world.pools.sum())[None],
    )


@kernel
def _chance_count(mean: float, clustering: float, rng: np.random.Generator) -> float:
    if mean > 20_000:
        return mean
    if mean > 12 * (1 + clustering):
        return max(0.0, mean + math.sqrt(mean * (1 + clustering)) * rng.standard_normal())
    if mean < 1e-6:
        return 0.0
    return float(rng.poisson(rng.standard_gamma(mean / clustering) * clustering))


@kernel
def _live(
    forces: Forces,
    r: Floats,
    importation: Floats,
    waning: Floats,
    severity: Floats,
    pools: Floats,
    start: tuple[float, float, bool],
    rng: np.random.Generator,
    history: History,
) -> None:
    strains, days = r.shape
    places = len(pools)
    latent_days = forces.generation_days * forces.latent_share
    onset, recovery = 1 / (1 + latent_days), min(1.0, 1 / (forces.generation_days - latent_days))
    s = np.full((strains, places), start[0])
    e = np.full((strains, places), start[1] * latent_days)
    i = np.full((strains, places), start[1] / recovery)
    if start[2]:
        e[:, 1:] = i[:, 1:] = 0.0
    keep = math.exp(-1 / forces.local_days)
    kick = forces.local_sd * math.sqrt(1 - keep**2)
    local, flutter = forces.local_sd * rng.standard_normal(places), np.zeros(places)
    remembered, factor = np.full(places, start[1]), np.ones(places)
    measure = aim = 0.0
    for day in range(days):
        group_rt = history.log_rt[:, max(day - 1, 0)].mean()
        heed = math.exp(min(forces.emergency_days - day, 0.0) / 90)
        alarmed = group_rt + aim - measure > 0 and remembered.mean() > forces.trigger
        if day and alarmed and rng.random() < heed * forces.measure_rate:
            enough = group_rt + rng.normal(forces.decline, 0.03) * forces.generation_days**0.85
            share = 1.0 if rng.random() < forces.resolve else rng.random()
            aim = measure - max(0.05, enough * share)
        elif rng.random() < forces.lift_rate:
            aim *= rng.random()
        aim *= 1 - forces.relax_rate
        measure += (aim - measure) / forces.ramp_days
        history.restraint[0, day], history.restraint[1, day] = -measure, -aim
        for place in range(places):
            local[place] = keep * local[place] + kick * rng.standard_normal()
            flutter[place] = 0.8 * flutter[place] + 0.6 * forces.flutter_sd * rng.standard_normal()
            change = measure + local[place] + flutter[place]
            if forces.caution > 0:
                change -= heed * forces.caution * math.log1p(remembered[place] / forces.alarm)
            factor[place] = math.exp(change)
            remembered[place] *= 1 - 1 / forces.memory_days
        for strain in range(strains):
            elsewhere = i[strain].mean()
            for place in range(places):
                left, ill = s[strain, place], i[strain, place]
                open_share = left if forces.heterogeneity == 1 else left**forces.heterogeneity
                rt = r[strain, day] * factor[place] * open_share
                met = ill + forces.coupling * (elsewhere - ill)
                mean = rt * recovery * met + importation[strain, day] * open_share
                mean /= 1 + 0.5 * mean / (left + 1e-12)
                new = _chance_count(mean * pools[place], forces.clustering, rng) / pools[place]
                new = min(new, left)
                onsets = onset * (e[strain, place] + new)
                s[strain, place] += waning[strain, day] * (1 - left) - new
                e[strain, place] += new - onsets
                i[strain, place] += onsets - recovery * ill
                remembered[place] += new / forces.memory_days
                seen = new * pools[place] * severity[strain, day]
                history.infections[place, day] += seen
                history.depletion[place, day] += seen * new / (left - new / 2 + 1e-12)
                history.log_r[place, day] += (seen + 1e-9) * r[strain, day]
                if strain == 0:
                    history.log_rt[place, day] = math.log(rt + 1e-9)
                    history.susceptible[place, day] = left
        for place in range(places):  # Each strain counts by its share of the day's cases.
            weight = forces.heterogeneity / (history.infections[place, day] + 1e-9)
            history.depletion[place, day] *= weight
            mixed = history.log_r[place, day] / (history.infections[place, day] + 1e-9 * strains)
            history.log_r[place, day] = math.log(mixed * factor[place])

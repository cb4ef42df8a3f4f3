"""Worlds of single outbreaks and flare-ups."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from epiwhatif.networks.forecaster.simulation.chance import (
    lag,
    log_uniform,
    skewed_bump,
    sometimes,
    wander,
    wave,
)
from epiwhatif.networks.forecaster.simulation.traits import (
    FOLLOW_UP_WEEKS,
    draw_pools,
    log_r_for,
    reported_share,
)
from epiwhatif.networks.forecaster.simulation.worlds import Forces, World


def textbook(rng: Generator) -> World:
    """One wave of constant transmission in a closed population."""
    generation_days = log_uniform(rng, 2, 22)
    r0 = 1 + log_uniform(rng, 0.15, 4) * (3 if rng.random() < 0.05 else 1)
    days = 7 * int(np.clip(16 + 3 * generation_days / math.log(r0), 24, 90) + FOLLOW_UP_WEEKS)
    pools = draw_pools(rng, log_uniform(rng, 300, 5e6), alone=0.9)
    return World(
        forces=Forces(generation_days, sometimes(rng, 0.5, rng.uniform(0.2, 0.7))),
        log_r=np.full((1, days), math.log(r0)),
        importation=np.zeros((1, days)),
        waning=np.zeros((1, days)),
        pools=pools,
        pool_share=1 - sometimes(rng, 0.4, rng.uniform(0, 0.7)),
        start_incidence=min(log_uniform(rng, 3, 100) / pools.mean(), 0.02) / generation_days,
        reporting=reported_share(rng, -0.3, 1.5),
        first_day_of_year=int(rng.integers(365)),
        emerging=True,
        textbook=True,
    )


def seasonal_wave(rng: Generator) -> World:
    """A textbook wave whose transmission follows the time of year."""
    world = textbook(rng)
    day = (world.first_day_of_year or 0) + np.arange(world.log_r.shape[1], dtype=float)
    season = rng.uniform(0.05, 0.4) * wave(day, rng.normal(10, 30))
    return replace(world, log_r=world.log_r + season - season[0] * rng.random())


def outbreak(rng: Generator) -> World:
    """One outbreak, ended by some mix of immunity, caution and measures."""
    world, merged = textbook(rng), rng.random() < 0.75
    generation_days = world.forces.generation_days
    growth = log_uniform(rng, 0.03, 0.3) * (6 / generation_days) ** 0.4
    days = 7 * int(np.clip(22 + 3 / growth, 24, 90) + FOLLOW_UP_WEEKS)
    pools = draw_pools(rng, log_uniform(rng, 200, 5e5), alone=0.85)
    if merged:
        pools = np.maximum(pools[0] / 4 * rng.lognormal(0, 1.2, rng.integers(3, 12)), 30)
    noticed = log_uniform(rng, 0.5, 100) / pools.mean()
    forces = world.forces._replace(
        latent_share=rng.uniform(0.2, 0.7),
        local_sd=log_uniform(rng, 0.04, 0.35),
        local_days=generation_days * log_uniform(rng, 1.5, 10),
        flutter_sd=log_uniform(rng, 0.03, 0.4),
        coupling=log_uniform(rng, 0.002, 0.1),
        heterogeneity=1 + sometimes(rng, 0.6, log_uniform(rng, 0.3, 4)),
        clustering=log_uniform(rng, 0.2, 12),
        caution=sometimes(rng, 0.65, rng.uniform(0.05, 0.45)),
        alarm=noticed,
        memory_days=log_uniform(rng, 5, 120),
        measure_rate=sometimes(rng, 0.65, 1 / (generation_days * log_uniform(rng, 1.5, 12))),
        trigger=noticed * rng.uniform(0.1, 1),
        ramp_days=log_uniform(rng, 1.5, 30),
        relax_rate=sometimes(rng, 0.4, 1 / log_uniform(rng, 60, 600)),
        lift_rate=sometimes(rng, 0.25, 1 / 80),
    )
    imports = sometimes(rng, 0.7, log_uniform(rng, 0.01, 1))
    return replace(
        world,
        forces=forces,
        log_r=np.full((1, days), log_r_for(growth, generation_days)),
        waning=np.full((1, days), sometimes(rng, 0.4, 1 / log_uniform(rng, 60, 600))),
        merged=merged,
        background=sometimes(rng, 0.4, log_uniform(rng, 0.005, 0.2)),
        pools=pools,
        importation=np.full((1, days), imports / pools.sum()),
        start_incidence=min(log_uniform(rng, 1, 20) / pools.mean(), 0.01) / generation_days,
        pool_share=world.pool_share * (1 if rng.random() < 0.25 else log_uniform(rng, 1e-3, 1)),
        reporting=reported_share(rng, -0.7, 1.8),
        textbook=False,
        by_onset=rng.random() < 0.4,
    )


def town_outbreak(rng: Generator) -> World:
    """Hundreds to thousands of cases, with bursts from single events, and then an end."""
    world = outbreak(rng)
    days, generation_days = world.log_r.shape[1], world.forces.generation_days
    pools = world.pools * log_uniform(rng, 500, 30_000) / world.reporting / world.pools.sum()
    growth = log_uniform(rng, 0.06, 0.3) * (6 / generation_days) ** 0.4
    events = (rng.random((1, days)) < sometimes(rng, 0.65, 1 / 30)) * rng.exponential(1, (1, days))
    bursts = lag(events * np.exp(-np.arange(days) / 50), rng.uniform(1, 4))
    noticed = log_uniform(rng, 1, 30) / world.reporting / pools.sum()
    forces = world.forces._replace(
        alarm=noticed, trigger=noticed * rng.uniform(0.1, 1), relax_rate=0, lift_rate=0
    )
    return replace(
        world,
        forces=forces,
        pools=pools,
        log_r=np.full((1, days), log_r_for(growth, generation_days)),
        importation=world.importation * world.pools.sum() / pools.sum() / 3 + 0.03 * bursts,
        start_incidence=log_uniform(rng, 2, 30) / pools.mean() / generation_days,
        waning=np.zeros((1, days)),
        background=0.0,
    )


def lingering(rng: Generator) -> World:
    """A town's outbreak whose fall stalls, as cases go on coming from further afield."""
    world = town_outbreak(rng)
    day = np.arange(world.log_r.shape[1], dtype=float)[None]
    pace = np.expm1(world.log_r[0, 0]) / world.forces.generation_days
    later = np.array(rng.uniform(4, 9) / pace + rng.uniform(0, 30))
    tail = skewed_bump(day, later, later / rng.uniform(2.5, 5), log_uniform(rng, 15, 80))
    tail *= np.exp(lag(wander(rng, (1, day.size), rng.uniform(0.1, 0.5), 12), 3.0))
    return replace(world, background=log_uniform(rng, 0.15, 1) * tail / (tail.mean() + 1e-3))


def sporadic(rng: Generator) -> World:
    """Imported cases that mostly fizzle out, and now and then find a pocket of susceptibles."""
    days, generation_days = 7 * 150, log_uniform(rng, 4, 20)
    flares = (rng.random((1, days)) < 1 / log_uniform(rng, 100, 500)) * rng.uniform(0.5, 1.5)
    flaring = lag(flares.astype(np.float64), span := generation_days * rng.uniform(1.5, 5)) * (
        1 + span
    )
    pools = draw_pools(rng, log_uniform(rng, 1e3, 1e5), alone=0.8)
    return World(
        forces=Forces(
            generation_days,
            latent_share=0.6,
            local_sd=rng.uniform(0.1, 0.5),
            local_days=3 * generation_days,
            clustering=log_uniform(rng, 0.5, 10),
            caution=0.15,
            alarm=10 / pools.mean(),
        ),
        log_r=math.log(rng.uniform(0.3, 0.9)) + 2 * flaring.clip(max=1.5),
        importation=log_uniform(rng, 0.005, 0.5) / pools.mean() * (1 + 10 * flaring),
        waning=np.full((1, days), 1 / 500),
        pools=pools,
        pool_share=log_uniform(rng, 1e-3, 0.2),
        reporting=reported_share(rng, 0.5, 1),
        first_day_of_year=int(rng.integers(365)),
    )


def clusters(rng: Generator) -> World:
    """A disease that spills over from animals or travel, and spreads only in short chains."""
    world = sporadic(rng)
    days = world.log_r.shape[1]
    spills = np.exp(
        lag(wander(rng, (1, days), rng.uniform(0.3, 1.1), log_uniform(rng, 8, 60)), 3.0)
    )
    return replace(
        world,
        log_r=np.full((1, days), math.log(rng.uniform(0.2, 0.85))),
        importation=log_uniform(rng, 0.05, 3) * spills / world.pools.mean(),
        waning=np.full((1, days), 0.05),
    )

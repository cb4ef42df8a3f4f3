"""Worlds of a new pathogen, whose waves come from measures more than from immunity."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from epiwhatif.networks.forecaster.simulation.chance import (
    YEAR_DAYS,
    lag,
    log_uniform,
    one_of,
    sometimes,
    swing,
    wave,
)
from epiwhatif.networks.forecaster.simulation.traits import (
    FOLLOW_UP_WEEKS,
    draw_pools,
    local_forces,
    log_r_for,
    reported_share,
    shared_noise,
)
from epiwhatif.networks.forecaster.simulation.worlds import World

REPORTED = {"cases": (-1.5, 1.4), "admissions": (-4.0, 0.7), "deaths": (-5.3, 0.7)}
REPORTED["wastewater"] = REPORTED["cases"]


def pandemic(rng: Generator, weeks: int = 260, least_people: float = 2e5) -> World:
    """Waves made by measures, their lifting and new variants, more than by immunity."""
    days, generation_days = 7 * (weeks + FOLLOW_UP_WEEKS), rng.uniform(3, 8)
    variants = (rng.random((1, days)) < 1 / 200) * rng.exponential(0.04, (1, days))
    start = rng.uniform(0.04, 0.25)
    growth = (
        start * (1 - rng.uniform(0.3, 0.8) * (1 - np.exp(-np.arange(days) / rng.uniform(20, 80))))
        + lag(np.cumsum(variants, axis=1), 15.0)
        + rng.uniform(0, 0.03) * wave(np.arange(days, dtype=float), rng.uniform(0, YEAR_DAYS))
    )
    emergency_days = rng.uniform(450, 900)
    since = np.maximum(np.arange(days)[None] - emergency_days - rng.uniform(0, 250), 0)
    noise = shared_noise(rng, days, log_uniform(rng, 0.008, 0.028))
    noise += swing(rng, days, rng.uniform(0, 0.045), log_uniform(rng, 70, 260))
    # Once everyone has had it, immunity is shallow and the virus is everywhere, so waves are low.
    settled = -np.expm1(-np.maximum(np.arange(days)[None] - emergency_days, 0) / 150)
    noise *= 1 - 0.4 * settled
    # Testing grows through the first months, and dwindles once the emergency is over.
    untested = rng.uniform(0, 3) * np.exp(-np.arange(days) / rng.uniform(40, 200))
    untested = untested - rng.uniform(1, 5.5) * np.expm1(-since / rng.uniform(200, 600))
    forces = local_forces(rng, generation_days, 0.008)._replace(
        caution=sometimes(rng, 0.85, generation_days * log_uniform(rng, 0.006, 0.06)),
        alarm=log_uniform(rng, 1e-6, 1e-3),
        memory_days=log_uniform(rng, 5, 40),
        measure_rate=1 / log_uniform(rng, 15, 90),
        trigger=log_uniform(rng, 1e-6, 3e-4),
        ramp_days=log_uniform(rng, 3, 20),
        relax_rate=1 / log_uniform(rng, 25, 250),
        lift_rate=sometimes(rng, 0.5, 1 / 150),
        emergency_days=emergency_days,
    )
    pools = draw_pools(rng, log_uniform(rng, least_people, 1e8), alone=0.7)
    signal = one_of(rng, cases=84, admissions=8, deaths=6, wastewater=2)
    return World(
        forces=forces,
        log_r=np.log1p(generation_days * growth.clip(-0.05)) + generation_days * noise,
        importation=log_uniform(rng, 0.3, 10) / pools.mean()
        + settled * log_uniform(rng, 3e-5, 4e-4),
        waning=(1 + settled / 2) / log_uniform(rng, 150, 900) + 3 * lag(lag(variants, 12.0), 12.0),
        pools=pools,
        pool_share=rng.uniform(0.7, 1),
        severity=np.exp(-untested),
        reporting=reported_share(rng, *REPORTED[signal]),
        signal=signal,
        pathogen="covid-19" if rng.random() < 0.5 else None,
        first_day_of_year=int(rng.integers(365)),
        emerging=True,
        holiday_bump=rng.normal(-0.1, 0.15),
    )


def first_wave(rng: Generator) -> World:
    return pandemic(rng, weeks=36)


def stop_and_go(rng: Generator) -> World:
    """Firm measures that are lifted outright, so that growth and decline each last for weeks."""
    world = pandemic(rng, weeks=60, least_people=1e6)
    forces = world.forces._replace(
        caution=world.forces.caution * rng.uniform(0, 0.4),
        measure_rate=1 / log_uniform(rng, 10, 40),
        trigger=log_uniform(rng, 1e-6, 1e-3),
        resolve=rng.uniform(0.5, 1),
        decline=rng.uniform(0.05, 0.12),
        ramp_days=log_uniform(rng, 5, 20),
        relax_rate=1 / log_uniform(rng, 60, 250),
        lift_rate=1 / log_uniform(rng, 50, 150),
    )
    return replace(world, forces=forces)


def slow_burn(rng: Generator) -> World:
    """Early measures that only slow the spread, which then goes on for months."""
    world = pandemic(rng, weeks=36, least_people=4e6)
    days, generation_days = world.log_r.shape[1], world.forces.generation_days
    early = 1 / (1 + np.exp((np.arange(days) - rng.uniform(12, 35)) / rng.uniform(2, 8)))
    later = rng.uniform(0.025, 0.075) + shared_noise(rng, days, log_uniform(rng, 0.008, 0.025))
    forces = world.forces._replace(
        caution=generation_days * rng.uniform(0, 0.02),
        alarm=log_uniform(rng, 1e-4, 2e-3),
        trigger=log_uniform(rng, 1e-4, 2e-3),
    )
    growth = later + rng.uniform(0.1, 0.3) * early
    return replace(world, forces=forces, log_r=log_r_for(growth, generation_days))

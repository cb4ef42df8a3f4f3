"""Worlds in which a disease is present all year."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from epiwhatif.core.arrays import Floats
from epiwhatif.networks.forecaster.simulation.chance import (
    YEAR_DAYS,
    bump,
    lag,
    log_uniform,
    one_of,
    skewed_bump,
    sometimes,
    swing,
    wander,
    wave,
)
from epiwhatif.networks.forecaster.simulation.traits import (
    draw_pools,
    local_forces,
    reported_share,
    shared_noise,
)
from epiwhatif.networks.forecaster.simulation.worlds import Forces, World
from epiwhatif.networks.forecaster.simulation.years import (
    DAYS,
    REPORTED,
    YEARS,
    by_season,
    draw_calendar,
)


def _endemic(rng: Generator, generation_days: float, immune_days: float, growth: Floats) -> World:
    """Waning immunity and now and then a variant that escapes it."""
    _, calendar, southern = draw_calendar(rng)
    r0 = log_uniform(rng, 1.2, 2.6)
    escapes = (rng.random((1, DAYS)) < 1 / log_uniform(rng, 70, 500)) * rng.random((1, DAYS))
    escapes[:, 0] = 0
    size, spread = generation_days * log_uniform(rng, 0.008, 0.1) / (r0 - 1), rng.uniform(5, 25)
    incidence = (1 - 1 / r0) / immune_days
    return World(
        forces=local_forces(rng, generation_days, log_uniform(rng, 0.003, 0.009)),
        log_r=math.log(r0) + generation_days * growth,
        importation=np.full((1, DAYS), incidence * log_uniform(rng, 0.005, 0.2) / generation_days),
        waning=1 / immune_days + size * lag(lag(escapes, spread), spread),
        severity=np.exp(rng.normal(-0.15, 0.25) * (np.arange(DAYS)[None] / YEAR_DAYS - 2.5)),
        pools=draw_pools(rng, log_uniform(rng, 2e5, 2e7), alone=0.25),
        pool_share=rng.uniform(0.6, 1),
        start_susceptible=min(1.0, rng.normal(1, 0.04) / r0),
        start_incidence=incidence * rng.lognormal(0, 0.6),
        reporting=reported_share(rng, -4.7, 1.9),
        signal=one_of(rng, cases=66, admissions=12, share=9, rate=6, wastewater=5, deaths=2),
        peak_share=log_uniform(rng, 0.01, 0.4),
        background=sometimes(rng, 0.6, log_uniform(rng, 0.01, 0.3)),
        first_day_of_year=int(calendar[0]),
        southern=southern,
        holiday_bump=rng.normal(0.05, 0.1),
    )


def covid(rng: Generator) -> World:
    """Waves in summer as well as winter, of a size that changes from year to year."""
    seasonal, calendar, _ = draw_calendar(rng)
    shift, size = by_season(rng.normal(0, 1, (4, YEARS))).reshape(2, 2, DAYS)
    winter = bump(seasonal - 12 * shift[0], rng.normal(338, 14), 20) * np.exp(0.4 * size[0])
    summer = bump(seasonal - 15 * shift[1], rng.normal(200, 26), 30) * np.exp(0.4 * size[1])
    growth = (
        rng.uniform(0, 0.018) * wave(seasonal, rng.normal(-50, 60))
        + rng.uniform(0, 0.032) * winter
        + rng.uniform(0, 0.032) * summer
        - rng.uniform(0, 0.025) * bump(calendar, rng.normal(5, 4), 8)
        + shared_noise(rng, DAYS, (unrest := log_uniform(rng, 0.004, 0.025)))
        + swing(rng, DAYS, unrest * rng.uniform(0, 2), rng.uniform(70, 180))
    )
    growth *= 1 - sometimes(rng, 0.4, rng.uniform(0.2, 0.65))  # Where it has settled.
    world = _endemic(rng, rng.uniform(3, 6), log_uniform(rng, 180, 900), growth)
    south = calendar[0] != seasonal[0]
    return replace(world, pathogen="covid-19", first_day_of_year=int(calendar[0]), southern=south)


def settled_covid(rng: Generator) -> World:
    """Two low waves a year, of a few times the trough, that shrink as immunity deepens.

    A place that has a large summer wave has a small winter one. In some worlds the waves keep
    to no calendar.
    """
    seasonal, calendar, southern = draw_calendar(rng)
    pools, day = draw_pools(rng, log_uniform(rng, 5e5, 2e7), alone=0.2), seasonal[3::7]
    shape, loose = (len(pools), len(day)), 55 if rng.random() < 0.2 else 0
    logs = rng.normal(-0.4, 0.25) * (day - day.mean()) / YEAR_DAYS + rng.normal(
        0, 0.3, (shape[0], 1)
    )
    for rows, sd in ((1, log_uniform(rng, 0.1, 0.45)), (shape[0], log_uniform(rng, 0.12, 0.3))):
        logs += lag(lag(wander(rng, (rows, shape[1]), sd, rng.uniform(8, 25)), 1.5), 1.5)
    wintry, height = rng.normal(0, 0.25, (shape[0], 1)), rng.uniform(0.75, 1.3)
    for year in YEAR_DAYS * np.arange(YEARS + 1):
        for peak, sd, rise, fall, side in ((365, 9, 25, 62, 1), (226, 16, 38, 33, -1)):
            when = year + rng.normal(peak, sd + loose) + rng.normal(0, 4 + sd / 2, (shape[0], 1))
            size = (
                height * rng.normal(0.9 - side / 10, 0.25)
                + side * wintry
                + rng.normal(0, 0.2, (shape[0], 1))
            )
            logs += size * skewed_bump(day, when, *np.array([rise, fall]) * rng.lognormal(0, 0.22))
        gatherings = rng.normal(0.28, 0.1) + rng.normal(0, 0.1, (shape[0], 1))
        logs += gatherings * skewed_bump(day, year + rng.normal(364, 2.5) - 183 * southern, 11, 11)
    signal = one_of(rng, admissions=60, cases=10, share=18, rate=3, wastewater=7, deaths=2)
    return World(
        forces=Forces(rng.uniform(3, 6), 0.4),
        curve=lag(np.repeat(np.exp(logs), 7, axis=1), 1.5) * log_uniform(rng, 2.5e-4, 8e-4),
        pools=pools,
        pool_share=1.0,
        start_susceptible=rng.uniform(0.35, 0.8),
        reporting=reported_share(rng, *REPORTED.get(signal, (-4.5, 1.2))),
        signal=signal,
        yearly_share=1e-3 * rng.lognormal(0, 0.5) if signal == "admissions" else None,
        peak_share=log_uniform(rng, 0.008, 0.04) if rng.random() < 0.7 else rng.uniform(0.08, 0.25),
        pathogen="covid-19",
        first_day_of_year=int(calendar[0]),
        southern=southern,
        holiday_bump=rng.normal(0.03, 0.05),
    )


def other_endemic(rng: Generator) -> World:
    """Slower pathogens too, with a season at any time of year or none."""
    generation_days = log_uniform(rng, 3, 25)
    pace = (5 / generation_days) ** 0.4
    season = sometimes(rng, 0.75, rng.uniform(0.005, 0.04)) * wave(
        np.arange(DAYS, dtype=float), rng.uniform(0, YEAR_DAYS)
    )
    growth = pace * (season + shared_noise(rng, DAYS, log_uniform(rng, 0.004, 0.02)))
    world = _endemic(rng, generation_days, log_uniform(rng, 200, 4000), growth)
    return replace(
        world,
        pools=draw_pools(rng, log_uniform(rng, 5e4, 2e7), alone=0.7),
        reporting=reported_share(rng, -3.5, 2),
        severity=np.exp(wander(rng, (1, DAYS), rng.uniform(0, 0.5), 400)),
        holiday_bump=rng.normal(-0.1, 0.15),
    )


def vector_borne(rng: Generator) -> World:
    """A slow disease that is present all year, and swells each rainy season by more or by less."""
    _, calendar, southern = draw_calendar(rng)
    pools, day = draw_pools(rng, log_uniform(rng, 2e5, 1e7), alone=0.75), calendar[3::7]
    peak, shape = rng.uniform(0, YEAR_DAYS), (len(pools), len(day))
    late = lag(wander(rng, (1, len(day)), rng.uniform(5, 25), 50), 8.0)[0]
    season = wave(day, peak + late) + rng.uniform(0, 0.25) * wave(day, rng.uniform(0, 183), 2)
    logs = log_uniform(rng, 0.5, 3) * season + rng.normal(0, 0.3, (len(pools), 1))
    for rows, sd in ((1, rng.uniform(0.3, 1)), (len(pools), rng.uniform(0.1, 0.4))):
        noise = wander(rng, (rows, shape[1]), sd, log_uniform(rng, 15, 80))
        logs += lag(lag(noise, rng.uniform(1, 4)), 1.0)
    return World(
        forces=Forces(rng.uniform(10, 24), 0.7),
        curve=lag(np.repeat(np.exp(logs), 7, axis=1), 3.0) * log_uniform(rng, 4e-6, 1.5e-4),
        pools=pools,
        pool_share=1.0,
        start_susceptible=rng.uniform(0.3, 0.7),
        reporting=reported_share(rng, -3.2, 1),
        first_day_of_year=int(calendar[0]),
        southern=southern,
        textbook=rng.random() < 0.3,
        holiday_bump=rng.normal(-0.15, 0.15),
    )


def routine(rng: Generator) -> World:
    """Disease from food, water or travel: a steady source, much the same season each year, and
    now and then a cluster."""
    _, calendar, southern = draw_calendar(rng)
    level, peak = log_uniform(rng, 1e-7, 1e-4), rng.uniform(0, YEAR_DAYS)
    season = wave(calendar, peak) + rng.uniform(0, 0.4) * wave(calendar, rng.uniform(0, 183), 2)
    source = (
        sometimes(rng, 0.85, log_uniform(rng, 0.08, 1.5)) * season
        + wander(rng, (1, DAYS), log_uniform(rng, 0.02, 0.5), log_uniform(rng, 100, 800))
        + wander(rng, (1, DAYS), log_uniform(rng, 0.01, 0.25), log_uniform(rng, 7, 40))
    )
    daily_cases = log_uniform(rng, 0.1, 400)
    clusters = (rng.random((1, DAYS)) < 1 / 150) * rng.lognormal(1.5, 1.2, (1, DAYS))
    return World(
        forces=Forces(log_uniform(rng, 3, 20), 0.4, local_sd=0.1),
        log_r=np.full((1, DAYS), math.log(rng.uniform(0.02, 0.5))),
        importation=level * (np.exp(source) + lag(lag(clusters, 4.0), 4.0) / daily_cases**0.5),
        waning=np.full((1, DAYS), 0.2),
        pools=draw_pools(rng, min(daily_cases / level, 3e8), alone=0.8),
        pool_share=1.0,
        reporting=reported_share(rng, 1, 1),
        first_day_of_year=int(calendar[0]),
        southern=southern,
        textbook=rng.random() < 0.5,
        holiday_bump=rng.normal(-0.35, 0.25),
    )

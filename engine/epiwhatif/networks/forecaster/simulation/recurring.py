"""Worlds in which a disease comes back year after year."""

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

YEARS = 5
DAYS = 7 * 52 * YEARS
MIDSUMMER = 196  # Recurring worlds start here, so that a season lies within one of their years.
REPORTED = {"admissions": (-5.75, 0.3), "deaths": (-8.0, 0.6)}
"""The log odds that an infection is counted."""


def _by_season(values: Floats) -> Floats:
    """From (strains, years) to (strains, days), changing gently in summer."""
    return lag(np.repeat(values, DAYS // YEARS, axis=1), 20.0)


def _calendar(rng: Generator) -> tuple[Floats, Floats, bool]:
    """Days counted from midwinter's New Year, true days of the year, and if this is the south."""
    southern = rng.random() < 0.15
    seasonal = np.arange(MIDSUMMER, MIDSUMMER + DAYS, dtype=np.float64)
    return seasonal, seasonal + (YEAR_DAYS / 2 if southern else 0), southern


def _pause(rng: Generator) -> Floats:
    """Near 1 while a pandemic's measures keep the season away, as in most long files of today.

    It starts in the first spring, so that it lies in the past of nearly every forecast.
    """
    day, start = np.arange(DAYS)[None], rng.normal(235, 10)
    paused = (day > start) & (day < start + sometimes(rng, 0.3, rng.uniform(330, 780)))
    return lag(paused.astype(np.float64), 12.0)


def _winter_waves(
    rng: Generator, generation_days: float, strains: int, variation: float, peak: float, pace: float
) -> World:
    """A wave or two each winter. `variation` and `pace` are 1 where years differ as much as
    influenza's, and waves grow as fast."""
    seasonal, calendar, southern = _calendar(rng)

    def yearly(sd: float) -> Floats:
        return _by_season(rng.normal(0, sd * variation, (strains, YEARS)))

    rank, pause = np.arange(strains)[:, None], _pause(rng)
    late = _by_season(rng.normal(0, 17 * variation, (1, YEARS))) + yearly(17)
    peaks = peak + late + np.array([0, 22, 62])[rank]  # The third is a spring wave.
    growth = (
        pace * (rng.uniform(0.05, 0.076) * wave(seasonal, peaks) + rng.normal(0.012, 0.004))
        - 0.007 * rank
        + yearly(0.0055)
        - rng.uniform(0.03, 0.09) * pause
        - 0.04 * _by_season(np.where(rng.random((1, YEARS)) < 0.015, 1.0, 0))  # No season comes.
        + rng.uniform(0.008, 0.034) * variation * bump(seasonal, rng.normal(350, 4), 10)
        - sometimes(rng, 0.9, rng.uniform(0.035, 0.115) * variation)
        * np.exp(yearly(0.3)[:1])
        * bump(calendar, rng.normal(364, 2.5), rng.uniform(4, 7))
        + shared_noise(rng, DAYS, log_uniform(rng, 0.0045, 0.012) * variation)
        + swing(rng, DAYS, rng.uniform(0, 0.015) * variation, rng.uniform(45, 120))
    )
    imports = log_uniform(rng, 1.2e-6, 1.8e-5) / generation_days
    importation = imports * np.exp(yearly(0.65) - rng.uniform(0, 2) * pause)
    waning = 1 / log_uniform(rng, 120, 900) + 0.02 * bump(seasonal, MIDSUMMER, 35)
    forces = local_forces(rng, generation_days, 0.004 + 0.007 * variation)
    signal = one_of(rng, admissions=58, cases=17, share=16, rate=6, wastewater=4, deaths=1)
    # Laboratories test more each year. False positives, which fill the summer, go their own way.
    years = np.arange(DAYS) / YEAR_DAYS - YEARS / 2
    trend = rng.normal(0.14 if signal == "admissions" else 0.06, 0.1) * years
    pools = draw_pools(rng, log_uniform(rng, 2e5, 2e7), alone=0.2)
    shared, own = (wander(rng, (n, DAYS), rng.uniform(0.1, 0.9), 200) for n in (1, len(pools)))
    return World(
        forces=forces,
        log_r=generation_days * growth,
        importation=importation * np.exp(rng.uniform(0, 1) * wave(seasonal, peak + 30)),
        waning=np.tile(waning, (strains, 1)),
        severity=np.exp(yearly(0.2) + yearly(0.16)[:1] + trend),
        pools=pools,
        pool_share=rng.uniform(0.45, 0.85),
        reporting=reported_share(rng, *REPORTED.get(signal, (-4.0, 1.5))),
        signal=signal,
        yearly_share=1.25e-3 * rng.lognormal(0, 0.2) if signal == "admissions" else None,
        peak_share=log_uniform(rng, 0.03, 0.1) if rng.random() < 0.7 else rng.uniform(0.12, 0.4),
        background=log_uniform(rng, 0.002, 0.2) * np.exp(lag(shared + own, 15.0)),
        first_day_of_year=int(calendar[0]),
        southern=southern,
        holiday_bump=rng.normal(0.1, 0.12),
    )


def influenza(rng: Generator, days_later: float = 0.0) -> World:
    strains, variation = 2 + (rng.random() < 0.75), rng.uniform(0.7, 1.35)
    peak = rng.normal(-14, 8) + days_later
    world = _winter_waves(rng, rng.uniform(2.4, 4), strains, variation, peak, 1.0)
    return replace(world, pathogen="influenza")


def rsv(rng: Generator) -> World:
    strains, variation = int(rng.integers(1, 4)), rng.uniform(0.25, 0.8)
    world = _winter_waves(rng, rng.uniform(5, 9), strains, variation, rng.normal(-36, 14), 0.55)
    return replace(
        world,
        pathogen="rsv",
        importation=9 * world.importation,
        yearly_share=world.yearly_share and 0.5 * world.yearly_share,
        peak_share=world.peak_share / 4,
    )


def syndrome(rng: Generator) -> World:
    """Influenza-like or severe respiratory illness: influenza's wave over that of other viruses,
    which return with the schools. Surgeries shut for the holidays, and hospitals do not."""
    world, severe = influenza(rng, days_later=rng.uniform(0, 18)), rng.random() < 0.4
    places = len(world.pools)
    seasonal = np.arange(MIDSUMMER, MIDSUMMER + DAYS, dtype=np.float64)

    def by_place(sd: float) -> Floats:
        return np.exp(rng.normal(0, sd, (places, 1)))

    season = (
        wave(seasonal, rng.normal(18, 14))
        - rng.uniform(0, 0.8) * bump(seasonal, rng.normal(218, 8), 22)
        + rng.uniform(0, 0.5) * bump(seasonal, rng.normal(275, 8), 20)
    )
    others = (
        (rng.uniform(0.25, 0.5) if severe else rng.uniform(0.35, 1.0)) * by_place(0.35) * season
        + lag(wander(rng, (1, DAYS), log_uniform(rng, 0.06, 0.2), 60), 10.0) / (1 + 0.4 * severe)
        + lag(wander(rng, (places, DAYS), log_uniform(rng, 0.05, 0.25), 90), 8.0) / (1 + severe)
    )
    size = log_uniform(rng, 2.5, 10) * by_place(0.5) if severe else by_place(1.2) * 0.9
    # Age groups keep closer in step than states, and countries less.
    apart = rng.uniform(0.3, 1) if severe else rng.uniform(1, 1.5)
    return replace(
        world,
        forces=world.forces._replace(
            local_sd=world.forces.local_sd * apart,
            flutter_sd=world.forces.flutter_sd * min(apart, 1),
        ),
        background=size * np.exp(others),
        yearly_share=None,
        signal="admissions" if severe else one_of(rng, rate=60, share=22, cases=18),
        reporting=reported_share(rng, *((-5.0, 0.9) if severe else (-5.5, 1.2))),
        peak_share=log_uniform(rng, 0.03, 0.2),
        pathogen="influenza" if rng.random() < (0.15 if severe else 0.8) else None,
        holiday_bump=rng.normal(0.03, 0.08) if severe else rng.normal(-0.25, 0.15),
        holiday_spread=0.18 if severe else 0.35,
    )


def other_seasonal(rng: Generator) -> World:
    peak = rng.normal(10, 35) if rng.random() < 0.5 else rng.uniform(0, YEAR_DAYS)
    pace = rng.uniform(0.5, 1.1)
    world = _winter_waves(rng, log_uniform(rng, 2, 9), 2, rng.uniform(0.3, 1.5), peak, pace)
    return replace(
        world,
        yearly_share=None,
        signal="cases" if world.signal == "admissions" and rng.random() < 0.8 else world.signal,
        background=log_uniform(rng, 0.003, 3),
        holiday_bump=rng.normal(-0.1, 0.2),
    )


def _endemic(rng: Generator, generation_days: float, immune_days: float, growth: Floats) -> World:
    """Waning immunity and now and then a variant that escapes it."""
    _, calendar, southern = _calendar(rng)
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
    seasonal, calendar, _ = _calendar(rng)
    shift, size = _by_season(rng.normal(0, 1, (4, YEARS))).reshape(2, 2, DAYS)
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
    seasonal, calendar, southern = _calendar(rng)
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
    _, calendar, southern = _calendar(rng)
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
    _, calendar, southern = _calendar(rng)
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

"""Worlds with a wave or two at much the same time each year."""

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
from epiwhatif.networks.forecaster.simulation.worlds import World
from epiwhatif.networks.forecaster.simulation.years import (
    DAYS,
    MIDSUMMER,
    REPORTED,
    YEARS,
    by_season,
    draw_calendar,
)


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
    seasonal, calendar, southern = draw_calendar(rng)

    def yearly(sd: float) -> Floats:
        return by_season(rng.normal(0, sd * variation, (strains, YEARS)))

    rank, pause = np.arange(strains)[:, None], _pause(rng)
    late = by_season(rng.normal(0, 17 * variation, (1, YEARS))) + yearly(17)
    peaks = peak + late + np.array([0, 22, 62])[rank]  # The third is a spring wave.
    growth = (
        pace * (rng.uniform(0.05, 0.076) * wave(seasonal, peaks) + rng.normal(0.012, 0.004))
        - 0.007 * rank
        + yearly(0.0055)
        - rng.uniform(0.03, 0.09) * pause
        - 0.04 * by_season(np.where(rng.random((1, YEARS)) < 0.015, 1.0, 0))  # No season comes.
        + rng.uniform(0.008, 0.034) * variation * bump(seasonal, rng.normal(350, 4), 10)
        - sometimes(rng, 0.9, rng.uniform(0.035, 0.115) * variation)
        * np.exp(yearly(0.3)[:1])
        * bump(calendar, rng.normal(364, 2.5), rng.uniform(4, 7))
        # Term starts again, and the spring cuts short a season that came late.
        + pace * rng.uniform(0, 0.028) * variation * bump(seasonal, rng.normal(19, 4), 9)
        - pace * rng.uniform(0.01, 0.05) * bump(seasonal, peak + rng.normal(88, 8), 24)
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
    # Another virus has a wave of its own each year, and some places or ages feel it most.
    when, height = by_season(rng.normal(0, 1, (2, YEARS)))
    second = np.exp(0.5 * height) * bump(seasonal - 22 * when, rng.normal(355, 20), 28)
    # Schools break up at Christmas, in February, at Easter and in the autumn.
    breaks = bump(seasonal, rng.normal(1, 3), 9) + sum(
        rng.uniform(0, 0.6) * bump(seasonal, rng.normal(day, 10), 7) for day in (55, 105, 300)
    )
    others = (
        np.log1p(sometimes(rng, 0.7, log_uniform(rng, 0.1, 0.6)) * by_place(0.8) * second)
        - sometimes(rng, 0.7, rng.uniform(0.03, 0.2)) * by_place(0.7) * breaks
        + (rng.uniform(0.2, 0.45) if severe else rng.uniform(0.35, 1.0)) * by_place(0.35) * season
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

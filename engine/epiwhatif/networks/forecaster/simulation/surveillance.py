"""How a simulated world's infections become the counts in a file."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from epiwhatif.core.arrays import Floats
from epiwhatif.core.quantity import Quantity
from epiwhatif.epidemic.observation import draw_counts
from epiwhatif.networks.forecaster.simulation.chance import (
    bump,
    lag,
    log_uniform,
    one_of,
    sometimes,
    wander,
)
from epiwhatif.networks.forecaster.simulation.worlds import World


@dataclass(frozen=True, kw_only=True)
class Record:
    """Arrays have a row a place. Rates and shares are in the counts that lie behind them."""

    expected: Floats  # by week, before the noise that a forecast adds itself
    dispersion: Floats  # of that noise, by week
    weekly: Floats  # NaN where nothing was reported
    daily: Floats | None
    ceiling: Floats  # the count that stands for a share of 1; NaN for other signals


def record(world: World, infections: Floats, daily: bool, rng: Generator) -> Record:
    places, days = infections.shape
    delay_days = sometimes(rng, 0.3 if world.textbook else 0.9, rng.uniform(1, 9))
    delay_days += 12 * (world.signal == "deaths")
    rate = _reports(world, infections, delay_days)
    if world.emerging and not world.textbook and rng.random() < 0.3:
        # Testing that cannot keep up flattens the peak.
        capacity = log_uniform(rng, 0.15, 1.5) * rate.max(axis=1, keepdims=True) + 10
        rate /= np.hypot(1, rate / capacity)
    ceiling = np.full((places, 1), np.nan)
    if world.signal == "share":
        peaks = np.quantile(rate[:, ::7], 0.97, axis=1, keepdims=True) + 1e-9
        ceiling = peaks / world.peak_share * rng.lognormal(0, 0.25, (places, 1))
        rate /= 1 + rate / ceiling
    if not world.textbook:
        rate *= np.exp(_ascertainment(world, places, days, rng))
        if world.emerging and rng.random() < 0.5:
            rate *= np.exp(_batches(rate, rng))
    spread = np.exp(rng.normal(0, 0.6, (places, 1)))
    # Cases come in households and batches, so small counts vary more than Poisson's too.
    clumping = 0.0 if world.textbook else sometimes(rng, 0.7, log_uniform(rng, 0.1, 2.2)) * spread
    if daily:
        size = log_uniform(rng, *((5, 3000) if world.textbook else (3, 300))) * spread
        counts = _daily_counts(rate, size, clumping, world.textbook or world.by_onset, rng)
        expected, weekly = by_week(rate), by_week(counts)
    else:
        size = log_uniform(rng, *_sizes(world, rng)) * spread
        expected = by_week(rate)
        counts, weekly = None, _noisy(expected, size, clumping, rng)
        if not world.textbook:
            slips = rng.random(weekly.shape) < log_uniform(rng, 0.001, 0.02)
            weekly[slips] = np.round(weekly[slips] * np.exp(rng.normal(-0.2, 0.6, slips.sum())))
        if not (world.textbook or world.emerging):
            _interrupt(world, weekly, rng)
    # A forecast adds the noise of counting to counts alone.
    counting = not Quantity(world.signal).is_count
    return Record(
        expected=expected,
        dispersion=1 / (1 / size + (clumping + counting) / (expected + 1)),
        weekly=weekly,
        daily=counts,
        ceiling=7 * ceiling[:, 0],
    )


def other_signal(world: World, infections: Floats, rng: Generator) -> Floats:
    """Weekly values of another signal of the same epidemic. Some have nothing to do with it."""
    places, days = infections.shape
    kind = one_of(rng, close=55, loose=30, unrelated=8, noise=7)
    delay_days = rng.uniform(0, 6) if rng.random() < 0.7 else rng.uniform(6, 25)
    rate = by_week(_reports(world, infections, delay_days)) + 1e-6
    if kind == "unrelated":
        rate = np.roll(rate, rng.integers(8, 44), axis=1)
    rate = rate / rate.mean(axis=1, keepdims=True) + sometimes(
        rng, 0.6, log_uniform(rng, 0.01, 0.4)
    )
    rate **= rng.normal(1, 0.1) * (kind != "noise")
    drift = log_uniform(rng, 0.01, 0.06) * (1 if kind == "close" else 3)
    logs = wander(rng, rate.shape, drift, 1.5) + wander(rng, rate.shape, 3 * drift, 20)
    if world.first_day_of_year is not None:
        holidays = bump(np.arange(3.0, days, 7) + world.first_day_of_year, 363, 6)
        logs += rng.normal(0.1, 0.15) * holidays
    counts = log_uniform(rng, 20, 5000) * rng.lognormal(0, 0.8, (places, 1))
    size = log_uniform(rng, *((100, 3000) if kind == "close" else (2, 100)))
    return draw_counts(rng, counts * rate * np.exp(logs), size)


def by_week(daily: Floats) -> Floats:
    return daily.reshape(len(daily), -1, 7) @ np.ones(7)


def _reports(world: World, infections: Floats, delay_days: float) -> Floats:
    rate = world.reporting * lag(lag(infections, delay_days / 2), delay_days / 2)
    return np.asarray(rate + world.background * rate.mean(axis=1, keepdims=True))


def _sizes(world: World, rng: Generator) -> tuple[float, float]:
    """The range of a weekly count's dispersion."""
    if world.signal == "wastewater":
        return 3, 60
    rough = world.emerging or rng.random() < (0.4 if world.signal == "rate" else 0.15)
    return 6 if rough else 50, 1500


def _interrupt(world: World, weekly: Floats, rng: Generator) -> None:
    """Surveillance that stops each summer, is voluntary for months, or misprints. In place."""
    places, weeks = weekly.shape
    for row in np.flatnonzero(rng.random(places) < 0.04):
        weekly[row, rng.integers(weeks) :][: rng.integers(1, 6)] *= round(log_uniform(rng, 8, 2000))
    if rng.random() < (0.6 if world.signal == "rate" else 0.08):
        summer = np.cos(2 * np.pi * (np.arange(weeks) - 2) / 52.18) > 0.45
        weekly[(rng.random((places, 1)) < rng.uniform(0.1, 0.6)) & summer] = np.nan
    if rng.random() < 0.3:
        first = 52 * rng.integers(1, 5) - rng.integers(8, 14)
        span = slice(first, first + rng.integers(15, 30))
        share = rng.beta(0.8, 0.8, (places, 1))
        weekly[:, span] = np.round(weekly[:, span] * np.where(share < 0.06, np.nan, share))


def _ascertainment(world: World, places: int, days: int, rng: Generator) -> Floats:
    """The log of the reported share over its usual value: drift, changes in testing, holidays."""
    weeks = days // 7
    rough = 1.6 if world.emerging else 1.0
    # Testing in hospitals changes less than testing of the public.
    changeable = 1.0 if world.signal in ("cases", "rate") else 0.6
    weekly = wander(rng, (places, weeks), log_uniform(rng, 0.03, 0.3), log_uniform(rng, 8, 60))
    weekly += wander(rng, (places, weeks), rough * log_uniform(rng, 0.012, 0.13), 1.5)
    weekly += wander(rng, (1, weeks), rough * log_uniform(rng, 0.008, 0.08), 1.5)
    weekly += rng.normal(0, rng.uniform(0.15, 0.4) * (not world.emerging), (places, 1))
    for rows in (places, 1):
        steps = rng.random((rows, weeks)) < sometimes(rng, 0.6, log_uniform(rng, 0.002, 0.015))
        sizes = steps * rng.normal(0, 0.4 * changeable, steps.shape)
        weekly += lag(np.cumsum(sizes, 1), rng.uniform(0, 1.5))
    change = lag(np.repeat(weekly, 7, axis=1), 1.5)
    day = np.arange(days, dtype=float)
    if world.emerging:
        change -= sometimes(rng, 0.5, rng.uniform(0, 2.5)) * np.exp(-day / log_uniform(rng, 7, 90))
    if world.first_day_of_year is not None:
        holidays = bump(day + world.first_day_of_year, 364 - 2 * (world.holiday_bump < 0), 5)
        change += rng.normal(world.holiday_bump, world.holiday_spread, (places, 1)) * holidays
    return change


def _batches(rate: Floats, rng: Generator) -> Floats:
    """Clusters found together and backlogs cleared, over days. They matter less in large counts."""
    sd = log_uniform(rng, 0.15, 0.7) * (1 + rate / 30) ** -0.3
    return sd * wander(rng, (len(rate), rate.shape[1]), 1.0, log_uniform(rng, 2, 8)) - sd**2 / 2


def _noisy(mean: Floats, size: Floats, clumping: Floats | float, rng: Generator) -> Floats:
    return draw_counts(rng, mean, 1 / (1 / size + clumping / (mean + 1)))


def _daily_counts(
    rate: Floats, size: Floats, clumping: Floats | float, steady: bool, rng: Generator
) -> Floats:
    places, days = rate.shape
    strength = sometimes(rng, 0.2 if steady else 0.9, log_uniform(rng, 0.05, 0.6))
    weekday = np.exp(strength * rng.standard_normal(7))
    first_off = rng.integers(7)
    weekday[[first_off - 1, first_off]] *= np.exp(-strength * rng.uniform(0, 3, 2))
    counts = _noisy(rate * np.tile(weekday / weekday.mean(), days // 7), size, clumping, rng)
    if steady:
        return counts
    # Days without a report, whose cases come with the next one.
    silent = rng.random((places, days)) < (0.01 + sometimes(rng, 0.15, rng.uniform(0, 0.6)))
    held = np.maximum.accumulate(np.cumsum(counts, axis=1) * ~silent, axis=1)
    return np.asarray(np.diff(held, axis=1, prepend=0))

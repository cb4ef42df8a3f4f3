"""The earlier outbreak that an analyst in a simulated world brings along. Some are no guide."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.quantity import Quantity
from epiwhatif.epidemic.compiled import kernel
from epiwhatif.networks.forecaster.inputs import EARLIER_WEEKS, same_week
from epiwhatif.networks.forecaster.network import WEEKS_AHEAD
from epiwhatif.networks.forecaster.simulation.chance import log_uniform
from epiwhatif.networks.forecaster.simulation.moments import SETTLING_WEEKS, Moments
from epiwhatif.networks.forecaster.simulation.surveillance import Record, record
from epiwhatif.networks.forecaster.simulation.worlds import World, live

UNRELATED_SHARE = 0.25


class Earlier(NamedTuple):
    """A row an example, all NaN where it has none. The facts are those of `Context`."""

    weekly: Floats
    log_size: Floats
    same_signal: Floats
    same_week: Floats


def earlier_outbreaks(
    world: World,
    seen: Record,
    moments: Moments,
    unrelated: tuple[World, Record] | None,
    rng: Generator,
) -> tuple[Moments, Earlier]:
    """Also the moments, since those who bring an earlier outbreak have little of the new one."""
    count = len(moments.now)
    found = Earlier(np.full((count, EARLIER_WEEKS), np.nan), *np.full((3, count), np.nan))
    rows = np.flatnonzero(rng.random(count) < (0.4 if rng.random() < 0.25 else 0))
    if not len(rows):
        return moments, found
    if not world.emerging:
        moments = _early_in_a_wave(seen, moments, rows, rng)
    place, now = moments.place[rows], moments.now[rows]
    source, its, year = world, seen, np.maximum(now // 52 - rng.choice([1, 1, 1, 2]), 0)
    if unrelated and rng.random() < UNRELATED_SHARE:
        source, its = unrelated
        year = np.minimum(year, its.weekly.shape[1] // 52 - 1)
    elif world.emerging:
        source = _elsewhere(world, rng)
        its = record(source, live(source, rng).infections, False, rng)
    else:
        year = np.where(now < 52, 2, year)
    elsewhere = (source is not world) | (rng.random(len(rows)) < 0.25)
    where = np.where(elsewhere, rng.integers(len(its.weekly), size=len(rows)), place)
    for row, at, start in zip(rows, where, 0 * year if source.emerging else 52 * year, strict=True):
        skipped, weeks = _one_wave(its.weekly[at, start : start + 52], rng)
        # Nobody brings a year in which the season never came.
        if len(weeks) < 4 or np.nanmax(weeks) < its.expected[at].max() / 20 * (not source.emerging):
            continue
        found.weekly[row, : len(weeks)] = weeks
        found.same_signal[row] = source.signal == world.signal
        if Quantity(source.signal).is_count and Quantity(world.signal).is_count:
            size = source.populations[at] / world.populations[moments.place[row]]
            found.log_size[row] = np.log(size) if rng.random() < 0.8 else np.nan
        if source.first_day_of_year is not None and world.first_day_of_year is not None:
            apart = (world.first_day_of_year - source.first_day_of_year) / 7
            week = apart + moments.now[row] - 1 - start - skipped
            found.same_week[row] = same_week(week) if rng.random() < 0.9 else np.nan
    return moments, found


def _early_in_a_wave(seen: Record, moments: Moments, rows: Ints, rng: Generator) -> Moments:
    """Their series are short, and mostly begin as a year's wave does."""
    first, now = moments.first.copy(), moments.now.copy()
    for row in rows:
        weekly, year = seen.weekly[moments.place[row]], 52 * max(now[row] // 52, 1)
        weeks = int(log_uniform(rng, 3, 20))
        later = year + _one_wave(weekly[year : year + 52], rng)[0] + weeks
        if rng.random() < 0.7 and later <= len(weekly) - WEEKS_AHEAD and weekly[later - 1] >= 0:
            now[row] = later
        first[row] = max(now[row] - weeks, SETTLING_WEEKS)
    return moments._replace(first=first, now=now)


def _elsewhere(world: World, rng: Generator) -> World:
    """The same disease, among other people at another time."""
    size = rng.lognormal(0, 0.8)
    return replace(
        world,
        pools=np.maximum(world.pools * size, 30),
        pool_share=min(world.pool_share * rng.lognormal(0, 0.3), 1),
        log_r=world.log_r * rng.lognormal(0, 0.2),
        start_incidence=world.start_incidence / size * rng.lognormal(0, 0.5),
        reporting=min(world.reporting * rng.lognormal(0, 0.3), 1),
        first_day_of_year=int(rng.integers(365)),
    )


@kernel
def _one_wave(weeks: Floats, rng: Generator) -> tuple[int, Floats]:
    """The weeks that someone would keep of a year, and how many they left off its start."""
    counts = np.nan_to_num(weeks)
    peak = int(counts.argmax())
    if counts[peak] < 5:
        return 0, weeks[:0]
    quiet = counts <= counts[peak] * max(rng.uniform(-0.02, 0.12), 0)
    before, after = np.flatnonzero(quiet[:peak]), np.flatnonzero(quiet[peak:])
    start = before[-1] + 1 if len(before) else 0
    stop = peak + after[0] + rng.integers(0, 6) if len(after) else len(weeks)
    return int(start), weeks[start : min(stop, max(start + rng.integers(20, 70), peak + 3))]

"""When an analyst in a simulated world asks for a forecast, and how much past they have."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from epiwhatif.core.arrays import Ints
from epiwhatif.networks.forecaster.network import WEEKS_AHEAD
from epiwhatif.networks.forecaster.simulation.surveillance import Record
from epiwhatif.networks.forecaster.simulation.worlds import World

SETTLING_WEEKS = 26


class Moments(NamedTuple):
    """Each example sees the weeks from `first` up to `now` of one place."""

    place: Ints
    first: Ints
    now: Ints


def choose_moments(world: World, seen: Record, wanted: int, rng: Generator) -> Moments:
    place = rng.integers(len(seen.weekly), size=wanted)
    last = seen.weekly.shape[1] - WEEKS_AHEAD
    least = 2 if seen.daily is None else 1
    if world.emerging:
        so_far = np.cumsum(seen.weekly, axis=1)[place]
        noticed = (so_far < np.exp(rng.uniform(0, 2.5, (wanted, 1)))).sum(axis=1)
        first = noticed * (rng.random(wanted) < 0.8)
        # Nobody asks for forecasts long after an outbreak has ended.
        over = (so_far < 0.995 * so_far[:, -1:]).sum(axis=1) + 6
        span = (np.minimum(over, last) - noticed - least).clip(0)
        # The first months of a long epidemic matter more than their share of its weeks.
        # In one that lasts for years they matter less, since other worlds have them.
        early = 14 + span**2 / 300
        later = early * ((1 + span / early) ** rng.random(wanted) - 1)
        now = noticed + least + later.astype(np.int64)
    else:
        first = np.full(wanted, SETTLING_WEEKS)
        # Most files hold years of history, and most questions come in the busy months.
        tries = last - ((last - SETTLING_WEEKS - least) * rng.random((2, wanted)) ** 1.3).astype(
            int
        )
        busier = seen.expected[place, tries[1] + 2] > seen.expected[place, tries[0] + 2]
        now = np.where(busier & (rng.random(wanted) < 0.5), tries[1], tries[0])
    kept = np.exp(rng.uniform(math.log(least), math.log(150), wanted)).astype(np.int64).clip(least)
    cut = rng.random(wanted) < (0.2 if world.emerging else 0.4)
    first = np.where(cut, np.maximum(first, now - kept), first)
    reported = np.isfinite(seen.weekly[place, np.minimum(now, last) - 1])
    return Moments(*(column[(now <= last) & reported] for column in (place, first, now)))

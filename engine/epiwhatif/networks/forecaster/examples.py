"""Training examples: what an analyst would have had on one day of a world, and what came next."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from epiwhatif.core.arrays import Floats
from epiwhatif.core.quantity import SIGNALS, Quantity
from epiwhatif.networks.forecaster.inputs import (
    COUNT_OFFSET,
    INPUTS,
    OTHER_SIGNALS,
    PATHOGENS,
    Context,
)
from epiwhatif.networks.forecaster.network import (
    DEPLETION_WEEKS_BACK,
    LOG_DISPERSION_CENTRE,
    RESTRAINT_WEEKS,
    WEEKS_AHEAD,
    Array,
    curve_facts,
    timeline,
)
from epiwhatif.networks.forecaster.simulation.earlier import Earlier, earlier_outbreaks
from epiwhatif.networks.forecaster.simulation.families import FAMILIES
from epiwhatif.networks.forecaster.simulation.moments import Moments, choose_moments
from epiwhatif.networks.forecaster.simulation.sights import Files, describe_all
from epiwhatif.networks.forecaster.simulation.surveillance import (
    Record,
    by_week,
    other_signal,
    record,
)
from epiwhatif.networks.forecaster.simulation.worlds import (
    History,
    World,
    live,
    with_usual_counts,
)


class Examples(NamedTuple):
    """A row an example. The targets are those of `network`."""

    inputs: Array
    curves: Array  # log expected count of each week, less the level
    log_dispersion: Array  # NaN for daily records
    facts: Array
    log_depletion: Array
    forcing: Array
    restraint: Array


def simulate_examples(rng: Generator, least: int) -> Examples:
    shares = np.cumsum([family.weight / family.examples for family in FAMILIES])
    batches: list[Examples] = []
    made, unrelated = 0, None
    while made < least:
        family = FAMILIES[np.searchsorted(shares, rng.random() * shares[-1])]
        world = family.draw(rng)
        history = live(world, rng)
        world = with_usual_counts(world, history)
        seen = record(world, history.infections, rng.random() < family.daily_share, rng)
        moments = choose_moments(world, seen, family.examples, rng)
        moments, earlier = earlier_outbreaks(world, seen, moments, unrelated, rng)
        batches.append(_examples(world, history, seen, moments, earlier, rng))
        made, unrelated = made + len(moments.now), (world, seen)
    return Examples(*(np.concatenate(column) for column in zip(*batches, strict=True)))


def _examples(
    world: World, history: History, seen: Record, moments: Moments, earlier: Earlier, rng: Generator
) -> Examples:
    count, place = len(moments.now), moments.place[:, None]
    signals = (rng.random() < 0.3) * (1 + (rng.random() < 0.3) * (OTHER_SIGNALS - 1))
    others = [other_signal(world, history.infections, rng) for _ in range(signals)]
    files = Files(
        weekly=seen.weekly,
        daily=np.empty((len(seen.weekly), 0)) if seen.daily is None else seen.daily,
        others=np.array(others).reshape(signals, *seen.weekly.shape),
        earlier=earlier.weekly,
        is_count=Quantity(world.signal).is_count,
        usual_shortfall=_usual_shortfall(world, seen, rng),
    )
    inputs: Array = np.empty((count, INPUTS), np.float32)
    levels, scales = np.empty((2, count, 1))
    contexts = _contexts(world, history, seen, moments, earlier, rng)
    describe_all(files, moments, contexts, rng, inputs, levels[:, 0], scales[:, 0])
    expected = seen.expected[place, moments.now[:, None] + np.arange(-1, WEEKS_AHEAD)]
    curves = (np.log(expected * scales + COUNT_OFFSET) - levels).clip(-12, 12)
    dispersion = np.log(seen.dispersion[moments.place, moments.now + 1]).clip(-1, 7)
    generation = np.full(count, math.log(world.forces.generation_days))
    # Drawn curves are never as regular as simulated ones, so the causes must not rest on that.
    blurred = curves + 0.06 * rng.standard_normal(curves.shape, np.float32)
    columns = (
        inputs,
        curves,
        dispersion - LOG_DISPERSION_CENTRE if seen.daily is None else np.full(count, np.nan),
        curve_facts(blurred, generation),
        _log_depletion(world, history, moments),
        _forcing(history, moments),
        _restraint(history, moments),
    )
    return Examples(*(column.astype(np.float16) for column in columns))


def _usual_shortfall(world: World, seen: Record, rng: Generator) -> float:
    """Of the last week, in logs, where nobody has corrected it."""
    chance = 0.0 if world.textbook else 0.2 if world.emerging or seen.daily is not None else 0.75
    return math.exp(rng.normal(math.log(0.04), 0.6)) * (rng.random() < chance)


def _log_depletion(world: World, history: History, moments: Moments) -> Floats:
    so_far = np.cumsum(by_week(history.depletion), axis=1)
    first = np.maximum(moments.now - DEPLETION_WEEKS_BACK, moments.first) - 1
    before = so_far[moments.place, first] * (first >= 0)
    fall = so_far[moments.place, moments.now + WEEKS_AHEAD - 1] - before
    return np.asarray(np.log(fall / (1 + np.mean(world.background)) + 1e-4).clip(max=2))


def _forcing(history: History, moments: Moments) -> Floats:
    weeks = moments.now[:, None] + np.arange(-DEPLETION_WEEKS_BACK, WEEKS_AHEAD)
    rows = moments.place[:, None], weeks.clip(0)
    weekly = by_week(history.infections)[rows] * (weeks >= moments.first[:, None]) + 1e-9
    weights, come = timeline(weekly.astype(np.float32))
    come -= (weights * come).sum(axis=1, keepdims=True)
    slope = (weights * come * by_week(history.log_r)[rows] / 7).sum(axis=1)
    return np.asarray(slope / ((weights * come**2).sum(axis=1) + 1e-3)).clip(-4, 4)


def _restraint(history: History, moments: Moments) -> Floats:
    today = 7 * moments.now - 1
    later = history.restraint[0, today[:, None] + 7 * np.array(RESTRAINT_WEEKS)]
    return np.asarray((later - history.restraint[:, today].max(axis=0)[:, None]).clip(0, 3))


def _contexts(
    world: World, history: History, seen: Record, moments: Moments, earlier: Earlier, rng: Generator
) -> Floats:
    """A row of Context an example. Each fact is often withheld, and otherwise told roughly."""
    count, is_count = len(moments.now), Quantity(world.signal).is_count

    def told(chance: Floats | float, truth: Floats | float) -> Floats:
        return np.where(rng.random(count) < chance, truth, np.nan)

    def roughly(
        chance: Floats | float, truth: Floats | float, low: float, high: float
    ) -> list[Floats]:
        sd = told(chance, np.exp(rng.uniform(math.log(low), math.log(high), count)))
        # Users' priors are sometimes wrong by far more than they say.
        return [truth + sd * rng.standard_t(4, count), sd]

    start = moments.place, 7 * moments.first
    day = np.nan if world.first_day_of_year is None else world.first_day_of_year
    named = PATHOGENS.index(world.pathogen) if world.pathogen else np.nan
    if world.pathogen is None and world.forces.generation_days < 9 and rng.random() < 0.1:
        named = int(rng.integers(len(PATHOGENS)))
    # Someone who names one thing tends to name the others.
    keen = np.where(rng.random(count) < 0.6, 0.92, 0.25)
    seasonless = world.emerging and not (world.textbook and np.ptp(world.log_r))
    pathogen, day_of_year = told(keen, named), told(keen * (0.35 if seasonless else 1), day)
    # A count whose column has no telling name passes for cases.
    signal = SIGNALS.index(world.signal) * (rng.random(count) < (0.8 if is_count else 1))
    late = told(0.0 if world.textbook else 0.4, np.exp(rng.uniform(-4.3, -1.1, count)))
    susceptible = np.log(world.pool_share * history.susceptible[start] + 1e-4)
    columns = [
        (day_of_year + 7 * moments.now - 1) % 365.25,
        world.southern * np.isfinite(day_of_year),
        pathogen,
        signal,
        np.log(seen.ceiling[moments.place]),
        told(0.72 * is_count, np.log(world.populations[moments.place])),
        *roughly(
            np.where(np.isnan(pathogen), 0.3, 0.95),
            math.log(world.forces.generation_days),
            0.05,
            0.7,
        ),
        *roughly(0.15 * is_count, math.log(world.reporting), 0.05, 1.2),
        *roughly(0.15, susceptible, 0.05, 0.8),
        *roughly(0.15 if world.emerging else 0.02, history.log_rt[start].clip(-2), 0.05, 0.8),
        late,
        late * rng.uniform(0.2, 0.7, count),
        told(0.6 * (len(world.populations) > 1), len(world.populations)),
        earlier.log_size,
        earlier.same_signal,
        earlier.same_week,
        np.full(count, Context().steps_per_year),
    ]
    return np.column_stack(columns)

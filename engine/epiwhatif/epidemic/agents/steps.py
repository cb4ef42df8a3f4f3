"""The agent-based SIR and SEIR model, a day at a time. A sigma of 0 means SIR.

Each day a susceptible person meets k ~ Binomial(infectious, contact rate / population) infectious
people and is infected with probability kp / (1 - p + kp), where contact rate × p = beta. Gamma,
sigma and waning are daily probabilities. People are interchangeable, so counts of them are enough.

Each random number is a function of (key, day, stream) and goes through an inverse distribution
function, so two scenarios with one key differ by their measures and not by chance. Draws go
through in the blocks of `binomial`, and none affects its neighbours.
"""

import math

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.epidemic.binomial import (
    CHANCE,
    COUNT,
    FIRST_FREE,
    LANES,
    LEVEL,
    PEOPLE,
    binomial_quantiles,
)
from epiwhatif.epidemic.compiled import inlined, kernel
from epiwhatif.epidemic.vector_math import exp, expm1, log1p

_OFFSETS = range(FIRST_FREE, FIRST_FREE + 15 * LANES, LANES)
S, E, I, NEW, _MASS, _ODDS, _MEAN_MET = _OFFSETS[:7]  # noqa: E741
BETA, GAMMA, SIGMA, WANING, IMPORTATION, PROBABILITY, POPULATION, END = _OFFSETS[7:]
INFECTIONS, ONSETS, RECOVERIES, WANED = range(4)
FIRST_FREE_STREAM = 4
"""Callers may use the streams from here up to STREAMS - 1."""
STREAMS = 16

# Among so many, a binomial count is a Poisson count.
_COUNTLESS = 1e30


@inlined
def _scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def uniform(key: int, day: int, stream: int) -> float:
    """A number strictly between 0 and 1 that depends on the arguments alone."""
    counter = np.uint64(day * STREAMS + stream + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = _scramble(_scramble(np.uint64(key)) + counter)
    return (float(np.int64(bits >> np.uint64(12))) + 0.5) * 2.0**-52


@inlined
def lane_draws(order: Ints, first: int) -> Ints:
    """The draws of a block. Spare lanes repeat the last."""
    draws = np.empty(LANES, np.int64)
    for k in range(LANES):
        draws[k] = order[min(first + k, len(order) - 1)]
    return draws


@kernel
def advance_agents(block: Floats, keys: Ints, day: int) -> None:
    """One day of the model in `dynamics`, for whole numbers of people. NEW gets its infections.

    A change in beta changes the contact rate. A PROBABILITY of 1 gives the usual chain-binomial
    model, whose risk is 1 - exp(-beta * I / N). With an infinite population, S is a fixed share.
    """
    infection_risks(block)
    for k in range(LANES):
        s, risk, population = block[S + k], block[CHANCE + k], block[POPULATION + k]
        risk -= (1 - risk) * expm1(-block[IMPORTATION + k] / population)
        mean = (block[BETA + k] * block[I + k] + block[IMPORTATION + k]) * s
        block[PEOPLE + k] = s if population < math.inf else _COUNTLESS
        block[CHANCE + k] = risk if population < math.inf else mean / _COUNTLESS
    draw_people(block, keys, day, INFECTIONS)
    for k in range(LANES):
        s, population = block[S + k], block[POPULATION + k]
        immune = np.floor(population - s - block[E + k] - block[I + k])
        block[NEW + k] = block[COUNT + k]
        block[S + k] = s - block[COUNT + k] if population < math.inf else s
        block[PEOPLE + k] = immune if population < math.inf else 0.0
        block[CHANCE + k] = block[WANING + k]
    draw_people(block, keys, day, WANED)
    for k in range(LANES):
        block[S + k] += block[COUNT + k]
        block[PEOPLE + k], block[CHANCE + k] = block[I + k], block[GAMMA + k]
    draw_people(block, keys, day, RECOVERIES)
    for k in range(LANES):
        block[I + k] -= block[COUNT + k]
        block[PEOPLE + k], block[CHANCE + k] = block[E + k], block[SIGMA + k]
    draw_people(block, keys, day, ONSETS)
    for k in range(LANES):
        new, onsets = block[NEW + k], block[COUNT + k]
        onsets = onsets if block[SIGMA + k] > 0 else new
        block[E + k] += new - onsets
        block[I + k] += onsets


@kernel
def draw_people(block: Floats, keys: Ints, day: int, stream: int) -> None:
    """COUNT gets how many PEOPLE a CHANCE befalls, by the random number of this day and stream."""
    possible = False
    for k in range(LANES):
        block[COUNT + k] = 0.0
        possible |= block[PEOPLE + k] * block[CHANCE + k] > 0
    if possible:
        for k in range(LANES):
            block[LEVEL + k] = uniform(keys[k], day, stream)
        binomial_quantiles(block)


@kernel
def infection_risks(block: Floats) -> None:
    """CHANCE gets the chance that one susceptible person is infected in a day."""
    unfinished = False
    for k in range(LANES):
        infectious, p = block[I + k], block[PROBABILITY + k]
        meeting = min(block[BETA + k] / (p * block[POPULATION + k]), 1.0)
        block[_MEAN_MET + k] = mean = infectious * meeting
        log_meets_none = infectious * log1p(-meeting)
        barely_varies = (meeting == 1) | (mean > 200)
        summed = (mean > 0) & (p < 1) & (not barely_varies)
        risk = mean * p / (1 - p + mean * p) if barely_varies else -expm1(log_meets_none)
        block[CHANCE + k] = risk if (mean > 0) & (not summed) else 0.0
        block[_MASS + k] = exp(log_meets_none) if summed else 0.0
        block[_ODDS + k] = meeting / (1 - meeting) if summed else 0.0
        unfinished |= summed
    met = 0.0
    while unfinished:
        met += 1
        unfinished, inverse = False, 1 / met
        for k in range(LANES):
            p = block[PROBABILITY + k]
            mass = block[_MASS + k] * (block[I + k] - met + 1) * block[_ODDS + k] * inverse
            block[CHANCE + k] += mass * met * p / (1 - p + met * p)
            more = (mass > 0) & ((met < block[_MEAN_MET + k]) | (mass > 1e-6 * block[CHANCE + k]))
            block[_MASS + k] = mass if more else 0.0
            unfinished |= more


@inlined
def whole_people(people: float, u: float) -> float:
    """Round up or down at random, keeping the mean."""
    return float(np.floor(people + u))

"""The agent model's likelihood, from a filter that follows the mean and covariance of its state.

The state is (S, E, I, C), where C is the infections of the current period. A day moves it as in
an extended Kalman filter. A count updates C as a gamma variable, which stays positive when counts
are small, and the rest by regression on C (West, Harrison and Migon's linear Bayes step).

Draws go through in blocks: a flat array of rows of LANES numbers, which the compiler vectorises.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.epidemic.agents.contacts import stack_contacts
from epiwhatif.epidemic.agents.runs import first_state, stack_rates
from epiwhatif.epidemic.compiled import inlined, kernel
from epiwhatif.epidemic.observation import (
    LEAST_MEAN,
    log_probability_by_dispersion,
    log_probability_by_mean,
)
from epiwhatif.epidemic.vector_math import log_gamma

Vector = tuple[float, float, float, float]
LANES = 32
BETA, GAMMA, SIGMA, WANING, IMPORTATION, PROBABILITY, POPULATION, REPORTING, DISPERSION = range(9)
FIRST_CHANGE, CONTACT_NOISE, DAY = 9, 13, 14  # The rows of `stack_contacts`, then the clock.
# The state's mean, then the rows of its covariance, each four rows of a block.
MEAN, WITH_S, WITH_E, WITH_I, WITH_C = range(15, 35, 4)
BY_S, BY_I, COUNT, EXPECTED, SIZE, SHIFT, SHRINK, LOG_LIKELIHOOD, ROWS = range(35, 44)


class Reports(NamedTuple):
    """Count k covers the days `start[k]` to `stop[k] - 1`, with `share[k]` of their reports."""

    start: Ints
    stop: Ints
    share: Floats
    counts: Floats
    """(periods, 1), or (periods, draws) where each draw has counts of its own."""


class Filtered(NamedTuple):
    log_likelihood: Floats
    """Up to a term that depends on the counts alone."""
    expected: Floats
    """(periods, draws): each count's mean, given those before it. Empty unless asked for."""
    size: Floats
    """The negative-binomial size that goes with each mean."""


def starting_rows(parameters: Mapping[str, Floats], population: Floats | float) -> Floats:
    """(rows, draws): the top rows of the blocks, before the first day."""
    people = np.full(len(parameters["beta"]), population, float)
    observation = [people, parameters["reporting"], parameters["dispersion"]]
    contacts = [*stack_contacts(parameters), np.zeros(len(people))]
    state = first_state(parameters, population).T
    return np.vstack([stack_rates(parameters), observation, contacts, state])


def run_filter(
    parameters: Mapping[str, Floats],
    population: Floats | float,
    reports: Reports,
    *,
    predictions: bool = False,
) -> Filtered:
    draws, periods = len(parameters["beta"]), len(reports.start) if predictions else 0
    result = Filtered(np.empty(draws), *np.empty((2, periods, draws)))
    _filter(starting_rows(parameters, population), reports, *result)
    return result


@kernel
def _filter(
    rows: Floats, reports: Reports, log_likelihood: Floats, expected: Floats, size: Floats
) -> None:
    for first in range(0, rows.shape[1], LANES):
        block, day = new_block(rows, first), 0
        lanes = min(LANES, rows.shape[1] - first)
        for period in range(len(reports.start)):
            while day < reports.stop[period]:
                predict_day(block, day == reports.start[period])
                day += 1
            observe(block, reports, period, first)
            for lane in range(lanes if len(expected) else 0):
                expected[period, first + lane] = block[EXPECTED * LANES + lane]
                size[period, first + lane] = block[SIZE * LANES + lane]
        for lane in range(lanes):
            log_likelihood[first + lane] = block[LOG_LIKELIHOOD * LANES + lane]


@kernel
def new_block(rows: Floats, first: int) -> Floats:
    """Lanes past the last draw repeat it."""
    block = np.zeros(ROWS * LANES)
    for row in range(len(rows)):
        for lane in range(LANES):
            block[row * LANES + lane] = rows[row, min(first + lane, rows.shape[1] - 1)]
    return block


@inlined
def get(block: Floats, row: int, lane: int) -> Vector:
    at = row * LANES + lane
    return block[at], block[at + LANES], block[at + 2 * LANES], block[at + 3 * LANES]


@inlined
def _put(block: Floats, row: int, lane: int, values: Vector) -> None:
    at = row * LANES + lane
    block[at], block[at + LANES], block[at + 2 * LANES], block[at + 3 * LANES] = values


@inlined
def _add(a: Vector, times: float, b: Vector) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2], a[3] + times * b[3]


@inlined
def smooth_risk(x: float, p: float) -> tuple[float, float]:
    """`agents.infection_risks` at x = beta × I / N, as a continued fraction, and its slope in x."""
    a = 1 / (1 + p)
    b = a / (1 + 2 * p)
    inverse = 1 / (1 + x * (a + b + b * x))
    risk = x * (1 + b * x) * inverse
    slope = (1 + 2 * b * x - risk * (a + b + 2 * b * x)) * inverse
    return min(risk, 1.0), slope if risk < 1 else 0.0


@inlined
def moved(v: Vector, block: Floats, lane: int, carry: float) -> Vector:
    """What a day makes of a small change `v` in the state. `carry` is 0 as a period starts."""
    _, gamma, sigma, waning = get(block, BETA, lane)
    new = block[BY_S * LANES + lane] * v[0] + block[BY_I * LANES + lane] * v[2]
    onsets = sigma * v[1] if sigma > 0 else new
    s = v[0] - new - waning * (v[0] + v[1] + v[2])
    return s, v[1] + new - onsets, v[2] + onsets - gamma * v[2], carry * v[3] + new


@kernel
def predict_day(block: Floats, period_starts: bool) -> None:
    carry = 0.0 if period_starts else 1.0
    for lane in range(LANES):
        beta, gamma, sigma, waning = get(block, BETA, lane)
        importation, p, population, _ = get(block, IMPORTATION, lane)
        s, e, i, c = get(block, MEAN, lane)
        first_day, first, second_day, second = get(block, FIRST_CHANGE, lane)
        block[DAY * LANES + lane] = day = block[DAY * LANES + lane] + 1
        beta *= 1 + (first - 1) * min(max(day - first_day, 0.0), 1.0)
        beta *= 1 + (second - 1) * min(max(day - second_day, 0.0), 1.0)
        per_person = 1 / population
        risk, slope = smooth_risk((beta * i + importation) * per_person, p)
        block[BY_S * LANES + lane], block[BY_I * LANES + lane] = risk, s * slope * beta * per_person
        new, waned = s * risk, waning * (population - s - e - i)
        onsets = sigma * e if sigma > 0 else new
        mean = (s - new + waned, e + new - onsets, i + onsets - gamma * i, carry * c + new)
        _put(block, MEAN, lane, mean)
        ps = moved(get(block, WITH_S, lane), block, lane, carry)
        pe = moved(get(block, WITH_E, lane), block, lane, carry)
        pi = moved(get(block, WITH_I, lane), block, lane, carry)
        pc = moved(get(block, WITH_C, lane), block, lane, carry)
        # Each flow is binomial, and its variance goes to both of the compartments that it joins.
        infection, onset = new * (1 - risk), sigma * (1 - sigma) * e
        infection += (s * slope * beta * i * per_person * block[CONTACT_NOISE * LANES + lane]) ** 2
        to_e = infection if sigma > 0 else 0.0
        to_i = infection - to_e
        noise_s = (infection + waned, -to_e, -to_i, -infection)
        noise_e = (-to_e, to_e + onset, -onset, to_e)
        noise_i = (-to_i, -onset, to_i + onset + gamma * (1 - gamma) * i, to_i)
        noise_c = (-infection, to_e, to_i, infection)
        with_s = moved((ps[0], pe[0], pi[0], pc[0]), block, lane, carry)
        with_e = moved((ps[1], pe[1], pi[1], pc[1]), block, lane, carry)
        with_i = moved((ps[2], pe[2], pi[2], pc[2]), block, lane, carry)
        with_c = moved((ps[3], pe[3], pi[3], pc[3]), block, lane, carry)
        _put(block, WITH_S, lane, _add(with_s, 1.0, noise_s))
        _put(block, WITH_E, lane, _add(with_e, 1.0, noise_e))
        _put(block, WITH_I, lane, _add(with_i, 1.0, noise_i))
        _put(block, WITH_C, lane, _add(with_c, 1.0, noise_c))


@kernel
def observe(block: Floats, reports: Reports, period: int, first: int) -> None:
    last = reports.counts.shape[1] - 1
    for lane in range(LANES):
        block[COUNT * LANES + lane] = reports.counts[period, min(first + lane, last)]
    _update(block, reports.share[period])
    for lane in range(LANES):
        count, expected, size, _ = get(block, COUNT, lane)
        block[LOG_LIKELIHOOD * LANES + lane] += (
            log_probability_by_mean(count, expected, size)
            + log_probability_by_dispersion(size)
            + log_gamma(count + size)
        )


@inlined
def _update(block: Floats, share: float) -> None:
    for lane in range(LANES):
        mean, with_c = get(block, MEAN, lane), get(block, WITH_C, lane)
        count, noise = block[COUNT * LANES + lane], 1 / block[DISPERSION * LANES + lane]
        inverse = 1 / (mean[3] + LEAST_MEAN)
        spread = max(with_c[3], 0.0) * inverse * inverse  # The squared coefficient of variation.
        expected = share * block[REPORTING * LANES + lane] * max(mean[3], 0.0)
        # Beyond Poisson noise, a count is worth only this fraction of its cases.
        information = 1 / (1 + expected * (1 + spread) * noise)
        gain = spread * information * expected
        scale = inverse / (1 + gain)
        shift = information * (count - expected) * scale
        shrink = information * ((2 + gain) * expected - count) * scale * scale
        _put(block, EXPECTED, lane, (expected, 1 / (spread + (1 + spread) * noise), shift, shrink))
        s, e, i, c = _add(mean, shift, with_c)
        _put(block, MEAN, lane, (max(s, 0.0), max(e, 0.0), max(i, 0.0), c))
        _put(block, WITH_S, lane, _add(get(block, WITH_S, lane), -shrink * with_c[0], with_c))
        _put(block, WITH_E, lane, _add(get(block, WITH_E, lane), -shrink * with_c[1], with_c))
        _put(block, WITH_I, lane, _add(get(block, WITH_I, lane), -shrink * with_c[2], with_c))
        _put(block, WITH_C, lane, _add(with_c, -shrink * with_c[3], with_c))

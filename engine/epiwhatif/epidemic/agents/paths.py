"""The agent model's state at the end of the counts, and the course that led there."""

from collections.abc import Mapping

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.state import State
from epiwhatif.epidemic.agents.filter import (
    BETA,
    BY_I,
    BY_S,
    LANES,
    MEAN,
    ROWS,
    SHIFT,
    SHRINK,
    WITH_C,
    WITH_I,
    Reports,
    Vector,
    get,
    new_block,
    observe,
    predict_day,
    starting_rows,
)
from epiwhatif.epidemic.agents.runs import AgentRun
from epiwhatif.epidemic.compiled import inlined, kernel

_ROUNDING_VARIANCE = 1 / 12


def conditioned_run(
    rng: np.random.Generator, parameters: Mapping[str, Floats], population: float, reports: Reports
) -> AgentRun:
    """For each draw, a state drawn given the counts, and the mean course given that state too."""
    rows = starting_rows(parameters, population)
    draws, days = rows.shape[1], int(reports.stop[-1])
    moments = np.empty((draws, 5, 4))
    _last_moments(rows, reports, moments)
    mean, covariance = moments[:, 0, :3], positive_definite(moments[:, 1:4, :3])
    state = _draw_state(rng, mean, covariance, population)
    adjoint = np.linalg.solve(covariance, (state - mean)[..., None])[..., 0].astype(np.float64)
    run = AgentRun(state, *np.empty((2, draws, days)))
    _smooth(rows, reports, adjoint, run.infections, run.infectious)
    run.infectious[:, -1] = State(*state.T).infectious
    return run


def positive_definite(covariance: Floats) -> Floats:
    """Rounding errors grow in a fast outbreak's filter, and can leave a variance below zero."""
    covariance = (covariance + covariance.mT) / 2
    lacking = -2 * np.linalg.eigvalsh(covariance)[:, :1, None].clip(max=0)
    return np.asarray(covariance + np.eye(3) * (_ROUNDING_VARIANCE + 1e-9 * covariance + lacking))


def _draw_state(
    rng: np.random.Generator, mean: Floats, covariance: Floats, population: float
) -> Floats:
    """Whole people. The infected are a skewed count, which may be zero; the rest follows them."""
    with_infected = covariance[:, 1:].sum(axis=1)
    expected = State(*mean.T).infected.clip(1e-9)
    variance = with_infected[:, 1:].sum(axis=1)
    excess = variance - 2 * _ROUNDING_VARIANCE - expected
    scale = np.where(excess > 0, excess, excess + expected).clip(1e-9) / expected
    level = np.minimum(rng.gamma(expected / scale, scale), population)
    infected = np.where(excess > 0, rng.poisson(level), np.floor(level + rng.random(len(level))))
    infected = np.minimum(infected, np.floor(population))
    state = mean + np.matvec(np.linalg.cholesky(covariance), rng.standard_normal(mean.shape))
    missing = infected - State(*state.T).infected
    drawn = State(*(state + with_infected * (missing / variance)[:, None]).T)
    exposed = drawn.exposed.round().clip(0, infected) * (State(*mean.T).exposed > 0)
    susceptible = drawn.susceptible.round().clip(0, np.floor(population) - infected)
    return State(susceptible, exposed, infected - exposed).table()


@kernel
def _forward(block: Floats, reports: Reports, history: Floats) -> None:
    """Filter a block, keeping in `history`, if it has rows, each day as predicted."""
    period = 0
    for day in range(reports.stop[-1]):
        predict_day(block, day == reports.start[period])
        for at in range(MEAN * LANES, SHIFT * LANES if len(history) else 0):
            history[day, at] = block[at]
        counted = day + 1 == reports.stop[period]
        if counted:
            observe(block, reports, period, 0)
            period += 1
        for at in range(SHIFT * LANES, (SHRINK + 1) * LANES if len(history) else 0):
            history[day, at] = block[at] if counted else 0.0


@kernel
def _last_moments(rows: Floats, reports: Reports, moments: Floats) -> None:
    for first in range(0, len(moments), LANES):
        block = new_block(rows, first)
        _forward(block, reports, np.empty((0, 0)))
        for lane in range(min(LANES, len(moments) - first)):
            for row in range(20):
                moments[first + lane, row // 4, row % 4] = block[(MEAN + row) * LANES + lane]


@inlined
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@inlined
def _moved_back(v: Vector, rates: Vector, by_s: float, by_i: float, carry: float) -> Vector:
    """The transpose of `agent_filter.moved`."""
    _, gamma, sigma, waning = rates
    new, lost = v[3] - v[0] + (v[1] if sigma > 0 else v[2]), waning * v[0]
    e, i = v[1] + sigma * (v[2] - v[1]) - lost, (1 - gamma) * v[2] + by_i * new - lost
    return v[0] + by_s * new - lost, e, i, carry * v[3]


@kernel
def _smooth(
    rows: Floats, reports: Reports, adjoint: Floats, infections: Floats, infectious: Floats
) -> None:
    """Bryson and Frazier's smoother: a day's state is its prediction + covariance × adjoint."""
    draws, days = infections.shape
    history, carry = np.empty((days, ROWS * LANES)), np.ones(days + 1)
    for start in reports.start:
        carry[start] = 0.0
    for first in range(0, draws, LANES):
        block = new_block(rows, first)
        _forward(block, reports, history)
        for lane in range(min(LANES, draws - first)):
            draw, rates, later = first + lane, get(block, BETA, lane), 0.0
            v = (adjoint[draw, 0], adjoint[draw, 1], adjoint[draw, 2], 0.0)
            for day in range(days - 1, -1, -1):
                then = history[day]
                mean, with_c = get(then, MEAN, lane), get(then, WITH_C, lane)
                shift, shrink = then[SHIFT * LANES + lane], then[SHRINK * LANES + lane]
                v = (v[0], v[1], v[2], v[3] + shift - shrink * _dot(with_c, v))
                infectious[draw, day] = max(0.0, mean[2] + _dot(get(then, WITH_I, lane), v))
                so_far = mean[3] + _dot(with_c, v)
                if day + 1 < days:
                    infections[draw, day + 1] = max(0.0, later - carry[day + 1] * so_far)
                later = so_far
                by_s, by_i = then[BY_S * LANES + lane], then[BY_I * LANES + lane]
                v = _moved_back(v, rates, by_s, by_i, carry[day])
            infections[draw, 0] = max(0.0, later)

"""Whole outbreaks of the agent model, each in a population of its own."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.epidemic.agents.contacts import contact_levels, daily_noise
from epiwhatif.epidemic.agents.steps import BETA, END, NEW, E, I, S, advance_agents, lane_draws
from epiwhatif.epidemic.binomial import LANES
from epiwhatif.epidemic.compiled import for_kernel, kernel
from epiwhatif.epidemic.runs import on_day

RATES = ("beta", "gamma", "sigma", "waning", "importation", "transmission_probability")
"""In the order of their rows in a block, where the population comes next."""


class AgentRun(NamedTuple):
    """The state after the last day, and (draws, days) arrays named as in `Part`."""

    state: Floats
    infections: Floats
    infectious: Floats


def stack_rates(parameters: Mapping[str, Floats]) -> Floats:
    """(RATES, draws), with zero for what is absent."""
    zeros = np.zeros(len(parameters["beta"]))
    return np.stack([parameters.get(name, zeros) for name in RATES])


def first_state(parameters: Mapping[str, Floats], population: Floats | float) -> Floats:
    """(draws, 3) at the start, when the first cases are all infectious."""
    not_immune = population * (1 - parameters.get("immune", np.zeros(1)))
    infectious = np.minimum(np.maximum(parameters["initial_infected"], 1), not_immune)
    return np.stack([not_immune - infectious, np.zeros_like(infectious), infectious], axis=1)


def run_agents(
    rng: np.random.Generator,
    parameters: Mapping[str, Floats],
    population: Floats | float,
    days: Ints | int,
    state: Floats | None = None,
    transmission: Floats | None = None,
) -> AgentRun:
    """Draws with fewer `days` than the longest are padded with zeros.

    `transmission` is beta by draw and day. By default it follows the parameters' changes.
    """
    state = first_state(parameters, population) if state is None else state
    draws = len(state)
    run = AgentRun(np.round(state), *np.zeros((2, draws, int(np.max(days)))))
    keys, lengths = rng.integers(2**63, size=draws), np.full(draws, days)
    rates = np.vstack([stack_rates(parameters), np.full(draws, population, float)])
    if transmission is None:
        transmission = _own_transmission(rng, parameters, run.infections.shape[1])
    _run(rates, for_kernel(transmission), lengths, keys, lengths.argsort(kind="stable"), *run)
    return run


def _own_transmission(
    rng: np.random.Generator, parameters: Mapping[str, Floats], days: int
) -> Floats:
    beta = parameters["beta"][:, None]
    if "contact_noise" not in parameters:
        return beta
    levels = contact_levels(parameters, np.arange(days, dtype=np.float64))
    return beta * levels * daily_noise(rng, parameters["contact_noise"], days)


@kernel
def _run(
    rates: Floats,
    transmission: Floats,
    days: Ints,
    keys: Ints,
    order: Ints,
    state: Floats,
    infections: Floats,
    infectious: Floats,
) -> None:
    block, lane_keys = np.zeros(END), np.empty(LANES, np.int64)
    for first in range(0, len(state), LANES):
        draws = lane_draws(order, first)
        for k, draw in enumerate(draws):
            block[S + k], block[E + k], block[I + k] = state[draw]
            for row in range(len(rates)):
                block[BETA + row * LANES + k] = rates[row, draw]
            lane_keys[k] = keys[draw]
        for day in range(days[draws[-1]]):
            for k in range(LANES):
                block[BETA + k] = on_day(transmission, draws[k], day)
            advance_agents(block, lane_keys, day)
            for k in range(min(LANES, len(state) - first)):
                at = np.uintp(draws[k])
                if day < days[at]:
                    infections[at, day], infectious[at, day] = block[NEW + k], block[I + k]
                if day + 1 == days[at]:
                    state[at] = block[S + k], block[E + k], block[I + k]

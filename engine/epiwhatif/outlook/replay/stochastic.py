"""Replay draws with whole people and chance: the chain-binomial model."""

import math
from typing import TypeVar

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.fit import Part
from epiwhatif.core.settings import MAX_POPULATION
from epiwhatif.core.state import State
from epiwhatif.epidemic.agents.steps import (
    BETA,
    END,
    FIRST_FREE_STREAM,
    GAMMA,
    IMPORTATION,
    NEW,
    POPULATION,
    PROBABILITY,
    SIGMA,
    WANING,
    E,
    I,
    S,
    advance_agents,
    draw_people,
    lane_draws,
    uniform,
    whole_people,
)
from epiwhatif.epidemic.binomial import CHANCE, COUNT, LANES, PEOPLE
from epiwhatif.epidemic.compiled import for_kernel, inlined, kernel
from epiwhatif.epidemic.dynamics import MAX_STEPS_PER_DAY, susceptible_share
from epiwhatif.epidemic.runs import Changes, Run, frees_people, new_run, on_day, rate_table
from epiwhatif.epidemic.vector_math import expm1

# After the rows of `agents`: the day's rates, from which each step's are made, and its working.
_BETA, _GAMMA, _SIGMA, _WANING, _IMPORTATION = range(END, END + 5 * LANES, LANES)
_STEPS, _STRETCH, _BEFORE, _NEW, _PROTECTED, _END = range(END + 5 * LANES, END + 11 * LANES, LANES)
EXPOSED, INFECTIOUS, VACCINATED, FREED, ESCAPED = range(FIRST_FREE_STREAM, FIRST_FREE_STREAM + 5)
# Keeps every chance in a step below 1.
MAX_RATE_PER_STEP = 0.6
Rate = TypeVar("Rate", float, Floats)


def simulate_people(
    part: Part,
    transmission: Floats,
    population: float,
    days: int,
    changes: Changes,
    keys: Ints,
) -> Run:
    """As `simulate`. Each draw's random numbers come from its key."""
    run, rates = new_run(part.today, days), rate_table(part.parameters, len(part))
    run = run._replace(ended_day=np.full(len(part), np.inf))
    agents = part.simulator == "agents"
    per_contact = part.parameters.get("transmission_probability") if agents else None
    _run(
        for_kernel(transmission),
        Changes(*map(for_kernel, changes)),
        np.vstack([rates, np.ones(len(part)) if per_contact is None else per_contact]),
        agents,
        keys,
        float(population),
        np.argsort(rates[:2].max(axis=0)),  # A block takes as many steps as its fastest draw.
        run,
    )
    return run


@inlined
def growth_rate(rt: Rate, gamma: Rate, sigma: Rate) -> Rate:
    """The r, per day, that solves (1 + r × latent days)(1 + r × infectious days) = Rt."""
    latent, infectious = (sigma > 0) / (sigma + (sigma == 0)), 1 / gamma
    root = np.sqrt((latent - infectious) ** 2 + 4 * latent * infectious * rt)
    return 2 * (rt - 1) / (latent + infectious + root)  # type: ignore[no-any-return]


@kernel
def _run(
    transmission: Floats,
    changes: Changes,
    rates: Floats,
    daily_rates: bool,
    keys: Ints,
    population: float,
    order: Ints,
    run: Run,
) -> None:
    block, lane_keys = np.zeros(_END), np.empty(LANES, np.int64)
    frees = frees_people(changes)
    for first in range(0, len(order), LANES):
        draws = lane_draws(order, first)
        for k, draw in enumerate(draws):
            lane_keys[k] = keys[draw]
            _load_lane(block, k, run.state, draw, rates[:, draw], keys[draw], population)
        for day in range(run.infections.shape[1]):
            for k in range(LANES):
                draw = draws[k]
                block[_BETA + k] = on_day(transmission, draw, day)
                block[_BETA + k] *= on_day(changes.transmission, draw, day)
                block[_GAMMA + k] = rates[0, draw] * on_day(changes.recovery, draw, day)
                block[PEOPLE + k] = block[S + k]
                block[CHANCE + k] = 1 - on_day(changes.unprotected, draw, day)
            draw_people(block, lane_keys, day, VACCINATED)
            for k in range(LANES):
                block[S + k] -= block[COUNT + k]
                block[_PROTECTED + k] += block[COUNT + k]
            if frees:
                _free(block, changes, lane_keys, draws, day)
            _run_day(block, lane_keys, day, daily_rates)
            for k in range(LANES):
                place = np.uintp(draws[k]), np.uintp(day)
                run.infections[place], run.infectious[place] = block[_NEW + k], block[I + k]
                run.susceptible[place] = block[S + k]
                share = susceptible_share((block[_BEFORE + k] + block[S + k]) / 2, population)
                run.rt[place] = block[_BETA + k] / block[_GAMMA + k] * share
                if block[E + k] + block[I + k] == 0:
                    run.ended_day[draws[k]] = min(run.ended_day[draws[k]], day)
        for k, draw in enumerate(draws):
            run.state.susceptible[draw], run.state.exposed[draw] = block[S + k], block[E + k]
            run.state.infectious[draw] = block[I + k]


@inlined
def _load_lane(
    block: Floats, k: int, state: State, draw: int, rates: Floats, key: int, population: float
) -> None:
    block[E + k] = e = whole_people(state.exposed[draw], uniform(key, 0, EXPOSED))
    block[I + k] = i = whole_people(state.infectious[draw], uniform(key, 0, INFECTIOUS))
    whole = max(0.0, np.floor(min(state.susceptible[draw] + 0.5, population - e - i)))
    block[S + k] = whole if population < math.inf else state.susceptible[draw]
    for row, offset in enumerate((_SIGMA, _WANING, _IMPORTATION, PROBABILITY), 1):
        block[offset + k] = rates[row]
    block[POPULATION + k], block[_PROTECTED + k] = population, 0.0


@kernel
def _free(block: Floats, changes: Changes, keys: Ints, draws: Ints, day: int) -> None:
    """Some of the protected, and then some of all the immune, become susceptible."""
    for k in range(LANES):
        block[PEOPLE + k] = min(np.floor(block[_PROTECTED + k] + 0.5), _immune(block, k))
        lost = 1 - on_day(changes.protection_kept, draws[k], day)
        block[CHANCE + k] = max(lost - block[_WANING + k], 0)
    draw_people(block, keys, day, FREED)
    for k in range(LANES):
        block[S + k] += block[COUNT + k]
        kept, left = on_day(changes.immunity_kept, draws[k], day), block[_PROTECTED + k]
        block[_PROTECTED + k] = max(left - block[COUNT + k], 0) * kept * (1 - block[_WANING + k])
        block[PEOPLE + k], block[CHANCE + k] = _immune(block, k), 1 - kept
    draw_people(block, keys, day, ESCAPED)
    for k in range(LANES):
        block[S + k] += block[COUNT + k]


@inlined
def _immune(block: Floats, k: int) -> float:
    return float(np.floor(block[POPULATION + k] - block[S + k] - block[E + k] - block[I + k]))


@kernel
def _run_day(block: Floats, keys: Ints, day: int, daily_rates: bool) -> None:
    """One day, in as many steps as each draw needs.

    Unless the rates are the agent model's own, the day's mean keeps the smooth model's reproduction
    number and growth rate. A step of length h multiplies the infected by 1 + r h, not exp(r h), so
    its clock is stretched.
    """
    most_steps = 1
    for k in range(LANES):
        block[_BEFORE + k] = block[S + k]
        gamma, sigma = block[_GAMMA + k], block[_SIGMA + k]
        share = susceptible_share(block[S + k], block[POPULATION + k])
        growth = growth_rate(block[_BETA + k] * share / gamma, gamma, sigma)
        fastest = 0.0 if daily_rates else max(gamma, sigma, growth)
        steps = 1 + int(min(fastest / MAX_RATE_PER_STEP, MAX_STEPS_PER_DAY - 1))
        stretch = expm1(growth / steps) / growth if abs(growth) > 1e-9 else 1 / steps
        block[_STEPS + k], block[_STRETCH + k] = steps, 1.0 if daily_rates else stretch
        block[_NEW + k], most_steps = 0.0, max(most_steps, steps)
    for step in range(most_steps):
        for k in range(LANES):
            due = step < block[_STEPS + k]
            h = block[_STRETCH + k] * due
            # In the agent model nobody is infectious for less than a day.
            ill = h / max(block[_GAMMA + k], 1.0) if daily_rates else h
            block[BETA + k], block[GAMMA + k] = block[_BETA + k] * ill, block[_GAMMA + k] * ill
            block[SIGMA + k] = block[_SIGMA + k] * h
            block[IMPORTATION + k] = block[_IMPORTATION + k] * h
            block[WANING + k] = block[_WANING + k] / block[_STEPS + k] * due
        advance_agents(block, keys, day if daily_rates else day * MAX_STEPS_PER_DAY + step)
        for k in range(LANES):
            block[_NEW + k] += block[NEW + k]
    for k in range(LANES):
        block[E + k] = min(block[E + k], MAX_POPULATION)
        block[I + k] = min(block[I + k], MAX_POPULATION)

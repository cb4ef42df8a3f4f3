"""Steer the model along curves of infections, and keep the transmission that it needed."""

import math
from collections.abc import Mapping

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Part
from epiwhatif.core.state import State
from epiwhatif.epidemic.simulate import steer
from epiwhatif.estimators.tracking.grid import Grid
from epiwhatif.estimators.tracking.no_change import NoChange

SETTLING_DAYS = 21


def follow(
    curves: Floats,
    grid: Grid,
    parameters: Mapping[str, Floats],
    susceptible: Floats,
    no_change: NoChange,
    population: float,
    prevalence: bool,
) -> Part:
    """`curves` holds each day's infections or, for prevalence, the people infectious at its end.

    `susceptible` is the share on their first day.
    """
    wanted, gamma = curves[:, : grid.today], parameters["gamma"]
    state = _first_state(curves, parameters, susceptible, prevalence)
    if population < math.inf:
        most = 0.25 * population * susceptible
        exposed, infectious = state.exposed.clip(max=most), state.infectious.clip(max=most)
        left = np.minimum(population * susceptible, population - exposed - infectious)
        state = State(left, exposed, infectious)
    beta, past = steer(state, wanted, parameters, population, prevalence)
    # Infections too recent to be counted are only a guess, which may well overrun the population.
    counted = wanted[:, : max(grid.today - grid.margin - 1, 1)]
    left = past.susceptible.min(axis=1) / state.susceptible
    _require_people(past.infectious if prevalence else past.infections, counted, left)
    ahead, coming = steer(past.state, curves[:, grid.today :], parameters, population, prevalence)
    transmission = _carried_on(ahead, past.state, gamma, population)
    first_beta = beta[:, grid.margin : grid.margin + 7].mean(axis=1)
    first_ill = past.infectious[:, grid.margin - 1].copy() if grid.margin else state.infectious
    start = {"r0": first_beta / gamma, "beta": first_beta, "initial_infected": first_ill}
    for values in (past.infections, past.infectious, past.susceptible, past.rt):
        _coarsen(values)
    return Part(
        parameters=start | dict(parameters),
        transmission=transmission,
        unaided_transmission=no_change.transmission(transmission, coming.infections, coming.rt),
        forecast_days=ahead.shape[1],
        **past.as_past(),
    )


def _first_state(
    wanted: Floats, parameters: Mapping[str, Floats], susceptible: Floats, prevalence: bool
) -> State:
    """The state that would have built up if the curve's first growth rate had always held."""
    gamma, sigma = parameters["gamma"], parameters["sigma"]
    if prevalence:
        return State.of(susceptible, 0, wanted[:, 0])
    growth = np.log(wanted[:, 4] / wanted[:, 0]) / 4
    growth = growth.clip(-0.5 * np.where(sigma > 0, np.minimum(gamma, sigma), gamma))
    onsets = wanted[:, 0] * np.exp(-growth / 2)
    exposed = np.where(sigma > 0, onsets / np.where(sigma > 0, growth + sigma, 1), 0)
    return State.of(susceptible, exposed, (onsets - growth * exposed) / (growth + gamma))


def _carried_on(beta: Floats, state: State, gamma: Floats, population: float) -> Floats:
    """`beta` with the days past the network's horizon added.

    It settles at its recent mean. With no population nothing would end growth, so Rt fades to 1.
    """
    held = np.exp(np.log(beta[:, -21:]).mean(axis=1, keepdims=True))
    level = held if population < math.inf else (gamma / state.susceptible)[:, None]
    fading = np.linspace(1, 0, SETTLING_DAYS) ** 2
    return np.hstack([beta, level * (beta[:, -1:] / level) ** fading])


def _require_people(achieved: Floats, wanted: Floats, share_left: Floats) -> None:
    """A draw can also fall short with people to spare, where counts leap too fast to follow."""
    short = achieved.sum(axis=1) < 0.8 * wanted.sum(axis=1)
    if np.mean(short & (share_left < 0.3)) > 0.5:
        raise InputError(
            "These counts need more infections than the population can supply. Raise the "
            "population or the reported share, lower the share already immune, or leave them out."
        )


def _coarsen(values: Floats) -> None:
    """Keep four significant digits, so that saved fits compress to a quarter of their size."""
    values.view(np.uint64)[:] &= ~np.uint64(2**39 - 1)

"""The DeepIMC paper's own task: parameters from every infection of an outbreak's first 60 days."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.epidemic.agents.filter import Reports, run_filter
from epiwhatif.estimators.agent_based.check import standard_errors
from epiwhatif.estimators.agent_based.limits import outside
from epiwhatif.networks.deepimc.features import exact_inputs
from epiwhatif.networks.deepimc.network import Network
from epiwhatif.networks.deepimc.posterior import ask, r0_quantiles
from epiwhatif.networks.deepimc.recipe import Ranges
from epiwhatif.networks.deepimc.weights import load_network

COLUMNS = pd.Index(["r0", "r0_low", "r0_high", "contact_rate", "transmission_probability"])
MOST_MISFIT = 1.25
"""The mean squared standard error of the day-ahead predictions. Exact counts give about 0.4."""
_CHUNK = 1024
_NO_NOISE = 1e6


def calibrate_abm(
    infections: ArrayLike, population: ArrayLike, recovery_rate: ArrayLike
) -> pd.DataFrame:
    """Estimate the agent-based model's parameters, as in the DeepIMC paper.

    Only the product of the contact rate and the transmission probability is identifiable.

    Parameters
    ----------
    infections : (outbreaks, 61)
        The first cases, then each day's new infections, all of them.
    population, recovery_rate
        For each outbreak, its people and their daily chance of recovering.

    Returns
    -------
    DataFrame
        A row for each outbreak. R0's interval is 95%.
    """
    network = load_network("exact")
    arrays = _checked(infections, population, recovery_rate, network.recipe.ranges)
    table = np.empty((len(arrays[0]), len(COLUMNS)))
    for first in range(0, len(table), _CHUNK):
        rows = slice(first, first + _CHUNK)
        chunk = [values[rows] for values in arrays]
        table[rows] = estimates(network, *chunk)
        misfit = exact_misfit(table[rows], *chunk)
        for row in np.flatnonzero(~(misfit <= MOST_MISFIT)):
            raise _refusal(
                first + row,
                "The agent model, run from the network's answer, does not give this curve. The "
                "counts may be under-reported or noisy, have several waves, or have an R0 outside "
                "{:g} to {:g}.".format(*network.recipe.ranges.r0),
            )
    return pd.DataFrame(table, columns=COLUMNS.view(), copy=False)


def estimates(
    network: Network, infections: Floats, population: Floats, recovery_rate: Floats
) -> Floats:
    """(series, COLUMNS), unchecked."""
    answer = ask(network, exact_inputs(infections, population, recovery_rate))
    low, high = r0_quantiles(answer, [0.025, 0.975])
    interval = np.minimum(low, answer.r0), np.maximum(high, answer.r0)
    return np.column_stack(
        [answer.r0, *interval, answer.contact_rate, answer.transmission_probability]
    )


def exact_misfit(
    table: Floats, infections: Floats, population: Floats, recovery_rate: Floats
) -> Floats:
    ones, days = np.ones(len(table)), np.arange(infections.shape[1] - 1)
    parameters = {
        "beta": table[:, 0] * recovery_rate,
        "gamma": recovery_rate,
        "transmission_probability": table[:, -1],
        "initial_infected": infections[:, 0],
        "reporting": ones,
        "dispersion": _NO_NOISE * ones,
    }
    reports = Reports(days, days + 1, np.ones(len(days)), infections[:, 1:].T.copy())
    predicted = run_filter(parameters, population, reports, predictions=True)
    # A stray case after the outbreak's end is rare, but no sign of the wrong model.
    predicted = predicted._replace(expected=predicted.expected + 0.5)
    return np.asarray(np.square(standard_errors(reports.counts + 0.5, predicted)).mean(axis=0))


def _checked(
    infections: ArrayLike, population: ArrayLike, recovery_rate: ArrayLike, ranges: Ranges
) -> list[Floats]:
    columns = int(ranges.days[1]) + 1
    try:
        curves = np.atleast_2d(np.asarray(infections, np.float64))
        people, rates = (
            np.broadcast_to(np.asarray(values, np.float64), len(curves)).copy()
            for values in (population, recovery_rate)
        )
    except (TypeError, ValueError) as error:
        raise InputError(
            "calibrate_abm takes numbers: a row of infections for each series, and a population "
            "and a recovery rate for each row."
        ) from error
    if curves.shape[1:] != (columns,):
        raise InputError(
            f"infections must have {columns} columns, the first cases and then {columns - 1} days, "
            f"but its shape is {curves.shape}. For other lengths, use the deepimc estimator."
        )
    for row in np.flatnonzero(~((curves >= 0).all(axis=1) & (curves.sum(axis=1) <= people))):
        raise _refusal(row, "Its counts must be numbers from 0 up, in all at most the population.")
    # The first cases are a whole number, so they may fall just outside their range.
    least, most = ranges.prevalence
    first_share = curves[:, 0] / people
    rounded = first_share + (first_share.clip(least, most) - first_share).clip(
        -2 / people, 2 / people
    )
    for label, values, (low, high) in (
        ("Its population", people, ranges.population),
        ("Its recovery rate", rates, ranges.recovery_rate),
        ("Its share infected at the start", rounded, ranges.prevalence),
    ):
        for row in np.flatnonzero(~((0.99 * low <= values) & (values <= 1.01 * high))):
            raise _refusal(row, str(outside(label, values[row], (low, high))))
    return [curves, people, rates]


def _refusal(row: int | np.integer, reason: str) -> InputError:
    return InputError(
        f"calibrate_abm gives no answer for series {row} (counting from 0). {reason} For real "
        "counts, use fit with the deepimc estimator or the default one, adaptive. For other "
        "ranges, retrain with `epiwhatif train-deepimc --task exact`."
    )

"""The attack rate: the share of the population infected from the first count on."""

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.series import CaseSeries
from epiwhatif.outlook.fitted import parameter, today
from epiwhatif.outlook.replay.forward import own_transmission, stacked

ONE_OUTBREAK_DAYS = 730


def infected_so_far(fit: Fit) -> Floats | None:
    """People by draw. None without counts, and for several years, which are no single outbreak."""
    series = fit.series
    if series.total_days > ONE_OUTBREAK_DAYS or not np.isfinite(series.counts).any():
        return None
    modelled = stacked(_infected(part, series) for part in fit.parts)
    if not series.quantity.is_count:
        return modelled
    counted = (
        np.nansum(series.counts) if series.quantity.adds_over_time else np.nanmax(series.counts)
    )
    return np.asarray(np.maximum(modelled, counted))


def attack_rate(so_far: Floats | None, coming: Floats, population: float) -> Floats:
    return np.minimum((coming if so_far is None else so_far + coming) / population, 1)


def final_attack_rate(fit: Fit) -> Floats:
    """By the end of this wave, with no new measures. NaN where there is no attack rate.

    The infections still to come solve the final-size equation from today's state.
    """
    population, so_far = fit.settings.population, infected_so_far(fit)
    if population is None or so_far is None:
        return np.full(len(fit.draws), np.nan)
    state = today(fit)
    susceptible, infected = state.susceptible / population, state.infected / population
    beta = stacked(own_transmission(part, unaided=True)[:, -1] for part in fit.parts)
    r0, left = beta / parameter(fit, "gamma"), np.zeros(len(beta))
    for _ in range(40):  # Newton's method, which from zero climbs to the smaller root.
        implied = susceptible * np.exp(-r0 * (susceptible + infected - left))
        left += (implied - left) / np.maximum(1 - r0 * implied, 1e-9)
    return attack_rate(so_far, population * np.maximum(susceptible - left, 0), population)


def _infected(part: Part, series: CaseSeries) -> Floats:
    """The first cases, the days that the part follows, and what earlier counts imply."""
    days = part.infections.shape[1]
    earlier = np.nansum(series.counts[series.edges[1:] <= series.total_days - days])
    first = part.parameter("initial_infected") * (days >= series.total_days)
    implied = earlier * (not series.prevalence) / part.parameter("reporting")
    return np.asarray(first + implied + part.infections.sum(axis=1))

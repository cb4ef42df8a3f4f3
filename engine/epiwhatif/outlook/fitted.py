"""What a fit makes of the past, for charts and checks."""

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.fit import Fit
from epiwhatif.core.state import State
from epiwhatif.outlook.replay.reports import counts_between, in_own_unit, with_noise


def fitted_counts(fit: Fit, noise: bool = False, periods: int | None = None) -> Floats:
    """(draws, periods): each past period's expected count, once all its reports are in.

    Periods before the days that the fit follows are NaN. `noise` adds that of reporting.
    `periods` asks for only so many of the last.
    """
    series = fit.series
    edges = series.edges[-(periods or len(series)) - 1 :] - series.total_days
    first = int(np.searchsorted(edges, -fit.past_days))
    by_part = []
    for part in fit.parts:
        nothing = np.empty((len(part), 0))
        by_part.append(counts_between(part, nothing, nothing, edges[first:], series.prevalence))
    counts = in_own_unit(series, np.concatenate(by_part), edges[first:])
    if noise:
        counts = with_noise(fit, counts, "past")
    return np.pad(counts, ((0, 0), (first, 0)), constant_values=np.nan)


def fitted_rt(fit: Fit) -> Floats:
    """(draws, days): Rt on the last days of the data, as many as every part covers."""
    days = min(fit.series.total_days, fit.past_days)
    return np.concatenate([part.rt[:, -days:] for part in fit.parts])


def today(fit: Fit) -> State:
    """Every draw's state at the end of the data."""
    return State(*np.concatenate([part.state for part in fit.parts]).T)


def parameter(fit: Fit, name: str) -> Floats:
    """A value for each draw, zero in the parts that lack it."""
    return np.concatenate([part.parameter(name) for part in fit.parts])

"""From a part's past and coming days to the values that a file would hold."""

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.series import CaseSeries
from epiwhatif.epidemic.observation import daily_reports, period_totals
from epiwhatif.outlook.replay.chance import noisy_counts

_NO_COUNTING_NOISE = 1e9


def counts_between(
    part: Part, infections: Floats, infectious: Floats, edges: Ints, prevalence: bool
) -> Floats:
    """(draws, periods). The two arrays follow on from the part's own past.

    `edges` count days from the first day after the data, so past periods have negative ones.
    """
    if prevalence:
        kept = max(0, -int(edges[0]))
        ill = np.hstack([part.infectious[:, part.infectious.shape[1] - kept :], infectious])
        return np.asarray(part.parameter("reporting")[:, None] * ill[:, kept + edges[1:] - 1])
    first, stop = int(edges[0]), int(edges[-1])
    daily = daily_reports(part.infections, infections, part.parameters, first, stop)
    weekday = None if part.weekday is None else np.roll(part.weekday, -first, axis=1)
    return period_totals(daily, edges[:-1] - first, edges[1:] - first, weekday)


def in_own_unit(series: CaseSeries, totals: Floats, edges: Ints) -> Floats:
    """The totals of these periods, as the series would give them.

    A rate or a share is a level, which is no higher for a longer month.
    """
    if series.quantity.is_count:
        return totals
    if not series.prevalence and series.period in ("month", "irregular"):
        totals = totals * series.usual_days / np.diff(edges)
    return np.minimum(totals, series.quantity.ceiling)


def with_noise(fit: Fit, expected: Floats, purpose: str) -> Floats:
    """Counts are negative binomial. Other signals have its gamma noise, without the counting."""
    dispersion = np.concatenate([part.parameter("dispersion") for part in fit.parts])
    if fit.series.quantity.is_count:
        return noisy_counts(expected, dispersion, fit.settings.seed, purpose)
    large = np.full(expected.shape, _NO_COUNTING_NOISE)
    factors = noisy_counts(large, dispersion, fit.settings.seed, purpose) / large
    return np.asarray(np.minimum(expected * factors, fit.series.quantity.ceiling))

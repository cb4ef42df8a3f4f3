"""What no result may hold: a number that is not one, or more reports than there are people."""

from dataclasses import replace

import numpy as np

from epiwhatif.core.arrays import Bools, Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit, Part

YEAR_DAYS = 365
"""Over longer spans people are infected again."""
MOST_LOST = 0.05
"""The share of a fit's draws that may break down, in the far tails of its priors."""
_BROKE_DOWN = (
    "The model breaks down on values that the priors allow, so there is no result. Narrow the "
    "widest prior: a spread of 1 already spans a factor of 50."
)


def within_population(fit: Fit, counts: Floats, edges: Ints) -> Floats:
    """`counts`, by draw and coming period, cut so that a year's reports fit in the population."""
    series, population = fit.series, fit.settings.population
    if population is None or not series.quantity.is_count:
        return counts
    if series.prevalence:
        return np.minimum(counts, np.floor(population))
    ends = edges[1:][edges[1:] <= YEAR_DAYS]
    so_far = np.append(0, np.nancumsum(series.counts))
    year_starts = series.edges.searchsorted(series.total_days + ends - YEAR_DAYS)
    counted = so_far[-1] - so_far[year_starts.clip(max=len(series))]
    left = np.maximum.accumulate(np.floor(population - counted).clip(0))
    over = np.flatnonzero(counts[:, : len(ends)].sum(axis=1) > left.min(initial=np.inf))
    if len(over):
        totals = np.minimum(counts[over, : len(ends)].cumsum(axis=1), left)
        counts = counts.copy()
        counts[over, : len(ends)] = np.diff(totals, prepend=0)
    return counts


def within_bounds(fit: Fit) -> Fit:
    """An estimator's fit, as everything else may rely on it."""
    fit = without_broken_draws(fit)
    if fit.settings.population is None or not fit.series.quantity.adds_over_time:
        return fit
    return replace(fit, parts=tuple(_without_the_counted(part, fit) for part in fit.parts))


def _without_the_counted(part: Part, fit: Fit) -> Part:
    """A curve may run below noisy counts, but whoever was counted is no longer susceptible."""
    series, population, today = fit.series, fit.settings.population_or_inf, part.today
    days_ago = series.total_days - series.edges[1:]
    counts = np.nan_to_num(series.counts[days_ago < YEAR_DAYS])
    if today.susceptible.max() <= population - counts.sum():
        return part
    immune = np.exp(-np.outer(part.parameter("waning"), days_ago[days_ago < YEAR_DAYS])) @ counts
    susceptible = np.minimum(today.susceptible, np.floor(population - immune).clip(0))
    return replace(part, state=today._replace(susceptible=susceptible).table())


def without_broken_draws(fit: Fit) -> Fit:
    sound = [_is_sound(part) for part in fit.parts]
    lost = 1 - np.concatenate(sound).mean()
    if lost > MOST_LOST:
        raise InputError(_BROKE_DOWN)
    if not lost:
        return fit
    kept = (part.take(np.flatnonzero(rows)) for part, rows in zip(fit.parts, sound, strict=True))
    return replace(fit, parts=tuple(part for part in kept if len(part)))


def _is_sound(part: Part) -> Bools:
    """A dispersion may be infinite."""
    arrays = (values for values in vars(part).values() if isinstance(values, np.ndarray))
    finite = np.isfinite(sum(values.reshape(len(part), -1).sum(axis=1) for values in arrays))
    return np.asarray(finite & ~np.isnan(sum(part.parameters.values())))

"""Fit a series with any estimator."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from importlib import import_module
from typing import Any

import numpy as np

from epiwhatif.api.registry import estimator_named
from epiwhatif.cases.quality.observations import Observations, observations
from epiwhatif.core.distributions import Prior
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.priors import EarlierOutbreaks
from epiwhatif.core.series import CaseSeries, When
from epiwhatif.core.settings import FitSettings
from epiwhatif.estimators.lateness.completeness import with_completeness
from epiwhatif.outlook.results.bounds import within_bounds
from epiwhatif.priors.presets import preset
from epiwhatif.priors.transfer import EARLIER, Transferred, in_model

LEAST_DAILY_COUNTS, LEAST_OTHER_COUNTS = 5, 3


def fit(
    series: CaseSeries,
    population: float | None = None,
    estimator: str = "adaptive",
    model: str | None = None,
    pathogen: str | None = None,
    season: str | None = None,
    seed: int = 1,
    priors: Mapping[str, Prior | EarlierOutbreaks] | None = None,
    changes: When | Iterable[When] = (),
    also: Iterable[CaseSeries] = (),
) -> Fit:
    """Estimate the epidemic behind a series. The same arguments give the same numbers.

    Parameters
    ----------
    series : CaseSeries
        From `read_cases`. Its signal sets the usual delay and share of infections counted.
    population : float, optional
        The people that the counts come from. Without it, nobody runs short of people to infect.
    estimator : str
        adaptive, bayesian, likelihood, least-squares, deepimc, abc or ensemble.
    model : {"sir", "seir"}, optional
        SEIR adds a latent period. By default `adaptive` has one, and the others have none.
    pathogen : str, optional
        A preset, such as "influenza", for the generation time, the delay and immunity.
    season : {"north", "south"}, optional
        The hemisphere, for a disease that follows the calendar. Only `adaptive` uses it.
    seed : int
        Of the random numbers.
    priors : dict, optional
        Distributions by the name of a parameter, or the result of `transfer`.
    changes : date or list of dates
        Days on which transmission changed, for the estimators that otherwise hold it steady.
    also : list of CaseSeries
        More signals of the same outbreak, such as emergency visits. Only `adaptive` takes them.

    Returns
    -------
    Fit
        With `draws`, `warnings`, and in `priors` each prior that was used and its source.
    """
    settings = settings_from(
        estimator=estimator,
        model=model,
        population=population,
        pathogen=pathogen,
        season=season,
        priors=priors,
        changes=changes,
        seed=seed,
    )
    return fit_with(series, settings, (also,) if isinstance(also, CaseSeries) else tuple(also))


def settings_from(**keywords: Any) -> FitSettings:
    """From the keywords of `fit`, as people write them. None stands for the default."""
    known = [item.name for item in fields(FitSettings)]
    if unknown := [name for name in keywords if name not in known]:
        raise InputError(f"There is no setting {unknown[0]}. Choose from {', '.join(known)}.")
    given = {name: value for name, value in keywords.items() if value is not None}
    for name in given.keys() & {"estimator", "model", "season"}:
        given[name] = str(given[name]).strip().lower().replace("_", "-")
    if given.get("season") == "unknown":
        del given["season"]
    changes = given.get("changes", ())
    several = isinstance(changes, Iterable) and not isinstance(changes, str)
    given["changes"] = tuple(changes) if several else (changes,)
    if isinstance(priors := given.get("priors"), Mapping):
        layer = "transferred" if isinstance(priors, Transferred) else "priors"
        given |= {"priors": {}, layer: {n: prior for n, prior in priors.items() if n != EARLIER}}
        given["earlier"] = priors.get(EARLIER, given.get("earlier"))
    settings = FitSettings(**given)
    # Unknown names are refused here, once, and not by every fit of a batch.
    if settings.pathogen is not None:
        preset(settings.pathogen)
    estimator_named(settings.estimator)
    return replace(
        settings,
        priors=in_model(settings.priors, settings.form),
        transferred=in_model(settings.transferred, settings.form),
    )


def fit_with(series: CaseSeries, settings: FitSettings, also: Sequence[CaseSeries] = ()) -> Fit:
    entry = estimator_named(settings.estimator)
    check_series(series, settings.population)
    if entry.needs_counts and not series.quantity.is_count:
        raise InputError(
            f"The {settings.estimator} estimator follows numbers of people, so it needs counts "
            f"and cannot fit {series.quantity.noun}. Use the default estimator, adaptive."
        )
    if entry.needs_population and settings.population is None:
        raise InputError(
            f"The {settings.estimator} estimator needs the population. "
            "Give it, or use the default estimator, adaptive."
        )
    if not all(isinstance(other, CaseSeries) for other in also):
        raise InputError("also takes CaseSeries: pass each file or table to read_cases first.")
    if also and not entry.takes_signals:
        raise InputError(
            f"The {settings.estimator} estimator fits one signal. "
            "Remove the others, or use the default estimator, adaptive."
        )
    return estimated(series, settings, also)


def estimated(
    series: CaseSeries, settings: FitSettings, also: Sequence[CaseSeries] = (), **beside: Any
) -> Fit:
    """`fit_with` without its checks. `beside` goes to the estimator."""
    (series,) = with_completeness([series])
    if also:
        beside["also"] = [with_completeness([other])[0] for other in also]
    module = import_module(f"epiwhatif.{estimator_named(settings.estimator).module}")
    return within_bounds(module.estimate(series, settings, **beside))


def check_series(series: CaseSeries, population: float | None) -> None:
    """Refuse counts that no estimator can use."""
    if not isinstance(series, CaseSeries):
        raise InputError("fit takes a CaseSeries: pass your file or table to read_cases first.")
    seen = observations(series) if len(series) else None
    least = LEAST_DAILY_COUNTS if series.period == "day" else LEAST_OTHER_COUNTS
    if seen is None or len(seen) < least:
        raise InputError(
            f"A forecast needs at least {least} counts, and this series has "
            f"{len(seen) if seen else 0}. Add earlier counts, zeros too, or wait for the next ones."
        )
    if not seen.high.any():
        raise InputError(
            "Every count is zero, so there is no outbreak to follow. "
            "Check the column and place, or explore a what-if without data."
        )
    check_population(series, population, seen)


def check_population(
    series: CaseSeries, population: float | None, seen: Observations | None = None
) -> None:
    seen = observations(series) if seen is None else seen
    if population is None or not len(seen) or not series.quantity.is_count:
        return
    # Over years people are infected again, so only a year's cases must fit in the population.
    totals = np.concatenate([[0], np.cumsum(seen.low)])
    in_a_year = totals[1:] - totals[np.searchsorted(seen.stop, seen.stop - 365, side="right")]
    cases = seen.low.max() if series.prevalence else in_a_year.max()
    if cases > population:
        raise InputError(
            f"The population, {population:,.0f}, is below the {cases:,.0f} cases in the file. "
            "Give the number of people that the counts come from, or leave it out."
        )

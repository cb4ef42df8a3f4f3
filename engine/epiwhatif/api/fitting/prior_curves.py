"""The epidemics that the priors allow before they have seen a count."""

from dataclasses import replace

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.fit import Fit
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import MAX_POPULATION, FitSettings
from epiwhatif.estimators.steady.model import SteadyModel
from epiwhatif.outlook.fitted import fitted_counts
from epiwhatif.priors.waves import waves

CURVES = 400
MOST_DAYS = 366
"""One steady wave says nothing of later years."""
_LATEST_WAVE = ("adaptive", "ensemble", "deepimc")


def prior_curves(series: CaseSeries, settings: FitSettings) -> tuple[CaseSeries, Floats]:
    """Up to a year of the wave that is fitted, and its expected counts by draw and period."""
    if settings.estimator in _LATEST_WAVE:
        series = waves(series)[-1]
    shown = series.head(max(int((series.edges[1:] <= MOST_DAYS).sum()), 1))
    population = settings.population or MAX_POPULATION
    steady = replace(settings, estimator="bayesian", population=population, changes=())
    model = SteadyModel.of(shown, steady)
    scores = np.random.default_rng(settings.seed).standard_normal((len(model.free), CURVES))
    part = model.part(model.parameters(scores))
    return shown, fitted_counts(Fit(series=shown, settings=steady, parts=(part,), ess=CURVES))

"""Negative-binomial maximum likelihood, with draws from the Laplace approximation."""

from collections.abc import Mapping

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.fit import Fit
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.estimators.steady.cautions import checked_fit
from epiwhatif.estimators.steady.model import DRAWS, SteadyModel
from epiwhatif.estimators.steady.optimiser import determined_peak
from epiwhatif.outlook.replay.stochastic import growth_rate
from epiwhatif.priors.conflict import prior_scores


def estimate(series: CaseSeries, settings: FitSettings) -> Fit:
    model, rng = SteadyModel.of(series, settings), np.random.default_rng(settings.seed)
    peak, warnings = determined_peak(model, model.log_likelihood, rng)
    scores = best = peak.scores[:, None]
    if model.free:
        # In mirrored pairs, so that the draws' median is the estimate itself.
        noise = rng.standard_normal((len(best), DRAWS // 2)).repeat(2, axis=1)
        scores = _along_ridge(model, best, peak.root @ (noise * np.resize([1, -1], DRAWS)))
    return checked_fit(
        model,
        model.parameters(scores),
        ess=max(scores.shape[1] / 2, 1),
        warnings=warnings,
        best=model.parameters(best),
    )


def _along_ridge(model: SteadyModel, centre: Floats, departures: Floats) -> Floats:
    """Scores whose growth rate, rather than log beta, is normal.

    The counts pin the growth rate, which is a curve in the logs of beta and gamma. Draws along the
    straight line that touches it would miss the very counts that they were fitted to.
    """
    scores = centre + departures
    name = next((name for name in ("beta", "starting_rt") if name in model.free), None)
    if name is None:
        return scores
    at_centre = _growth(model.parameters(centre))
    growth = at_centre + (_growth(model.parameters(centre + 1e-6 * departures)) - at_centre) / 1e-6
    drawn = model.parameters(scores)
    infectious = 1 + growth / drawn["gamma"]
    latent = 1 + growth / drawn.get("sigma", np.inf)
    factor = np.where((infectious > 0) & (latent > 0), infectious * latent / _first_rt(drawn), 1)
    scores[model.free.index(name)] = prior_scores(model.priors[name], drawn[name] * factor)
    return scores


def _first_rt(parameters: Mapping[str, Floats]) -> Floats:
    return parameters["r0"] * (1 - parameters.get("immune", 0.0))


def _growth(parameters: Mapping[str, Floats]) -> Floats:
    sigma = parameters.get("sigma", np.zeros_like(parameters["gamma"]))
    return growth_rate(_first_rt(parameters), parameters["gamma"], sigma)

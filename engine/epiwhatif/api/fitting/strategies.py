"""Three ways to use an earlier outbreak: copy it whole, ignore it, or carry part of it over."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from epiwhatif.api.fitting.fit import settings_from
from epiwhatif.core.distributions import Fixed
from epiwhatif.core.fit import Fit
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.priors.defaults import STEADY_DEFAULTS
from epiwhatif.priors.resolve import is_guide_model
from epiwhatif.priors.transfer import Transferred, model_form

TRANSPLANT, LOCAL, TRANSFERRED = "Transplant", "Local only", "Transferred"
_COPIED = ("beta", "gamma", "sigma", "reporting", "initial_infected", "dispersion", "immune")


def adopted(settings: FitSettings, carried: Transferred) -> FitSettings:
    """`settings` with this layer from earlier outbreaks, in place of any other."""
    layer = settings_from(model=settings.model, priors=carried)
    return replace(settings, transferred=layer.transferred, earlier=layer.earlier)


def strategies(
    series: CaseSeries,
    settings: FitSettings,
    earlier: Sequence[Fit],
    carried: Transferred,
    first_cases: float | None = None,
) -> dict[str, FitSettings]:
    """The settings of each strategy. `carried` comes from `transfer`.

    The transplant starts from `first_cases`, or else from the earlier outbreak's own. It needs a
    population, and is left out without one.
    """
    local, transferred = adopted(settings, Transferred()), adopted(settings, carried)
    if settings.estimator == "bayesian" and is_guide_model(series, transferred):
        # So that the two share their other defaults, and differ only by what is carried.
        local = replace(local, priors={"gamma": STEADY_DEFAULTS["gamma"], **local.priors})
    chosen = {LOCAL: local, TRANSFERRED: transferred}
    if settings.population is None:
        return chosen
    return {TRANSPLANT: _transplant(settings, earlier[-1], first_cases), **chosen}


def _transplant(settings: FitSettings, earlier: Fit, first_cases: float | None) -> FitSettings:
    """Every parameter fixed at its earlier median, so that the new counts play no part."""
    medians = {name: float(np.median(earlier.draws.get(name, 0))) for name in _COPIED}
    medians["initial_infected"] = first_cases or medians["initial_infected"]
    return FitSettings(
        estimator="bayesian",
        model="sir" if model_form(earlier) == "sir" or not medians["sigma"] else "seir",
        population=settings.population,
        priors={name: Fixed(value) for name, value in medians.items() if value},
    )

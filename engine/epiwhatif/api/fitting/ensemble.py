"""The ensemble estimator: the others' draws, mixed by how well each has forecast this series."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from epiwhatif.api.fitting.backtesting import past_forecasts
from epiwhatif.api.fitting.batches import run_batch
from epiwhatif.api.fitting.fit import fit_with
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import NO_EARLY_GROWTH, R0_FROM, Fit, Part
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.scoring.origins import outcomes, rolling_origins
from epiwhatif.scoring.stacking import stacking_weights

DEFAULT = "adaptive"
MEMBERS = (DEFAULT, "bayesian", "likelihood", "deepimc")
"""Not least-squares, which has no spread, nor abc, a slower fit of deepimc's model."""
ORIGINS, DRAWS = 6, 1000
TRUST_IN_DEFAULT = 2.0
"""The default starts with this many forecasts won, so that a lucky one cannot oust it."""
LEAST_WEIGHT = 0.02


def estimate(series: CaseSeries, settings: FitSettings) -> Fit:
    tried = dict(
        zip(MEMBERS, run_batch(_member, [(series, settings, n) for n in MEMBERS]), strict=True)
    )
    if isinstance(tried[DEFAULT], str):
        raise InputError(tried[DEFAULT])
    fits = {name: each for name, each in tried.items() if isinstance(each, Fit)}
    left_out = {f"left_out_{name}": why for name, why in tried.items() if isinstance(why, str)}
    weights = {DEFAULT: 1.0}
    if len(fits) > 1:
        with suppress(InputError):
            weights = backtest_weights(series, settings, list(fits))
    rng = np.random.default_rng(settings.seed)
    parts = [_resample(fits[name], round(share * DRAWS), rng) for name, share in weights.items()]
    warnings = [f"{name}: {warning}" for name in weights for warning in fits[name].warnings]
    if len(weights) == 1:
        warnings.insert(0, f"This ensemble is {DEFAULT} alone: {_why_alone(settings)}")
    shares = {f"weight_{name}": weights.get(name, 0.0) for name in fits}
    no_r0 = {} if fits[DEFAULT].has_r0 else {R0_FROM: NO_EARLY_GROWTH}
    return Fit(
        series=series,
        settings=settings,
        priors=fits[DEFAULT].priors,
        parts=tuple(parts),
        ess=min(DRAWS, *(fits[name].ess for name in weights)),
        warnings=warnings,
        diagnostics={**shares, **left_out, **no_r0},
    )


def _member(series: CaseSeries, settings: FitSettings, name: str) -> Fit | str:
    try:
        return fit_with(series, replace(settings, estimator=name))
    except InputError as error:
        return str(error)


def backtest_weights(
    series: CaseSeries, settings: FitSettings, members: list[str]
) -> dict[str, float]:
    """The members that earn a share, from a backtest inside `series`."""
    origins = rolling_origins(series, series.default_horizon, ORIGINS)
    draws, _ = past_forecasts(series, settings, members, origins)
    scored = list(next(iter(draws.values())))
    observed = np.concatenate([outcomes(series, origin) for origin in scored])
    known = ~np.isnan(observed)
    joined = [  # A member may give fewer draws at some origins.
        np.hstack([np.resize(made[at], (DRAWS, made[at].shape[1])) for at in scored])[:, known]
        for made in draws.values()
    ]
    # Forecasts of the same weeks are one piece of evidence.
    periods = np.concatenate([origin.periods + np.arange(origin.horizon) for origin in scored])
    evidence = len(np.unique(periods[known])) / series.default_horizon
    earned = stacking_weights(joined, observed[known]) * evidence / (evidence + TRUST_IN_DEFAULT)
    shares = {
        name: float(share)
        for name, share in zip(draws, earned, strict=True)
        if name != DEFAULT and share >= LEAST_WEIGHT
    }
    return {DEFAULT: 1 - sum(shares.values()), **shares}


def _resample(fit: Fit, draws: int, rng: np.random.Generator) -> Part:
    (part,) = fit.parts
    return part.take(np.resize(rng.permutation(len(part)), draws))


def _why_alone(settings: FitSettings) -> str:
    if settings.population is None:
        return "the other estimators need the population."
    return "no other estimator has shown, on this series' own past, that it adds anything."

"""Forecast the past from what was known then, and score it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from epiwhatif.api.fitting.batches import Progress, run_batch
from epiwhatif.api.fitting.fit import fit_with, settings_from
from epiwhatif.api.registry import ESTIMATORS
from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.given import require_whole
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.estimators.lateness.completeness import with_completeness
from epiwhatif.outlook.forecast import forecast
from epiwhatif.scoring.backtest import Backtest, score_forecast
from epiwhatif.scoring.baseline import BASELINE, baseline_draws
from epiwhatif.scoring.origins import (
    GUIDE_SPLIT,
    Origin,
    outcomes,
    rolling_origins,
    split_origins,
)
from epiwhatif.scoring.vintages import known_at

DEFAULT_ORIGINS = 12
PastForecasts = dict[str, dict[Origin, Floats]]
"""Draws by estimator and origin."""


def backtest(
    series: CaseSeries,
    estimators: str | Iterable[str] = "adaptive",
    *,
    horizon: int | None = None,
    origins: int = DEFAULT_ORIGINS,
    split: bool | tuple[float, float] = False,
    dask: str | None = None,
    **settings: Any,
) -> Backtest:
    """Forecast a series' own past, and score that against "same as last week".

    Where the series has revisions, each forecast is made from the data as it then stood.

    Parameters
    ----------
    series
        From `read_cases`.
    estimators
        The name of one, or several.
    horizon
        The periods that each forecast covers.
    origins
        How many dates to forecast from.
    split
        One chronological split in place of those origins: True for the calibration guide's, or the
        shares for training and validation.
    dask
        The address of a Dask scheduler to run the fits on.
    **settings
        The keywords of `fit`.

    Returns
    -------
    Backtest
        Its `verdict` in words, its `scores`, and every one of its `forecasts`.
    """
    if not isinstance(series, CaseSeries):
        raise InputError("backtest takes a CaseSeries: pass your file to read_cases first.")
    names = [estimators] if isinstance(estimators, str) else list(estimators)
    names = [settings["estimator"]] if "estimator" in settings else names
    cuts = plan(series, horizon, origins, GUIDE_SPLIT if split is True else split or None)
    return backtest_with(series, settings_from(**settings), names, cuts, dask=dask)


def plan(
    series: CaseSeries, horizon: int | None, origins: int, split: tuple[float, float] | None
) -> list[Origin]:
    if split:
        return split_origins(series, split)
    horizon = series.default_horizon if horizon is None else horizon
    return rolling_origins(series, require_whole("The horizon", horizon, 1), origins)


def backtest_with(
    series: CaseSeries,
    settings: FitSettings,
    estimators: Sequence[str],
    origins: Sequence[Origin],
    *,
    dask: str | None = None,
    progress: Progress | None = None,
) -> Backtest:
    (series,) = with_completeness([series])
    draws, notes = past_forecasts(
        series, settings, estimators, origins, dask=dask, progress=progress
    )
    draws[BASELINE] = {
        origin: baseline_draws(known_at(series, origin.periods), origin.horizon)
        for origin in next(iter(draws.values()))
    }
    rows = [
        score_forecast(series, origin, name, made)
        for name, by_origin in draws.items()
        for origin, made in by_origin.items()
    ]
    return Backtest(series=series, forecasts=pd.concat(rows, ignore_index=True), notes=notes)


def past_forecasts(
    series: CaseSeries,
    settings: FitSettings,
    estimators: Sequence[str],
    origins: Sequence[Origin],
    *,
    dask: str | None = None,
    progress: Progress | None = None,
) -> tuple[PastForecasts, list[str]]:
    """Draws at the origins where every estimator gave some, and notes on what was left out."""
    if not estimators or not set(estimators) <= set(ESTIMATORS):
        raise InputError(f"Choose one or more estimators from {', '.join(ESTIMATORS)}.")
    scorable = [origin for origin in origins if not np.isnan(outcomes(series, origin)).all()]
    if not scorable:
        raise InputError("There are no complete counts after the cuts to compare forecasts with.")
    keys = [(name, origin) for name in dict.fromkeys(estimators) for origin in scorable]
    # Each task is handed only the past, so no fit can see its future.
    tasks = [
        (known_at(series, origin.periods), replace(settings, estimator=name), origin.horizon)
        for name, origin in keys
    ]
    draws: PastForecasts = {name: {} for name in estimators}
    refusals = {}
    results = run_batch(_forecast_from, tasks, dask=dask, progress=progress)
    for (name, origin), result in zip(keys, results, strict=True):
        if isinstance(result, str):
            refusals[name] = result
        else:
            draws[name][origin] = result
    return _common_ground(draws, refusals, scorable)


def _forecast_from(past: CaseSeries, settings: FitSettings, horizon: int) -> Floats | str:
    known = tuple(day for day in settings.changes if past.day_of(day) < past.total_days)
    try:
        return forecast(fit_with(past, replace(settings, changes=known)), horizon).draws
    except InputError as error:
        return str(error)


def _common_ground(
    draws: PastForecasts, refusals: dict[str, str], origins: list[Origin]
) -> tuple[PastForecasts, list[str]]:
    """Scores compare only on the same forecasts, and one fussy estimator must not cost the rest."""
    kept: list[str] = []
    shared, notes = origins, []
    for name in sorted(draws, key=lambda name: -len(draws[name])):
        answered = [origin for origin in shared if origin in draws[name]]
        enough = bool(answered) and (not kept or 2 * len(answered) > len(draws[kept[0]]))
        if enough:
            shared = answered
            kept.append(name)
        if name in refusals:
            result = "Those are left out for all." if enough else "It is left out."
            notes.append(
                f"{name} gave no forecast at {len(origins) - len(draws[name])} of {len(origins)} "
                f"origins. {result} Its reason: {refusals[name]}"
            )
    if not kept:
        raise InputError(f"No past forecast could be made. {next(iter(refusals.values()))}")
    return {name: {origin: draws[name][origin] for origin in shared} for name in kept}, notes

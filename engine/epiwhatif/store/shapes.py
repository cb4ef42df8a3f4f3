"""Checks that a file's arrays fit together. Compiled kernels trust their shapes."""

import numpy as np
import pandas as pd

from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.outlook import LEVELS, Outlook
from epiwhatif.core.series import CaseSeries
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.report.documents.saved import SavedScenario

MAX_DRAWS, MAX_DAYS, MAX_COMING_DAYS = 50_000, 100_000, 3660
_PARAMETERS = {"r0", "beta", "gamma", "reporting", "initial_infected", "dispersion"}


def scenario_is_sound(scenario: SavedScenario) -> bool:
    whatifs = scenario.whatifs
    return (
        fit_is_sound(scenario.outlook.fit)
        and _outlook_is_sound(scenario.outlook)
        and (whatifs is None or (fit_is_sound(whatifs.fit) and _whatifs_are_sound(whatifs)))
    )


def _whatifs_are_sound(whatifs: Comparison) -> bool:
    return (
        0 < whatifs.days <= whatifs.plan.days
        and len(whatifs.outcomes) == 1 + len(whatifs.plan.scenarios)
        and all(
            _has_shape(bands, len(LEVELS), None) and bands.shape[1] <= whatifs.days
            for outcome in whatifs.outcomes
            for bands in (*outcome.bands.values(), *outcome.beds_by_age.values())
        )
        and all(
            bands is None or _has_shape(bands, len(LEVELS), None)
            for outcome in whatifs.outcomes
            for bands in (outcome.past, outcome.without)
        )
    )


def _outlook_is_sound(outlook: Outlook) -> bool:
    draws = sum(len(part) for part in outlook.fit.parts)
    return (
        _has_shape(outlook.draws, draws, None)
        and outlook.horizon <= MAX_COMING_DAYS
        and _has_shape(outlook.expected, draws, outlook.horizon)
        and all(
            _has_shape(daily, draws, outlook.edges[-1])
            for daily in (outlook.infections, outlook.rt)
        )
    )


def fit_is_sound(fit: Fit) -> bool:
    return (
        _series_is_sound(fit.series)
        and all(_part_is_sound(part) for part in fit.parts)
        and 0 < sum(len(part) for part in fit.parts) <= MAX_DRAWS
    )


def _series_is_sound(series: CaseSeries) -> bool:
    table = series.table
    return (
        {"end", "days", "count"} <= set(table.columns)
        and len(table) > 0
        and pd.api.types.is_integer_dtype(table["days"])
        and pd.api.types.is_numeric_dtype(table["count"])
        and (series.dated or pd.api.types.is_numeric_dtype(table["end"]))
        and bool(table["end"].notna().all() and table["days"].between(1, MAX_DAYS).all())
        and series.total_days <= MAX_DAYS
        and (series.bounds is None or _has_shape(series.bounds, len(table), 2))
        and (series.completeness is None or _has_shape(series.completeness, len(table)))
    )


def _part_is_sound(part: Part) -> bool:
    paths = (
        part.infections,
        part.infectious,
        part.rt,
        part.transmission,
        part.unaided_transmission,
    )
    if not _has_shape(part.state, None, 3):
        return False
    delays = part.parameter("delay_days")
    return (
        set(part.parameters) >= _PARAMETERS
        and all(_has_shape(values, len(part)) for values in part.parameters.values())
        and all(path is None or _has_shape(path, len(part), None) for path in paths)
        and (part.susceptible is None or _has_shape(part.susceptible, *part.infections.shape))
        and (part.weekday is None or _has_shape(part.weekday, len(part), 7))
        and bool(((delays >= 0) & (delays <= MAX_COMING_DAYS)).all())
        and all(np.isfinite(values).all() for values in (part.state, part.transmission))
    )


def _has_shape(array: np.ndarray, *lengths: int | None) -> bool:
    """None stands for any length but zero."""
    return (
        array.dtype.kind in "fi"
        and array.ndim == len(lengths)
        and all(
            0 < got == (wanted or got) for got, wanted in zip(array.shape, lengths, strict=True)
        )
    )

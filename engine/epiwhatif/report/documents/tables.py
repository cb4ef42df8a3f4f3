"""Results as tables. Nothing here imports a chart library, so commands start quickly."""

import numpy as np
import pandas as pd

from epiwhatif.api.questions.nowcast import nowcast
from epiwhatif.api.questions.reproduction import latest_rt
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import BANDS, Outlook, band_table


def forecast_table(outlook: Outlook) -> pd.DataFrame:
    is_forecast = np.arange(outlook.horizon) < outlook.forecast_periods
    table = _honest(band_table(outlook.ends, outlook.draws), outlook.fit)
    table.insert(1, "days", np.diff(outlook.edges))
    return table.assign(kind=np.where(is_forecast, "forecast", "projection"))


def nowcast_table(fit: Fit) -> pd.DataFrame:
    """A row for each incomplete period: what has been reported, and what it should come to."""
    series, late = fit.series, nowcast(fit)
    last = slice(-len(late.ends), None)
    table = _honest(band_table(late.ends, late.draws), fit)
    table.insert(1, "reported", late.reported)
    table.insert(2, "completeness", series.lateness[0][last].round(3))
    return table[series.incomplete[last]]


def parameter_table(fit: Fit) -> pd.DataFrame:
    """A row a parameter, and one for Rt in the last week that the data can speak of."""
    draws = fit.draws.assign(rt=latest_rt(fit))
    # No interpolation, which would turn an infinite dispersion into NaN.
    table = draws.quantile(list(BANDS.values()), interpolation="nearest").T
    return _honest(table.set_axis(list(BANDS), axis="columns").rename_axis("parameter"), fit)


def _honest(table: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    """A single curve has no range, and one of no width would read as certainty."""
    ends = [name for name in BANDS if name != "median" and fit.is_point_estimate]
    return table.assign(**dict.fromkeys(ends, np.nan))

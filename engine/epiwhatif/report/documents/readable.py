"""Tables as people read them: headings in words, and no more digits than mean something."""

import re

import numpy as np
import pandas as pd

from epiwhatif.core.quantity import Quantity
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import capitalised, subject

HEADINGS = {
    "end": "Last day",
    "days": "Days covered",
    "count": "Reported",
    "median": "Central estimate",
    "low95": "95% range from",
    "low50": "50% range from",
    "high50": "50% range to",
    "high95": "95% range to",
    "earliest95": "Earliest date (95%)",
    "latest95": "Latest date (95%)",
    "origin": "Forecast made after",
    "horizon": "Periods ahead",
    "coverage_50": "Share inside the 50% range",
    "coverage_95": "Share inside the 95% range",
    "wis": "Weighted interval score",
    "log_wis": "Weighted interval score, log scale",
    "relative_wis": "Interval score against the baseline",
    "relative_log_wis": "Interval score against the baseline, log scale",
    "crps": "Ranked probability score",
    "mae": "Mean absolute error",
    "rmse": "Root mean square error",
    "beta": "Transmission rate a day",
    "gamma": "Recovery rate a day",
    "r0": "R0",
    "auroc": "Area under the ROC curve",
    "auprc": "Area under the precision-recall curve",
}
_AS_REPORTED = ("count", "reported", "observed")
DIGITS = 3


def readable(table: pd.DataFrame, counted: str = "") -> pd.DataFrame:
    """`counted` says what the numbers are, in a last column, since a CSV file has no title."""
    table = table.reset_index(drop=not any(table.index.names))
    estimates = [name for name in table.select_dtypes("float") if name not in _AS_REPORTED]
    table = table.assign(**{str(name): shortened(table[name]) for name in estimates})
    table = table.rename(columns=heading)
    return table.assign(**{"What is counted": counted}) if counted else table


def heading(name: object) -> str:
    """Our own names become words. A user's, such as a scenario's, are rarely written so."""
    text = str(name)
    is_ours = re.fullmatch("[a-z][a-z0-9_]*", text)
    return HEADINGS.get(text, capitalised(text.replace("_", " ")) if is_ours else text)


def shortened(values: pd.Series, quantity: Quantity | None = None) -> pd.Series:
    """To three figures, and people to whole ones. An unnamed quantity keeps its whole part."""
    decimals = DIGITS - 1 - np.floor(np.log10(values.abs().clip(1e-9, 1e12)))
    if quantity is None:
        decimals = decimals.clip(lower=0)
    elif quantity.is_count:
        decimals = decimals.clip(upper=0)
    up, down = 10.0 ** decimals.clip(lower=0), 10.0 ** -decimals.clip(upper=0)
    return pd.Series((values * up / down).round() * down / up)


def unit_words(quantity: Quantity) -> str:
    if quantity.is_fraction:
        return "out of 1"
    return "" if quantity.is_count else quantity.unit


def counted_words(series: CaseSeries) -> str:
    """Such as "Admissions in Ohio, by week" or "The rate in Ohio (per 100,000), by week"."""
    unit, by = unit_words(series.quantity), f", by {series.period}" * (series.period != "irregular")
    return capitalised(subject(series)) + f" ({unit})" * bool(unit) + by

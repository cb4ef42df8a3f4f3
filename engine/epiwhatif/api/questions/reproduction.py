"""Reproduction numbers, for the days on which the data has something to say of them."""

import numpy as np

from epiwhatif.cases.quality.observations import observations
from epiwhatif.core.arrays import Floats
from epiwhatif.core.fit import Fit
from epiwhatif.outlook.fitted import fitted_rt, parameter

LEAST_REPORTED = 0.5
"""A period with less of its reports in says little of the trend."""
DAYS_TO_SHOW = 4
"""A change in transmission takes some days of counts to tell from noise."""


def last_informed_day(fit: Fit) -> int:
    """The last day whose infections the counts can speak of, counted from the series' day 0.

    Later infections have yet to be counted, so their Rt is a forecast.
    """
    seen = observations(fit.series)
    stops = seen.stop[seen.completeness >= LEAST_REPORTED]
    stop = int(stops[-1]) if len(stops) else fit.series.total_days
    delay = round(float(np.median(parameter(fit, "delay_days"))))
    followed = min(fit.series.total_days, fit.past_days)
    return max(stop - 1 - delay - DAYS_TO_SHOW, fit.series.total_days - followed)


def rt_days(fit: Fit) -> int:
    """A week, since one day's Rt is too erratic to quote. A short daily series turns sooner."""
    series = fit.series
    return min(7, max(2, series.total_days // 4)) if series.period == "day" else 7


def latest_rt(fit: Fit) -> Floats:
    """Each draw's Rt over the `rt_days` up to the last informed day."""
    rt = fitted_rt(fit)
    stop = rt.shape[1] + last_informed_day(fit) + 1 - fit.series.total_days
    return np.asarray(rt[:, max(0, stop - rt_days(fit)) : stop].mean(axis=1))

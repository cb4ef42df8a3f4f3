"""The transmission that what-ifs start from, where it is not the forecast's own."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from epiwhatif.core.arrays import Floats
from epiwhatif.core.series import CaseSeries
from epiwhatif.epidemic.compiled import summing
from epiwhatif.epidemic.vector_math import exp, log
from epiwhatif.networks.forecaster.network import RESTRAINT_WEEKS

STILL_A_WAVE, WAVE_OVER = 0.5, 0.1
"""The highest day still to come, as a share of the curve's peak."""
HIGHEST_RT_AFTER = 0.95
PEAK_OF_YEAR = {"north": 10, "south": 193}
SEASON_SIZES = (0.1, 0.35)
"""The range of the season's amplitude in log transmission."""


@dataclass(frozen=True)
class NoChange:
    restraint: Floats  # as the network gives it
    season_sizes: Floats
    day_of_season: float  # from its peak to the day after the data

    @classmethod
    def drawn(
        cls, series: CaseSeries, hemisphere: str | None, restraint: Floats, rng: Generator
    ) -> Self:
        sizes = rng.uniform(*SEASON_SIZES, len(restraint))
        if hemisphere is None or not series.dated:
            return cls(restraint, 0 * sizes, 0.0)
        day = series.table["end"].iloc[-1].day_of_year + 1 - PEAK_OF_YEAR[hemisphere]
        return cls(restraint, sizes, float(day))

    def transmission(self, forecast: Floats, infections: Floats, rt: Floats) -> Floats:
        """From the forecast's transmission, and what that gives."""
        raised = _without_new_measures(forecast, self.restraint)
        _settle_after_wave(raised, infections, rt, self.season_sizes, self.day_of_season)
        return raised


def _without_new_measures(transmission: Floats, restraint: Floats) -> Floats:
    """A forecast allows for measures that others may take, and "no change" must not."""
    rows = np.flatnonzero(restraint.any(axis=1))
    days, knots = np.arange(transmission.shape[1]), 7 * np.array([0, *RESTRAINT_WEEKS])
    spread = np.array([np.interp(days, knots, row) for row in np.eye(len(knots))[1:]])
    raised = transmission.copy()
    raised[rows] *= np.exp(restraint[rows] @ spread)
    return raised


@summing
def _settle_after_wave(
    transmission: Floats, infections: Floats, rt: Floats, sizes: Floats, day_of_season: float
) -> None:
    """Once a draw's last wave is over, give it that wave's transmission times the season. In place.

    The few cases after a wave say little of transmission, and the values that follow them closely
    are wild. That hardly moves the forecast, but a wave that a measure delays would meet them.
    `rt` is that of the forecast, which this never raises far enough to start another wave.
    """
    days = infections.shape[1]
    season = np.cos(2 * np.pi * (day_of_season + np.arange(transmission.shape[1])) / 365.25)
    highest, present = np.empty(len(season)), np.empty(len(season))
    for draw in range(len(transmission)):
        beta, cases, size = transmission[draw], infections[draw], sizes[draw]
        level = total = later = 0.0
        for day in range(days):
            level += cases[day] * (log(beta[day]) - size * season[day])
            total += cases[day]
        for day in range(len(beta) - 1, -1, -1):
            highest[day] = later = max(later, cases[min(day, days - 1)])
            present[day] = rt[draw, min(day, days - 1)]
        for day in range(len(beta)):
            over = log(STILL_A_WAVE * later / highest[day]) / math.log(STILL_A_WAVE / WAVE_OVER)
            change = level / total + size * season[day] - log(beta[day])
            most = max(log(HIGHEST_RT_AFTER / present[day]), 0.0)
            beta[day] *= exp(min(max(over, 0.0), 1.0) * min(change, most))

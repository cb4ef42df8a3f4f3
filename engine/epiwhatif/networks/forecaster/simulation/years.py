"""What the worlds share in which a disease comes back year after year."""

import numpy as np
from numpy.random import Generator

from epiwhatif.core.arrays import Floats
from epiwhatif.networks.forecaster.simulation.chance import (
    YEAR_DAYS,
    lag,
)

YEARS = 5
DAYS = 7 * 52 * YEARS
MIDSUMMER = 196  # Recurring worlds start here, so that a season lies within one of their years.
REPORTED = {"admissions": (-5.75, 0.3), "deaths": (-8.0, 0.6)}
"""The log odds that an infection is counted."""


def by_season(values: Floats) -> Floats:
    """From (strains, years) to (strains, days), changing gently in summer."""
    return lag(np.repeat(values, DAYS // YEARS, axis=1), 20.0)


def draw_calendar(rng: Generator) -> tuple[Floats, Floats, bool]:
    """Days counted from midwinter's New Year, true days of the year, and if this is the south."""
    southern = rng.random() < 0.15
    seasonal = np.arange(MIDSUMMER, MIDSUMMER + DAYS, dtype=np.float64)
    return seasonal, seasonal + (YEAR_DAYS / 2 if southern else 0), southern

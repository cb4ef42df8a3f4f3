"""What an earlier outbreak's curve shows: its growth, its turn, its size and its noise."""

import math
from dataclasses import dataclass

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.priors import EarlierOutbreak
from epiwhatif.core.quantity import Quantity

TAKE_OFF = 0.05
"""A wave runs from when it passes this share of its peak until it is back below it."""
LEAST_WEEKS = 4


@dataclass(frozen=True, kw_only=True)
class WaveShape:
    """Of the curve's highest wave. None stands for what the curve does not show."""

    growth_a_week: float | None
    """The share by which it grew, from taking off to half of its peak."""
    weeks_to_peak: int | None
    weeks_above_half: int | None
    peak: float
    total: float | None
    noise: float | None
    """The relative scatter of a week around its neighbours."""


def course_of(curve: EarlierOutbreak) -> WaveShape:
    weekly, weeks = curve.weekly, np.arange(len(curve.totals))
    known = np.isfinite(weekly)
    filled = np.interp(weeks, weeks[known], weekly[known])
    top = int(filled.argmax())
    first, stop = _above(filled, top, TAKE_OFF)
    half, half_stop = _above(filled, top, 0.5)
    rise = filled[first : half + 1] if half > first else filled[first : top + 1]
    wave = weekly[first:stop]
    bends = np.diff(np.log(wave[wave != 0]), 2)
    bends = bends[np.isfinite(bends)]
    has_turned = half_stop < len(filled)
    return WaveShape(
        growth_a_week=math.expm1(np.polyfit(weeks[: len(rise)], np.log(rise), 1)[0])
        if len(rise) > 1 and rise.all()
        else None,
        weeks_to_peak=top - first if has_turned and top > first else None,
        weeks_above_half=half_stop - half if has_turned and half > 0 else None,
        peak=float(filled[top]),
        total=float(filled[first:stop].sum()) if Quantity(curve.signal).is_count else None,
        # Around the median, since the wave's own bend is no noise.
        noise=float(1.48 * np.median(abs(bends - np.median(bends))) / math.sqrt(6))
        if len(bends) >= LEAST_WEEKS
        else None,
    )


def _above(weekly: Floats, top: int, share: float) -> tuple[int, int]:
    """The unbroken weeks around the peak that reach this share of it."""
    below = np.flatnonzero(weekly < share * weekly[top])
    return int(below[below < top].max(initial=-1)) + 1, int(
        below[below > top].min(initial=len(weekly))
    )

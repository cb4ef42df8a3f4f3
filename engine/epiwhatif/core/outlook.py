"""What a fit expects next, with or without new measures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.given import is_number

BANDS = {"low95": 0.025, "low50": 0.25, "median": 0.5, "high50": 0.75, "high95": 0.975}
LEVELS = tuple(BANDS.values())
"""The median with the 50% and 95% ranges."""


@runtime_checkable
class Intervention(Protocol):
    def sentence(self) -> str: ...

    def to_dict(self) -> dict[str, Any]: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class Outlook:
    """A fit's draws, run on into the coming periods, in the order of `fit.draws`.

    Attributes
    ----------
    draws, expected : (draws, periods)
        The coming values, with the noise of reporting and without it. A point estimate has one
        row, free of noise.
    infections, rt : (draws, days)
        New infections and the effective reproduction number.
    ends
        The last day of each period.
    """

    fit: Fit
    interventions: tuple[Intervention, ...] = ()
    draws: Floats
    expected: Floats
    infections: Floats
    rt: Floats
    stochastic: bool = False
    """Chance decides who is infected, as it must in a small outbreak."""

    @property
    def horizon(self) -> int:
        return int(self.draws.shape[1])

    @property
    def edges(self) -> Ints:
        """Period k covers the days from `edges[k]` up to `edges[k + 1]`, after the data."""
        return self.fit.series.future_edges(self.horizon)

    @property
    def ends(self) -> pd.Index:
        """Each period's last day."""
        series = self.fit.series
        return series.labels(series.total_days - 1 + self.edges[1:]).rename("end")

    @property
    def forecast_periods(self) -> int:
        """How many periods are a forecast. The later ones are a projection."""
        reach = [part.forecast_days for part in self.fit.parts if part.forecast_days is not None]
        return int((self.edges[:-1] < min(reach)).sum()) if reach else self.horizon

    def quantiles(self, levels: float | Iterable[float] = LEVELS) -> pd.DataFrame:
        """Of the reported counts: a row a period, a column a level."""
        return quantile_table(self.draws, self.ends, levels)


def quantile_table(draws: Floats, rows: pd.Index, levels: float | Iterable[float]) -> pd.DataFrame:
    listed = list(levels) if isinstance(levels, Iterable) else [levels]
    if not all(is_number(level) and 0 <= level <= 1 for level in listed):
        raise InputError(f"Quantile levels are numbers from 0 to 1, got {levels!r}.")
    return pd.DataFrame(quantiles(draws, listed).T, rows, listed)


def band_table(ends: Sequence[Any] | pd.Index, draws: Floats) -> pd.DataFrame:
    """`end` and the columns of BANDS, from draws of shape (draws, periods)."""
    return pd.DataFrame({"end": ends, **dict(zip(BANDS, quantiles(draws, LEVELS), strict=True))})


def even_levels(count: int) -> Floats:
    """The middle of each of `count` equal slices of 0 to 1."""
    return (np.arange(count) + 0.5) / count


def quantiles(draws: Floats, levels: Sequence[float], sorted_as: type = np.float64) -> Floats:
    """As `np.quantile` down the first axis, but by one sort, which is several times faster."""
    ordered: Floats = np.array(draws.T, sorted_as, order="C")
    ordered.sort()
    position = np.asarray(levels, np.float64) * (len(draws) - 1)
    below, above = ordered[..., position.astype(int)], ordered[..., np.ceil(position).astype(int)]
    return np.asarray(below + (above - below) * (position % 1)).T

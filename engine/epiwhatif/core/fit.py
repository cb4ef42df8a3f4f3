"""What every estimator returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.priors import SourcedPrior
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.core.state import State
from epiwhatif.core.version import __version__

R0_FROM, NO_EARLY_GROWTH = "r0 from", "nothing: the counts show no early growth"
"""A diagnostic of a fit whose transmission changes, and its value where there is no R0."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    """Equally weighted joint draws that belong to one simulator. Every array has a row a draw.

    The past arrays end on the data's last day, and may cover fewer days than the data.
    """

    parameters: Mapping[str, Floats]
    """Always r0, beta, gamma, reporting, initial_infected and dispersion. Where sigma, immune,
    waning, importation or delay_days (whole days) is absent, it is zero."""
    state: Floats
    """(draws, 3): `today`, as it is stored."""
    infections: Floats
    """New infections on each past day."""
    infectious: Floats
    """People infectious at the end of each past day."""
    susceptible: Floats | None = None
    """The same of the susceptible. `epidemic.past` counts them back where they were not kept."""
    rt: Floats
    """The effective reproduction number on each past day."""
    transmission: Floats
    """Beta on each day after the data. The last column holds from then on."""
    unaided_transmission: Floats | None = None
    """The same if nobody takes new measures, where that differs."""
    weekday: Floats | None = None
    """(draws, 7) report multipliers with mean 1, from the first day after the data."""
    simulator: Literal["smooth", "agents"] = "smooth"
    forecast_days: int | None = None
    """How far ahead transmission is forecast. Later days are a projection."""

    def __len__(self) -> int:
        return len(self.state)

    @property
    def today(self) -> State:
        """At the end of the data's last day."""
        return State(*self.state.T)

    def parameter(self, name: str) -> Floats:
        values = self.parameters.get(name)
        return np.zeros(len(self)) if values is None else values

    def take(self, draws: Ints) -> Self:
        arrays: dict[str, Any] = {
            item.name: value[draws]
            for item in fields(self)
            if isinstance(value := getattr(self, item.name), np.ndarray)
        }
        parameters = {name: values[draws] for name, values in self.parameters.items()}
        return replace(self, parameters=parameters, **arrays)


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit:
    """Draws, diagnostics and what made them.

    A point estimate is one part of one draw. An ensemble weights its parts by their sizes.

    Attributes
    ----------
    draws : DataFrame
        A row for each draw and a column for each parameter. All rows have equal weight.
    series, also, settings
        The arguments of `fit`.
    priors
        By parameter, the prior that was used and where it came from.
    warnings
        What a reader of the results must be told.
    """

    series: CaseSeries
    also: tuple[CaseSeries, ...] = ()
    settings: FitSettings
    priors: Mapping[str, SourcedPrior] = field(default_factory=dict)
    parts: tuple[Part, ...]
    ess: float
    """The least effective sample size over the parameters."""
    warnings: list[str] = field(default_factory=list)
    diagnostics: Mapping[str, float | str] = field(default_factory=dict)
    version: str = __version__

    @cached_property
    def draws(self) -> pd.DataFrame:
        """The parameters, a row a draw, with equal weights. `r0` is NaN unless `has_r0`."""
        tables = [pd.DataFrame(dict(part.parameters)) for part in self.parts]
        table = pd.concat(tables, join="inner", ignore_index=True)
        return table if self.has_r0 else table.assign(r0=np.nan)

    @property
    def has_r0(self) -> bool:
        """Transmission at the start of a file is an R0 only if an outbreak is seen taking off."""
        return self.diagnostics.get(R0_FROM) != NO_EARLY_GROWTH

    @property
    def past_days(self) -> int:
        """How many of the last days every part follows. A delay may add some before the data."""
        return int(min(path.shape[1] for part in self.parts for path in (part.infections, part.rt)))

    @property
    def is_point_estimate(self) -> bool:
        return sum(len(part) for part in self.parts) == 1

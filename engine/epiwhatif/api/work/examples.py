"""Simulated outbreaks to try the product on. None is real data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats
from epiwhatif.core.distributions import Fixed
from epiwhatif.core.notice import Notice
from epiwhatif.core.quantity import Signal
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.core.state import State
from epiwhatif.epidemic.observation import draw_counts
from epiwhatif.epidemic.simulate import simulate

DISPERSION = 100.0
SIMULATED = Notice("These counts are simulated. They come from no real outbreak.", "simulated")


@dataclass(frozen=True, kw_only=True)
class Example:
    title: str
    description: str
    settings: FitSettings
    last_day: str
    periods: int
    period_days: int
    r0_by_day: dict[int, float]
    """Joined by straight lines."""
    infectious_days: float
    first_cases: float
    reporting: float
    signal: Signal = "cases"
    immune: float = 0.0
    weekday: Sequence[float] = (1.0,) * 7

    @property
    def source(self) -> str:
        return f"{self.title} (simulated)"

    def series(self) -> CaseSeries:
        expected = self._daily_reports().reshape(self.periods, self.period_days).sum(axis=1)
        ends = pd.date_range(end=self.last_day, periods=self.periods, freq=f"{self.period_days}D")
        counts = draw_counts(np.random.default_rng(self.settings.seed), expected, DISPERSION)
        return CaseSeries(
            table=pd.DataFrame({"end": ends, "days": self.period_days, "count": counts}),
            period="day" if self.period_days == 1 else "week",
            signal=self.signal,
            name=self.signal.capitalize(),
            notes=[SIMULATED],
        )

    def _daily_reports(self) -> Floats:
        days, people = self.periods * self.period_days, self.settings.population_or_inf
        r0 = np.interp(np.arange(days), list(self.r0_by_day), list(self.r0_by_day.values()))
        state = State.of(people * (1 - self.immune) - self.first_cases, 0, self.first_cases)
        rates = {"gamma": np.array([1 / self.infectious_days])}
        run = simulate(state, r0[None] / self.infectious_days, rates, people, days)
        return np.asarray(self.reporting * run.infections[0] * np.resize(self.weekday, days))


EXAMPLES = {
    "flu": Example(
        title="Winter flu admissions",
        description="Weekly hospital admissions in a region of 3 million, as the season takes off.",
        settings=FitSettings(population=3e6, pathogen="influenza", season="north"),
        signal="admissions",
        last_day="2025-12-13",
        periods=18,
        period_days=7,
        r0_by_day={0: 1.42, 50: 1.47, 110: 1.68},
        infectious_days=3.2,
        first_cases=1200,
        reporting=0.008,
        immune=0.3,
    ),
    "covid": Example(
        title="COVID-19 in retreat",
        description="Daily cases in a city, with quiet weekends and measures that turned the wave.",
        settings=FitSettings(population=8e5, pathogen="covid-19"),
        last_day="2025-11-16",
        periods=77,
        period_days=1,
        r0_by_day={44: 1.4, 54: 0.92},
        infectious_days=4.5,
        first_cases=70,
        reporting=0.3,
        weekday=(1.2, 1.15, 1.1, 1.1, 1.05, 0.8, 0.6),
    ),
    "measles": Example(
        title="Measles in a small town",
        description="Seven weeks of small counts among 20,000 people, 87% of them immune.",
        settings=FitSettings(population=2e4, pathogen="measles", priors={"immune": Fixed(0.87)}),
        last_day="2025-04-26",
        periods=7,
        period_days=7,
        r0_by_day={0: 13},
        infectious_days=11.7,
        first_cases=3,
        reporting=0.8,
        immune=0.87,
    ),
}

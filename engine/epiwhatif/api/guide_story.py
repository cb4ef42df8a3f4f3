"""The outbreaks of the guide "Training vs. Calibrating Epidemiological Models", by its recipe.

All are simulated. They describe no real outbreak in any country.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiwhatif.api.work.examples import SIMULATED
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.core.state import State
from epiwhatif.epidemic.simulate import simulate

GAMMA = 0.1
COLOMBIA_DAYS_SEEN = 23


@dataclass(frozen=True, kw_only=True)
class GuideOutbreak:
    source: str
    population: float
    beta: float
    first_cases: float
    reporting: float
    dispersion: float
    days: int

    @property
    def settings(self) -> FitSettings:
        return FitSettings(estimator="bayesian", population=self.population)

    def series(self, rng: np.random.Generator) -> CaseSeries:
        """The guide counts the rate of infection at the start of each day."""
        state = State.of(self.population - self.first_cases, 0, self.first_cases)
        rates = {"gamma": np.array([GAMMA])}
        run = simulate(state, np.array([[self.beta]]), rates, self.population, self.days - 1)
        susceptible = np.append(state.susceptible, run.susceptible)
        infectious = np.append(self.first_cases, run.infectious)
        mean = self.reporting * self.beta * susceptible * infectious / self.population
        counts = rng.negative_binomial(self.dispersion, self.dispersion / (self.dispersion + mean))
        return CaseSeries(
            table=pd.DataFrame({"end": np.arange(self.days), "days": 1, "count": counts * 1.0}),
            period="day",
            notes=[SIMULATED],
        )


ONE_WAVE = GuideOutbreak(
    source="One wave with R0 3 and 65% reported (simulated)",
    population=10_000,
    beta=0.30,
    first_cases=10,
    reporting=0.65,
    dispersion=10,
    days=101,
)
MEXICO = GuideOutbreak(
    source="Mexico, last year (simulated)",
    population=20_000,
    beta=0.28,
    first_cases=20,
    reporting=0.6,
    dispersion=20,
    days=141,
)
COLOMBIA = GuideOutbreak(
    source="Colombia, the first 23 days (simulated)",
    population=15_000,
    beta=0.34,
    first_cases=8,
    reporting=0.5,
    dispersion=8,
    days=151,
)


def one_wave() -> CaseSeries:
    return ONE_WAVE.series(np.random.default_rng(7))


def mexico_and_colombia() -> tuple[CaseSeries, CaseSeries]:
    """Both in full. The story stands on Colombia's day 22, and does not know the rest."""
    rng = np.random.default_rng(11)
    return MEXICO.series(rng), COLOMBIA.series(rng)

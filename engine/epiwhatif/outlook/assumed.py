"""An outbreak with no data: a Fit made of a preset and the analyst's assumptions."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from epiwhatif.core.distributions import Fixed
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.given import as_day
from epiwhatif.core.series import CaseSeries, When
from epiwhatif.core.settings import MAX_POPULATION, FitSettings
from epiwhatif.outlook.described import Described, Effect, Setting, spread
from epiwhatif.outlook.replay.chance import generator
from epiwhatif.outlook.replay.stochastic import growth_rate
from epiwhatif.priors.generation import rates_from_generation
from epiwhatif.priors.presets import preset

ASSUMED = "assumed"
DRAWS = 1000
PAST_DAYS = 28
SEED = 1


@dataclass(frozen=True, kw_only=True)
class Outbreak(Described):
    """An assumed outbreak, for what-ifs without data.

    Parameters
    ----------
    pathogen
        A preset, such as "influenza".
    start
        The other figures hold at the beginning of this day.
    population, infected
        Numbers of people.
    immune, reporting
        The share of people who are immune, and of infections that are counted.
    r0
        One value, or a pair (low, high) where it is uncertain. By default, the preset's range.
    """

    pathogen: str
    start: When
    population: Annotated[float, Setting("Population", "number", MAX_POPULATION, least=2)]
    infected: Annotated[float, Setting("People infected now", "number", MAX_POPULATION, 1)] = 100
    immune: Annotated[float, Setting("Already immune", "share", 0.99)] = 0
    reporting: Annotated[float, Setting("Infections counted as cases", "share", 1, 0.001)] = 1
    r0: Annotated[Effect | None, Setting("R0", "ratio", 20, least=0.1)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        preset(self.pathogen)
        self._set("pathogen", self.pathogen.strip().lower())
        self._set("start", as_day(self.start))
        if self.infected > self.population * (1 - self.immune):
            raise InputError(
                f"{self.infected:,.0f} infected is more than the "
                f"{self.population * (1 - self.immune):,.0f} people who are not immune."
            )


def assumed_fit(outbreak: Outbreak) -> Fit:
    """SEIR draws that have grown steadily up to the start, so patients are already on the way."""
    parameters = _parameters(outbreak)
    beta, gamma, sigma = (parameters[name][:, None] for name in ("beta", "gamma", "sigma"))
    susceptible = outbreak.population * (1 - outbreak.immune) - outbreak.infected
    rt = beta / gamma * susceptible / outbreak.population
    growth = growth_rate(rt.ravel(), gamma.ravel(), sigma.ravel())[:, None]  # As set-up compiles.
    infectious = outbreak.infected * sigma / (sigma + gamma + growth)
    level = np.exp(np.maximum(growth, 0) * np.arange(1 - PAST_DAYS, 1))
    part = Part(
        parameters=parameters,
        state=np.hstack(
            [np.full_like(rt, susceptible), outbreak.infected - infectious, infectious]
        ),
        infections=rt * gamma * infectious * level * np.exp(-growth.clip(0) / 2),
        infectious=infectious * level,
        rt=np.tile(rt, PAST_DAYS),
        transmission=beta,
    )
    settings = FitSettings(
        estimator=ASSUMED,
        model="seir",
        population=outbreak.population,
        pathogen=outbreak.pathogen,
        priors={"immune": Fixed(outbreak.immune), "reporting": Fixed(outbreak.reporting)},
        seed=SEED,
    )
    return Fit(series=_no_counts(outbreak.start), settings=settings, parts=(part,), ess=DRAWS)


def _parameters(outbreak: Outbreak) -> dict[str, np.ndarray]:
    known, normals = preset(outbreak.pathogen), generator(SEED, ASSUMED).standard_normal((4, DRAWS))
    gamma, sigma = rates_from_generation(
        known.generation_days.from_normal(normals[0]), known.latent_share.from_normal(normals[1])
    )
    if outbreak.r0 is None:
        r0 = known.r0.from_normal(normals[2])
    else:
        r0 = spread(outbreak.r0, SEED, "r0", DRAWS)[:, 0]
    values = {
        "r0": r0,
        "beta": r0 * gamma,
        "gamma": gamma,
        "sigma": sigma,
        "reporting": outbreak.reporting,
        "initial_infected": outbreak.infected,
        "dispersion": 1e8,
        "immune": outbreak.immune,
        "delay_days": known.delay_days.from_normal(normals[3]).round(),
    }
    return {name: np.full(DRAWS, value, np.float64) for name, value in values.items()}


def _no_counts(start: When) -> CaseSeries:
    eve = (
        pd.Timestamp(start) - pd.Timedelta(days=1) if isinstance(start, dt.date) else int(start) - 1
    )
    return CaseSeries(table=pd.DataFrame({"end": [eve], "days": 1, "count": np.nan}), period="day")

"""Fits whose parameters are known, so that the outlook is tested apart from any estimator."""

import datetime as dt

import numpy as np
import pandas as pd

from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.core.state import State
from epiwhatif.epidemic.simulate import simulate
from epiwhatif.outlook.plans.plan import Plan, Scenario

LAST_DAY = dt.date(2025, 3, 1)


def day(after_data):
    """Day 0 is the first after the data."""
    return LAST_DAY + dt.timedelta(days=after_data + 1)


def known_fit(
    r0=1.5,
    draws=200,
    spread=0.0,
    population=1e6,
    infected=100.0,
    past_days=28,
    period_days=1,
    simulator="smooth",
    prevalence=False,
    priors=None,
    change=1.0,
    **given,
):
    """`change` multiplies transmission on each past day, and its last value holds."""
    values = {"gamma": 0.2, "reporting": 0.5, "dispersion": 20.0, **given}
    parameters = {name: np.full(draws, float(value)) for name, value in values.items()}
    parameters["r0"] = r0 * np.exp(spread * np.random.default_rng(0).standard_normal(draws))
    parameters["beta"] = parameters["r0"] * parameters["gamma"]
    parameters["initial_infected"] = np.full(draws, infected)
    susceptible = 1.0 if population is None else population - infected
    beta = parameters["beta"][:, None] * change
    start = State.of(susceptible, 0, np.full(draws, infected))
    past = simulate(start, beta, parameters, population or np.inf, past_days)
    counts = values["reporting"] * past.infections[0].reshape(-1, period_days).sum(axis=1)
    ends = pd.date_range(end=LAST_DAY, periods=len(counts), freq=f"{period_days}D")
    series = CaseSeries(
        table=pd.DataFrame({"end": ends, "days": period_days, "count": counts.round()}),
        period="day" if period_days == 1 else "week",
        prevalence=prevalence,
    )
    part = Part(
        parameters=parameters, transmission=beta[:, -1:], simulator=simulator, **past.as_past()
    )
    settings = FitSettings(estimator="bayesian", population=population, priors=priors or {})
    return Fit(series=series, settings=settings, parts=(part,), ess=float(draws))


def plan_of(*measures, **values):
    return Plan(scenarios=[Scenario(name="A", measures=measures)], **values)

"""A small simulated scenario that uses every kind of thing that can be saved."""

import datetime as dt
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pandas as pd

import epiwhatif as ew
from epiwhatif.outlook.care import Hospital
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.outlook.results.comparison import compare
from epiwhatif.report.documents.saved import as_scenario

COUNTS = [12, 15, 22, 21, 38, 47, 66, 81, 118, 140, 190, 231]
START = dt.date(2025, 3, 10)


def weekly_table(counts):
    return pd.DataFrame(
        {"date": pd.date_range("2025-01-05", periods=len(counts), freq="7D"), "cases": counts}
    )


def small_scenario(draws=40):
    priors = {
        "gamma": ew.LogNormal(median=0.25, log_sd=0.2),
        "reporting": ew.LogitNormal(median=0.2, logit_sd=0.5),
        "immune": ew.Fixed(0.2),
    }
    fit = ew.fit(ew.read_cases(weekly_table(COUNTS[:10])), population=200_000, priors=priors)
    spread = np.linspace(0, len(fit.parts[0]) - 1, draws).astype(int)
    fit = replace(fit, parts=(fit.parts[0].take(spread),))
    distancing = ew.ReduceTransmission(by=(0.2, 0.4), start=START, end=START + dt.timedelta(27))
    others = [
        ew.FasterIsolation(by=0.2, start=START),
        ew.IncreaseTransmission(by=0.1, start=START),
    ]
    plan = Plan(
        scenarios=[
            Scenario(name="Distancing", measures=[distancing]),
            Scenario(name="Mixed", measures=others),
        ],
        days=56,
        threshold=500,
        hospital=Hospital(admitted_share=(0.03, 0.06), stay_days=5, bed_capacity=20),
    )
    saved = as_scenario(ew.forecast(fit, 4), "Simulated flu", compare(fit, plan))
    return replace(saved, source="flu.csv", reading={"count": "cases"})


def assert_identical(one, other):
    """Bit for bit, through every field."""
    if is_dataclass(one):
        assert type(one) is type(other)
        for field in fields(one):
            assert_identical(getattr(one, field.name), getattr(other, field.name))
    elif isinstance(one, pd.DataFrame):
        pd.testing.assert_frame_equal(one, other, check_exact=True)
    elif isinstance(one, np.ndarray):
        assert (one.dtype, one.shape, one.tobytes()) == (other.dtype, other.shape, other.tobytes())
    elif isinstance(one, dict):
        assert_identical(list(one.items()), list(other.items()))
    elif isinstance(one, list | tuple):
        assert type(one) is type(other)
        for pair in zip(one, other, strict=True):
            assert_identical(*pair)
    else:
        assert one == other or (one != one and other != other)

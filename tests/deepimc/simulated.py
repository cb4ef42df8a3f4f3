"""Simulated series with known truth, for DeepIMC's tests and benchmarks."""

import numpy as np
import pandas as pd

from epiwhatif.core.series import CaseSeries
from epiwhatif.epidemic.agents import steps as agents
from epiwhatif.epidemic.agents.runs import run_agents
from epiwhatif.epidemic.binomial import CHANCE, LANES
from epiwhatif.epidemic.observation import draw_counts

USUAL = {
    "r0": 2.4,
    "gamma": 0.15,
    "transmission_probability": 0.2,
    "initial_infected": 40,
    "reporting": 0.6,
    "dispersion": 15,
}


def as_series(counts, days=1, **fields):
    table = pd.DataFrame(
        {"end": days * np.arange(1, len(counts) + 1), "days": days, "count": counts}
    )
    return CaseSeries(table=table, period={1: "day", 7: "week"}[days], **fields)


def repeated(draws, **changes):
    truth = {name: np.full(draws, float(value)) for name, value in (USUAL | changes).items()}
    return truth | {"beta": truth["r0"] * truth["gamma"]}


def outbreak(rng, population, periods, days=1, **changes):
    """The counts, and the run behind them."""
    truth = repeated(1, **changes)
    run = run_agents(rng, truth, float(population), periods * days)
    expected = truth["reporting"] * run.infections.reshape(periods, days).sum(axis=1)
    return draw_counts(rng, expected, truth["dispersion"]), run


def block_of(rows):
    block = np.zeros(agents.END)
    for offset, values in rows.items():
        block[offset : offset + LANES] = values
    return block


def infection_risk(infectious, beta, p, population):
    rows = (agents.I, agents.BETA, agents.PROBABILITY, agents.POPULATION)
    block = block_of(dict(zip(rows, (infectious, beta, p, population), strict=True)))
    agents.infection_risks(block)
    return block[CHANCE]

"""The agent model against exact distributions, a person-by-person simulation and epiworld."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from benchmarks.deepimc import scenarios, simulator_p_values
from epiwhatif.epidemic.agents.runs import run_agents
from epiwhatif.epidemic.agents.steps import uniform
from epiwhatif.epidemic.binomial import CHANCE, COUNT, LANES, LEVEL, PEOPLE, binomial_quantiles
from tests.deepimc.simulated import block_of, infection_risk, repeated

LEVELS = (np.arange(4000) + 0.5) / 4000


def quantiles_of(people, p):
    blocks = [block_of({PEOPLE: people, CHANCE: p, LEVEL: u}) for u in LEVELS.reshape(LANES, -1).T]
    for block in blocks:
        binomial_quantiles(block)
    return np.ravel([block[COUNT : COUNT + LANES] for block in blocks], order="F")


def one_day(s, i, draws, population, **rates):
    """The state after it, and its infections, in the usual chain-binomial model by default."""
    rates = {"gamma": 0.2, "transmission_probability": 1.0, **rates}
    parameters = {name: np.full(draws, float(value)) for name, value in rates.items()}
    state = np.tile([float(s), 0, i], (draws, 1))
    run = run_agents(np.random.default_rng(1), parameters, population, 1, state)
    return np.hstack([run.state, run.infections])


@pytest.mark.parametrize(
    ("people", "p"),
    [(0, 0.3), (7, 1), (10, 0.3), (49, 0.49), (300, 0.9), (1e10, 2.5e-9), (1e6, 0.1)],
)
def test_binomial_quantiles_are_scipys(people, p):
    ours = quantiles_of(people, p)
    assert np.mean(ours == stats.binom.ppf(LEVELS, people, p)) > 0.997


@pytest.mark.parametrize("mean", [0.2, 23.9, 24.1, 5e4])
def test_poisson_quantiles_are_scipys(mean):
    ours = quantiles_of(1e30, mean / 1e30)
    assert np.mean(ours == stats.poisson.ppf(LEVELS, mean)) > 0.997


def test_random_numbers_are_uniform_and_unrelated_across_keys_days_and_streams():
    grid = np.array([[[uniform(k, d, s) for s in range(4)] for d in range(50)] for k in range(50)])
    assert stats.kstest(grid.ravel(), "uniform").pvalue > 0.001
    for axis in range(3):
        assert abs(np.corrcoef(grid.ravel(), np.roll(grid, 1, axis).ravel())[0, 1]) < 0.04


@pytest.mark.parametrize(("infectious", "p"), [(1, 0.2), (300, 0.05), (900, 0.7), (900, 1.0)])
def test_risk_is_the_mean_over_the_number_met(infectious, p):
    met = np.arange(1, infectious + 1)
    chances = stats.binom.pmf(met, infectious, 0.6 / p / 1000)
    expected = chances @ (met * p / (1 - p + met * p))
    assert infection_risk(float(infectious), 0.6, p, 1000.0) == pytest.approx(expected, rel=1e-5)


def test_seir_counts_match_a_simulation_of_each_person():
    rng, runs, people, contacts, p = np.random.default_rng(1), 400, 300, 2.0, 0.4
    stage = np.tile(np.where(np.arange(people) < 8, 2, 0), (runs, 1))
    for _ in range(25):
        met = rng.binomial((stage == 2).sum(axis=1, keepdims=True), contacts / people, stage.shape)
        chance = np.choose(stage, [met * p / (1 - p + met * p), 0.4, 0.25, 0.0])
        stage = stage + (rng.random(stage.shape) < chance)
    truth = repeated(
        runs, r0=3.2, gamma=0.25, sigma=0.4, transmission_probability=p, initial_infected=8
    )
    state = run_agents(rng, truth, float(people), 25).state
    for column in range(3):
        assert stats.ks_2samp(state[:, column], (stage == column).sum(axis=1)).pvalue > 0.001


def test_the_usual_chain_binomial_obeys_the_final_size_equation():
    truth = repeated(1, r0=2, transmission_probability=1, initial_infected=1e4)
    left = run_agents(np.random.default_rng(1), truth, 1e10, 600).state[0, 0] / 1e10
    assert left == pytest.approx(
        optimize.brentq(lambda s: np.log(s) + 2 * (1 - s), 0.01, 0.9), rel=1e-3
    )


def test_on_one_key_more_transmission_never_infects_fewer():
    new = [
        one_day(900, 60, 200, 1000, beta=beta, transmission_probability=0.3)[:, 3]
        for beta in (0.0, 0.3, 0.31, 0.9)
    ]
    assert (np.diff(new, axis=0) >= 0).all() and not new[0].any()


def test_a_draw_does_not_depend_on_those_beside_it():
    rng = np.random.default_rng(1)
    truth = repeated(70, sigma=0.3, waning=0.01)
    truth["beta"], truth["transmission_probability"] = rng.uniform(0.05, 0.9, (2, 70))
    others = truth | {"beta": np.where(np.arange(70) % 2, 0.01, truth["beta"])}
    first, second = (
        run_agents(np.random.default_rng(1), each, 5e3, 90) for each in (truth, others)
    )
    assert np.array_equal(first.infections[::2], second.infections[::2])
    assert first.infections[1::2].sum() > 10 * second.infections[1::2].sum()


def test_waning_importation_and_an_unknown_population_have_the_right_means():
    s, _, _, new = one_day(5000, 0, 3000, 10_000, beta=0.5, waning=0.01, importation=4).mean(axis=0)
    assert (new, s) == (pytest.approx(2, abs=0.1), pytest.approx(5048, abs=0.6))
    assert one_day(1, 20, 3000, math.inf, beta=0.4).mean(axis=0) == pytest.approx(
        [1, 0, 24, 8], abs=0.25
    )


@pytest.mark.shared
def test_outbreaks_cannot_be_told_from_epiworlds_but_slightly_faster_ones_can():
    (table, curves), rng = scenarios(), np.random.default_rng(2)
    table, curves = table[:2000], curves[:2000]
    assert min(simulator_p_values(rng, table, curves, runs=9).values()) > 0.003
    faster = table.assign(r0=1.01 * table.r0)
    assert min(simulator_p_values(rng, faster, curves, runs=9).values()) < 1e-6

"""A part's past, and the attack rate that follows from it."""

from dataclasses import replace

import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.core.state import State
from epiwhatif.epidemic.past import past_states, past_transmission
from epiwhatif.epidemic.simulate import simulate, steer
from epiwhatif.outlook.results.attack import final_attack_rate
from tests.outlook.known import known_fit

RATES = {"gamma": np.array([0.25]), "sigma": np.array([0.4]), "waning": np.array([0.005])}
START = State.of(7e5, 50, 100)
BETA = np.interp(np.arange(120), [0, 40, 41, 119], [0.7, 0.7, 0.3, 0.6])[None]


@pytest.mark.parametrize("kept", [True, False])
def test_the_past_states_and_transmission_are_those_that_made_the_part(kept):
    part = replace(
        known_fit(draws=1).parts[0],
        parameters=RATES,
        **simulate(START, BETA, RATES, 1e6, 120).as_past(),
    )
    states = past_states(part if kept else replace(part, susceptible=None), 1e6)
    for day in (20, 50, 100):
        truth = simulate(START, BETA, RATES, 1e6, day + 1).state
        assert states.on(day).table() == pytest.approx(truth.table(), rel=0.01)
    found = past_transmission(part, states.susceptible, 1e6)
    assert found[:, 1:] == pytest.approx(BETA[:, 1:], rel=1e-9 if kept else 0.002)


def test_steering_finds_the_transmission_behind_a_curve():
    run = simulate(START, BETA, RATES, 1e6, 120)
    beta, steered = steer(START, run.infections, RATES, 1e6, prevalence=False)
    assert beta[:, 3:] == pytest.approx(BETA[:, 3:], rel=0.02)
    assert steered.state.table() == pytest.approx(run.state.table(), rel=0.01)


@pytest.mark.parametrize("estimator", ["adaptive", "bayesian"])
def test_the_attack_rate_is_never_below_the_share_who_are_cases(series_of, estimator):
    counts = [20, 60, 150, 300, 420, 380, 260, 150, 80, 40, 20, 10, 5, 2, 1, 0, 0, 1, 0, 0]
    priors = {"immune": ew.Fixed(0.5), "waning": ew.Fixed(0.02)}
    fit = ew.fit(series_of(counts), 100_000, estimator, priors=priors)
    assert final_attack_rate(fit).min() >= sum(counts) / 100_000
    within_a_week = ew.compare(fit, ew.Plan(days=7))["No change"].figures["attack_rate"]
    assert within_a_week.low >= sum(counts) / 100_000

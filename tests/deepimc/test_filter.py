"""The filter against exact simulation."""

import numpy as np
import pytest
from scipy import special, stats

from epiwhatif.epidemic.agents.filter import Reports, run_filter, smooth_risk
from epiwhatif.epidemic.agents.paths import conditioned_run, positive_definite
from epiwhatif.epidemic.agents.runs import first_state, run_agents
from tests.deepimc.simulated import infection_risk, outbreak, repeated


def reports_of(counts, days=1):
    start = days * np.flatnonzero(~np.isnan(counts))
    return Reports(start, start + days, np.ones(len(start)), counts[~np.isnan(counts), None])


def particle_filter(rng, counts, days, population, changes, particles=8000):
    """The log likelihood and the last state, by simulation alone."""
    truth, total = repeated(particles, **changes), 0.0
    state = first_state(truth, population)
    for count in counts:
        run = run_agents(rng, truth, population, days, state)
        size, mean = truth["dispersion"], truth["reporting"] * run.infections.sum(axis=1) + 1e-9
        weights = (
            np.ones(particles)
            if np.isnan(count)
            else stats.nbinom.pmf(count, size, size / (size + mean))
        )
        total += np.log(weights.mean())
        state = run.state[rng.choice(particles, particles, p=weights / weights.sum())]
    return total, state


@pytest.mark.parametrize("p", [0.02, 0.3, 1.0])
def test_the_smooth_risk_follows_the_exact_one(p):
    for x in (0.001, 0.1, 0.6):
        risk, slope = smooth_risk(x, p)
        assert risk == pytest.approx(infection_risk(x * 1e6, 1.0, p, 1e6), rel=0.004)
        assert slope == pytest.approx((smooth_risk(x + 1e-7, p)[0] - risk) / 1e-7, rel=1e-4)


@pytest.mark.parametrize(
    ("days", "periods", "changes"),
    [
        (1, 30, {"initial_infected": 6}),
        (7, 7, {"sigma": 0.3, "initial_infected": 15}),
        (7, 12, {"waning": 0.01, "importation": 0.5, "immune": 0.2}),
    ],
)
def test_likelihood_and_state_match_a_particle_filter(days, periods, changes):
    """The filter is an approximation, so it is judged over several outbreaks."""
    rng, population, misses = np.random.default_rng(3), 3000.0, []
    for _ in range(5):
        counts, _ = outbreak(rng, population, periods, days, **changes)
        counts[2] = np.nan
        exact, exact_state = particle_filter(rng, counts, days, population, changes)
        truth, reports = repeated(2000, **changes), reports_of(counts, days)
        ours = run_filter(truth, population, reports).log_likelihood[0]
        ours -= special.gammaln(reports.counts + 1).sum()
        state, spread = conditioned_run(rng, truth, population, reports).state, exact_state.std(0)
        differences = [state.mean(0) - exact_state.mean(0), state.std(0) - spread]
        misses.append([abs(ours - exact), *(abs(np.array(differences)) / (spread + 1e-9)).max(1)])
    assert (np.mean(misses, axis=0) < [0.3, 1 / 3, 0.15]).all()


def test_no_parameters_however_wild_give_a_likelihood_above_one():
    rng, counts = np.random.default_rng(5), np.array([np.nan, 110, 2, 0, 0, 0])
    wild = {name: x * rng.lognormal(0, 2, 5000) for name, x in repeated(5000).items()}
    wild |= {name: wild[name].clip(0, 1) for name in ("gamma", "transmission_probability")}
    fits = run_filter(wild, 900.0, reports_of(counts, 7)).log_likelihood
    assert np.isnan(fits).mean() < 0.05  # The sampler turns these down.
    assert np.nanmax(fits) < np.nansum(special.gammaln(counts + 1))


def test_the_smoothed_past_is_nearer_the_truth_than_a_blind_run_and_adds_up():
    rng, changes = np.random.default_rng(4), {"initial_infected": 4, "sigma": 0.4}
    counts, true = outbreak(rng, 20_000, 80, **changes)
    truth = repeated(200, **changes)
    run = conditioned_run(rng, truth, 20_000.0, reports_of(counts))
    blind = run_agents(rng, truth, 20_000.0, 80)
    assert (
        abs(run.infectious - true.infectious).mean()
        < 0.3 * abs(blind.infectious - true.infectious).mean()
    )
    assert run.infections.sum(axis=1) + run.state[:, 0] == pytest.approx(20_000 - 4, abs=2)


def test_a_covariance_that_rounding_has_spoilt_can_still_be_drawn_from():
    spoilt = np.array([[[5.99519e7, 0, -2.62370e7], [0, 0, 0], [-2.62380e7, 0, 1.14822e7]]])
    with pytest.raises(np.linalg.LinAlgError):
        np.linalg.cholesky(spoilt + np.eye(3))
    root = np.linalg.cholesky(positive_definite(spoilt))
    np.testing.assert_allclose(root @ root.mT, spoilt, atol=2000)

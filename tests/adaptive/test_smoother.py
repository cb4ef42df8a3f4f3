import numpy as np
import pytest

from epiwhatif.core.distributions import Fixed
from epiwhatif.estimators.tracking.curves import draw_curves, smooth
from epiwhatif.estimators.tracking.smoother import Evidence, solve
from epiwhatif.estimators.tracking.weekday import weekday_multipliers


def weekly_evidence(low, high=None, ahead=14):
    start, low = 7 * np.arange(len(low)), np.array(low, float)
    high = low if high is None else np.array(high, float)
    days = 7 * len(low) + ahead
    complete = np.ones(len(low)), np.zeros(len(low))
    return Evidence(start, start + 7, low, high, *complete, np.ones(days), 0.0, 0.15)


def test_the_banded_solver_matches_a_dense_one():
    factor = smooth(weekly_evidence([10, 20, 45, 60]), 28, Fixed(50)).factors[0]
    lower = sum(np.diag(factor[k:, k], -k) for k in range(factor.shape[1]))
    columns = np.random.default_rng(0).normal(size=(len(factor), 2))
    expected = np.linalg.solve(lower @ lower.T, columns)
    solve(factor, columns)
    assert columns == pytest.approx(expected, rel=1e-6)


def test_curves_add_up_to_the_totals_asked_for():
    rng = np.random.default_rng(1)
    totals = rng.uniform(200, 900, (50, 2))
    smoothed = smooth(weekly_evidence([100, 150, 230, 340]), 28, None)
    curves = draw_curves(smoothed, np.array([[28, 35], [35, 42]]), totals, rng)
    assert np.exp(curves[:, 28:]).reshape(50, 2, 7).sum(axis=2) == pytest.approx(totals, rel=0.01)


def test_a_wave_that_turns_within_a_week_is_still_met():
    rng, totals = np.random.default_rng(1), np.tile([39_000.0, 6_300, 170], (200, 1))
    smoothed = smooth(weekly_evidence([0, 1, 12, 200, 6_000, 45_000]), 42, None, pace=0.3)
    curves = draw_curves(smoothed, np.array([[35, 42], [42, 49], [49, 56]]), totals, rng)
    misses = np.abs(np.log(np.exp(curves[:, 35:]).reshape(200, 3, 7).sum(axis=2) / totals))
    assert np.quantile(misses, 0.98) < 0.01 and misses.max() < 0.5


def test_a_suppressed_count_pulls_no_further_than_its_range():
    smoothed = smooth(weekly_evidence([80, 80, 0, 0, 80], [80, 80, 99, 99, 80]), 35, Fixed(500))
    assert np.exp(smoothed.weights @ smoothed.modes)[14:28].sum() == pytest.approx(160, rel=0.1)


def test_the_dispersion_is_recovered():
    rng = np.random.default_rng(2)
    smoothed = smooth(weekly_evidence(rng.poisson(50 * rng.standard_gamma(10, 150))), 1050, None)
    assert 6 < np.exp(smoothed.weights @ np.log(smoothed.dispersions)) < 16


def test_noise_is_not_taken_for_a_weekday_pattern():
    counts = np.random.default_rng(3).poisson(5, 56).astype(float)
    assert weekday_multipliers(counts) == pytest.approx(1, abs=0.12)

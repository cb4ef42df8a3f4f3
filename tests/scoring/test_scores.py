import numpy as np
import pytest
import scoringrules
from scipy import stats

from epiwhatif.scoring.baseline import baseline_draws
from epiwhatif.scoring.comparison import chance_of_gap
from epiwhatif.scoring.scores import LEVELS, crps, log_score, score, wis
from epiwhatif.scoring.stacking import stacking_weights


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_crps_and_wis_match_an_independent_library(rng):
    draws, observed = rng.gamma(3, 20, (300, 5)), rng.gamma(3, 30, 5)
    quantiles = np.quantile(draws, LEVELS, axis=0)
    theirs = scoringrules.crps_ensemble(observed, draws.T, estimator="nrg", backend="numpy")
    assert crps(draws, observed) == pytest.approx(theirs)
    theirs = scoringrules.crps_quantile(observed, quantiles.T, LEVELS, backend="numpy")
    assert wis(quantiles, observed) == pytest.approx(theirs)


@pytest.mark.parametrize("mean", [0.4, 3, 60, 20_000])
def test_log_score_is_near_the_exact_one(rng, mean):
    law = stats.nbinom(8, 8 / (8 + mean))
    observed = law.ppf([0.05, 0.3, 0.5, 0.8, 0.95])
    draws = law.rvs((4000, 5), random_state=rng).astype(float)
    assert log_score(draws, observed) == pytest.approx(-law.logpmf(observed), abs=0.25)


def test_log_score_is_of_a_whole_distribution(rng):
    counts = np.arange(400.0)
    draws = np.tile(rng.poisson(4, (50, 1)).astype(float), len(counts))
    scores = log_score(draws, counts)
    assert np.isfinite(scores).all()
    assert np.exp(-scores).sum() == pytest.approx(1)


def test_a_true_forecast_has_its_stated_coverage(rng):
    scores = score(rng.gamma(5, 100, (500, 2000)), rng.gamma(5, 100, 2000))
    assert scores["coverage_95"].mean() == pytest.approx(0.95, abs=0.02)
    assert scores["coverage_50"].mean() == pytest.approx(0.5, abs=0.04)


def test_a_point_forecast_scores_its_miss_and_has_no_coverage():
    scores = score(np.array([[10.0]]), np.array([14.0]))
    assert [scores["crps"][0], scores["wis"][0]] == pytest.approx([4, 4])
    assert np.isnan([scores["coverage_95"], scores["log_score"]]).all()


def test_baseline_repeats_each_weekday_and_skips_blanks(series_of):
    counts = np.tile([10.0, 20, 30, 40, 50, 6, 7], 4)
    counts[-2] = np.nan
    draws = baseline_draws(series_of(counts, days=1), 10)
    assert np.median(draws, axis=0) == pytest.approx([10, 20, 30, 40, 50, 6, 7, 10, 20, 30])


def test_baseline_spreads_as_a_random_walk_does(rng, series_of):
    draws = baseline_draws(series_of(5000 + rng.normal(0, 10, 3000).cumsum()), 4)
    assert draws.std(axis=0) == pytest.approx(10 * np.sqrt([1, 2, 3, 4]), rel=0.1)


def test_baseline_is_narrow_in_a_quiet_season(series_of):
    counts = 100 + 20_000 * np.exp(-(((np.arange(50) - 15) / 5) ** 2))
    low, high = np.quantile(baseline_draws(series_of(counts), 1), [0.25, 0.75])
    assert 50 < low < 100 < high < 200


def test_equal_forecasters_are_seldom_told_apart_though_their_forecasts_overlap(rng):
    luck = rng.normal(size=(1500, 27))
    differences = np.lib.stride_tricks.sliding_window_view(luck, 4, axis=1).mean(axis=2)
    assert np.mean([chance_of_gap(row, overlap=4) < 0.05 for row in differences]) <= 0.06
    assert np.mean([chance_of_gap(row + 1.5, overlap=4) < 0.05 for row in differences]) > 0.9


def test_two_forecasts_settle_nothing():
    assert np.isnan(chance_of_gap(np.array([1.0, 1.01]), overlap=1))


def test_stacking_recovers_the_true_mixture(rng):
    low, high, wrong = (rng.poisson(mean, (200, 1000)).astype(float) for mean in (50, 200, 2000))
    observed = rng.poisson(np.repeat([50, 200], [700, 300])).astype(float)
    weights = stacking_weights([low, high, wrong], observed)
    assert weights == pytest.approx([0.7, 0.3, 0], abs=0.02)

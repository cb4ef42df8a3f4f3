import numpy as np
import pytest

import epiwhatif as ew
from benchmarks import calibration, guide
from epiwhatif.api.guide_story import one_wave
from epiwhatif.estimators.steady.sampler import sample
from epiwhatif.outlook.results.attack import final_attack_rate
from tests.guide.outbreaks import outbreak, series_of, solve

ESTIMATORS = ["least-squares", "likelihood", "bayesian"]
TRUTH = {"beta": 0.4, "gamma": 0.2, "initial_infected": 20, "reporting": 0.5, "dispersion": 300}
LAYOUTS = {
    "daily": ([1] * 110, False),
    "weekly": ([7] * 16, False),
    "irregular": ([2, 9, 4, 1, 6] * 5, False),
    "prevalence": ([1] * 110, True),
}


def says(fit, words):
    return any(words in warning for warning in fit.warnings)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("model", ["sir", "seir"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_known_r0_is_recovered_with_a_share_immune(estimator, model, layout):
    truth = TRUTH | {"beta": 0.6, "immune": 0.25} | ({"sigma": 0.5} if model == "seir" else {})
    lengths, prevalence = LAYOUTS[layout]
    series = outbreak(np.random.default_rng(1), lengths, 100_000, truth, prevalence)
    known = {
        name: ew.Fixed(truth[name]) for name in ("immune", "reporting", "sigma") if name in truth
    }
    fit = ew.fit(series, 100_000, estimator, model, priors=known)
    assert fit.draws["r0"].median() == pytest.approx(3, rel=0.1)
    assert not says(fit, "does not explain")


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_dated_change_is_measured_and_carried_into_the_forecast(estimator):
    truth = TRUTH | {"beta": lambda t: 0.4 if t < 25 else 0.14}
    whole = outbreak(np.random.default_rng(2), [1] * 64, 1e6, truth)
    known = {"gamma": ew.Fixed(0.2), "reporting": ew.Fixed(0.5)}
    fit = ew.fit(whole.head(50), 1e6, estimator, priors=known, changes=[25])
    assert fit.draws["change_1"].median() == pytest.approx(0.35, abs=0.02)
    ahead = np.median(ew.forecast(fit, 14).draws.sum(axis=1))
    assert ahead == pytest.approx(whole.counts[50:].sum(), rel=0.15)
    assert not says(fit, "does not explain")
    assert says(ew.fit(whole.head(50), 1e6, estimator, priors=known), "default estimator, adaptive")


def test_a_delay_leaves_the_forecast_alone_but_holds_back_a_measure():
    series, cut = one_wave().head(25), [ew.ReduceTransmission(by=0.9, start=25)]
    known = {"reporting": ew.Fixed(0.4)}  # Near 1, the counts themselves bound the susceptible.
    plain = ew.fit(series, 10_000, "bayesian", priors=known)
    late = ew.fit(series, 10_000, "bayesian", priors=known | {"delay_days": ew.Fixed(5)})
    expected = ew.forecast(plain, 10).expected
    assert ew.forecast(late, 10).expected == pytest.approx(expected, rel=1e-3)
    with_cut = ew.forecast(late, 10, cut).expected
    assert with_cut[:, :5] == pytest.approx(expected[:, :5], rel=1e-3)
    assert (with_cut[:, 5] < 0.2 * expected[:, 5]).all()


def test_a_close_fit_can_be_the_wrong_epidemic():
    ten = {"initial_infected": ew.Fixed(10)}
    trained = ew.fit(one_wave().head(36), 10_000, "least-squares", priors=ten)
    calibrated = ew.fit(one_wave().head(66), 10_000, "likelihood")
    assert trained.draws["r0"].tolist() == [pytest.approx(1.59, abs=0.01)]
    assert calibrated.draws["r0"].median() == pytest.approx(2.81, abs=0.01)
    left = solve(1000, 10_000, **trained.draws.iloc[0])[0, -1]
    assert final_attack_rate(trained) == pytest.approx(1 - left / 10_000, abs=1e-3)
    assert final_attack_rate(trained)[0] < 0.65 < 0.9 < np.median(final_attack_rate(calibrated))


def test_likelihood_draws_all_pass_near_the_counts():
    series = one_wave().head(66)
    part = ew.fit(series, 10_000, "likelihood").parts[0]
    peaks = part.infections.argmax(axis=1)
    assert np.ptp(np.quantile(peaks, [0.05, 0.95])) <= 6


def test_growth_alone_is_said_to_leave_r0_to_the_priors():
    early = one_wave().head(18)
    assert says(ew.fit(early, 10_000, "bayesian"), "mostly reflect the priors")
    assert says(ew.fit(early, 10_000, "likelihood"), "do not determine")
    assert not ew.fit(one_wave(), 10_000, "bayesian").warnings


def test_a_weekday_pattern_is_not_taken_for_a_misfit():
    counts = one_wave().counts * np.resize([1.2, 1.2, 1.2, 1.2, 1.2, 0.6, 0.4], 101)
    assert not says(ew.fit(series_of(counts.round()), 10_000, "bayesian"), "does not explain")


def test_the_sampler_weighs_two_modes_and_is_honest_about_its_error():
    """Likelihoods that are normal give a posterior known exactly."""

    def log_likelihood(z):
        modes = [-((z - centre) ** 2).sum(axis=0) / (2 * 0.2**2) for centre in (-1.0, 0.5)]
        return np.logaddexp(*modes)

    runs = [sample(log_likelihood, 2, 2000, 10**7, np.random.default_rng(k)) for k in range(30)]
    draws = np.array([run.scores[0] for run in runs])
    odds = np.exp(-(1.0**2 - 0.5**2) / 1.04)
    assert (draws < -0.25).mean() == pytest.approx(odds / (1 + odds), abs=0.01)
    measured = draws.var() / draws.mean(axis=1).var(ddof=1)
    assert np.mean([run.ess for run in runs]) < 1.5 * measured


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_an_unconverged_run_gives_no_result(monkeypatch, estimator):
    monkeypatch.setattr("epiwhatif.estimators.steady.model.MOST_STEPS", 1e5)
    with pytest.raises(ew.InputError, match="did not converge"):
        ew.fit(one_wave(), 10_000, estimator)


def test_the_sampler_refuses_a_posterior_that_it_cannot_cover():
    rng = np.random.default_rng(1)
    assert sample(lambda z: 40 * np.sin(300 * z).sum(axis=0), 4, 2000, 10**6, rng) is None


@pytest.mark.parametrize("model", ["sir", "seir"])
def test_true_values_rank_evenly_among_the_draws(model):
    ranks, _ = calibration.calibrate(model, 60, seed=7)
    assert ((ranks - 0.5).abs() < 0.475).to_numpy().mean() > 0.9
    assert ((ranks - 0.5).abs() < 0.25).to_numpy().mean() == pytest.approx(0.5, abs=0.12)
    assert (ranks.mean() - 0.5).abs().max() < 0.13


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_same_seed_gives_the_same_numbers(estimator):
    first, second = (ew.fit(one_wave(), 10_000, estimator, seed=3).draws for _ in range(2))
    assert first.equals(second)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_with_everything_fixed_the_fit_is_that_curve(estimator):
    fit = ew.fit(one_wave(), 10_000, estimator, priors={k: ew.Fixed(v) for k, v in TRUTH.items()})
    assert fit.is_point_estimate
    assert fit.parts[0].state[0] == pytest.approx(solve(101, 10_000, **TRUTH)[:3, -1], rel=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"changes": [500]}, "not within the data"),
        ({"changes": range(5, 50, 5)}, "at most 8"),
        ({"changes": ["2020-01-01"]}, "day number"),
        ({"priors": {"initial_infected": ew.Fixed(1e6)}}, "fits in this population"),
        ({"priors": {"delay_days": ew.Fixed(1e9)}}, "too long"),
        ({"pathogen": "plague"}, "no preset"),
    ],
)
def test_bad_settings_say_what_to_do(options, message):
    with pytest.raises(ew.InputError, match=message):
        ew.fit(one_wave(), 10_000, "bayesian", **options)


@pytest.mark.shared
def test_the_guide_s_figures_and_stan_s_quantiles_are_met():
    assert [check for check in guide.checks() if not check[2] <= check[1] <= check[3]] == []


@pytest.mark.parametrize("seed", range(3))
def test_a_close_fit_far_out_in_the_priors_is_not_missed(seed):
    """A second, lesser mode keeps to the prior's few first cases and calls the rest noise."""
    series = series_of([5000, 3000, 2100, 1200, 800, 450], 7)
    fit = ew.fit(series, 1e7, "bayesian", priors={"gamma": ew.LogNormal(0.1, 0.7)}, seed=seed)
    assert fit.draws["initial_infected"].median() > 1000
    assert fit.diagnostics["effort"] > 1

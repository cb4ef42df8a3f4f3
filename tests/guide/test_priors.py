import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.api import guide_story
from epiwhatif.api.fitting.prior_curves import prior_curves
from epiwhatif.core.settings import FitSettings
from epiwhatif.priors.generation import generation_days
from epiwhatif.priors.presets import PRESETS
from epiwhatif.priors.wording import prior_between, prior_range
from tests.guide.outbreaks import draw_parameters, outbreak


@pytest.fixture(scope="module")
def mexico():
    return ew.fit(guide_story.mexico_and_colombia()[0], 20_000, "bayesian")


@pytest.fixture(scope="module")
def colombia():
    return guide_story.mexico_and_colombia()[1]


def finished(gamma, seed, model="sir", **more):
    truth = {"beta": 3 * gamma, "gamma": gamma, "initial_infected": 20, "reporting": 0.6, **more}
    series = outbreak(np.random.default_rng(seed), [1] * 140, 50_000, truth | {"dispersion": 50})
    return ew.fit(series, 50_000, "bayesian", model)


def generation(fit):
    return np.median(generation_days(fit.draws["gamma"], fit.draws.get("sigma", 0.0)))


@pytest.mark.parametrize(("name", "low", "high"), [("gamma", 4, 7), ("reporting", 10, 60)])
def test_a_range_in_the_analyst_s_terms_holds_95_percent(name, low, high):
    prior = prior_between(name, low, high)
    values = draw_parameters(FitSettings(priors={name: prior}), 40_000, np.random.default_rng(1))
    shown = 1 / values[name] if name == "gamma" else 100 * values[name]
    assert np.quantile(shown, [0.025, 0.975]) == pytest.approx([low, high], rel=0.03)
    assert prior_range(name, prior) == pytest.approx((low, high))


@pytest.mark.parametrize("ends", [("gamma", 7, 4), ("gamma", 0, 0), ("reporting", 50, 100)])
def test_an_impossible_range_is_refused(ends):
    with pytest.raises(ew.InputError, match="give two numbers"):
        prior_between(*ends)


@pytest.mark.parametrize("model", ["sir", "seir"])
@pytest.mark.parametrize("pathogen", PRESETS)
def test_a_preset_has_the_same_generation_time_in_either_model(pathogen, model):
    drawn = draw_parameters(
        FitSettings(model=model, pathogen=pathogen), 4000, np.random.default_rng(1)
    )
    days = generation_days(drawn["gamma"], drawn.get("sigma", 0.0))
    assert np.median(days) == pytest.approx(PRESETS[pathogen].generation_days.median, rel=0.03)


def test_prior_curves_follow_the_priors(colombia):
    def typical(reporting):
        settings = FitSettings(population=15_000, priors={"reporting": ew.Fixed(reporting)})
        return np.median(prior_curves(colombia, settings)[1].sum(axis=1))

    assert typical(0.8) == pytest.approx(4 * typical(0.2))


def test_the_marginal_is_transferred_and_widened_and_the_place_is_not(mexico):
    priors = ew.transfer(mexico)
    assert list(priors) == ["gamma", "earlier"]
    assert priors["gamma"].median == pytest.approx(mexico.draws["gamma"].median(), rel=1e-3)
    marginal = np.log(mexico.draws["gamma"]).std()
    assert priors["gamma"].log_sd > marginal > 0.1
    assert ew.transfer(mexico, widen=2)["gamma"].log_sd == pytest.approx(2 * marginal, rel=1e-3)


def test_transfer_narrows_r0_onto_the_truth(mexico, colombia):
    def interval(priors):
        fit = ew.fit(colombia.head(23), 15_000, "bayesian", priors=priors)
        assert not any("contradict" in warning for warning in fit.warnings)
        return fit.draws["r0"].quantile([0.025, 0.975]).to_numpy()

    local, carried = interval({}), interval(ew.transfer(mexico, ["gamma"]))
    assert carried[0] < 3.4 < carried[1]
    assert np.ptp(carried) < np.ptp(local) / 3


def test_between_sir_and_seir_the_generation_time_is_what_carries(mexico, colombia):
    seir = finished(0.25, 1, "seir", sigma=0.2)
    for earlier, model in ((mexico, "seir"), (seir, "sir")):
        priors = ew.transfer(earlier, ["gamma"])
        fit = ew.fit(colombia.head(10), 15_000, "bayesian", model, priors=priors)
        assert generation(fit) == pytest.approx(generation(earlier), rel=0.12)


def test_pooling_is_wider_when_the_outbreaks_disagree():
    alike = ew.transfer([finished(0.1, seed) for seed in range(4)])["gamma"]
    unlike = ew.transfer([finished(g, 1) for g in (0.06, 0.09, 0.14, 0.22)])["gamma"]
    assert alike.median == pytest.approx(0.1, rel=0.1)
    assert unlike.median == pytest.approx(0.113, rel=0.15)
    assert alike.log_sd < 0.25 < 0.5 < unlike.log_sd


def test_one_outbreak_twice_counts_once(mexico):
    assert ew.transfer([mexico, mexico]) == ew.transfer(mexico)


@pytest.mark.parametrize("estimator", ["bayesian", "likelihood"])
def test_counts_that_contradict_a_transferred_prior_are_flagged(mexico, estimator):
    fit = ew.fit(finished(0.4, 1).series, 50_000, estimator, priors=ew.transfer(mexico))
    assert any("contradict the prior for the infectious period" in text for text in fit.warnings)


@pytest.mark.parametrize("estimator", ["least-squares", "likelihood", "bayesian", "adaptive"])
def test_a_prior_moves_every_estimator(colombia, estimator):
    def gamma(median):
        priors = {"gamma": ew.LogNormal(median, 0.05)}
        return ew.fit(colombia.head(21), 15_000, estimator, priors=priors).draws["gamma"].median()

    assert [gamma(0.1), gamma(0.3)] == pytest.approx([0.1, 0.3], rel=0.1)


def test_a_transferred_prior_moves_the_default_forecast_of_three_weeks(mexico, colombia):
    """At one growth rate, a faster disease has a lower R0, and so a smaller wave."""

    def cases(priors, seed):
        fit = ew.fit(colombia.head(21), 15_000, priors=priors, seed=seed)
        return np.median(ew.forecast(fit, 28).draws.sum(axis=1))

    slow, fast = ew.transfer(mexico), ew.transfer(finished(0.4, 1))
    with_slow, with_fast = ([cases(priors, seed) for seed in (1, 2, 3)] for priors in (slow, fast))
    assert min(with_slow) > 1.15 * max(with_fast)


@pytest.mark.parametrize(
    ("estimator", "name"), [("least-squares", "dispersion"), ("bayesian", "sigma")]
)
def test_a_prior_that_cannot_be_used_is_named(colombia, estimator, name):
    fit = ew.fit(colombia, 15_000, estimator, priors={name: ew.LogNormal(1, 0.2)})
    assert any("was not used" in warning for warning in fit.warnings)


def test_what_cannot_be_transferred_says_why(mexico):
    point = ew.fit(mexico.series, 20_000, "least-squares")
    for arguments, message in (
        ((point,), "no uncertainty"),
        ((mexico, ["sigma"]), "Choose from beta, gamma"),
        ((mexico, ["gamma"], 0.5), "1 to 10"),
        (([],), "takes a Fit"),
    ):
        with pytest.raises(ew.InputError, match=message):
            ew.transfer(*arguments)


def test_an_exported_fit_transfers_like_the_original(mexico):
    assert ew.transfer(ew.import_fit(ew.export_fit(mexico))) == ew.transfer(mexico)


@pytest.mark.parametrize("given", [{}, {"generation_days": ew.LogNormal(4, 0.2)}])
def test_early_counts_leave_room_for_a_wave_that_is_mostly_unseen_or_immune(given):
    truth = {"beta": 0.7, "gamma": 0.25, "initial_infected": 30, "dispersion": 30}
    truth |= {"reporting": 0.06, "immune": 0.35}
    series = outbreak(np.random.default_rng(1), [1] * 120, 1e6, truth)
    fit = ew.fit(series.head(25), 1e6, "bayesian", priors=given)
    low, high = np.quantile(ew.forecast(fit, 95).draws.sum(axis=1), [0.025, 0.975])
    assert low < series.counts[25:].sum() < high


def test_the_guides_narrower_prior_for_reporting_is_named_while_it_decides_the_peak(colombia):
    def warnings(**priors):
        return " ".join(ew.fit(colombia.head(23), 15_000, "bayesian", priors=priors).warnings)

    gamma = ew.LogNormal(0.1, 0.2)
    assert "nobody is immune" in warnings(gamma=gamma)
    assert "nobody is immune" not in warnings() + warnings(gamma=gamma, immune=ew.Fixed(0.1))

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import epiwhatif as ew
from epiwhatif.outlook.fitted import fitted_counts
from epiwhatif.outlook.replay.chance import noisy_counts
from tests.outlook.known import day, known_fit

FITS = {
    "smooth": {"spread": 0.1},
    "seir": {"spread": 0.1, "sigma": 0.4, "waning": 0.01, "importation": 1, "delay_days": 3},
    "small": {"infected": 3, "r0": 1.2},
    "agents": {"simulator": "agents", "transmission_probability": 0.1},
    "prevalence": {"prevalence": True},
}


@pytest.fixture(params=FITS, scope="module")
def fit(request):
    return known_fit(**FITS[request.param])


def test_measures_of_no_effect_give_exactly_the_forecast(fit):
    nothing = [
        ew.ReduceTransmission(by=0, start=day(2), end=day(9), ramp_days=3),
        ew.IncreaseTransmission(by=0, start=day(-5)),
        ew.FasterIsolation(by=0, start=day(0)),
        ew.Vaccinate(doses_per_day=0, start=day(0)),
        ew.Vaccinate(doses_per_day=5000, efficacy=0, start=day(0)),
        ew.Variant(by=0, start=day(0)),
    ]
    assert np.array_equal(ew.forecast(fit, 40, nothing).draws, ew.forecast(fit, 40).draws)


@pytest.mark.parametrize(
    "measure",
    [
        ew.ReduceTransmission(by=(0.3, 0.6), start=day(10)),
        ew.IncreaseTransmission(by=2, start=day(10), ramp_days=2),
        ew.FasterIsolation(by=0.8, start=day(10)),
        ew.Vaccinate(doses_per_day=1e5, delay_days=0, start=day(10)),
        ew.Variant(by=1, share=0.5, start=day(10)),
    ],
)
def test_nothing_changes_before_a_measure_starts(fit, measure):
    changed, plain = ew.forecast(fit, 20, [measure]), ew.forecast(fit, 20)
    unseen = 10 + int(fit.parts[0].parameter("delay_days")[0])
    assert np.array_equal(changed.draws[:, :unseen], plain.draws[:, :unseen])
    assert changed.expected[:, unseen + 1].mean() != plain.expected[:, unseen + 1].mean()


def test_a_longer_horizon_leaves_the_earlier_periods_alone(fit):
    cut = [ew.ReduceTransmission(by=(0.1, 0.4), start=day(2))]
    assert np.array_equal(ew.forecast(fit, 60, cut).draws[:, :9], ew.forecast(fit, 9, cut).draws)


@pytest.mark.parametrize("mean", [0.3, 8, 25, 400, 1e6])
@pytest.mark.parametrize("dispersion", [0.3, 2, 10, 1e4])
def test_reporting_noise_is_negative_binomial(mean, dispersion):
    counts = noisy_counts(np.full((1000, 1), float(mean)), np.full(1000, dispersion), 1, "test")
    law = stats.nbinom(dispersion, dispersion / (dispersion + mean))
    levels = (np.arange(1000) + 0.5) / 1000
    ordered = np.sort(counts[:, 0])
    assert (law.cdf(ordered) > levels - 0.01).all()
    assert (law.cdf(ordered - 1) < levels + 0.01).all()


def test_reports_follow_infections_after_their_delay_and_by_weekday():
    fit = known_fit(draws=1, delay_days=4)
    weekday = np.array([[2.0, 1, 1, 1, 1, 1, 0]])
    fit = replace(fit, parts=(replace(fit.parts[0], weekday=weekday),))
    outlook = ew.forecast(fit, 14)
    infections = np.concatenate([fit.parts[0].infections[0], outlook.infections[0]])
    expected = 0.5 * infections[-32:-4] * np.tile(weekday[0], 4)
    assert outlook.draws[0] == pytest.approx(expected[14:])
    assert fitted_counts(fit)[0, -14:] == pytest.approx(expected[:14])


def test_an_ensemble_replays_each_part_with_its_own_simulator():
    smooth, agents = known_fit(draws=30), known_fit(draws=20, simulator="agents")
    both = ew.forecast(replace(smooth, parts=smooth.parts + agents.parts), 7)
    assert np.array_equal(both.expected[:30], ew.forecast(smooth, 7).expected)
    assert (both.infections[30:] % 1 == 0).all()
    assert (
        pytest.approx(np.quantile(both.draws, [0.1, 0.5], axis=0))
        == both.quantiles([0.1, 0.5]).to_numpy().T
    )


@pytest.mark.parametrize("stochastic", [False, True])
def test_growth_without_a_population_stays_finite(stochastic):
    fit = known_fit(r0=18, population=None, draws=5, past_days=1)
    assert np.isfinite(ew.forecast(fit, 3000, stochastic=stochastic).draws).all()


@pytest.mark.parametrize("latent", [{}, {"sigma": 0.8}])
def test_chance_dynamics_keep_the_smooth_model_s_growth(latent):
    fit = known_fit(r0=2, gamma=0.4, population=None, draws=400, past_days=7, **latent)
    smooth, chance = (ew.forecast(fit, 21, stochastic=s).infections for s in (False, True))
    assert chance[:, -1].mean() == pytest.approx(smooth[0, -1], rel=0.03)


@pytest.mark.parametrize("horizon", [0, -1, 2.5, True, "4", 10**9])
def test_a_bad_horizon_is_refused(horizon):
    with pytest.raises(ew.InputError, match="horizon"):
        ew.forecast(known_fit(draws=1), horizon)

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp

import epiwhatif as ew
from epiwhatif.outlook.measures import KINDS, measure_from_dict
from epiwhatif.outlook.plans.starters import suggested_measure
from tests.outlook.known import day, known_fit, plan_of


def solved_infections(fit, days, beta_factor=lambda t: 1, gamma_factor=lambda t: 1):
    part = fit.parts[0]
    beta, gamma = part.parameters["beta"][0], part.parameters["gamma"][0]

    def slopes(t, state):
        new = beta * beta_factor(t) * state[0] * state[1] / 1e6
        return -new, new - gamma * gamma_factor(t) * state[1]

    start, times = part.state[0, [0, 2]], np.arange(days + 1)
    return -np.diff(solve_ivp(slopes, (0, days), start, t_eval=times, rtol=1e-9, max_step=0.5).y[0])


def test_a_dated_cut_and_its_rebound_match_scipy():
    fit = known_fit(r0=2, draws=1)
    cut = ew.ReduceTransmission(by=0.6, start=day(5), end=day(32))
    expected = solved_infections(fit, 150, lambda t: 0.4 if 5 <= t < 33 else 1)
    assert ew.forecast(fit, 150, [cut]).infections[0] == pytest.approx(expected, rel=0.001)
    assert expected[40:].max() > 2 * expected[32]


def test_a_ramp_and_a_fade_match_scipy():
    fit = known_fit(draws=1)
    rise = ew.IncreaseTransmission(by=0.5, start=day(5), end=day(24), ramp_days=10, fade_days=8)
    expected = solved_infections(fit, 60, lambda t: np.interp(t, [5, 15, 25, 33], [1, 1.5, 1.5, 1]))
    assert ew.forecast(fit, 60, [rise]).infections[0] == pytest.approx(expected, rel=0.01)


def test_faster_isolation_matches_scipy():
    fit, measure = known_fit(draws=1), ew.FasterIsolation(by=0.5, start=day(5))
    expected = solved_infections(fit, 60, gamma_factor=lambda t: 2 if t >= 5 else 1)
    assert ew.forecast(fit, 60, [measure]).infections[0] == pytest.approx(expected, rel=0.001)


@pytest.mark.parametrize(("uptake", "stops"), [(0.6, False), (0.65, True)])
def test_vaccination_past_the_herd_threshold_stops_growth(uptake, stops):
    """With R0 2 and an efficacy of 80%, the threshold is (1 - 1/2) / 0.8 = 62.5%."""
    fit = known_fit(r0=2, draws=1, population=1e9, past_days=7)
    campaign = ew.Vaccinate(
        doses_per_day=1e8, efficacy=0.8, delay_days=3, uptake=uptake, start=day(0)
    )
    outlook = ew.forecast(fit, 40, [campaign])
    assert outlook.rt[0, -1] == pytest.approx(2 * (1 - 0.8 * uptake), rel=0.001)
    assert (np.diff(outlook.infections[0, 12:]) < 0).all() == stops


def test_a_variant_s_odds_grow_by_its_advantage_each_generation():
    fit = known_fit(draws=1, population=None)
    rt = ew.forecast(fit, 200, [ew.Variant(by=0.5, share=0.01, start=day(0))]).rt[0]
    share = (rt / 1.5 - 1) / 0.5
    odds = share[:30] / (1 - share[:30])
    assert odds[5:] / odds[:-5] == pytest.approx(1.5)
    assert rt[-1] == pytest.approx(2.25, rel=1e-4)


def test_a_measure_that_the_data_already_shows_is_not_counted_twice():
    fit = known_fit(draws=1, population=None)
    ongoing = ew.ReduceTransmission(by=0.4, start=day(-14))
    with pytest.warns(UserWarning, match="in the counts already and it changes nothing"):
        assert np.array_equal(ew.forecast(fit, 20, [ongoing]).draws, ew.forecast(fit, 20).draws)
    lifted = ew.ReduceTransmission(by=0.4, start=day(-14), end=day(4))
    with pytest.warns(UserWarning, match="only what is still to come"):
        assert ew.forecast(fit, 7, [lifted]).rt[0] == pytest.approx([1.5] * 5 + [2.5] * 2)


def test_a_measure_older_than_the_data_is_refused_unless_some_of_it_is_to_come():
    fit, mistyped = known_fit(draws=1), ew.ReduceTransmission(by=0.4, start=day(-365))
    with pytest.raises(ew.InputError, match="before the data begins"):
        ew.forecast(fit, 7, [mistyped])
    with pytest.warns(UserWarning, match="such as its lifting"):
        lifted = ew.forecast(fit, 7, [replace(mistyped, end=day(2))])
    assert lifted.draws.sum() > ew.forecast(fit, 7).draws.sum()


@pytest.mark.filterwarnings("ignore:A measure began")
def test_a_measure_too_recent_to_have_reached_the_counts_still_acts():
    fit = known_fit(draws=1, population=None, delay_days=7)
    recent = ew.ReduceTransmission(by=0.4, start=day(-3))
    assert ew.forecast(fit, 3, [recent]).rt[0] == pytest.approx(0.9)


@pytest.mark.filterwarnings("ignore:A measure began")
def test_doses_given_before_the_data_ends_use_up_the_uptake():
    fit = known_fit(draws=1, population=1e9, change=1 - 0.01 * np.arange(13, 41))
    campaign = ew.Vaccinate(doses_per_day=1e7, efficacy=1, delay_days=0, uptake=0.5, start=day(-40))
    assert ew.forecast(fit, 20, [campaign]).rt[0, -1] == pytest.approx(1.5 * 0.5, rel=0.02)


def test_a_range_is_spread_evenly_over_the_draws():
    cut = ew.ReduceTransmission(by=(0.2, 0.6), start=day(0))
    rt = ew.forecast(known_fit(population=None), 1, [cut]).rt[:, 0]
    assert np.quantile(1 - rt / 1.5, [0, 0.25, 1]) == pytest.approx([0.2, 0.3, 0.6], abs=0.002)


@pytest.mark.parametrize("kind", KINDS.values())
def test_every_measure_survives_json_and_reads_back_as_a_sentence(kind):
    measure = suggested_measure(kind, day(0))
    assert measure_from_dict(json.loads(json.dumps(measure.to_dict()))) == measure
    assert "2 March 2025" in measure.sentence()


@pytest.mark.parametrize(
    "start", ["2025-03-02", pd.Timestamp("2025-03-02 09:00"), np.datetime64("2025-03-02")]
)
def test_any_form_of_a_date_will_do(start):
    assert ew.ReduceTransmission(by=0.3, start=start).start == day(0)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"by": 30}, "write 30% as 0.3"),
        ({"by": float("nan")}, "from 0 to 1"),
        ({"start": "02/03/2025"}, "Write dates as"),
        ({"start": pd.NaT}, "not a day"),
        ({"end": day(-1)}, "before it starts"),
        ({"end": 5}, "both as dates"),
    ],
)
def test_a_bad_measure_is_refused_with_the_reason(values, reason):
    with pytest.raises(ew.InputError, match=reason):
        ew.ReduceTransmission(**{"by": 0.3, "start": day(0), **values})


def test_vaccination_asks_for_the_population():
    with pytest.raises(ew.InputError, match="population"):
        ew.forecast(known_fit(population=None), 7, [ew.Vaccinate(doses_per_day=9, start=day(0))])


NOBODY_IMMUNE = {"immune": ew.Fixed(0)}
WARD = ew.Hospital(admitted_share=0.1, stay_days=5, death_share=0.2)
AT_ONCE = {"doses_per_day": 1e9, "delay_days": 0, "start": day(0)}


def last_day_s(fit, measure, days=28):
    """The last day's cases, admissions and deaths, as multiples of those with no change."""
    comparison = ew.compare(fit, plan_of(measure, days=days, hospital=WARD))
    own, plain = comparison["A"].bands, comparison["No change"].bands
    return [own[name][2, -1] / plain[name][2, -1] for name in ("cases", "admissions", "deaths")]


def test_a_vaccine_can_protect_from_admission_and_death_alone():
    fit = known_fit(draws=1, r0=1, infected=1000, priors=NOBODY_IMMUNE)
    vaccine = ew.Vaccinate(
        efficacy=0, efficacy_admission=0.6, efficacy_death=0.9, uptake=0.5, **AT_ONCE
    )
    assert last_day_s(fit, vaccine, 90) == pytest.approx([1, 0.7, 0.55], rel=0.001)


@pytest.mark.parametrize("stochastic", [False, True])
def test_protection_wanes_at_its_own_rate(stochastic):
    fit = known_fit(draws=20, r0=0.9, population=1e8)
    vaccine = ew.Vaccinate(efficacy=0.8, protection_days=50, **AT_ONCE)
    rt = ew.forecast(fit, 100, [vaccine], stochastic=stochastic).rt[0]
    assert rt[[49, 99]] == pytest.approx(0.9 * (1 - 0.8 * np.exp([-1, -2])), rel=0.01)


def test_doses_for_the_unvaccinated_alone_go_further():
    fit = known_fit(draws=1, population=1e9, immune=0.8)
    campaign = ew.Vaccinate(doses_per_day=1e8, efficacy=1, delay_days=0, start=day(0), end=day(0))
    for only, left in ((False, 0.9), (True, 0.5)):
        rt = ew.forecast(fit, 3, [replace(campaign, unvaccinated_only=only)]).rt[0, -1]
        assert rt == pytest.approx(1.5 * left, rel=0.001)


def test_no_sentence_speaks_of_a_rebound_after_a_campaign():
    campaign = ew.Vaccinate(doses_per_day=3000, start=day(0), end=day(20))
    comparison = ew.compare(known_fit(spread=0.03, priors=NOBODY_IMMUNE), plan_of(campaign))
    assert "rebound" not in comparison["A"].figures and "rebound" not in ew.findings(comparison)[1]


@pytest.mark.parametrize("stochastic", [False, True])
def test_a_variant_that_escapes_immunity_reaches_that_share_of_the_immune(stochastic):
    fit = known_fit(draws=20, population=1e9)
    state = np.tile([4e8, 0, 1000], (20, 1))
    fit = replace(fit, parts=(replace(fit.parts[0], state=state),))
    variant = ew.Variant(by=0, immune_escape=0.5, share=0.5, start=day(0))
    rt = ew.forecast(fit, 70, [variant], stochastic=stochastic).rt[0, -1]
    assert rt == pytest.approx(1.5 * (0.4 + 0.5 * 0.6), rel=0.005)


def test_a_more_severe_variant_changes_admissions_and_deaths_but_not_cases():
    variant = ew.Variant(by=0, severity=3, share=1, start=day(0))
    assert last_day_s(known_fit(draws=1), variant, 60) == pytest.approx([1, 3, 3], rel=0.001)

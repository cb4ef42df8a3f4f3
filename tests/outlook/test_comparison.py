from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

import epiwhatif as ew
from epiwhatif.api.registry import ESTIMATORS
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.outlook.results.figures import NEEDS_IMMUNE
from epiwhatif.report.whatif.assumptions import assumed, cautions, estimated
from epiwhatif.report.whatif.outcomes import outcome_words
from epiwhatif.report.whatif.scenario_chart import scenario_chart
from epiwhatif.report.whatif.scenario_views import scenario_numbers, views
from epiwhatif.store.upgrades import upgraded
from tests.outlook.known import day, known_fit, plan_of

NOBODY_IMMUNE = {"immune": ew.Fixed(0)}
CUT = ew.ReduceTransmission(by=0.3, start=day(0), end=day(27))


@pytest.mark.parametrize(("by", "words"), [(0.63, "about level"), (0.7, "halving every")])
def test_r0_of_2_7_is_level_after_a_cut_of_63_percent_and_halves_after_70(by, words):
    outbreak = ew.Outbreak(pathogen="covid-19", population=1e6, r0=2.7, start=day(0))
    plan = plan_of(ew.ReduceTransmission(by=by, start=day(14)), outbreak=outbreak)
    assert words in ew.findings(ew.compare(None, plan))[1]


def test_the_halving_time_is_that_of_the_replayed_infections():
    fit, cut = (
        known_fit(draws=1, population=None, sigma=0.3),
        ew.FasterIsolation(by=0.6, start=day(0)),
    )
    infections = ew.forecast(fit, 40, [cut]).infections[0]
    growth = ew.compare(fit, plan_of(cut))["A"].figures["growth"].median
    assert growth == pytest.approx(np.log(infections[-1] / infections[-2]), rel=0.001)


def test_cases_averted_are_paired_draw_by_draw():
    fit = known_fit(spread=0.1)
    paired = (ew.forecast(fit, 180).expected - ew.forecast(fit, 180, [CUT]).expected).sum(axis=1)
    found = ew.compare(fit, plan_of(CUT))["A"].figures["cases_averted"]
    assert (found.low, found.high) == pytest.approx(np.quantile(paired, [0.025, 0.975]))


def test_the_attack_rate_obeys_the_final_size_equation_once_immunity_is_given():
    plan = ew.Plan(days=500)
    rate = ew.compare(known_fit(priors=NOBODY_IMMUNE), plan)["No change"].figures["attack_rate"]
    assert rate.median == pytest.approx(
        brentq(lambda z: z - 1 + np.exp(-1.5 * z), 0.1, 1), rel=0.001
    )
    assert ew.compare(known_fit(), plan)["No change"].figures["attack_rate"].note == NEEDS_IMMUNE


def test_the_peak_is_dated_with_a_caution_while_the_counts_are_far_below_it():
    for past_days, is_far in ((28, True), (63, False)):
        comparison = ew.compare(known_fit(spread=0.01, past_days=past_days), ew.Plan())
        truth = ew.forecast(known_fit(draws=1, past_days=past_days), 90).expected.argmax()
        peak = comparison["No change"].figures["peak_day"]
        assert (peak.chance, peak.median) == (1, truth)
        assert ("far below the peak" in "".join(cautions(comparison))) == is_far


def test_the_chance_that_the_peak_is_ahead_is_the_share_of_draws_still_rising():
    rising, past = (known_fit(r0=r0, draws=n, past_days=63) for r0, n in ((1.5, 30), (2, 70)))
    comparison = ew.compare(replace(rising, parts=rising.parts + past.parts), ew.Plan())
    assert comparison["No change"].figures["peak_day"].chance == 0.3
    assert "30% chance that the peak is still ahead" in ew.findings(comparison)[0]


def test_the_chance_of_passing_a_threshold_is_that_of_the_forecast_s_draws():
    fit = known_fit(spread=0.1)
    found = ew.compare(fit, ew.Plan(days=28, threshold=3000))["No change"].figures["threshold_day"]
    assert 0.1 < found.chance == (ew.forecast(fit, 28).draws > 3000).any(axis=1).mean() < 0.9


def test_a_small_outbreak_dies_out_as_often_as_its_branching_process():
    fit = known_fit(r0=2, gamma=0.05, draws=2000, past_days=1)
    fit = replace(fit, parts=(replace(fit.parts[0], state=np.tile([1e6 - 2, 0, 2], (2000, 1))),))
    comparison = ew.compare(fit, plan_of(ew.ReduceTransmission(by=0.8, start=day(0)), days=300))
    assert comparison["No change"].figures["died_out"].chance == pytest.approx(1 / 4, abs=0.035)
    assert comparison["A"].figures["died_out"].chance > 0.99


def test_stochastic_scenarios_share_their_luck():
    fit, slight = known_fit(infected=3, r0=1.3), ew.ReduceTransmission(by=0.01, start=day(0))
    totals = [ew.forecast(fit, 28, m).infections.sum(axis=1) for m in ([], [slight])]
    assert np.corrcoef(totals)[0, 1] > 0.97


def test_no_change_leaves_out_the_measures_that_the_forecast_expects():
    plain = known_fit()
    part = plain.parts[0]
    helped = replace(
        part, transmission=0.7 * part.transmission, unaided_transmission=part.transmission
    )
    comparison = ew.compare(replace(plain, parts=(helped,)), plan_of(CUT))
    assert comparison["A"].figures == ew.compare(plain, plan_of(CUT))["A"].figures
    assert "Forecast" in set(scenario_numbers(comparison)["scenario"])


def test_without_a_population_the_long_run_is_withheld():
    comparison = ew.compare(known_fit(population=None), plan_of(CUT))
    assert comparison.days == 42
    assert "Without the population" in cautions(comparison)[0]


def test_vaccination_asks_for_the_share_already_immune():
    with pytest.raises(ew.InputError, match="already immune"):
        ew.compare(known_fit(), plan_of(ew.Vaccinate(doses_per_day=100, start=day(0))))


def test_a_point_estimate_gives_no_probabilities():
    hospital = ew.Hospital(admitted_share=0.02, stay_days=5, bed_capacity=100)
    ranged = replace(CUT, by=(0.2, 0.4))
    comparison = ew.compare(known_fit(draws=1), plan_of(ranged, threshold=500, hospital=hospital))
    assert ew.outcome_table(comparison)[["low95", "high95", "chance"]].isna().all(axis=None)
    assert "chance" not in " ".join([*ew.findings(comparison), outcome_words(comparison).to_csv()])


def wave(period_days):
    """One outbreak's noisy counts, near its peak, summed over periods."""
    means = (
        0.5
        * known_fit(draws=1, r0=1.8, population=2e4, infected=10, past_days=42)
        .parts[0]
        .infections[0]
    )
    counts = np.random.default_rng(3).poisson(means).reshape(-1, period_days).sum(axis=1)
    dates = pd.date_range(end=day(-1), periods=len(counts), freq=f"{period_days}D")
    return ew.read_cases(pd.DataFrame({"date": dates, "cases": counts}), kind="new")


def test_daily_and_weekly_forms_of_one_outbreak_agree_within_their_noise():
    plan = plan_of(CUT, hospital=ew.Hospital(admitted_share=0.1, stay_days=6))
    priors = {"gamma": ew.LogNormal(0.2, 0.05)}
    daily, weekly = (
        ew.compare(ew.fit(wave(days), 2e4, "bayesian", priors=priors), plan)["A"].figures
        for days in (1, 7)
    )
    for name in ("cases", "cases_averted", "near_cases_averted", "beds"):
        assert weekly[name].low < daily[name].median < weekly[name].high
        assert daily[name].low < weekly[name].median < daily[name].high


@pytest.mark.parametrize("estimator", [name for name in ESTIMATORS if name != "ensemble"])
def test_every_estimator_s_fit_gives_a_whole_comparison(estimator):
    fit = ew.fit(wave(1), 2e4, estimator, priors={"gamma": ew.LogNormal(0.2, 0.1)})
    hospital = ew.Hospital(admitted_share=0.1, stay_days=6, icu_share=0.2, death_share=0.1)
    comparison = ew.compare(fit, plan_of(CUT, hospital=hospital))
    near = comparison["A"].figures["near_cases_averted"].median
    assert 0 < near < comparison["No change"].figures["cases"].median
    assert estimator in estimated(comparison)[0]
    assert f"A: {CUT.sentence()}" in assumed(comparison)
    for view in views(comparison):
        assert len(scenario_numbers(comparison, view)) == 2 * 180
        assert "nan" not in scenario_chart(comparison, view)


def test_a_wave_that_uses_everybody_up_ends_but_does_not_stay_small():
    outbreak = ew.Outbreak(pathogen="measles", population=500, infected=5, start=1)
    figures = ew.compare(None, ew.Plan(outbreak=outbreak, size_threshold=50))["No change"].figures
    assert figures["stays_small"].chance < 0.01 < 0.95 < figures["died_out"].chance
    assert 480 < figures["final_size"].median <= figures["final_size"].high <= 500


def test_a_large_rebound_is_mentioned_even_if_the_median_one_is_small():
    cut = ew.ReduceTransmission(by=0.5, start=day(0), end=day(89))
    comparison = ew.compare(known_fit(r0=1.3, spread=0.15), plan_of(cut))
    rebound, peak = comparison["A"].figures["rebound"], comparison["No change"].figures["peak"]
    assert rebound.median < 0.1 * peak.median and rebound.high > peak.median
    assert "may be a rebound" in ew.findings(comparison)[1]


def test_an_increase_reads_as_an_increase():
    rise = ew.IncreaseTransmission(by=1, start=day(0))
    comparison = ew.compare(known_fit(r0=0.9, spread=0.01), plan_of(rise))
    words = outcome_words(comparison)["A"]
    assert "times as many" in words["Share averted or added"]
    assert "-" not in "".join(words) and "“A” adds about" in ew.findings(comparison)[1]


@pytest.mark.parametrize("counts", [[1, 2, 4, 3, 6, 8], EXAMPLES["measles"].series().counts])
def test_measles_in_a_town_gets_its_chance_of_ending_and_its_final_size(series_of, counts):
    fit = ew.fit(series_of(counts), 20_000, pathogen="measles")
    comparison = ew.compare(fit, plan_of(replace(CUT, by=0.7, end=None), size_threshold=200))
    plain, cut = comparison["No change"].figures, comparison["A"].figures
    assert 0 < plain["stays_small"].chance <= plain["died_out"].chance < cut["died_out"].chance
    assert sum(counts) <= cut["final_size"].low < cut["final_size"].median
    assert cut["final_size"].median < plain["final_size"].median
    assert "chance that the outbreak ends" in ew.findings(comparison)[0]


def test_a_saved_chance_of_dying_out_early_is_not_read_as_that_of_ending():
    _, fields = upgraded("Outcome", {"figures": {"died_out": 0.06}}, 1)
    assert fields["figures"] == {"died_out_early": 0.06}


def test_a_coming_peak_is_told_though_the_outbreak_ends_within_the_plan():
    outbreak = ew.Outbreak(pathogen="influenza", population=5000, r0=1.8, infected=20, start=0)
    said = ew.findings(ew.compare(None, ew.Plan(outbreak=outbreak)))[0]
    assert "peak" in said and "outbreak ends" in said

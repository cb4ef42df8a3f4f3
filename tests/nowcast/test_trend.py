import re

import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.api.questions import trend as questions
from epiwhatif.api.questions.reproduction import last_informed_day, latest_rt
from epiwhatif.api.questions.trend import trend
from epiwhatif.report.documents.tables import parameter_table
from epiwhatif.report.drawing.printed import printed
from epiwhatif.report.forecast.forecast_chart import forecast_chart
from epiwhatif.report.headline import headline


@pytest.mark.parametrize(
    ("counts", "past"),
    [
        ([900, 20, 4000, 300, 2500, 800, 670, 560], "falling"),
        ([300, 240, 200, 240, 290], "rising"),
        ([50, 100, 200, 400, 800, 500], "unclear"),
        ([2, 3, 1, 4, 2, 3], "unclear"),
        ([500, 505, 495, 500, 498], "about level"),
        ([100, 200, 400, 800, 810, 805], "about level"),
        ([10300, 10100, 10900, 11600, 11400, 12800, 12600, 13600, 14500, 14300], "rising"),
        ([9, 4, 1, 0, 0, 0], "near zero"),
    ],
)
def test_what_has_been_follows_the_data(series_of, counts, past):
    assert trend(ew.forecast(ew.fit(series_of(counts)))).past == past


def test_the_number_ill_is_seen_to_turn_within_a_fortnight(series_of):
    ill = [3, 8, 26, 76, 225, 298, 258, 233, 189, 128, 68, 29, 14, 4]
    fit = ew.fit(series_of(ill, days=1, prevalence=True), population=763)
    now = trend(ew.forecast(fit))
    assert np.median(latest_rt(fit)) < 1
    assert now.past == "falling"
    assert now.past_growth_per_day.median == pytest.approx(np.log(18 / 317) / 4, rel=0.05)


def test_noise_about_a_level_is_seldom_called_a_trend(series_of):
    places = {
        str(seed): series_of(np.random.default_rng(seed).negative_binomial(20, 0.1, 20))
        for seed in range(20)
    }
    ranking = ew.forecast_places(places, pooling=False).ranking
    assert ranking["has_been"].isin(["rising", "falling"]).mean() <= 0.3
    change = ranking["next_median"] - ranking["last_expected"]
    assert (change[ranking["trend"] == "rising"] >= 0).all()
    assert (change[ranking["trend"] == "falling"] <= 0).all()


def test_an_old_single_case_ranks_below_a_large_falling_outbreak(series_of):
    places = {
        "one": [0, 0, 0, 1, 0, 0],
        "few": [0, 0, 0, 1, 1, 3],
        "large": [90, 80, 60, 50, 30, 20],
    }
    ranking = ew.forecast_places({name: series_of(c) for name, c in places.items()}).ranking
    assert ranking["location"].tolist() == ["large", "few", "one"]


def test_a_share_is_spoken_of_and_drawn_in_percent(series_of):
    shares = 0.004 * 1.3 ** np.arange(8)
    outlook = ew.forecast(ew.fit(series_of(shares, signal="share", place="Ohio")))
    words = headline(outlook)
    assert words.finding.startswith("The share in Ohio has been rising")
    assert "it doubles in about 18 days" in words.pace
    assert "in all" not in words.expectation
    assert re.search(r"about \d\.\d% in the week", words.expectation)
    assert re.search(r">\d+%</text>", printed(forecast_chart(outlook)))


def test_rt_is_below_one_after_weeks_of_falling_counts(series_of):
    counts = np.random.default_rng(0).poisson(5000 * np.exp(-0.04 * np.arange(60)))
    fit = ew.fit(series_of(counts, days=1), pathogen="covid-19")
    assert np.quantile(latest_rt(fit), 0.975) < 1
    assert 45 < last_informed_day(fit) < 55


def test_r0_comes_from_the_early_growth_and_not_from_a_quiet_start(series_of):
    growth, gamma = 0.08, 0.1
    daily = np.append(np.full(70, 1.0), np.exp(growth * np.arange(77)))
    series = series_of(daily.reshape(-1, 7).sum(axis=1).round())
    fit = ew.fit(series, priors={"gamma": ew.Fixed(gamma), "immune": ew.Fixed(0.0)})
    assert fit.draws["r0"].median() == pytest.approx(1 + growth / gamma, rel=0.07)


def test_no_r0_is_reported_for_a_series_that_never_grew(series_of):
    fit = ew.fit(series_of([900, 700, 500, 380, 300, 210]))
    assert not fit.has_r0
    assert np.isnan(parameter_table(fit).loc["r0", "median"])
    assert fit.draws["r0"].isna().all()


def test_what_has_been_falling_is_not_said_to_peak(series_of, monkeypatch):
    monkeypatch.setattr(questions, "_coming_trend", lambda *_: ("peaking", np.full(10, 0.02)))
    outlook = ew.forecast(ew.fit(series_of([900, 700, 520, 400, 300])))
    assert "peak" not in headline(outlook).finding


def test_values_below_detection_give_no_exact_pace_and_are_not_scored(series_of):
    levels = np.array([2900.0, 500, 500, 4100, 500, 500, 500, 1000])
    bounds = np.where((levels == 500)[:, None], [0, 1000], np.nan)
    series = series_of(levels, signal="wastewater", bounds=bounds)
    growth = trend(ew.forecast(ew.fit(series))).past_growth_per_day
    assert growth.high > 5 * growth.low
    assert set(ew.backtest(series, origins=2).forecasts["observed"]) <= {4100, 1000}

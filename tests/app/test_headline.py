import math
import re

import numpy as np
import pytest
import vl_convert

import epiwhatif as ew
from epiwhatif.api.fitting.fit import fit_with
from epiwhatif.api.questions.trend import trend
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.report.documents.tables import forecast_table, parameter_table
from epiwhatif.report.forecast.forecast_chart import (
    chart_numbers,
    forecast_chart,
    rt_chart,
    rt_table,
)
from epiwhatif.report.headline import headline, rt_sentence


@pytest.mark.parametrize("days", [1, 7])
@pytest.mark.parametrize(("doubling", "words"), [(14, "rising.*double"), (-14, "falling.*halve")])
def test_the_pace_of_an_exponential_is_recovered(series_of, days, doubling, words):
    daily = 500 * 2 ** (np.arange(-70, 0) / doubling)
    series = series_of(daily.reshape(-1, days).sum(axis=1).round(), days)
    # With nobody used up, a steady model carries an exponential on exactly.
    priors = {"gamma": ew.Fixed(0.2), "reporting": ew.Fixed(1.0)}
    steady = ew.forecast(ew.fit(series, 1e10, "least-squares", priors=priors))
    assert math.log(2) / trend(steady).growth_per_day.median == pytest.approx(doubling, rel=0.01)
    assert re.search(f"{words} in about 14 days", headline(steady).trend)
    assert re.search(words, headline(ew.forecast(ew.fit(series))).trend)


@pytest.mark.parametrize("last_weekday", [0, 3, 6])
def test_a_weekday_pattern_is_no_trend(series_of, last_weekday):
    counts = np.tile(np.roll([130, 120, 120, 110, 110, 60, 50], last_weekday), 12)
    outlook = ew.forecast(ew.fit(series_of(counts, days=1)), 3)
    assert abs(7 * trend(outlook).growth_per_day.median) < 0.1


def test_the_sentence_gives_the_total_of_the_charts_own_draws():
    example = EXAMPLES["flu"]
    outlook = ew.forecast(fit_with(example.series(), example.settings), 3)
    pattern = r"about ([\d,]+) admissions in all over the 3 weeks to 3 January 2026 .* "
    pattern += r"([\d,]+) to ([\d,]+)"
    said = [int(n.replace(",", "")) for n in re.search(pattern, str(headline(outlook))).groups()]
    totals = outlook.draws.sum(axis=1)
    assert said == pytest.approx(np.quantile(totals, [0.5, 0.025, 0.975]), rel=0.05)
    drawn = chart_numbers(outlook).query("kind == 'forecast'")
    assert drawn["median"].tolist() == np.median(outlook.draws, axis=0).tolist()
    assert "Influenza preset" in rt_sentence(outlook.fit)


def test_a_projection_is_marked_and_kept_out_of_the_headline(series_of):
    fit = ew.fit(series_of([20, 30, 45, 60, 70, 72]))
    near, far = ew.forecast(fit, 2), ew.forecast(fit, 52)
    assert "Projection" not in forecast_chart(near).to_json()
    assert "Projection" in forecast_chart(far).to_json()
    assert f"the {far.forecast_periods} weeks" in headline(far).expectation


def test_the_rt_chart_draws_its_bands(series_of):
    table = rt_table(ew.fit(series_of([20, 30, 45, 60, 70, 72])))
    svg = vl_convert.vegalite_to_svg(rt_chart(table).to_dict())
    assert svg.count('aria-roledescription="area mark"') == 2


@pytest.mark.parametrize(("weeks", "slows"), [(2, False), (8, True)])
def test_a_rise_that_the_forecast_ends_is_said_to_slow(series_of, weeks, slows):
    priors = {"gamma": ew.Fixed(0.2), "reporting": ew.Fixed(1.0)}
    fit = ew.fit(series_of([50, 100, 200, 390, 770]), 1e5, "least-squares", priors=priors)
    assert ("to slow" in headline(ew.forecast(fit, weeks)).pace) == slows


def test_a_point_estimate_leaves_its_ranges_empty(series_of):
    fit = ew.fit(series_of([5, 11, 20, 42, 80]), population=1e6, estimator="least-squares")
    for table in (parameter_table(fit), forecast_table(ew.forecast(fit))):
        assert table["median"].notna().all()
        assert table[["low95", "high95"]].isna().all(axis=None)


def test_a_point_estimate_claims_no_probability(series_of):
    fit = ew.fit(series_of([5, 11, 20, 42, 80]), population=1e6, estimator="least-squares")
    words = str(headline(ew.forecast(fit))) + rt_sentence(fit)
    assert "rising" in words
    assert "%" not in words


@pytest.mark.parametrize(
    ("name", "direction"), [("flu", "rising"), ("covid", "falling"), ("measles", "rising")]
)
def test_each_example_shows_what_it_promises(name, direction):
    example = EXAMPLES[name]
    assert trend(ew.forecast(fit_with(example.series(), example.settings))).direction == direction

"""The chart is read as a reader would: positions are turned into numbers by its own labels."""

import datetime as dt
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.report.drawing.axes import MOST_TICKS, time_ticks, value_ticks
from epiwhatif.report.drawing.frame import HEIGHT, WIDTH
from epiwhatif.report.drawing.printed import printed
from epiwhatif.report.forecast.forecast_chart import forecast_chart
from epiwhatif.report.forecast.season_chart import season_chart
from epiwhatif.report.whatif.scenario_chart import readings, scenario_chart
from tests.outlook.known import day, known_fit, plan_of

CUT = ew.ReduceTransmission(by=0.3, start=day(0), end=day(27))


def drawn(svg, kind):
    """Each path of a class, as days after the data and values."""
    texts = {text.text: text.attrib for text in ElementTree.fromstring(svg).iter("text")}
    heights = [
        (float(at["y"]) - 4, float(label.replace(",", "")))
        for label, at in texts.items()
        if at.get("x") == "-8"
    ]
    dates = [
        (float(texts[f"1 {date:%b}"]["x"][:-1]) * WIDTH / 100, (date - day(0)).days)
        for date in (dt.date(2025, 3, 1), dt.date(2025, 8, 1))
    ]
    scales = [np.poly1d(np.polyfit(*np.transpose(pairs), 1)) for pairs in (dates, heights)]
    for path in re.findall(rf'class="{kind}" d="([^"]*)"', svg):
        x, y = np.array(re.findall(r"([\d.]+) ([\d.]+)", path), float).T
        yield scales[0](x), scales[1](y)


def test_lines_and_bands_stand_where_the_axes_say():
    comparison = ew.compare(known_fit(spread=0.03), plan_of(CUT))
    svg, bands = scenario_chart(comparison, focus="A"), comparison["A"].bands["cases"]
    close = {"atol": bands.max() / 500}
    (past, counts), _, (days, medians) = drawn(svg, "line")
    np.testing.assert_allclose(past, np.arange(-28, 0), atol=0.3)
    np.testing.assert_allclose(counts, comparison.fit.series.counts, **close)
    np.testing.assert_allclose(days, np.arange(180), atol=0.3)
    np.testing.assert_allclose(medians, bands[2], **close)
    _, (_, outer), _, (_, inner) = drawn(svg, "band")
    np.testing.assert_allclose(outer, [*bands[0], *bands[4, ::-1]], **close)
    np.testing.assert_allclose(inner, [*bands[1], *bands[3, ::-1]], **close)
    assert "go on up" not in svg


def test_a_huge_band_is_cut_off_and_said_to_be_so():
    comparison = ew.compare(known_fit(r0=1.05, spread=0.3), ew.Plan())
    svg, bands = scenario_chart(comparison), comparison["No change"].bands["cases"]
    top = max(values.max() for _, values in drawn(svg, "band"))
    assert top < bands.max() / 10
    assert max(values.max() for _, values in drawn(svg, "line")) > top / 4
    stated = re.search(r"up to ([\d,]+)", svg).group(1)
    assert float(stated.replace(",", "")) == pytest.approx(bands.max(), rel=0.05)


def test_readings_cover_the_plot_and_give_that_day_s_numbers():
    comparison = ew.compare(known_fit(spread=0.03, period_days=7), plan_of(CUT))
    found = readings(comparison)
    assert [reading.left for reading in found] == [0, *(reading.right for reading in found[:-1])]
    assert found[-1].right == 100
    low, _, median, _, high = comparison["A"].bands["cases"][:, 0]
    (text,) = (reading.text for reading in found if reading.text.startswith("8 Mar 2025"))
    assert f"A: {median:,.0f} ({low:,.0f} to {high:,.0f})" in text


def test_a_name_stays_text():
    name = '"/><script>a&b</script>'
    plan = ew.Plan(scenarios=[ew.Scenario(name=name, measures=[CUT])])
    assert name in ElementTree.fromstring(scenario_chart(ew.compare(known_fit(), plan))).itertext()


@pytest.mark.parametrize("origin", [dt.date(2024, 2, 29), 57, -3])
@pytest.mark.parametrize(("first", "last"), [(0, 6), (-21, 41), (-90, 29), (-90, 179), (-365, 729)])
def test_any_span_gets_a_few_ticks_inside_it(origin, first, last):
    ticks = time_ticks(origin, first, last)
    assert 3 <= len(set(ticks.values())) == len(ticks) <= MOST_TICKS
    assert first <= min(ticks) and max(ticks) <= last


def test_an_axis_ends_just_above_its_highest_value():
    for highest in [1, 10, 1000, *np.geomspace(1, 1e10, 200)]:
        assert highest < value_ticks(highest)[-1] <= 1.5 * highest


@pytest.mark.parametrize("chart", ["forecast", "season"])
def test_a_printed_chart_shows_its_numbers_and_says_where_it_is_cut_off(series_of, chart):
    counts = [4, 9, 21, 40, 85]
    fit = ew.fit(series_of(counts))
    outlook, season = ew.forecast(fit, 26), ew.season(fit)
    made = forecast_chart(outlook) if chart == "forecast" else season_chart(season)
    svg = ElementTree.fromstring(printed(made))
    texts = [text.text for text in svg.iter("text")]
    top = max(float(text.replace(",", "")) for text in texts if re.fullmatch(r"[\d,]+", text))
    dots = next(path.get("d") for path in svg.iter("path") if path.get("d").count("h.1") > 1)
    heights = [top * (1 - float(y) / HEIGHT) for y in re.findall(r" ([\d.]+)h", dots)]
    assert heights == pytest.approx(counts, abs=top / HEIGHT)
    highest = np.quantile(outlook.draws, 0.975, axis=0).max()
    assert (highest > top) == any(text.startswith("Bands go on up to") for text in texts)


def test_a_narrow_axis_over_many_years_has_few_ticks():
    assert 1 <= len(time_ticks(dt.date(2025, 1, 1), -5000, -1, most=2)) <= 2

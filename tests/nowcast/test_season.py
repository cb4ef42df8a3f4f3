from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import vl_convert

import epiwhatif as ew
from epiwhatif.api.questions.season import _from_paths, _span
from epiwhatif.api.questions.season_span import calendar_season, wave_start
from epiwhatif.report.forecast.season_chart import peak_week_chart, season_chart
from epiwhatif.report.forecast.season_words import season_sentences

WAVE = [4, 7, 11, 22, 35, 66, 110, 170, 240, 280, 265, 210, 140, 95, 55, 33]


def winters(last, heights):
    """Simulated weekly counts up to `last`, peaking in late January at each of `heights`."""
    weeks = pd.date_range(end=last, periods=52 * len(heights) - 20, freq="7D")
    peaks = pd.to_datetime([f"{2025 - k}-01-25" for k in range(len(heights))][::-1])
    apart = (weeks.to_numpy()[:, None] - peaks.to_numpy()) / np.timedelta64(40, "D")
    return (20 + np.exp(-(apart**2)) @ heights).round()


def with_paths(fit, paths):
    outlook = ew.forecast(fit, len(paths[0]))
    outlook = replace(outlook, draws=np.resize(paths, outlook.draws.shape).astype(float))
    return _from_paths(outlook, *_span(fit, None, None))


def test_the_answers_are_those_of_the_paths(series_of):
    fit = ew.fit(series_of(WAVE))
    ending, rebound = [9, 2] + [0] * 8, [50, 100, 400, 300] + [100] * 6
    found = with_paths(fit, [ending, ending, ending, rebound])
    assert found.chance_peak_passed == pytest.approx(0.75)
    assert found.peak_week[found.peak_week > 0].to_dict() == {
        pd.Timestamp("2025-01-18"): 0.75,
        pd.Timestamp("2025-03-22"): 0.25,
    }
    assert (found.peak_height.median, found.peak_height.high) == (280, 400)
    assert (found.total.low, found.total.high) == (sum(WAVE) + 11, sum(WAVE) + sum(rebound))
    assert found.end_week["2025-03-15"] == found.end_week.sum() == 0.75
    assert found.coming_peak_height.low == 400
    assert found.final_size.high == sum(WAVE) + 11
    assert "final size 1,754." in " ".join(season_sentences(found))


def test_daily_counts_peak_by_the_week(series_of):
    found = ew.season(ew.fit(series_of(np.repeat(WAVE, 7), days=1)))
    assert found.draws[0, : found.weeks_so_far].tolist() == [7 * count for count in WAVE]


def test_no_week_is_in_two_seasons(series_of):
    summer, autumn = (
        ew.season(ew.fit(series_of(winters(last, [900, 600]), last=last), season="north"))
        for last in ("2025-06-28", "2025-09-27")
    )
    assert autumn.ends[0] - summer.ends[-1] == pd.Timedelta(weeks=1)


def test_earlier_seasons_are_laid_over_the_same_weeks(series_of):
    counts = winters("2025-03-29", [900, 300, 1500, 600])
    found = ew.season(ew.fit(series_of(counts, last="2025-03-29"), season="north"))
    assert (found.name, list(found.earlier)) == ("2024-25", ["2021-22", "2022-23", "2023-24"])
    assert set(found.earlier.idxmax()) == {pd.Timestamp("2025-01-25")}
    assert found.comparison["peak"].tolist() == pytest.approx([920, 320, 1520], rel=0.02)
    assert found.comparison.loc["2022-23", "chance_higher_peak"] == 1
    assert found.chance_peak_passed > 0.8
    assert "already" not in season_sentences(found)[-1]
    record = series_of(winters("2025-03-29", [900, 300, 500, 1600]), last="2025-03-29")
    assert "peak is already above its 5" in season_sentences(ew.season(ew.fit(record)))[-1]
    for chart in (season_chart(found), peak_week_chart(found)):
        assert "<path" in vl_convert.vegalite_to_svg(chart.to_dict())


def test_seasons_are_found_in_a_series_that_repeats_and_in_no_other(series_of):
    yearly = series_of(winters("2024-12-14", [900, 300, 1500, 600]), last="2024-12-14")
    assert 4 <= yearly.labels([calendar_season(yearly, None)[0]])[0].month <= 10
    other = series_of((200 * np.exp(np.sin(np.arange(200) / 5.5))).round())
    assert calendar_season(other, None) is None
    assert wave_start(series_of(WAVE)) == 0
    assert wave_start(series_of([*WAVE, 9, *WAVE[3:8]])) // 7 in (16, 17)


def test_a_wave_is_laid_over_a_single_earlier_year(series_of):
    found = ew.season(ew.fit(series_of(winters("2024-12-14", [900, 600]), last="2024-12-14")))
    assert (found.name, list(found.earlier)) == ("", ["2023-24"])
    assert "2023-24, the chance of a peak above its 91" in season_sentences(found)[-1]


def test_a_shallow_trough_parts_two_winters(series_of):
    counts = 1000 + winters("2025-01-11", [900, 900])
    assert 30 < wave_start(series_of(counts)) // 7 < len(counts) - 4


def test_a_share_has_a_peak_but_no_total_and_no_end(series_of):
    found = ew.season(ew.fit(series_of(np.array(WAVE) / 10, signal="share", unit="%")))
    assert found.total is found.final_size is None
    assert "at 28.0%" in season_sentences(found)[0]


@pytest.mark.parametrize("kind", ["undated", "month", "irregular", "one curve"])
def test_every_kind_of_series_gets_its_words_and_charts(series_of, kind):
    counts = [*WAVE, 12, 5, 2, 0, 1, 0]
    dates = {
        "undated": np.arange(len(counts)),
        "month": pd.date_range("2023-01-31", periods=len(counts), freq="ME"),
        "irregular": pd.to_datetime(np.resize([3, 9, 5, 11], 22).cumsum() + 20_000, unit="D"),
    }
    if kind in dates:
        table = pd.DataFrame({"day": dates[kind], "cases": counts})
        fit = ew.fit(ew.read_cases(table, kind="new"))
    else:
        fit = ew.fit(series_of(counts), 1e5, "least-squares")
    found = ew.season(fit)
    words = " ".join(season_sentences(found))
    assert "peak" in words and "total" in words and "nan" not in words
    assert ("stays as it is" in words) == (kind == "one curve")
    assert "<path" in vl_convert.vegalite_to_svg(season_chart(found).to_dict())


def test_a_season_that_ends_before_it_starts_is_refused(series_of):
    with pytest.raises(ew.InputError, match="first day and then its last"):
        ew.season(ew.fit(series_of(WAVE)), "2025-02-01", "2024-12-01")


@pytest.mark.parametrize("days", [1, 7])
@pytest.mark.parametrize("end", ["2024-09-21", "2024-09-28", "2024-09-30", "2024-10-05"])
def test_a_season_may_begin_as_the_data_ends(days, end):
    dates = pd.date_range(end=end, periods=70, freq=f"{days}D")
    counts = np.random.default_rng(0).poisson(30, 70)
    series = ew.read_cases(pd.DataFrame({"date": dates, "cases": counts}), kind="new")
    fit = ew.fit(series, 1e6, season="north")
    assert "<svg" in ew.brief(ew.forecast(fit))
    coming = ew.season(fit, first=series.day_after, last="2025-03-01")
    assert coming.chance_peak_passed == 0 and coming.ends[0] > dates[-1]

"""Arguments in the forms that analysts give them, in Python and on the command line."""

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api.fitting.fit import settings_from
from epiwhatif.api.places.populations import Place, match_places

WAVE = [12, 20, 19, 41, 60, 95, 88, 70]


@pytest.mark.parametrize(
    "when",
    [
        "2025-03-01",
        "2025-03-01 13:30:00",
        np.datetime64("2025-03-01"),
        pd.Timestamp("2025-03-01 23:00", tz="America/Lima"),
    ],
)
def test_a_date_may_come_in_any_form(series_of, when):
    series = series_of(WAVE)
    assert series.day_of(when) == series.total_days - 1
    assert settings_from(changes=when) == settings_from(changes=[when])


def test_settings_may_be_written_loosely():
    loose = settings_from(estimator="Least_Squares", model="SEIR", season="unknown", seed=None)
    assert loose == settings_from(estimator="least-squares", model="seir")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda series: series.head(-2), "whole number"),
        (lambda series: series.day_of(pd.NaT), "not a day"),
        (lambda series: ew.fit(series, priors=[ew.Fixed(1)]), "must map names"),
        (lambda series: ew.backtest(series, pathogen="pox"), "^There is no preset"),
        (lambda series: ew.backtest(series, populaton=900), "no setting populaton"),
        (lambda series: ew.backtest(series, origins=None), "origins"),
        (lambda series: ew.backtest(series, split=0.5), "two shares"),
        (lambda series: ew.forecast_places({"North": series.table}), "read_cases first"),
        (lambda series: ew.backtest(series, horizon="4"), "whole number"),
    ],
)
def test_a_mistake_is_named(series_of, mistake, cause):
    with pytest.raises(ew.InputError, match=cause):
        mistake(series_of(WAVE))


@pytest.mark.parametrize("days", [1, 7])
def test_an_undated_series_reads_back_from_its_own_table(days):
    series = ew.read_cases(pd.DataFrame({"day": days * np.arange(1, 9), "cases": WAVE}))
    pd.testing.assert_frame_equal(ew.read_cases(series.table).table, series.table)


def test_weeks_of_growth_are_not_taken_for_a_running_total():
    weeks = pd.date_range("2024-10-05", periods=14, freq="7D")
    growing = pd.DataFrame({"date": weeks, "value": (900 * 1.2 ** np.arange(14)).round()})
    with pytest.raises(ew.InputError, match="Set kind"):
        ew.read_cases(growing)
    wave = [3, 9, 30, 70, 120, 150, 130, 90, 50, 30, 12, 8, 3, 1]
    assert ew.read_cases(growing.assign(value=np.cumsum(wave))).counts.tolist() == wave


@pytest.mark.parametrize(("in_counts", "in_populations"), [("01", "1"), ("1", "01")])
def test_a_code_keeps_its_zeros(in_counts, in_populations):
    found = match_places([in_counts], [Place(code=in_populations, name="North", population=9)])
    assert found[in_counts] == Place(code="01", name="North", population=9)


def test_one_result_never_overwrites_another(command, tmp_path):
    out = tmp_path / "result"
    status, _, err = command("fit", tmp_path / "cases.csv", "--export", out, "--out", out)
    assert status == 2 and "Choose another" in err


def test_the_usual_flags_do_not_start_the_app(command):
    assert command("--version")[:2] == (0, f"epiwhatif {ew.__version__}\n")
    status, out, _ = command("-h")
    assert status == 0 and "forecast" in out

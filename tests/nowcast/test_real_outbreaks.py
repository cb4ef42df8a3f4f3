import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api.questions.reproduction import latest_rt
from epiwhatif.api.questions.trend import trend

pytestmark = pytest.mark.shared


def as_published(shared, state, reference_date):
    rows = pd.read_csv(shared / "hub/flu-2024-25/vintages.csv.gz", dtype={"location": str})
    rows = rows[(rows["location"] == state) & (rows["reference_date"] <= reference_date)]
    rows["as_of"] = pd.to_datetime(rows.pop("reference_date")) - pd.Timedelta(days=3)
    return ew.read_cases(rows.drop(columns="location"), signal="admissions")


def test_italy_is_seen_to_be_falling_in_spring_2020(shared):
    italy = ew.read_cases(shared / "files/italy_covid_national_daily.csv", count="nuovi_positivi")
    for sunday in pd.date_range("2020-04-12", "2020-05-31", freq="7D"):
        fit = ew.fit(italy.head(italy.day_of(sunday) + 1), pathogen="covid-19")
        assert trend(ew.forecast(fit)).past == "falling"
        assert np.mean(latest_rt(fit) < 1) > 0.95


def test_liberias_r0_is_near_the_published_one(shared):
    file = shared / "files/ebola_2014_irregular_cumulative.csv"
    r0 = ew.fit(ew.read_cases(file, count="Cases_Liberia"), pathogen="ebola").draws["r0"]
    assert 1.4 < r0.quantile(0.025) < 1.83 < r0.quantile(0.975) < 3


def test_louisianas_short_week_is_not_taken_for_a_fall(shared):
    fit = ew.fit(as_published(shared, "22", "2025-02-01"), pathogen="influenza", season="north")
    assert fit.series.counts[-1] == 329
    assert trend(ew.forecast(fit)).past != "falling"
    assert ew.nowcast(fit, 1).quantiles(0.99).iloc[0, 0] > 521


def test_ohios_restated_november_does_not_shrink_december(shared):
    fit = ew.fit(as_published(shared, "39", "2024-12-21"))
    assert ew.nowcast(fit, 1).quantiles(0.5).iloc[0, 0] == pytest.approx(152, rel=0.05)

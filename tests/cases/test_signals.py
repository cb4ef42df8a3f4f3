"""Rates, shares, concentrations and trailing sums, simulated in the layouts that publishers use."""

import io

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.cases.choices import Question
from epiwhatif.cases.quality.observations import observations
from epiwhatif.core.quantity import Quantity
from tests.cases.files import (
    DAYS,
    OTHER,
    SUNDAYS,
    THIRD,
    WAVE,
    assert_reads,
    codes,
    daily,
    lines,
    read,
)

SATURDAYS = SUNDAYS - pd.Timedelta(days=1)
RATES = np.round(np.divide(WAVE, 7.3), 2)
PERCENT, RATE, PER_100K = Quantity("share", "%"), Quantity("rate"), Quantity("rate", "per 100,000")
LEVELS = {
    "emergency visits by county": (
        "week_end,geography,county,percent_visits_covid,percent_visits_influenza,hsa_nci_id,fips",
        "{iso},Ohio,All,0.5,{rate:.2f},All,39000\n{iso},Ohio,Ross,0.4,{b}.1,12,39141\n"
        "{iso},Utah,All,0.5,{c}.2,All,49000",
        {"count": "percent_visits_influenza", "where": {"geography": "Ohio"}}, PERCENT, "Ohio",
    ),
    "a nation among its states": (
        "date,geography,percent_visits",
        "{iso},Ohio,{b}.1\n{iso},Utah,{c}.3\n{iso},Iowa,0.2\n{iso},United States,{rate:.2f}",
        {}, PERCENT, "United States",
    ),
    "rates with their margins": (
        "Week Ending Date,Age group,Sex,Site,Weekly Rate,Cumulative Rate",
        "{iso},Overall,Overall,Overall,{rate:.2f},{A}.1\n{iso},Overall,Male,Overall,{b}.5,1.5\n"
        "{iso},0-4 yr,Overall,Overall,{c}.5,2.5\n{iso},Overall,Overall,Utah,{b}.2,3.5",
        {"count": "Weekly Rate"}, RATE, "",
    ),
    "a signal named in a column": (
        "geo_value,signal,time_value,issue,lag,value,stderr,sample_size",
        "ca,pct_ed_visits_covid,{d:%Y%m%d},20210401,{k},{rate:.2f},0.1,{ab}", {}, PERCENT, "ca",
    ),
    "a proportion that is a rate": (
        "geo_value,signal,time_value,value", "ca,confirmed_incidence_prop,{iso},{rate:.2f}",
        {}, RATE, "ca",
    ),
    "an indicator": (
        "countryname,date,pathogensubtype,indicator,age,value",
        "Malta,{iso},total,positivity,total,{rate:.2f}\nMalta,{iso},total,tests,total,{ab}\n"
        "Malta,{iso},total,positivity,0-4,{b}",
        {"where": {"indicator": "positivity", "countryname": "Malta"}}, PERCENT, "Malta",
    ),
    "a metric": (
        "geography_type,geography,metric,age,year,date,metric_value",
        "Nation,England,influenza_healthcare_hospitalAdmissionRateByWeek,all,{year},{iso},{rate:.2f}",
        {}, RATE, "England",
    ),
    "incidence in German": (
        "Datum;Region;Altersgruppe;Inzidenz",
        "{iso};Bundesweit;00+;{rate:.2f}\n{iso};Bundesweit;0-4;{b}.5\n{iso};Bayern;00+;{c}.5",
        {}, PER_100K, "",
    ),
    "per cent signs": ("date,flu", "{iso},{rate:.2f}%", {}, PERCENT, ""),
    "a unit in a column": (
        "date,value,unit", '{iso},{rate:.2f},"per 100,000"', {}, PER_100K, "",
    ),
    "a concentration": (
        "sample_collect_date,sewershed_id,pcr_target_avg_conc,pcr_target_units",
        "{iso},7,{rate:.2f},copies/l wastewater", {}, Quantity("wastewater", "copies/l"), "",
    ),
    "chosen by its signal": (
        "date,cases,rate_per_100k", "{iso},{a},{rate:.2f}", {"signal": "rate"}, PER_100K, "",
    ),
}  # fmt: skip


@pytest.mark.parametrize("style", LEVELS)
def test_a_level_is_read_in_its_own_unit_and_never_added(style):
    header, row, choices, quantity, place = LEVELS[style]
    series = read(lines(header, row, SATURDAYS), **choices)
    assert_reads(series, RATES, SATURDAYS, "week")
    assert (series.quantity, series.place) == (quantity, place)


@pytest.mark.parametrize(
    ("header", "signal"),
    [
        ("totalconfflunewadm", "admissions"),
        ("Total Influenza Admissions", "admissions"),
        ("new_deaths", "deaths"),
        ("Hospital A", "cases"),
        ("incidence", "cases"),
    ],
)
def test_what_is_counted(header, signal):
    assert read(daily(WAVE, f"date,{header}")).signal == signal


def test_unnamed_fractions_are_shares_or_else_asked():
    series = read(daily(RATES / 100, "date,value"))
    assert series.quantity == Quantity("share") and codes(series, "guess") == ["signal", "out_of"]
    with pytest.raises(Question, match="--signal"):
        read(daily(RATES, "date,value"))


def test_rates_are_weighted_by_population_or_else_asked():
    text = lines("date,region,rate,population", "{iso},A,{a},1000\n{iso},B,{b},3000")
    np.testing.assert_allclose(read(text).counts, np.add(WAVE, np.multiply(OTHER, 3)) / 4)
    with pytest.raises(Question) as asked:
        read(text.replace("population", "code"))
    assert (asked.value.column, asked.value.options) == ("region", ["A", "B"])


def test_two_measures_of_the_same_people_are_not_averaged():
    text = lines("datum,typ,viruslast,einwohner", "{iso},N1,{a}.5,900\n{iso},N2,{b}.5,900")
    with pytest.raises(Question, match="typ"):
        read(text)


def test_positives_and_tests_are_offered_as_a_share():
    text = lines("date,lab,positives,tests", "{iso},A,{a},{abc}\n{iso},B,{b},100")
    with pytest.raises(Question) as asked:
        read(text)
    assert "positives / tests" in asked.value.options
    pooled = 100 * np.add(WAVE, OTHER) / (np.sum([WAVE, OTHER, THIRD], axis=0) + 100)
    for choice in ({"count": "positives / tests"}, {"signal": "share"}):
        series = read(text, **choice)
        np.testing.assert_allclose(series.counts, pooled)
        assert series.quantity == PERCENT


def test_the_tests_beside_a_share_are_not_taken_for_cases():
    with pytest.raises(Question, match="percent_positive"):
        read(lines("date,percent_positive,tests", "{iso},{rate:.1f},{abc}"))


@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_a_level_has_no_zeros_or_repairs_in_any_unit(unit):
    values = [2, 1, None, 3, 30, 0, 31, 900, 28, 3]
    series = read(daily([v and f"{v * unit:.3e}" for v in values], "date,copies per litre"))
    seen = observations(series)
    np.testing.assert_allclose(seen.count / unit, [v for v in values if v is not None])
    assert (seen.stop - seen.start == 1).all()


NEW = np.random.default_rng(3).poisson(60 + 30 * np.sin(np.arange(91) / 15))
SUMS = np.convolve(NEW, np.ones(7, int), "valid")
WEEKS = NEW.reshape(-1, 7).sum(axis=1)


@pytest.mark.parametrize(
    ("header", "values", "step"),
    [
        ("Weekly cases", SUMS, 1),
        ("7T_Hospitalisierung_Faelle", SUMS, 1),
        ("new_cases_smoothed", (SUMS / 7).round(3), 1),
        ("cases (7-day average)", (SUMS / 7).round(1), 1),
        ("cases (7-day average)", (WEEKS / 7).round(1), 7),
        ("cases in the last 7 days", WEEKS, 7),
        ("value", (SUMS / 7).round(3), 1),
    ],
)
def test_trailing_values_become_each_weeks_total(header, values, step):
    series = read(daily(values, f"date,{header}", step))
    assert_reads(series, WEEKS, period="week")
    assert series.quantity.is_count


def test_a_trailing_rate_is_thinned_but_not_multiplied():
    series = read(daily(SUMS / 10, "date,Inzidenz_7-Tage"))
    assert_reads(series, WEEKS / 10, period="week")


def test_an_unnamed_trailing_sum_is_asked_and_plain_counts_are_not():
    long = np.random.default_rng(1).poisson(60, 200)
    assert read(daily(long)).period == "day"
    text = daily(np.convolve(long, np.ones(7, int), "valid"))
    with pytest.raises(Question, match="--trailing"):
        read(text)
    assert read(text, trailing="sum").counts[-1] == long[-7:].sum()


def test_a_hubs_parquet_file_has_a_signal_for_each_target():
    text = lines(
        "target,target_end_date,location,location_name,observation",
        "wk inc flu hosp,{iso},01,Alabama,{a}\n"
        "wk inc flu prop ed visits,{iso},01,Alabama,0.0{a:02}",
        SATURDAYS,
    )
    frame = pd.read_csv(io.StringIO(text), dtype={"location": str, "observation": "float32"})
    frame["target_end_date"] = pd.to_datetime(frame["target_end_date"]).dt.date
    admissions, share = ew.read_groups(frame.to_parquet(), "target").values()
    assert_reads(admissions, WAVE, SATURDAYS)
    assert_reads(share, np.divide(WAVE, 1000), SATURDAYS)
    assert (admissions.signal, share.quantity) == ("admissions", Quantity("share"))
    places = ew.read_groups(frame.to_parquet(), "location", where={"target": "wk inc flu hosp"})
    assert places["01"].place == "Alabama"
    with pytest.raises(ew.InputError, match="damaged"):
        read(frame.to_parquet()[:-20])


def test_the_columns_of_places_name_their_place():
    text = lines("date,Ashby,Brill", "{iso},{a},{b}")
    assert read(text, count="Brill").place == "Brill"
    assert read(lines("date,Cases,Deaths", "{iso},{a},{b}"), count="Deaths").place == ""
    assert_reads(ew.read_groups(text.encode(), "(columns)")["Brill"], OTHER, DAYS)

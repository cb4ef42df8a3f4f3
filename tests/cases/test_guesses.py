"""Plausible files on which a guess of the reader's could go wrong without a word."""

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from tests.cases.files import WAVE, codes, daily, lines, read

SHARES = np.divide(WAVE, 300).round(2)


def table(**columns):
    size = len(next(iter(columns.values())))
    return pd.DataFrame({"date": pd.date_range("2024-01-06", periods=size, freq="7D"), **columns})


@pytest.mark.parametrize("header", ["Cases reported so far", "Casos reportados até a atualização"])
def test_counts_reported_so_far_are_neither_final_nor_a_running_total(header):
    final = np.array([410, 480, 440, 530, 600, 570, 680, 740, 790, 850])
    series = read(table(**{header: (final * [*[1] * 7, 0.95, 0.8, 0.4]).round()}))
    assert series.counts[-1] == 340
    assert series.counts[-1] / series.completeness[-1] == pytest.approx(850, rel=0.25)


def test_a_running_total_reported_so_far_is_still_differenced():
    series = read(daily(np.cumsum(WAVE), "date,Cases reported so far"))
    assert series.counts.tolist()[1:] == WAVE[1:] and series.completeness is None


def test_provisional_weeks_are_still_fitted():
    series = read(table(cases=WAVE, final=["yes"] * 12 + ["no"] * 8))
    assert series.completeness is None


def test_a_subtype_omits_its_zeros_though_the_total_writes_them():
    subtype = [1, 0, 0, 1, 2, 0, 1, 4, 9, 6, 15]
    rows = table(value=subtype, subtype="B"), table(value=[0, *WAVE[:10]], subtype="A")
    file = pd.concat([rows[0].query("value > 0"), rows[1]])
    assert read(file, where={"subtype": "B"}).counts.tolist() == subtype


@pytest.mark.parametrize(
    ("header", "unit"), [("% positive", "%"), ("proportion", ""), ("case positivity", "")]
)
def test_shares_that_never_pass_one_are_always_a_guess(header, unit):
    series = read(table(**{header: SHARES}))
    assert (series.unit, codes(series, "guess")) == (unit, ["out_of"])


@pytest.mark.parametrize(("other", "unit"), [(SHARES * 31, "%"), (np.multiply(WAVE, 5), "")])
def test_other_rows_tell_the_unit_only_if_they_are_percentages_too(other, unit):
    file = pd.concat([table(value=SHARES, metric="positivity"), table(value=other, metric="b")])
    assert read(file, where={"metric": "positivity"}).unit == unit


def test_a_share_that_was_worked_out_cannot_be_taken_for_a_hundred_times_more():
    with pytest.raises(ew.InputError, match="is in percent"):
        read(table(positives=WAVE, tests=10_000), count="positives / tests", out_of=1)


def test_a_column_for_each_state_names_its_place():
    file = lines("date,TX_cases,UT_cases,SC_cases", "{iso},{a},{b},{c}")
    assert read(file, count="TX_cases").place == "TX"


def test_a_nation_is_not_added_to_a_few_of_its_states():
    sizes = {"Ohio": 1, "Texas": 3, "Vermont": 2, "US": 40}
    file = pd.concat(table(value=np.multiply(WAVE, n), location=at) for at, n in sizes.items())
    series = read(file)
    assert (series.place, series.counts[-1]) == ("US", 40 * WAVE[-1])
    assert read(file.rename(columns={"location": "country"})).counts[-1] == 46 * WAVE[-1]

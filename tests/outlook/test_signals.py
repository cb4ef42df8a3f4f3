"""What-ifs on rates, shares and concentrations."""

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.report.whatif.outcomes import outcome_words
from epiwhatif.report.whatif.scenario_chart import scenario_chart
from epiwhatif.report.whatif.scenario_views import scenario_numbers
from tests.outlook.known import day, plan_of

RISING = np.array([1.0, 1.1, 1.5, 1.7, 2.4, 2.9, 4.1, 5.0, 6.9, 8.8])
CUT = ew.ReduceTransmission(by=0.3, start=day(0), end=day(27))


def fitted(signal, values):
    dates = pd.date_range(end=day(-1), periods=len(values), freq="7D")
    series = ew.read_cases(pd.DataFrame({"date": dates, "value": values}), signal=signal)
    return ew.fit(series, 2e6, pathogen="influenza")


@pytest.mark.parametrize(("signal", "unit"), [("rate", 1), ("share", 0.01), ("wastewater", 3e5)])
def test_a_cut_lowers_the_level_in_its_own_unit(signal, unit):
    comparison = ew.compare(fitted(signal, unit * RISING), plan_of(CUT, days=42))
    unchanged, cut = comparison["No change"].figures, comparison["A"].figures
    assert not {"cases", "cases_averted", "infections_averted", "died_out"} & cut.keys()
    assert unit < cut["mean"].median < unchanged["mean"].median < 50 * unit
    assert 0 < cut["mean_lowered"].median < unchanged["mean"].median
    assert "lowers the average" in ew.findings(comparison)[1]
    assert (" points" in ew.findings(comparison)[1]) == (signal == "share")
    assert "cases" not in f"{ew.findings(comparison)}{outcome_words(comparison).to_csv()}".lower()
    assert "nan" not in scenario_chart(comparison)


def test_a_change_of_unit_changes_nothing_else():
    small, large = (
        ew.compare(fitted("wastewater", unit * RISING), plan_of(CUT))["A"].figures
        for unit in (1, 1000)
    )
    for name, factor in {"mean": 1000, "peak": 1000, "share_averted": 1, "rt": 1}.items():
        assert large[name].median == pytest.approx(factor * small[name].median, rel=0.01)


def test_a_share_stays_below_one_under_any_rise():
    rise = ew.IncreaseTransmission(by=2, start=day(0))
    comparison = ew.compare(fitted("share", 0.06 * RISING), plan_of(rise))
    assert scenario_numbers(comparison)["high95"].max() == 1


def test_beds_need_admissions():
    plan = ew.Plan(hospital=ew.Hospital(admitted_share=0.1, stay_days=5, bed_capacity=50))
    fit = fitted("wastewater", RISING)
    for ask in (ew.compare, ew.CapacitySearch):
        with pytest.raises(ew.InputError, match="Beds need admissions"):
            ask(fit, plan)


@pytest.mark.parametrize(
    ("header", "step", "rate"),
    [
        ("admissions per 100,000", 7, 7.3),
        ("admissions per million", 7, 73.1),
        ("admission rate", 7, 7.3),
        ("admissions per 100,000", 1, 7.3 / 7),
        ("7-day admissions per 100,000", 1, 7.3),
    ],
)
def test_a_steady_rate_fills_the_beds_of_littles_law(header, step, rate):
    """7.3 a week in each 100,000 of two million people, for five days each, is 104 beds."""
    dates = pd.date_range(end=day(-1), periods=140 // step, freq=f"{step}D")
    values = rate * (1 + 0.02 * np.sin(2.4 * np.arange(len(dates))))
    series = ew.read_cases(pd.DataFrame({"date": dates, header: values}))
    plan = plan_of(CUT, days=28, hospital=ew.Hospital(counts_are_admissions=True, stay_days=5))
    comparison = ew.compare(ew.fit(series, 2e6, pathogen="influenza"), plan)
    assert comparison.implied_now["beds"] == pytest.approx(104, rel=0.1)
    assert comparison["A"].figures["admissions_averted"].median > 0
    assert comparison.fit.priors["delay_days"].source == "signal"
    assert ew.findings(comparison)[0].count(" per ") == 1
    with pytest.raises(ew.InputError, match="give the population"):
        ew.compare(ew.fit(series), plan)

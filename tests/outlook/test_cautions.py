import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.report.documents.first_page import first_page
from epiwhatif.report.documents.saved import as_scenario
from epiwhatif.report.whatif.assumptions import assumed, cautions
from epiwhatif.report.whatif.findings import early_season_caution
from tests.outlook.known import day, known_fit

RISE = [20, 25, 33, 50, 80, 140, 260]


@pytest.mark.parametrize(
    ("counts", "end", "season", "is_told"),
    [
        (RISE, "2024-12-14", "north", True),
        (RISE, "2024-12-14", None, False),
        ([*RISE, 500, 900, 1100, 900, 600, 350, 200, 120], "2025-04-05", "north", False),
    ],
)
def test_a_severe_season_is_warned_of_only_before_a_seasons_peak(counts, end, season, is_told):
    weeks = pd.date_range(end=end, periods=len(counts), freq="7D")
    series = ew.read_cases(pd.DataFrame({"date": weeks, "admissions": counts}), kind="new")
    fit = ew.fit(series, 1e7, pathogen="influenza", season=season)
    assert bool(early_season_caution(ew.compare(fit, ew.Plan()))) == is_told


def test_a_caution_about_several_scenarios_is_given_once():
    cut = ew.ReduceTransmission(by=0.3, start=day(-7), taken=False)
    plan = ew.Plan(scenarios=[ew.Scenario(name=name, measures=[cut]) for name in "AB"])
    (moved,) = (line for line in cautions(ew.compare(known_fit(), plan)) if "proposal" in line)
    assert moved.startswith("A, B: ")


def test_a_director_is_told_when_the_rates_do_not_suit_the_hospital():
    hospital = ew.Hospital(admitted_share=0.01, stay_days=1, beds_now=5000, bed_capacity=6000)
    comparison = ew.compare(fit := known_fit(spread=0.03), ew.Plan(hospital=hospital))
    page = first_page(as_scenario(ew.forecast(fit), whatifs=comparison))
    assert page.answers["The risk to beds"][-1].endswith("but 5,000 are occupied.")


def test_immunity_that_may_be_lasting_is_given_no_single_length():
    weeks = pd.date_range(end="2024-12-14", periods=len(RISE), freq="7D")
    series = ew.read_cases(pd.DataFrame({"date": weeks, "cases": RISE}), kind="new")
    assert "may last for good" in " ".join(assumed(ew.compare(ew.fit(series, 1e7), ew.Plan())))

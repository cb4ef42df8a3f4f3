from dataclasses import replace

import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.outlook.plans.worlds import World
from epiwhatif.outlook.replay.projection import Projection
from epiwhatif.report.whatif.assumptions import cautions
from epiwhatif.report.whatif.findings import cut_sentence
from tests.outlook.known import day, known_fit, plan_of

HOSPITAL = ew.Hospital(admitted_share=0.02, stay_days=6, bed_capacity=400)


def steady(**values):
    """100 counts a day."""
    return known_fit(r0=1, population=None, infected=1000, **{"draws": 1, **values})


def bands(fit, hospital, days=42):
    return ew.compare(fit, ew.Plan(days=days, hospital=hospital))["No change"].bands


@pytest.mark.parametrize("period_days", [1, 7])
@pytest.mark.parametrize("stay", [0.5, 6, 40])
def test_steady_admissions_fill_admissions_times_stay_beds_from_the_first_day(period_days, stay):
    hospital = ew.Hospital(
        counts_are_admissions=True, stay_days=stay, icu_share=0.1, icu_stay_days=4, death_share=0.05
    )
    found = bands(steady(period_days=period_days, delay_days=3), hospital)
    assert found["beds"] == pytest.approx(100 * stay)
    assert found["icu"] == pytest.approx(100 * 0.1 * 4)
    assert found["deaths"] == pytest.approx(5 * period_days)


def test_beds_scatter_as_a_queue_does():
    hospital = ew.Hospital(admitted_share=0.1, stay_days=5)
    run = Projection(steady(draws=1000), World(), 42)
    occupied = run.demand(hospital).occupancy("beds").occupied
    assert occupied.mean() == pytest.approx(50, rel=0.01)
    assert occupied.var() == pytest.approx(50, rel=0.1)


def test_those_already_infected_arrive_even_if_transmission_stops():
    """Each of the 3 days to a count and the 4 more to admission holds a day's 10 patients."""
    hospital = ew.Hospital(admitted_share=0.1, days_to_admission=4, stay_days=5)
    stopped = Projection(
        steady(delay_days=3), World((ew.ReduceTransmission(by=1, start=day(0)),)), 200
    )
    assert stopped.demand(hospital).admissions().sum() == pytest.approx(70)


@pytest.mark.parametrize("days_to_count", [1, 3, 5])
def test_by_default_admission_comes_as_long_after_infection_as_the_preset_says(days_to_count):
    fit = steady(delay_days=days_to_count)
    fit = replace(fit, settings=replace(fit.settings, pathogen="covid-19"))
    stopped = Projection(fit, World((ew.ReduceTransmission(by=1, start=day(0)),)), 200)
    arriving = stopped.demand(ew.Hospital(admitted_share=0.1, stay_days=5)).admissions().sum()
    assert arriving == pytest.approx(10 * 9.5, abs=5.1)


def test_a_short_history_of_growth_fills_as_many_beds_as_a_long_one():
    hospital = ew.Hospital(admitted_share=0.1, stay_days=15)
    long = known_fit(draws=1, population=None, past_days=100)
    short = replace(long.parts[0], infections=long.parts[0].infections[:, -10:])
    assert bands(replace(long, parts=(short,)), hospital)["beds"] == pytest.approx(
        bands(long, hospital)["beds"], rel=0.001
    )


def test_occupancy_starts_from_today_s_and_a_mismatch_is_pointed_out():
    hospital = ew.Hospital(admitted_share=0.1, stay_days=5, beds_now=200)
    beds = bands(steady(), hospital)["beds"][2]
    assert beds[0] == pytest.approx(200 + 10 - 200 / 5, abs=10)
    assert beds[-1] == pytest.approx(50, rel=0.001)
    assert "about 50 beds" in cautions(ew.compare(steady(), ew.Plan(hospital=hospital)))[-1]


@pytest.fixture(scope="module")
def growing():
    return known_fit(spread=0.03)


def chance_of_enough(fit, measure):
    comparison = ew.compare(fit, plan_of(measure, hospital=HOSPITAL))
    return 1 - comparison["A"].figures["beds_day"].chance


def test_the_smallest_cut_is_enough_and_one_percent_less_is_not(growing):
    cut = ew.CapacitySearch(growing, ew.Plan(hospital=HOSPITAL)).smallest_cut(day(3)).measure
    assert (
        chance_of_enough(growing, cut)
        >= 0.9
        > chance_of_enough(growing, replace(cut, by=cut.by - 0.01))
    )


def test_the_latest_start_is_in_time_and_a_day_later_is_not(growing):
    search = ew.CapacitySearch(growing, ew.Plan(hospital=HOSPITAL), probability=0.8)
    cut = search.latest_start(0.4).measure
    late = replace(cut, start=day((cut.start - day(0)).days + 1))
    assert chance_of_enough(growing, cut) >= 0.8 > chance_of_enough(growing, late)


def test_a_short_cut_only_puts_the_wave_off(growing):
    search = ew.CapacitySearch(growing, ew.Plan(hospital=HOSPITAL), lasting_days=14)
    assert "No cut from that day is enough" in cut_sentence(search, search.smallest_cut())


def test_no_cut_is_needed_when_there_is_room(growing):
    search = ew.CapacitySearch(growing, ew.Plan(hospital=replace(HOSPITAL, bed_capacity=1e5)))
    assert not search.smallest_cut().needed
    assert not search.latest_start(0.3).needed


def test_on_the_heat_map_sooner_and_stronger_is_never_worse(growing):
    grid = ew.CapacitySearch(growing, ew.Plan(hospital=HOSPITAL)).grid()
    chances = grid.pivot(index="cut", columns="start", values="chance").to_numpy()
    assert (np.diff(chances, axis=0) >= 0).all()
    assert (np.diff(chances, axis=1) <= 0.02).all()
    assert chances.min() < 0.1 < 0.99 < chances.max()


def test_the_heat_map_reaches_a_late_wave_that_only_some_draws_have():
    falling, rising = known_fit(r0=0.8, draws=70), known_fit(r0=1.3, draws=30)
    fit = replace(falling, parts=falling.parts + rising.parts)
    grid = ew.CapacitySearch(fit, ew.Plan(hospital=replace(HOSPITAL, bed_capacity=150))).grid()
    strongest = grid[grid["cut"] == 0.8]["chance"].tolist()
    assert (strongest[0], strongest[-1]) == (1, 0.7)


@pytest.mark.parametrize("seed", range(8))
def test_the_search_s_answer_entered_as_a_scenario_gives_the_promised_chance(growing, seed):
    rng = np.random.default_rng(seed)
    ward = ("beds", "icu")[seed % 2]
    hospital = replace(
        HOSPITAL,
        admitted_share=(0.01, 0.03),
        beds_now=rng.choice([None, 60, 390]),
        icu_share=0.2,
        icu_capacity=rng.integers(50, 100),
    )
    taken = [ew.Scenario(name="Taken", measures=[ew.ReduceTransmission(by=0.1, start=day(-3))])]
    plan = ew.Plan(scenarios=taken[: seed % 3], hospital=hospital)
    others = [ew.FasterIsolation(by=(0, 0.1), start=day(-5), taken=False)][: seed // 4]
    sure, lasting = rng.uniform(0.5, 0.95), rng.choice([None, 150])
    search = ew.CapacitySearch(
        growing, plan, ward=ward, probability=sure, lasting_days=lasting, others=others
    )
    for answer in (search.smallest_cut(day(int(rng.integers(10)))), search.latest_start(0.6)):
        entered = ew.Scenario(name="A", measures=[*search.others, answer.measure])
        comparison = ew.compare(growing, replace(plan, scenarios=[*plan.scenarios, entered]))
        assert 1 - comparison["A"].figures[f"{ward}_day"].chance == pytest.approx(answer.chance)
        assert answer.chance >= sure


def test_beds_that_have_run_out_already_are_said_to_have_on_both_tabs():
    fit = known_fit(r0=0.9, spread=0.03, infected=40_000)
    plan = ew.Plan(hospital=replace(HOSPITAL, beds_now=820, bed_capacity=800))
    comparison, search = ew.compare(fit, plan), ew.CapacitySearch(fit, plan)
    figures, answer = comparison["No change"].figures, search.smallest_cut()
    assert (figures["beds_day"].chance, answer.chance, answer.measure) == (1, 0, None)
    assert answer.free_again[0] == figures["beds_free_day"]
    for words in (ew.findings(comparison)[0], cut_sentence(search, answer)):
        assert "have run out already" in words and "may be free again around" in words


def test_the_weekly_chances_and_the_peak_agree_with_the_chance_of_running_out():
    fit = known_fit(spread=0.08)
    for capacity in (500, 700, 1100):
        plan = ew.Plan(hospital=replace(HOSPITAL, bed_capacity=capacity))
        outcome = ew.compare(fit, plan)["No change"]
        chance, weekly = outcome.figures["beds_day"].chance, outcome.over_capacity["beds"]
        assert 0 < weekly.max() <= chance <= weekly.sum()
        assert (outcome.figures["beds"].median > capacity) == (chance > 0.5)


def test_intensive_care_never_exceeds_all_beds():
    hospital = ew.Hospital(admitted_share=0.02, stay_days=5, icu_share=0.95)
    demand = Projection(steady(draws=200), World(), 42).demand(hospital)
    assert (demand.occupancy("icu").occupied <= demand.occupancy("beds").occupied).all()


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"icu_share": 0.5, "icu_stay_days": 20}, "the whole stay is 6"),
        ({"icu_share": 0.1, "icu_capacity": 500}, "cannot be among 400 beds"),
        ({"icu_share": 0.1, "icu_now": 30, "beds_now": 20}, "cannot be among 20 beds"),
        ({"icu_stay_days": 4}, "only with"),
        ({"days_to_death": 4}, "only with"),
    ],
)
def test_entries_that_conflict_or_would_be_ignored_are_refused(growing, values, reason):
    with pytest.raises(ew.InputError, match=reason):
        ew.compare(growing, ew.Plan(hospital=replace(HOSPITAL, **values)))

"""No work is lost or inherited by mistake, and the same edits give one answer."""

import random

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.cases.cells.vocabulary import pathogen_named_in
from epiwhatif.core.settings import FitSettings
from tests.app.tabs import Tab
from tests.host.scenarios import COUNTS, small_scenario, weekly_table

SOUTH = [400, 380, 390, 300, 280, 210, 190, 150, 120, 90, 70, 60]


@pytest.fixture(autouse=True)
def no_cookies(page_test):
    """`page_test` gives AppTest the cookies of a browser that has none."""


def regions(weeks):
    tables = {"North": weekly_table(COUNTS[:weeks]), "South": weekly_table(SOUTH[:weeks])}
    return pd.concat(table.assign(region=name) for name, table in tables.items())


def names(analysis):
    return [scenario.name for scenario in analysis.plan.scenarios]


def flu(weeks=10):
    return Tab().drop(weekly_table(COUNTS[:weeks])).set("population", 90_000)


def north():
    tab = Tab().drop(regions(10)).go("data").set("data.where.region", ["North"])
    return tab.go("forecast").set("population", 90_000).set("pathogen", "influenza")


def test_an_older_tab_keeps_what_a_newer_one_made():
    older = flu()
    newer = Tab("whatif").press("New")
    older.set("pathogen", "rsv")
    after = newer.reloaded().work.analysis
    assert (names(after), after.settings.pathogen) == (["Scenario 2"], "rsv")
    assert len(newer.stored()) == 1


def test_a_stale_tab_is_told_of_a_clash():
    older = flu()
    Tab().set("population", 5000)
    assert "changed in another tab" in older.set("population", 7000).words
    assert older.test.number_input(key="population").value == 5000


def test_a_stale_tab_does_not_bring_back_last_weeks_file():
    older = flu()
    Tab().drop(weekly_table(COUNTS))
    assert list(older.set("pathogen", "rsv").work.series.counts) == COUNTS


def test_a_copy_and_a_retried_update_leave_other_work_alone():
    link = ew.save_scenario(small_scenario(12))
    tab = Tab("whatif").press("New").go(link).press("Try your own what-ifs")
    tab.go(link).press("Try your own what-ifs").go(link).drop(weekly_table(COUNTS[:5]))
    assert "ends before" in tab.words and len(tab.stored()) == 2
    for _ in range(2):
        tab.press("Back to the scenario").drop(weekly_table(COUNTS))
    updated, copy, without_data = tab.stored()
    assert (len(updated.series), len(copy.series), without_data.series) == (12, 10, None)
    assert names(updated) == ["Distancing", "Mixed"] and names(without_data) == ["Scenario 2"]
    assert updated.series.revisions.values.shape == (12, 2)


def test_every_place_that_was_opened_keeps_its_work():
    tab = Tab("places").press("Try flu and RSV")
    keys = [b.key for b in tab.test.button if (b.key or "").startswith("report.open.")][:7]
    for number, key in enumerate([*keys, keys[0]]):
        tab.go("places").run(tab.test.button(key=key).click()).go("forecast")
        if number < len(keys):
            tab.set("serial_interval", 2.0 + number)
    assert tab.test.number_input(key="serial_interval").value == pytest.approx(2)
    assert len({each.settings.priors["generation_days"] for each in tab.stored()}) == 7


def test_another_outbreak_under_the_same_name_inherits_nothing():
    tab = flu().set("pathogen", "measles").drop(weekly_table(SOUTH))
    assert tab.work.settings == FitSettings()
    assert [each.settings.population for each in tab.stored()] == [None, 90_000]


def test_next_weeks_file_finds_its_analysis_under_any_name():
    tab = north().go("whatif").press("New").go("share")
    tab.set("share.title", "Northern flu, to 9 March 2025")
    tab = Tab().drop(weekly_table(SOUTH[::-1]), "measles.csv").drop(regions(11), "export (2).csv")
    analysis = tab.work.analysis
    assert list(analysis.series.counts) == COUNTS[:11] and names(analysis) == ["Scenario 2"]
    assert analysis.settings.population == 90_000 and "Cases in North" in tab.words
    assert list(analysis.series.as_of("2025-03-10").counts) == COUNTS[:10]
    assert tab.go("share").test.text_input[0].value == "Northern flu, to 16 March 2025"


def test_the_editor_gives_the_dates_of_a_proposal_that_the_data_has_overtaken():
    tab = flu().go("whatif").press("Keep it")
    assert "the results use" not in tab.words
    tab.go("forecast").drop(weekly_table(COUNTS[:11])).go("whatif")
    assert "results use “Cut transmission” from 17 March 2025 to 13 April 2025." in tab.words
    assert "the results use" not in tab.set("whatif_0_0_reduce-transmission_taken", True).words


def test_the_visitor_can_overrule_the_counts_either_way():
    tab = flu().drop(weekly_table(COUNTS)).press("Make it a new analysis")
    assert [(len(a.series), a.settings.population) for a in tab.stored()] == [
        (12, None),
        (10, 90_000),
    ]
    tab = Tab(browser="two").drop(weekly_table(COUNTS[:10])).set("population", 90_000)
    tab.drop(weekly_table(np.round(np.multiply(COUNTS, 1.2))))
    assert "could also be newer data" in tab.words and tab.work.settings == FitSettings()
    (only,) = tab.press("Use this file as newer data").stored()
    assert (len(only.series), only.settings.population) == (12, 90_000)


def test_another_region_replaces_the_first_without_its_population():
    tab = north().go("data").set("data.where.region", ["North", "South"])
    assert list(tab.work.series.counts) == SOUTH[:10] and "Cases in South" in tab.words
    assert tab.work.settings == FitSettings(pathogen="influenza")
    assert tab.set("data.where.region", ["South", "North"]).work.settings.population == 90_000
    tab.set("data.adds", True).set("data.where.region", ["North", "South"])
    assert list(tab.work.series.counts) == list(np.add(COUNTS, SOUTH)[:10])


def test_analyses_are_renamed_listed_deleted_and_restored():
    tab = flu().press("Rename").set("analysis_name", "Winter *flu*").press("New analysis")
    assert tab.drop(weekly_table(COUNTS)).work.settings == FitSettings()
    tab.pick("Open another analysis").press("Delete")
    assert "Winter *flu* was deleted" in tab.words and len(tab.stored()) == 1
    tab = tab.reloaded().pick("Restore a deleted one")
    assert (tab.work.analysis.name, tab.work.settings.population) == ("Winter *flu*", 90_000)


@pytest.mark.parametrize("seed", range(2))
def test_every_order_and_every_way_in_gives_the_same_numbers(seed, command, tmp_path):
    chance = random.Random(seed)
    people, beds = chance.randrange(50_000, 900_000), float(chance.randrange(50, 900))
    pathogen, cut = chance.choice(["influenza", "covid-19"]), float(chance.randrange(10, 60))
    table, file = weekly_table(COUNTS), tmp_path / "data.csv"
    table.to_csv(file, index=False)

    def in_hospital(key, value):
        return lambda tab: tab.go("whatif").set("whatif_tab", "Hospital demand").set(key, value)

    edits = [
        lambda tab: tab.go("forecast").set("population", people),
        lambda tab: tab.go("forecast").set("pathogen", pathogen),
        lambda tab: tab.go("forecast").set("season", "north"),
        lambda tab: tab.go("whatif").set("whatif_slider_0_0_by_value", cut),
        in_hospital("whatif_admissions", True),
        in_hospital("whatif_hospital_stay_days", 5.0),
        in_hospital("whatif_hospital_bed_capacity", beds),
        Tab.reloaded,
    ]

    def shown(tab):
        tab.go("share").press("Save and get a link")
        return ew.load_scenario(tab.test.code[0].value[-32:])

    results = []
    for browser in ("one", "two"):
        tab = Tab(browser=f"{browser} {seed}").drop(table)
        for edit in chance.sample(edits, len(edits)):
            tab = edit(tab)
        results.append(shown(tab))
    tab.work.analysis.plan.save(plan_file := tmp_path / "plan.json")

    fresh = Tab(browser=f"three {seed}").drop(table)
    for edit in edits[:3]:
        edit(fresh)
    fresh.test.session_state["whatif_files"] = True
    box = fresh.go("whatif").test.file_uploader(key="whatif_file")
    fresh.test.session_state["whatif_files"] = True
    results.append(shown(fresh.run(box.upload("plan.json", plan_file.read_bytes()))))

    options = ["--population", people, "--pathogen", pathogen, "--season", "north"]
    _, printed, _ = command("scenario", "save", file, "--scenarios", plan_file, *options)
    results.append(ew.load_scenario(printed.strip()))

    fit = ew.fit(ew.read_cases(file), population=people, pathogen=pathogen, season="north")
    expected = ew.compare(fit, plan := ew.read_plan(plan_file))
    assert (plan.hospital.bed_capacity, plan.scenarios[0].measures[0].by) == (beds, cut / 100)
    for saved in results:
        np.testing.assert_array_equal(saved.outlook.draws, ew.forecast(expected.fit).draws)
        pd.testing.assert_frame_equal(ew.outcome_table(saved.whatifs), ew.outcome_table(expected))


def test_the_pathogen_follows_the_column_that_names_it():
    table = weekly_table(COUNTS[:10]).set_axis(["date", "Flu cases"], axis=1)
    others = {"RSV cases": SOUTH[:10], "Rhinovirus cases": SOUTH[2:]}
    tab = Tab().drop(table.assign(**others)).go("data")
    assert tab.set("data.count", ["Flu cases"]).work.settings.pathogen == "influenza"
    assert tab.set("data.count", ["RSV cases"]).work.settings.pathogen == "rsv"
    assert tab.set("data.count", ["Rhinovirus cases"]).work.settings.pathogen is None


def test_the_page_the_command_and_python_agree_on_a_guessed_pathogen(command, tmp_path):
    table = weekly_table(COUNTS[:10]).set_axis(["date", "Flu admissions"], axis=1)
    table.to_csv(file := tmp_path / "data.csv", index=False)
    tab = Tab().drop(table)
    assert "Fitted with: Influenza" in tab.words
    printed = command("scenario", "save", file, "--pathogen", "influenza")[1]
    expected = ew.forecast(ew.fit(ew.read_cases(file), pathogen="influenza")).draws
    np.testing.assert_array_equal(tab.work.analysis.forecast().draws, expected)
    np.testing.assert_array_equal(ew.load_scenario(printed.strip()).outlook.draws, expected)
    assert "The chance that the peak has passed" in Tab(printed.strip(), browser="other").words


@pytest.mark.parametrize("page", ["whatif", "share", "backtest"])
def test_no_page_shows_the_old_counts_while_a_new_region_raises_a_question(page):
    rising = weekly_table([210, 260, 330, 390, 470, 520, 600, 690, 760, 850]).assign(region="East")
    tab = Tab().drop(pd.concat([regions(10), rising])).go("data").set("data.where.region", ["East"])
    assert "cannot be used yet" in tab.go(page).words and not tab.test.slider
    tab.answer("The counts hardly ever fall", "new")
    assert "cannot be used yet" not in tab.words and tab.work.series.counts[-1] == 850


def test_an_assumed_outbreak_does_not_stand_in_for_a_file_that_awaits_an_answer():
    tab = Tab("whatif").set("whatif_tab", "Hospital demand")
    assert not [each for each in tab.test.toggle if each.key == "whatif_admissions"]
    tab.go("forecast").drop(weekly_table(COUNTS[:10]).assign(other=SOUTH[:10], third=SOUTH[2:]))
    assert tab.work.series is None and "cannot be used yet" in tab.go("whatif").words


def test_last_weeks_occupied_beds_do_not_stand_for_this_weeks():
    def table(weeks):
        return weekly_table(COUNTS[:weeks]).set_axis(["date", "admissions"], axis=1)

    tab = Tab().drop(table(10)).go("whatif").set("whatif_tab", "Hospital demand")
    for name, value in {"beds_now": 30.0, "stay_days": 5.0, "bed_capacity": 90.0}.items():
        tab.set(f"whatif_hospital_{name}", value)
    assert tab.go("forecast").drop(table(10)).work.analysis.plan.hospital.beds_now == 30
    assert "except the beds that were occupied" in tab.drop(table(11)).words
    tab.go("whatif").set("whatif_hospital_bed_capacity", 95.0)
    hospital = tab.work.analysis.plan.hospital
    assert (hospital.beds_now, hospital.stay_days, hospital.bed_capacity) == (None, 5, 95)

    tab.set("whatif_hospital_beds_now", 40.0).go("forecast").drop(table(12))
    tab.press("Make it a new analysis")
    (kept,) = (each for each in tab.stored() if each.plan.hospital)
    assert kept.plan.hospital.beds_now == 40
    assert kept.reread(kept.series.head(9), kept.reading).plan.hospital.beds_now is None


@pytest.mark.parametrize(
    "text",
    [
        *("Influenza-like illness", "Parainfluenza 3", "Flu and RSV", "SARS 2003", "Cases"),
        *("Non-COVID admissions", "Admissions excluding flu", "['Influenza', 'Other']"),
        *("H. influenza", "H5N1 influenza", "Stomach flu", "German measles", "Flu vaccine doses"),
    ],
)
def test_no_pathogen_is_taken_from_words_that_leave_it_open(text):
    assert pathogen_named_in(text) is None


def test_the_measles_example_is_fitted_with_the_immunity_that_made_it():
    example = EXAMPLES["measles"]
    assert example.settings.priors["immune"].median == example.immune

"""Every version opens the stores of all versions before it, with the same numbers."""

import json
import shutil

import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.core.notice import Notice
from epiwhatif.outlook.results.comparison import compare
from epiwhatif.store.archive import FORMAT, pack, unpack
from epiwhatif.store.people.visitors import OWNER, guest
from epiwhatif.store.work.analyses import list_analyses, load_analysis
from epiwhatif.store.work.drafts import load_draft
from tests.host.scenarios import COUNTS, assert_identical, weekly_table
from tests.host.stores.make import FOLDER, numbers


@pytest.mark.parametrize("number", range(1, FORMAT))
def test_an_old_store_opens(number, home):
    shutil.copyfile(FOLDER / f"format-{number}.db", home / "epiwhatif.db")
    expected = json.loads((FOLDER / f"format-{number}.json").read_text())
    assert {entry.id for entry in ew.list_scenarios()} == set(expected)
    for scenario_id, figures in expected.items():
        saved = ew.import_scenario(ew.export_scenario(ew.load_scenario(scenario_id)))
        assert numbers(saved) == figures
        assert saved.title in ew.brief(saved)
        assert len(compare(saved.outlook.fit, saved.plan).outcomes) == len(figures["cases"])
    analysis = load_analysis(OWNER, list_analyses(OWNER)[0].id).analysis
    assert len(analysis.series) == 10 and analysis.plan.scenarios


def test_old_scenario_fit_and_plan_files_open_whole():
    saved, fit = (
        ew.import_scenario(FOLDER / "format-1.epiwhatif"),
        ew.import_fit(FOLDER / "format-1.fit"),
    )
    plan = ew.read_plan(FOLDER / "format-1.plan.json")
    assert saved.title in ew.brief(saved) and len(saved.outlook.draws) == 12
    assert_identical(fit, saved.outlook.fit)
    assert all(isinstance(note, Notice) for note in fit.series.notes) and fit.series.notes
    assert (plan.scenarios[:2], plan.hospital) == (saved.plan.scenarios, saved.plan.hospital)
    assert [len(ew.compare(start, plan).outcomes) for start in (fit, None)] == [4, 4]
    updated = ew.update_scenario(saved, ew.read_cases(weekly_table(COUNTS)))
    assert updated.outlook.fit.series.revisions.values.shape == (12, 2)


def test_old_drafts_become_analyses(home):
    shutil.copyfile(FOLDER / "format-1-drafts.db", home / "epiwhatif.db")
    flu, measles, rsv = (load_analysis(OWNER, each.id) for each in list_analyses(OWNER))
    assert [len(each.analysis.series) for each in (flu, measles, rsv)] == [10, 6, 5]
    assert (flu.analysis.settings.population, flu.analysis.horizon) == (200_000, 6)
    assert flu.analysis.reading.where == {"place": "North"}
    assert [scenario.name for scenario in flu.analysis.plan.scenarios] == ["Mixed"]
    assert flu.view["whatif.example"] and flu.view["share.title"] == "Flu in the north"
    assert measles.analysis.settings.pathogen == "measles" and not measles.view["whatif.example"]
    assert measles.analysis.plan.hospital.bed_capacity == 20
    assert load_draft(OWNER, "places.pathogen") == "rsv"
    (without_data,) = list_analyses(visitor := guest("a" * 48))
    assert len(load_analysis(visitor, without_data.id).analysis.compare().outcomes) == 2


def test_a_notice_keeps_its_meaning():
    notice = Notice("Two weeks are late.", "late", "warning", {"weeks": np.int64(2), "why": "x"})
    (back,) = unpack("draft", pack("draft", [notice]))
    assert (back, vars(back)) == (notice, vars(notice))

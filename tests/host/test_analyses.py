"""The store of analyses: merging, deleting and whose they are."""

import time
from dataclasses import replace

import epiwhatif as ew
from epiwhatif.api.work.analysis import Analysis
from epiwhatif.cases.choices import Choices
from epiwhatif.core.settings import FitSettings
from epiwhatif.store.people.visitors import OWNER, guest
from epiwhatif.store.work import analyses
from epiwhatif.store.work.analyses import list_analyses, load_analysis, save_analysis


def plan_of(*names, **cuts):
    scenarios = [
        ew.Scenario(name=name, measures=[ew.ReduceTransmission(by=cuts.get(name, 0.2), start=1)])
        for name in names
    ]
    return ew.Plan(scenarios=scenarios)


def after_both(first, second):
    """Each is an edit made from the same stored version."""
    start = Analysis(name="Flu", plan=plan_of("A", "B"))
    base, _ = save_analysis(OWNER, start)
    save_analysis(OWNER, replace(start, **first), base)
    record, clashed = save_analysis(OWNER, replace(start, **second), base)
    assert load_analysis(OWNER, base.id).analysis.plan == record.analysis.plan
    return record.analysis, clashed


def test_edits_to_different_things_are_merged(database):
    both, clashed = after_both(
        {"plan": plan_of("B", "C"), "settings": FitSettings(priors={"immune": ew.Fixed(0.1)})},
        {"plan": plan_of("A", "B", "D", B=0.5), "settings": FitSettings(population=900)},
    )
    assert not clashed and both.plan == plan_of("B", "C", "D", B=0.5)
    assert both.settings == FitSettings(population=900, priors={"immune": ew.Fixed(0.1)})


def test_an_edit_that_clashes_overwrites_nothing():
    for first, second in (
        ({"plan": plan_of("A", "B", A=0.3)}, {"plan": plan_of("B")}),
        ({"plan": plan_of(*"ABCDEF")}, {"plan": plan_of("A", "B", "G")}),
        ({"reading": Choices(where={"place": "South"})}, {"settings": FitSettings(population=9)}),
    ):
        kept, clashed = after_both(first, second)
        assert clashed and kept.settings == FitSettings()
        assert all(getattr(kept, name) == value for name, value in first.items())


def test_deleting_can_be_undone_for_a_month_and_only_by_the_owner(database, monkeypatch):
    ana, ben = guest("ana"), guest("ben")
    record, _ = save_analysis(ana, Analysis(name="Flu"))
    analyses.delete_analysis(ben, record.id)
    assert load_analysis(ben, record.id) is None and not list_analyses(ana)[0].deleted

    record, _ = save_analysis(OWNER, Analysis(name="Flu"))
    analyses.delete_analysis(OWNER, record.id)
    assert load_analysis(OWNER, record.id, record).deleted
    analyses.restore_analysis(OWNER, record.id)
    doomed, _ = save_analysis(OWNER, Analysis(name="Measles"))
    analyses.delete_analysis(OWNER, doomed.id)
    later = time.time() + 31 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert [(each.name, each.deleted) for each in list_analyses(OWNER)] == [("Flu", False)]

import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations

import epiwhatif as ew
from epiwhatif.api.work.analysis import Analysis
from epiwhatif.jobs import queue
from epiwhatif.outlook.results.comparison import compare
from epiwhatif.store import tables
from epiwhatif.store.database import _open, transaction
from epiwhatif.store.people import space
from epiwhatif.store.people.handover import hand_over
from epiwhatif.store.people.visitors import OWNER, Visitor, guest
from epiwhatif.store.tables import metadata
from epiwhatif.store.work import scenarios
from epiwhatif.store.work.analyses import delete_analysis, list_analyses, save_analysis
from epiwhatif.store.work.drafts import load_draft, save_draft
from epiwhatif.store.work.scenarios import (
    NO_SUCH_LINK,
    delete_scenario,
    expire_scenario,
    list_scenarios,
)
from tests.host.scenarios import assert_identical

ANA, BEN = guest("ana"), guest("ben")


def days_later(monkeypatch, days):
    clock = SimpleNamespace(time=lambda: time.time() + days * 86400)
    for module in (scenarios, space, tables):
        monkeypatch.setattr(module, "time", clock)


def test_a_scenario_opens_bit_for_bit_and_its_copy_gives_the_same_whatifs(database, scenario):
    scenario_id = ew.save_scenario(scenario)
    assert re.fullmatch("[0-9a-f]{32}", scenario_id) and scenario_id != ew.save_scenario(scenario)
    opened = ew.load_scenario(scenario_id)
    assert_identical(opened, scenario)
    assert_identical(compare(opened.outlook.fit, opened.plan), scenario.whatifs)


def test_the_migrations_build_the_tables_that_the_code_uses(database):
    with transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_new_reader_does_not_wait_for_a_writer(database):
    with transaction(write=True):
        assert list_scenarios() == []


def test_a_migration_that_rebuilds_the_jobs_keeps_their_files(monkeypatch):
    job_id = queue.submit("places", owner="me", title="A run", files={"input": b"rows"})

    def rebuild(settings, _):
        operations = Operations(MigrationContext.configure(settings.attributes["connection"]))
        with operations.batch_alter_table("jobs", recreate="always"):
            pass

    monkeypatch.setattr("alembic.command.upgrade", rebuild)
    _open.cache_clear()
    assert queue.read_file(job_id, "me", "input") == b"rows"


def test_unknown_expired_and_deleted_links_get_one_message(database, scenario, monkeypatch):
    expiring, deleted, kept = (ew.save_scenario(scenario, expires_in_days=d) for d in (1, None, 1))
    delete_scenario(deleted)
    expire_scenario(kept, None)
    ew.load_scenario(expiring)
    days_later(monkeypatch, 1.01)
    for scenario_id in (expiring, deleted, "0" * 32, "", "' OR 1=1 --", "\0", None):
        with pytest.raises(ew.InputError) as refusal:
            ew.load_scenario(scenario_id)
        assert str(refusal.value) == NO_SUCH_LINK
    assert {e.id: e.has_expired for e in list_scenarios()} == {kept: False, expiring: True}


def test_expiry_closes_the_link_and_leaves_the_scenario_to_its_owner(
    database, scenario, monkeypatch
):
    scenario_id = ew.save_scenario(scenario, expires_in_days=1, visitor=ANA)
    days_later(monkeypatch, 2)
    save_draft(ANA, "any", "write, which wipes what has lapsed")
    with pytest.raises(ew.InputError, match=NO_SUCH_LINK):
        ew.load_scenario(scenario_id, visitor=BEN)
    assert ew.load_scenario(scenario_id, visitor=ANA).title == scenario.title
    expire_scenario(scenario_id, 30, visitor=ANA)
    assert ew.load_scenario(scenario_id).title == scenario.title


def test_a_guests_work_follows_them_and_overwrites_nothing(database, scenario, monkeypatch):
    member = Visitor("user:1", "member")
    saved = ew.save_scenario(scenario, expires_in_days=1, visitor=ANA)
    kept, deleted = (save_analysis(ANA, Analysis(name=name))[0].id for name in ("Flu", "Old"))
    delete_analysis(ANA, deleted)
    job_id = queue.submit("toy", owner=ANA.id, title="A job", files={})
    for visitor, name in ((ANA, "places"), (ANA, "both"), (member, "both"), (BEN, "places")):
        save_draft(visitor, name, visitor.id)
    hand_over(ANA, member)
    assert list_scenarios(visitor=ANA) == list_analyses(ANA) == []
    assert [load_draft(visitor, "both") for visitor in (ANA, member)] == [ANA.id, member.id]
    assert queue.find(job_id, member.id) and load_draft(BEN, "places") == BEN.id
    days_later(monkeypatch, 40)
    save_draft(member, "any", "write, which wipes what has lapsed")
    assert [each.id for each in list_analyses(member)] == [kept]
    assert load_draft(member, "places") == ANA.id
    assert [(e.id, e.has_expired) for e in list_scenarios(visitor=member)] == [(saved, True)]


def test_nobody_lists_changes_or_deletes_anothers_work(database, scenario):
    scenario_id = ew.save_scenario(scenario, visitor=ANA)
    save_draft(ANA, "workspace", {"source": "flu.csv"})
    for other in (BEN, OWNER):
        assert list_scenarios(visitor=other) == [] and load_draft(other, "workspace") is None
        with pytest.raises(ew.InputError, match=NO_SUCH_LINK):
            delete_scenario(scenario_id, visitor=other)
        with pytest.raises(ew.InputError, match=NO_SUCH_LINK):
            expire_scenario(scenario_id, 1, visitor=other)
    assert [(e.id, e.expires) for e in list_scenarios(visitor=ANA)] == [(scenario_id, None)]
    assert load_draft(ANA, "workspace") == {"source": "flu.csv"}


def test_storage_is_bounded_even_when_saves_race(database, scenario, monkeypatch):
    monkeypatch.setenv("EPIWHATIF_VISITOR_STORAGE_MB", "1")
    monkeypatch.setenv("EPIWHATIF_GUESTS_STORAGE_MB", "2")
    room = 2**20 // len(ew.export_scenario(scenario))

    def try_saving(visitor):
        try:
            return ew.save_scenario(scenario, visitor=visitor)
        except ew.InputError as error:
            assert "limit" in str(error) or "no more room" in str(error)

    def stored(*visitors):
        return sum(entry.size_bytes for v in visitors for entry in list_scenarios(visitor=v))

    others = [guest(str(number)) for number in range(2 * room)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(try_saving, [ANA] * (room + 3)))
        assert 0.7 * 2**20 < stored(ANA) <= 2**20
        list(pool.map(try_saving, others))
    assert 1.7 * 2**20 < stored(ANA, *others) <= 2 * 2**20
    assert try_saving(OWNER) and try_saving(Visitor("user:1", "member"))
    assert scenarios.clear_guests(0) > room and try_saving(ANA) and len(list_scenarios()) == 1


def test_a_draft_that_does_not_fit_leaves_the_last_one(database, monkeypatch):
    monkeypatch.setenv("EPIWHATIF_VISITOR_STORAGE_MB", "1")
    save_draft(ANA, "workspace", "first")
    with pytest.raises(ew.InputError, match="limit"):
        save_draft(ANA, "workspace", np.random.default_rng(1).random(200_000))
    assert load_draft(ANA, "workspace") == "first"


def test_what_is_deleted_leaves_the_disk(home, scenario):
    doomed = ew.save_scenario(scenario, title="Confidential one")
    assert b"Confidential" in (home / "epiwhatif.db").read_bytes()
    delete_scenario(doomed)
    assert not any(b"Confidential" in path.read_bytes() for path in home.iterdir())


def test_a_store_from_a_newer_version_is_left_alone(home):
    with closing(sqlite3.connect(home / "epiwhatif.db")) as newer:
        newer.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    with pytest.raises(ew.InputError, match="newer version"):
        list_scenarios()


def test_titles_are_one_line_of_any_script(database, scenario):
    ew.save_scenario(scenario, title=" Grippe\0 à\nZürich 流感 ")
    assert list_scenarios()[0].title == "Grippe à Zürich 流感"
    for bad in ({"title": "x" * 201}, {"expires_in_days": 0}, {"expires_in_days": float("nan")}):
        with pytest.raises(ew.InputError):
            ew.save_scenario(scenario, **bad)

"""Whatever goes wrong, the error is clear and no acknowledged save is lost."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

import epiwhatif as ew
from epiwhatif.api.work.analysis import Analysis
from epiwhatif.jobs import queue
from epiwhatif.store import database as store
from epiwhatif.store.people.visitors import OWNER
from epiwhatif.store.work.analyses import (
    delete_analysis,
    erase_deleted,
    list_analyses,
    save_analysis,
)
from epiwhatif.store.work.scenarios import list_scenarios
from tests.host.scenarios import assert_identical
from tests.services import fresh_database, running_postgres

# Each round forks a saver and kills it at another moment of the save after its first.
KILLED_SAVERS = """
import os, signal, sys, time
import epiwhatif as ew
import alembic.command, alembic.config, epiwhatif.store.work.scenarios
if "EPIWHATIF_DATABASE_URL" in os.environ:
    import psycopg, sqlalchemy.dialects.postgresql

scenario = ew.import_scenario(sys.argv[1])
for round in range(12):
    heard, told = os.pipe()
    if (saver := os.fork()) == 0:
        while True:
            os.write(1, f"{ew.save_scenario(scenario)}\\n".encode())
            os.write(told, b".")
    os.close(told)
    assert os.read(heard, 1)
    time.sleep(round / 1000)
    os.kill(saver, signal.SIGKILL)
    os.waitpid(saver, 0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_kill_9_during_saves(database, scenario, tmp_path):
    ew.export_scenario(scenario, tmp_path / "scenario")
    command = [sys.executable, "-c", KILLED_SAVERS, tmp_path / "scenario"]
    acknowledged = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    stored = {entry.id for entry in list_scenarios()}
    assert len(acknowledged.split()) >= 12 and set(acknowledged.split()) <= stored
    for scenario_id in stored:
        assert_identical(ew.load_scenario(scenario_id), scenario)


@pytest.fixture
def small_disk():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if os.system(f"mount -t tmpfs -o size=80m tmpfs {folder} 2>/dev/null"):
            pytest.skip("a small disk cannot be mounted here")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill_then_free(disk, scenario):
    saved = ew.save_scenario(scenario)
    with pytest.raises(OSError, match="No space"):
        (disk / "ballast").write_bytes(bytes(80 * 2**20))
    with pytest.raises(ew.InputError, match=r"disk .* is full"):
        ew.save_scenario(scenario)
    store._open.cache_clear()  # As a command does, which starts afresh.
    assert [entry.id for entry in list_scenarios()] == [saved]
    assert_identical(ew.load_scenario(saved), scenario)
    (disk / "ballast").unlink()
    assert_identical(ew.load_scenario(ew.save_scenario(scenario)), scenario)


def test_a_full_disk(small_disk, scenario, monkeypatch):
    monkeypatch.setenv("EPIWHATIF_HOME", str(small_disk))
    fill_then_free(small_disk, scenario)


def test_deleting_works_on_a_full_disk(small_disk, scenario, monkeypatch):
    monkeypatch.setenv("EPIWHATIF_HOME", str(small_disk))
    kept, doomed = ew.save_scenario(scenario), ew.save_scenario(scenario)
    job_id = queue.submit("toy", owner="me", title="A job", files={"rows": bytes(10**6)})
    analysis_id = save_analysis(OWNER, Analysis(name="Old"))[0].id
    deletions = [
        lambda: delete_analysis(OWNER, analysis_id),
        lambda: erase_deleted(OWNER),
        lambda: ew.delete_scenario(doomed),
        lambda: queue.delete(job_id, "me"),
    ]
    for number, delete in enumerate(deletions):
        with pytest.raises(OSError, match="No space"):
            (small_disk / f"ballast-{number}").write_bytes(bytes(80 * 2**20))
        delete()
    assert [entry.id for entry in list_scenarios()] == [kept] and not queue.list_jobs("me")
    assert not list_analyses(OWNER)
    assert_identical(ew.load_scenario(kept), scenario)


def test_a_read_only_disk_is_listed_and_exported(
    small_disk, scenario, monkeypatch, command, tmp_path
):
    monkeypatch.setenv("EPIWHATIF_HOME", str(small_disk))
    saved = ew.save_scenario(scenario)
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    store._open.cache_clear()
    assert saved in command("scenario", "list")[1]
    command("scenario", "export", saved, "--out", tmp_path / "copy.epiwhatif")
    assert_identical(ew.import_scenario(tmp_path / "copy.epiwhatif"), scenario)
    assert "cannot be written" in command("scenario", "delete", saved)[2]


def test_a_store_opens_without_a_write(home, scenario):
    """So it does on a full or read-only disk. Here another program holds the writers' lock."""
    saved = ew.save_scenario(scenario)
    store._open.cache_clear()
    with closing(sqlite3.connect(home / "epiwhatif.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert [entry.id for entry in list_scenarios()] == [saved]


def test_a_deleted_data_folder_is_not_called_safe(home, scenario, tmp_path):
    saved = ew.save_scenario(scenario)
    shutil.copy(home / "epiwhatif.db", tmp_path / "backup")
    shutil.rmtree(home)
    for attempt in (list_scenarios, lambda: ew.save_scenario(scenario)):
        with pytest.raises(ew.InputError, match="has been deleted or moved"):
            attempt()
    shutil.copy(tmp_path / "backup", home / "epiwhatif.db")
    assert_identical(ew.load_scenario(saved), scenario)


@pytest.mark.postgres
def test_postgresqls_refusals_are_told_apart(monkeypatch):
    import psycopg

    def refusal(url):
        monkeypatch.setenv("EPIWHATIF_DATABASE_URL", url.render_as_string(hide_password=False))
        with pytest.raises(ew.InputError) as raised:
            queue.submit("toy", owner="me", title="A job", files={})
        return str(raised.value)

    with fresh_database() as address, psycopg.connect(address, autocommit=True) as admin:
        url = sa.make_url(address)
        assert "refused the user or password" in refusal(url.set(password="wrong"))
        assert "refused the database's name" in refusal(url.set(database="absent"))
        user = url.set(username=url.database, password="right")
        admin.execute(f"CREATE ROLE {user.username} LOGIN PASSWORD 'right'")
        admin.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        assert "lacks a permission" in refusal(user)
        admin.execute(f"GRANT CREATE ON SCHEMA public TO {user.username}")
        assert "lacks a permission" in refusal(user)  # The queue needs a schema of its own.


@pytest.mark.postgres
def test_a_full_disk_under_postgresql(small_disk, scenario, monkeypatch):
    with running_postgres(small_disk) as server:
        monkeypatch.setenv("EPIWHATIF_DATABASE_URL", server.url)
        fill_then_free(small_disk, scenario)


@pytest.mark.postgres
def test_a_database_that_goes_away_and_returns(scenario, monkeypatch, page_test):
    with running_postgres() as server:
        monkeypatch.setenv("EPIWHATIF_DATABASE_URL", server.url)
        saved = ew.save_scenario(scenario)
        page = page_test("share", series=scenario.outlook.fit.series, source="flu.csv").run()

        server.crash()
        with pytest.raises(ew.InputError, match="not answering") as refusal:
            ew.load_scenario(saved)
        assert server.password not in str(refusal.value)
        page.button[0].click().run()
        assert "not answering" in page.error[0].value and not page.code and not page.exception

        server.start()
        assert_identical(ew.load_scenario(saved), scenario)
        page.button[0].click().run()
        assert ew.load_scenario(page.code[0].value[-32:]).title == "Flu, to 9 March 2025"

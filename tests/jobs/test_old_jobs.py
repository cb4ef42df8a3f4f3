"""Jobs that version 0.1.0 stored, on simulated data: one of each kind done, and one waiting."""

import shutil

import pytest

from epiwhatif.hospital.results.screening import Screening
from epiwhatif.jobs import queue
from epiwhatif.jobs.kinds import backtest, hospital, places
from epiwhatif.jobs.running import execute
from epiwhatif.report.swab_list import swab_sheets
from epiwhatif.store.people.visitors import OWNER
from tests.host.stores.make import FOLDER


@pytest.fixture
def results_of(home):
    """The finished job's result, and that of the waiting one once this version has run it."""
    shutil.copyfile(FOLDER / "format-1-jobs.db", home / "epiwhatif.db")

    def results(kind, name, load):
        waiting, done = queue.list_jobs(OWNER.id, kind)
        assert (waiting.state, done.state) == ("queued", "done")
        execute(waiting.id)
        assert queue.find(waiting.id, OWNER.id).error is None
        return [load(queue.read_file(job.id, OWNER.id, name)) for job in (done, waiting)]

    return results


def test_a_screening_run(results_of):
    old, new = results_of("hospital", hospital.RESULT, Screening.from_bytes)
    assert old.patients["patient_id"][:2].tolist() == ["P0044", "P0055"]
    assert old.patients["current"][:2].tolist() == [0.2327736035221536, 0.21626025614728792]
    assert "P0044" in swab_sheets(old, 1) and "P0044" in swab_sheets(new, len(new.patients))


def test_a_backtest(results_of):
    old, new = results_of("backtest", backtest.RESULT, backtest.load_result)
    assert old.forecasts["log_score"][0] == pytest.approx(4.299395)
    assert len(old.forecasts) == len(new.forecasts) == 8
    assert list(old.forecasts) == list(new.forecasts)


def test_a_batch_of_places(results_of):
    old, new = results_of("places", places.RESULT, places.load_result)
    medians = {name: each.quantiles[0.5].tolist() for name, each in old.places.items()}
    assert medians == {"North": [108, 94], "South": [213, 184]}
    assert list(new.places) == list(medians)

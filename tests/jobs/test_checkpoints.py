"""A batch that is cut short goes on from where it was."""

import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api.fitting.batches import run_batch
from epiwhatif.api.places import batch as places_api
from epiwhatif.api.weekly.week import make_week
from epiwhatif.core.settings import FitSettings
from epiwhatif.jobs import checkpoints, queue
from epiwhatif.jobs.kinds import places
from epiwhatif.jobs.kinds.report import request
from epiwhatif.jobs.running import RunningJob, execute
from epiwhatif.store.archive import pack
from epiwhatif.store.people.visitors import OWNER
from tests.places.test_report import ADMISSIONS, FLU, file


class Killed(BaseException):
    pass


@pytest.fixture
def killed_after(monkeypatch):
    """Runs a job until it has kept this many results."""
    monkeypatch.setattr(checkpoints, "KEEP_EVERY_SECONDS", 0)

    def run(job_id, results):
        left = iter(range(1, results))

        def report(*_):
            if next(left, None) is None:
                raise Killed

        with monkeypatch.context() as dying, pytest.raises(Killed):
            dying.setattr(RunningJob, "report", report)
            execute(job_id)

    return run


def test_each_batch_of_a_job_resumes_and_its_checkpoints_then_go(killed_after, monkeypatch):
    asked, results = [], []

    def square(number):
        asked.append(number)
        return number**2

    def run(job):
        progress = checkpoints.BatchProgress(job, "Square")
        batches = ([(n,) for n in range(first, first + 3)] for first in (0, 10))
        results[:] = [run_batch(square, tasks, progress=progress) for tasks in batches]

    monkeypatch.setitem(sys.modules, "epiwhatif.jobs.kinds.toy", SimpleNamespace(run=run))
    job_id = queue.submit("toy", owner="me", title="Squares", files={})
    killed_after(job_id, 4)
    first = f"checkpoint-{ew.__version__}-1-3-0"
    assert queue.read_file(job_id, "me", first)
    asked.clear()
    execute(job_id)
    assert results == [[0, 1, 4], [100, 121, 144]] and set(asked) == {11, 12}
    assert queue.read_file(job_id, "me", first) is None


def test_a_killed_batch_of_places_gives_the_same_forecasts(killed_after, series_of, monkeypatch):
    series = {name: series_of(np.arange(20, 32) * size) for size, name in enumerate("ABC", 1)}
    groups, batch = series, places_api.Batch(settings=FitSettings())
    whole = places_api.run_places(groups, [], batch)
    files = {"request": pack("request", [groups, {}, [], vars(batch)])}
    job_id = queue.submit("places", owner="me", title="Places", files=files)
    killed_after(job_id, 2)
    attempt, fitted = places_api._attempt, []
    monkeypatch.setattr(places_api, "_attempt", lambda *task: fitted.append(1) or attempt(*task))
    execute(job_id)
    resumed = places.load_result(queue.read_file(job_id, "me", "result"))
    assert len(fitted) == 1
    for name, each in whole.places.items():
        pd.testing.assert_frame_equal(resumed.places[name].quantiles, each.quantiles)


def test_a_killed_report_gives_the_same_totals_and_beds(killed_after):
    report = ew.Report().add("Flu", file(FLU, 8), "location", **ADMISSIONS)
    job_id = queue.submit("report", owner="me", title="", files={"request": request(report, OWNER)})
    killed_after(job_id, 1)
    execute(job_id)
    assert not queue.find(job_id, "me").error
    resumed, whole = ew.load_week(report.id), make_week(report)[1]
    pd.testing.assert_frame_equal(resumed["Flu"].curves, whole["Flu"].curves)
    pd.testing.assert_frame_equal(resumed.beds.total, whole.beds.total)

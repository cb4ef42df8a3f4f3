import logging
import sys
import types

import pytest
import sqlalchemy as sa

from epiwhatif import InputError
from epiwhatif.jobs import queue, system
from epiwhatif.jobs.running import MAX_STARTS, execute
from epiwhatif.store.people.visitors import OWNER, guest

SECRET = b"patient-9f3c-of-ward-7"


@pytest.fixture
def submit(monkeypatch):
    def submit_function(run, owner="me"):
        monkeypatch.setitem(sys.modules, "epiwhatif.jobs.kinds.toy", types.SimpleNamespace(run=run))
        return queue.submit("toy", owner=owner, title="Toy", files={"input": SECRET * 2000})

    return submit_function


def copy(job):
    job.report(0.5, "Copying", [3.0, 2.0, float("nan")])
    job.save("output", job.load("input"))


def test_a_job_is_its_owners_alone(submit):
    job_id = submit(copy)
    queue.cancel(job_id, "you")
    queue.delete(job_id, "you")
    execute(job_id)
    job = queue.find(job_id, "me")
    assert (job.state, job.progress.losses) == ("done", [3.0, 2.0])
    assert queue.read_file(job_id, "me", "output") == SECRET * 2000
    assert queue.read_file(job_id, "you", "output") is None
    assert (queue.find(job_id, "you"), queue.list_jobs("you")) == (None, [])


def test_a_cancelled_job_stops_and_resumes_from_its_checkpoint(submit):
    def run(job):
        if job.load("checkpoint") is None:
            job.save("checkpoint", b"half")
            queue.cancel(job_id, "me")
        job.save("output", job.load("checkpoint"))

    job_id = submit(run)
    execute(job_id)
    assert queue.find(job_id, "me").state == "cancelled"
    assert queue.read_file(job_id, "me", "output") is None
    queue.resume(job_id, "me")
    execute(job_id)
    assert queue.read_file(job_id, "me", "output") == b"half"


def test_deleting_leaves_no_trace_on_disk_even_mid_run(submit, home):
    def run(job):
        job.save("checkpoint", SECRET)
        assert any(SECRET in path.read_bytes() for path in home.glob("*.db*"))
        queue.delete(job_id, "me")
        job.save("late", SECRET)

    job_id = submit(run)
    assert len(system.client().list_workflows()) == 1
    execute(job_id)
    assert queue.list_jobs("me") == system.client().list_workflows() == []
    assert not any(SECRET in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_crash_logs_no_patient_data(submit, caplog):
    def run(job):
        raise KeyError(job.load("input"))

    job_id = submit(run)
    with caplog.at_level(logging.INFO):
        execute(job_id)
    job = queue.find(job_id, "me")
    assert job.state == "failed"
    assert "KeyError" in caplog.text
    assert SECRET.decode() not in caplog.text + job.error


def test_a_job_that_keeps_killing_its_worker_is_given_up(submit):
    job_id = submit(lambda job: sys.exit())
    for _ in range(MAX_STARTS):
        with pytest.raises(SystemExit):
            execute(job_id)
    execute(job_id)
    assert "memory" in queue.find(job_id, "me").error


def test_guests_cannot_fill_the_queue_by_changing_names(submit):
    for key in range(queue.MAX_ACTIVE):
        queue.require_room(guest(str(key)))
        submit(copy, owner=guest(str(key)).id)
    queue.require_room(OWNER)
    with pytest.raises(InputError, match="queue is full"):
        queue.require_room(guest("another"))


def test_a_job_that_the_queue_never_got_can_be_resumed(submit, monkeypatch):
    def refuse(*_):
        raise sa.exc.OperationalError("INSERT", None, OSError("No space left on device"))

    with monkeypatch.context() as patch:
        patch.setattr(system.client(), "enqueue", refuse)
        with pytest.raises(InputError, match="disk is full"):
            submit(copy)
    (job,) = queue.list_jobs("me")
    assert job.state == "failed"
    queue.resume(job.id, "me")
    execute(job.id)
    assert queue.find(job.id, "me").state == "done"

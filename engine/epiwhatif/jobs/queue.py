"""Submit, watch, cancel and delete jobs. Every call names the owner, and sees only their jobs."""

import time
import uuid
from collections.abc import Mapping
from dataclasses import asdict, fields

import sqlalchemy as sa

from epiwhatif.core.errors import InputError
from epiwhatif.jobs.records import ACTIVE, Job, Progress
from epiwhatif.store.database import fetch, remove, scalar, transaction
from epiwhatif.store.people.visitors import GUEST_PREFIX, Visitor
from epiwhatif.store.tables import job_files, jobs

# Anybody can become a new guest, so guests share one limit on running jobs.
MAX_ACTIVE = 2
MAX_KEPT = 10
GUEST_JOB_SECONDS = 7 * 24 * 3600
_NOT_QUEUED = "The run could not be queued."


def require_room(visitor: Visitor, new: bool = True) -> None:
    """Only owners may fill the queue or the disk. Guests' old jobs are cleared out here."""
    if visitor.is_owner:
        return
    guests = jobs.c.owner.startswith(GUEST_PREFIX)
    old = guests & (jobs.c.created < time.time() - GUEST_JOB_SECONDS)
    expired = fetch(sa.select(jobs.c.id, jobs.c.owner).where(old))
    for job_id, owner in expired:
        delete(job_id, owner)
    peers = guests if visitor.role == "guest" else jobs.c.owner == visitor.id
    if len(_select(peers & jobs.c.state.in_(ACTIVE))) >= MAX_ACTIVE:
        raise InputError("The queue is full just now. Try again when a run has finished.")
    if new and len(list_jobs(visitor.id)) >= MAX_KEPT:
        raise InputError(f"You can keep {MAX_KEPT} runs. Delete one under Background jobs.")


def submit(kind: str, *, owner: str, title: str, files: Mapping[str, bytes]) -> str:
    """Queue `jobs/kinds/KIND.py` to run on these files, and return the job's id."""
    job_id, now = uuid.uuid4().hex, time.time()
    with transaction(write=True) as connection:
        # Until DBOS has it, a job counts as failed: a crash here leaves it ready to resume.
        connection.execute(
            jobs.insert().values(
                id=job_id,
                owner=owner,
                kind=kind,
                title=title,
                state="failed",
                workflow_id=job_id,
                created=now,
                updated=now,
                starts=0,
                progress=asdict(Progress()),
                error=_NOT_QUEUED,
            )
        )
        for name, content in files.items():
            connection.execute(job_files.insert().values(job_id=job_id, name=name, content=content))
    resume(job_id, owner)
    return job_id


def resume(job_id: str, owner: str) -> None:
    """Queue an unfinished job again, for any worker, to go on from its checkpoints.

    It gets a new workflow id, so a worker that still holds the old one can write nothing more.
    """
    from epiwhatif.jobs import system

    _forget(_workflow_of(job_id, owner))
    workflow_id = uuid.uuid4().hex
    changes = {"workflow_id": workflow_id, "starts": 0, "error": None}
    if not _change(_owned(job_id, owner) & (jobs.c.state != "done"), state="queued", **changes):
        return
    try:
        system.enqueue(job_id, workflow_id)
    except BaseException:  # No worker will come, so the job must not be left waiting for one.
        _change(jobs.c.workflow_id == workflow_id, state="failed", error=_NOT_QUEUED)
        raise


def cancel(job_id: str, owner: str) -> None:
    """The worker stops at its next report. Checkpoints are kept until the job is deleted."""
    _change(_owned(job_id, owner) & jobs.c.state.in_(ACTIVE), state="cancelled")


def delete(job_id: str, owner: str) -> None:
    """Remove the job with its data, checkpoints, results and DBOS's record of it."""
    workflow_id = _workflow_of(job_id, owner)
    remove(jobs.delete().where(_owned(job_id, owner)))  # First, since it frees a full disk.
    _forget(workflow_id)


def requeue_lost() -> None:
    """The table of jobs is what counts, so a backup of it needs no copy of DBOS's queue."""
    from epiwhatif.jobs import system

    query = sa.select(*jobs.c["id", "owner", "workflow_id"]).where(jobs.c.state.in_(ACTIVE))
    active = fetch(query.order_by(jobs.c.created))
    for job_id, owner, workflow_id in active:
        if not system.is_waiting(workflow_id) and (job := find(job_id, owner)) and job.active:
            resume(job_id, owner)


def find(job_id: str, owner: str) -> Job | None:
    return next(iter(_select(_owned(job_id, owner))), None)


def list_jobs(owner: str, kind: str | None = None) -> list[Job]:
    """Newest first."""
    return _select((jobs.c.owner == owner) & (sa.true() if kind is None else jobs.c.kind == kind))


def read_file(job_id: str, owner: str, name: str) -> bytes | None:
    query = sa.select(job_files.c.content).join(jobs)
    return scalar(query.where(_owned(job_id, owner), job_files.c.name == name))


def _owned(job_id: str, owner: str) -> sa.ColumnElement[bool]:
    return (jobs.c.id == job_id) & (jobs.c.owner == owner)


def _change(which: sa.ColumnElement[bool], **values: object) -> bool:
    with transaction(write=True) as connection:
        update = jobs.update().where(which).values(updated=time.time(), **values)
        return connection.execute(update).rowcount > 0


def _select(which: sa.ColumnElement[bool]) -> list[Job]:
    columns = jobs.c[tuple(item.name for item in fields(Job))]
    rows = fetch(sa.select(*columns).where(which).order_by(jobs.c.created.desc()))
    return [Job(**row._asdict() | {"progress": Progress(**row.progress)}) for row in rows]


def _workflow_of(job_id: str, owner: str) -> str | None:
    query = sa.select(jobs.c.workflow_id).where(_owned(job_id, owner))
    return scalar(query)


def _forget(workflow_id: str | None) -> None:
    from epiwhatif.jobs import system

    if workflow_id is not None:
        system.forget(workflow_id)

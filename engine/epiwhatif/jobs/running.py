"""A job as the worker sees it: its files, its progress, and how it ends."""

import logging
import math
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module

import sqlalchemy as sa

from epiwhatif.core.errors import InputError
from epiwhatif.jobs.records import ACTIVE, Progress
from epiwhatif.store.database import StoreError, scalar, transaction
from epiwhatif.store.tables import job_files, jobs

MAX_STARTS = 4  # Without a new checkpoint. A job that kills its worker must not do so for ever.
CHECKPOINT = "checkpoint-"
"""Files whose names start so are deleted once the job is done."""
_REPORT_EVERY_SECONDS = 0.5
_log = logging.getLogger(__name__)


class Stopped(BaseException):
    """The job was cancelled, deleted or queued again. No `except Exception` may swallow this."""


class RunningJob:
    """After a crash a job starts again from the top, and skips what `load` already has."""

    def __init__(self, job_id: str, workflow_id: str) -> None:
        self._id = job_id
        self._still_ours = (
            (jobs.c.id == job_id) & (jobs.c.workflow_id == workflow_id) & jobs.c.state.in_(ACTIVE)
        )
        self._first_report: tuple[float, float] | None = None
        self._last_written = -float("inf")

    def load(self, name: str) -> bytes | None:
        return scalar(sa.select(job_files.c.content).where(self._file(name)))

    def save(self, name: str, content: bytes) -> None:
        with transaction(write=True) as connection:
            self._update(connection, starts=1)
            connection.execute(job_files.delete().where(self._file(name)))
            connection.execute(
                job_files.insert().values(job_id=self._id, name=name, content=content)
            )

    def report(self, fraction: float, stage: str = "", losses: Sequence[float] = ()) -> None:
        """Cheap enough to call at every step. `stage` must hold no patient data."""
        now = time.monotonic()
        if now - self._last_written < _REPORT_EVERY_SECONDS:
            return
        self._last_written = now
        progress = Progress(
            fraction=fraction,
            stage=stage,
            seconds_left=self._seconds_left(fraction, now),
            losses=list(filter(math.isfinite, losses)),  # PostgreSQL's JSON has no NaN.
        )
        self.update(progress=asdict(progress))

    def update(self, **values: object) -> None:
        with transaction(write=True) as connection:
            self._update(connection, **values)

    def finish(self, error: str | None) -> None:
        with transaction(write=True) as connection:
            self._update(connection, state="failed" if error else "done", error=error)
            if not error:
                spent = (job_files.c.job_id == self._id) & job_files.c.name.startswith(CHECKPOINT)
                connection.execute(job_files.delete().where(spent))

    def _update(self, connection: sa.Connection, **values: object) -> None:
        update = jobs.update().where(self._still_ours).values(updated=time.time(), **values)
        if connection.execute(update).rowcount == 0:
            raise Stopped

    def _file(self, name: str) -> sa.ColumnElement[bool]:
        return (job_files.c.job_id == self._id) & (job_files.c.name == name)

    def _seconds_left(self, fraction: float, now: float) -> float | None:
        # Measured from this start alone, since checkpointed work took no time.
        if self._first_report is None or self._first_report[0] == 0:
            self._first_report = (fraction, now)
        first_fraction, first_time = self._first_report
        if fraction <= first_fraction:
            return None
        return (now - first_time) * (1 - fraction) / (fraction - first_fraction)


def execute(job_id: str, workflow_id: str | None = None) -> None:
    """Run a submitted job in this process, and record how it ended."""
    with transaction() as connection:
        row = connection.execute(jobs.select().where(jobs.c.id == job_id)).first()
    if row is None:
        return
    job = RunningJob(job_id, workflow_id or row.workflow_id)
    with suppress(Stopped):
        job.update(state="running", starts=row.starts + 1)
        _log.info("Job %s started.", job_id)
        error = _attempt(row.kind, job, row.starts + 1)
        job.finish(error)
        _log.info("Job %s %s.", job_id, "failed" if error else "finished")


def _attempt(kind: str, job: RunningJob, starts: int) -> str | None:
    """What to tell the owner, if the job fails."""
    if starts > MAX_STARTS:
        return f"The worker stopped {MAX_STARTS} times on this run. Check its memory and disk."
    try:
        import_module(f"epiwhatif.jobs.kinds.{kind}").run(job)
    except StoreError:
        raise  # The database may come back, and the worker then tries again.
    except InputError as error:
        return str(error)
    except Exception as error:
        # An exception's text may quote patient data, so only its type and place are logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        _log.error("%s in a %s job, at:\n%s", type(error).__name__, kind, place)
        return f"The run failed ({type(error).__name__}). The worker's log says where."
    return None

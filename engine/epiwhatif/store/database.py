"""The database: SQLite in the user's data folder, or PostgreSQL at $EPIWHATIF_DATABASE_URL."""

import logging
import os
import re
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from epiwhatif.core.errors import InputError
from epiwhatif.core.paths import home_folder

T = TypeVar("T")
_WRITERS_LOCK = 0x657069
_WAIT_SECONDS = 30
_CANNOT_WRITE = ("SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")
# PostgreSQL gives no code with a refused connection.
_REFUSALS = {
    r"authentication failed|no password supplied|role .* does not exist": "the user or password",
    r"database .* does not exist": "the database's name",
    r"pg_hba\.conf": "this computer, by its pg_hba.conf",
}
_opening = threading.Lock()


class StoreError(InputError):
    """The database could not do what was asked, and changed nothing."""


def database_url() -> sa.URL:
    given = os.environ.get("EPIWHATIF_DATABASE_URL", "").strip()
    if not given:
        return sa.URL.create("sqlite", database=str(home_folder().resolve() / "epiwhatif.db"))
    try:
        url = sa.make_url(given)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError(
            "EPIWHATIF_DATABASE_URL must be like postgresql://user:password@host/name."
        )
    return url.set(drivername="postgresql+psycopg")


@contextmanager
def transaction(write: bool = False) -> Iterator[sa.Connection]:
    """Commits on leaving. Writers take turns, so what one has read still holds when it writes."""
    with explained_failures(), _begin(_engine(), write) as connection:
        yield connection


def fetch(query: sa.Executable) -> Sequence[Any]:
    with transaction() as connection:
        return connection.execute(query).all()


def scalar(query: sa.Select[T]) -> T | None:
    """The first row's first column, if there is a row."""
    with transaction() as connection:
        return connection.scalar(query)


def remove(statement: sa.Delete | sa.Update) -> int:
    """A change that needs no new room, and so works on a full disk. Returns how many rows."""
    with explained_failures():
        engine = _engine()
        try:
            with _begin(engine, write=True) as connection:
                return connection.execute(statement).rowcount
        except sa.exc.OperationalError as error:
            if not _sqlite_error(error.orig).startswith(("SQLITE_FULL", *_CANNOT_WRITE)):
                raise
        # The journal is what found no room.
        with _begin(engine, write=True, journal="MEMORY") as connection:
            return connection.execute(statement).rowcount


def _engine() -> sa.Engine:
    with _opening:
        engine = _open(database_url())
    if engine.name == "sqlite" and not (file := Path(str(engine.url.database))).exists():
        raise StoreError(
            f"The file of saved work, {file.name}, has been deleted or moved, with all that was "
            "in it. Put it or a backup back in the data folder, or restart epiwhatif to begin anew."
        )
    return engine


@contextmanager
def explained_failures() -> Iterator[None]:
    """Turns a failure of the database into a StoreError."""
    try:
        yield
    except sa.exc.IntegrityError:
        raise
    except (sa.exc.DBAPIError, sa.exc.TimeoutError, OSError) as error:
        cause = getattr(error, "orig", error)
        logging.getLogger(__name__).warning("The store failed: %s", cause)
        raise StoreError(_explain(cause)) from error


@contextmanager
def _begin(engine: sa.Engine, write: bool, journal: str = "") -> Iterator[sa.Connection]:
    with engine.begin() as connection:
        if engine.name == "sqlite":
            if journal:
                connection.exec_driver_sql(f"PRAGMA journal_mode={journal}")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
        elif write:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_WAIT_SECONDS}s'")
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITERS_LOCK)))
        yield connection


@cache
def _open(url: sa.URL) -> sa.Engine:
    return _open_sqlite(url) if url.get_backend_name() == "sqlite" else _open_postgresql(url)


def _open_postgresql(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(
        url,
        connect_args={"connect_timeout": 5, "tcp_user_timeout": _WAIT_SECONDS * 1000},
        hide_parameters=True,
        pool_pre_ping=True,
        # Under a stricter default, a writer would see the store as it was before its turn came.
        isolation_level="READ COMMITTED",
    )
    if not _is_up_to_date(engine):
        _migrate(engine)
    return engine


def _open_sqlite(url: sa.URL) -> sa.Engine:
    def engine_with(pragma: str) -> sa.Engine:
        def tune(connection: sqlite3.Connection, _: object) -> None:
            # A commit reaches the disk before it returns, and what is deleted is wiped.
            for each in ("synchronous=EXTRA", "secure_delete=ON", pragma):
                connection.execute(f"PRAGMA {each}")

        options = {"timeout": _WAIT_SECONDS, "isolation_level": None}
        # A pooled connection would go on reading a file that has been deleted or replaced.
        engine = sa.create_engine(
            url, connect_args=options, hide_parameters=True, poolclass=sa.NullPool
        )
        sa.event.listen(engine, "connect", tune)
        return engine

    if not (file := Path(str(url.database))).exists():
        file.touch(mode=0o600)
    if not _is_up_to_date(engine := engine_with("foreign_keys=ON")):
        # Setting auto_vacuum is a write, which readers must not wait for. And Alembic alters a
        # table by dropping it, which with foreign keys on would delete the rows that refer to it.
        _migrate(engine_with("auto_vacuum=FULL"))
    return engine


def _is_up_to_date(engine: sa.Engine) -> bool:
    """Asked without writing, so that a store on a full or read-only disk still opens."""
    versions = Path(__file__).with_name("migrations") / "versions"
    latest = max(path.name[:4] for path in versions.glob("[0-9]*.py"))
    with _begin(engine, write=False) as connection:
        stored = sa.text("SELECT version_num FROM alembic_version")
        is_new = not sa.inspect(connection).has_table("alembic_version")
        return not is_new and bool(connection.scalar(stored) == latest)


def _migrate(engine: sa.Engine) -> None:
    from alembic import command, config, util

    settings = config.Config()
    settings.set_main_option("script_location", "epiwhatif.store:migrations")
    try:
        with _begin(engine, write=True) as settings.attributes["connection"]:
            command.upgrade(settings, "head")
    except util.CommandError as error:
        raise StoreError(
            "The saved work was written by a newer version of epiwhatif. Upgrade to open it."
        ) from error


def _sqlite_error(cause: BaseException | None) -> str:
    return getattr(cause, "sqlite_errorname", "")


def _explain(cause: BaseException) -> str:
    sqlite_error, state = _sqlite_error(cause), getattr(cause, "sqlstate", None)
    refused = (what for words, what in _REFUSALS.items() if re.search(words, str(cause)))
    if sqlite_error == "SQLITE_FULL" or state == "53100":
        problem, cure = "The disk that holds saved work is full", "Free some space and try again"
    elif isinstance(cause, OSError) or sqlite_error.startswith(_CANNOT_WRITE) or state == "25006":
        problem, cure = "Saved work cannot be written", "Check whether the disk is full or locked"
    elif sqlite_error.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return "The database of saved work is damaged. Restore it from a backup."
    elif state in ("42501", "3F000") or "permission denied for database" in str(cause):
        return (
            "PostgreSQL's user for epiwhatif lacks a permission. Make it the owner of its "
            "database, or grant it CONNECT and CREATE there and on the schema public."
        )
    elif what := next(refused, None):
        return f"PostgreSQL refused {what}. Check EPIWHATIF_DATABASE_URL."
    else:
        problem, cure = "The database of saved work is not answering", "Try again in a moment"
    return f"{problem}, so this did not go through. {cure}. Nothing was changed."

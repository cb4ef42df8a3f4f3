"""A visitor's analyses. Nothing here overwrites an edit, and a deletion can be undone."""

import datetime as dt
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from epiwhatif.api.work.analysis import Analysis
from epiwhatif.core.errors import InputError
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import capitalised, subject
from epiwhatif.report.documents.hindsight import date_in_title
from epiwhatif.store.archive import pack, unpack
from epiwhatif.store.database import fetch, remove, transaction
from epiwhatif.store.people.space import DAY_SECONDS, require_space
from epiwhatif.store.people.visitors import Visitor
from epiwhatif.store.tables import analyses, unexpired
from epiwhatif.store.work.drafts import expiry_for
from epiwhatif.store.work.merging import merged, same

UNDO_DAYS = 30


@dataclass(frozen=True, kw_only=True, eq=False)
class StoredAnalysis:
    """An analysis as the store holds it. Version 0 has not been stored yet."""

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    version: int = 0
    analysis: Analysis = field(default_factory=Analysis)
    view: Mapping[str, Any] = field(default_factory=dict)
    """How pages were left, such as the open tab. No result depends on it."""
    deleted: bool = False


@dataclass(frozen=True)
class Listing:
    """A line in the list of analyses."""

    id: str
    name: str
    summary: str
    updated: dt.datetime
    deleted: bool


def list_analyses(visitor: Visitor) -> list[Listing]:
    """The latest changed first, with those whose deletion can still be undone."""
    columns = analyses.c["id", "name", "summary", "updated_at", "deleted"]
    query = sa.select(*columns).where(_of(visitor)).order_by(analyses.c.updated_at.desc())
    rows = fetch(query)
    return [
        Listing(id_, name, summary, dt.datetime.fromtimestamp(seconds, dt.UTC), deleted)
        for id_, name, summary, seconds, deleted in rows
    ]


def load_analysis(
    visitor: Visitor, analysis_id: str, held: StoredAnalysis | None = None
) -> StoredAnalysis | None:
    """None if this visitor has none of that id. `held` comes back if it is still the latest."""
    with transaction() as connection:
        return _load(connection, visitor, analysis_id, held)


def save_analysis(
    visitor: Visitor,
    analysis: Analysis,
    base: StoredAnalysis | None = None,
    view: Mapping[str, Any] | None = None,
) -> tuple[StoredAnalysis, bool]:
    """Store the edits made since `base`, on top of any that others stored meanwhile.

    Without `base` it is a new analysis. `view` holds the entries that changed. Returns what is now
    stored, and whether the edits were left out because they clash with the others.
    """
    base, clashed = base or StoredAnalysis(), False
    with transaction(write=True) as connection:
        latest = _load(connection, visitor, base.id, base) or base
        try:
            analysis = merged(base.analysis, analysis, latest.analysis)
        except InputError:
            analysis, clashed = latest.analysis, True
        record = replace(
            latest,
            version=latest.version + 1,
            analysis=analysis,
            view={**latest.view, **(view or {})},
            deleted=latest.deleted and same(analysis, latest.analysis),
        )
        row = row_of(record, visitor.id, _expiry(visitor, record.deleted))
        connection.execute(analyses.delete().where(_of(visitor), analyses.c.id == record.id))
        require_space(connection, visitor, row["size"])
        connection.execute(analyses.insert(), row)
    return record, clashed


def delete_analysis(visitor: Visitor, analysis_id: str) -> None:
    """`restore_analysis` undoes it for `UNDO_DAYS`."""
    _mark(visitor, analysis_id, deleted=True)


def restore_analysis(visitor: Visitor, analysis_id: str) -> None:
    _mark(visitor, analysis_id, deleted=False)


def erase_deleted(visitor: Visitor) -> None:
    """Those that were deleted go for good, which frees their space."""
    remove(analyses.delete().where(_of(visitor), analyses.c.deleted))


def summary(series: CaseSeries) -> str:
    """What is counted, where and until when: "Admissions in Ohio, to 14 December 2024"."""
    return capitalised(subject(series)) + date_in_title(series)


def row_of(record: StoredAnalysis, owner: str, expires_at: float | None) -> dict[str, Any]:
    analysis, series = record.analysis, record.analysis.fitted_series
    content = pack("analysis", [analysis, record.view])
    return {
        "id": record.id,
        "owner": owner,
        "name": analysis.title,
        "summary": "What-ifs without data" if series is None else summary(series),
        "version": record.version,
        "updated_at": time.time(),
        "deleted": record.deleted,
        "expires_at": expires_at,
        "size": len(content),
        "content": content,
    }


def _load(
    connection: sa.Connection, visitor: Visitor, analysis_id: str, held: StoredAnalysis | None
) -> StoredAnalysis | None:
    it = _of(visitor) & (analyses.c.id == analysis_id)
    row = connection.execute(sa.select(*analyses.c["version", "deleted"]).where(it)).first()
    if row is None or (held and held.version == row.version):
        return None if row is None else held
    content = connection.execute(sa.select(analyses.c.content).where(it)).scalar_one()
    analysis, view = unpack("analysis", content)
    return StoredAnalysis(
        id=analysis_id, version=row.version, analysis=analysis, view=view, deleted=row.deleted
    )


def _mark(visitor: Visitor, analysis_id: str, deleted: bool) -> None:
    change = analyses.update().values(
        deleted=deleted, expires_at=_expiry(visitor, deleted), version=analyses.c.version + 1
    )
    remove(change.where(_of(visitor), analyses.c.id == analysis_id))


def _expiry(visitor: Visitor, deleted: bool) -> float | None:
    return time.time() + UNDO_DAYS * DAY_SECONDS if deleted else expiry_for(visitor)


def _of(visitor: Visitor) -> sa.ColumnElement[bool]:
    return (analyses.c.owner == visitor.id) & unexpired(analyses)

"""Reports and their weeks. Whoever knows a link may read it; only the owner may change a report."""

import datetime as dt
import re
import secrets
import time
from dataclasses import dataclass, replace

import sqlalchemy as sa

from epiwhatif.api.fitting.batches import Progress
from epiwhatif.api.weekly.report import Report
from epiwhatif.api.weekly.week import ReportWeek, make_week
from epiwhatif.core.errors import InputError
from epiwhatif.store.archive import pack, unpack
from epiwhatif.store.database import fetch, remove, scalar, transaction
from epiwhatif.store.people.space import require_space
from epiwhatif.store.people.visitors import OWNER, Visitor
from epiwhatif.store.tables import report_weeks, reports, unexpired
from epiwhatif.store.work.drafts import expiry_for

NO_SUCH_REPORT = "There is no such report. Its name or link may be mistyped, or it was deleted."


@dataclass(frozen=True)
class ReportEntry:
    id: str
    title: str
    version: int


@dataclass(frozen=True)
class WeekEntry:
    link: str
    day: dt.date
    version: int
    """That of the report when this week was last made."""


def publish_report(
    report: Report,
    *,
    visitor: Visitor = OWNER,
    progress: Progress | None = None,
) -> ReportWeek:
    """Forecast the report's newest counts, and store the report and that week together.

    A week made again keeps its link, and earlier weeks are untouched. To go on, load the report
    again: it now holds this week's forecasts, for scoring.

    Returns
    -------
    ReportWeek
        Its link is /?scenario=LINK, and the standing link is the same with the report's `id`.
    """
    report, week = make_week(report, progress)
    content, this = pack("report week", week), report_weeks.c.report_id == report.id
    this &= report_weeks.c.day == week.day.isoformat()
    with transaction(write=True) as connection:
        row = _store(connection, report, visitor)
        link = connection.scalar(sa.select(report_weeks.c.id).where(this)) or secrets.token_hex(16)
        connection.execute(report_weeks.delete().where(this))
        require_space(connection, visitor, len(content))
        row |= {"id": link, "report_id": report.id, "day": week.day.isoformat()}
        connection.execute(report_weeks.insert(), row | {"size": len(content), "content": content})
    return replace(week, link=link)


def save_report(report: Report, *, visitor: Visitor = OWNER) -> None:
    """For a change that alters no week, such as the hub."""
    with transaction(write=True) as connection:
        _store(connection, report, visitor)


def _store(connection: sa.Connection, report: Report, visitor: Visitor) -> dict[str, object]:
    """Returns the columns that a report shares with its weeks."""
    content, now, this = pack("report", report), time.time(), reports.c.id == report.id
    stored = connection.execute(sa.select(reports.c.owner, reports.c.version).where(this)).first()
    if (tuple(stored) if stored else (visitor.id, 0)) != (visitor.id, report.version):
        raise InputError(
            "The report has been changed or deleted since it was opened, so this was not stored. "
            "Open it again, and repeat the change."
        )
    expires_at = expiry_for(visitor)
    shared = {"owner": visitor.id, "expires_at": expires_at, "version": report.version + 1}
    row = shared | {"title": report.title, "updated_at": now, "size": 0, "content": content}
    statement = reports.update().where(this) if stored else reports.insert().values(id=report.id)
    connection.execute(statement.values(row))
    require_space(connection, visitor, len(content))
    connection.execute(reports.update().where(this).values(size=len(content)))
    weeks = report_weeks.update().where(report_weeks.c.report_id == report.id)
    connection.execute(weeks.values(expires_at=expires_at))
    return dict(shared)


def list_reports(*, visitor: Visitor = OWNER) -> list[ReportEntry]:
    """The `id` and `title` of each, the latest changed first."""
    query = sa.select(*reports.c["id", "title", "version"]).where(reports.c.owner == visitor.id)
    rows = fetch(query.where(unexpired(reports)).order_by(reports.c.updated_at.desc()))
    return [ReportEntry(*row) for row in rows]


def load_report(which: str, *, visitor: Visitor = OWNER) -> Report:
    """Open a report by its id, its standing link or its title.

    Parameters
    ----------
    visitor
        Whose report it is. By default the owner's.

    Returns
    -------
    Report
        Ready for `with_files`, and then `publish_report`.
    """
    query = sa.select(reports.c.content, reports.c.version)
    query = query.where(reports.c.id == _own_id(which, visitor))
    with transaction() as connection:
        row = connection.execute(query).first()
    if row is None:
        raise InputError(NO_SUCH_REPORT)
    report: Report = unpack("report", row.content)
    return replace(report, version=row.version)


def delete_report(which: str, *, visitor: Visitor = OWNER) -> None:
    """For good, with all its weeks and their links."""
    remove(reports.delete().where(reports.c.id == _own_id(which, visitor)))


def reports_called(which: str, visitor: Visitor = OWNER) -> list[str]:
    entries = list_reports(visitor=visitor)
    return [each.id for each in entries if each.id == _link_id(which) or each.title == which]


def _own_id(which: str, visitor: Visitor) -> str:
    found = reports_called(which, visitor)
    if len(found) > 1:
        raise InputError(f"Several reports have that title. Give an id: {', '.join(found)}.")
    if not found:
        raise InputError(NO_SUCH_REPORT)
    return found[0]


def weeks_at(link: str) -> list[WeekEntry]:
    """The latest made first: every week at a standing link, and that week alone at a week's own."""
    asked, weeks = _link_id(link), report_weeks.c
    query = sa.select(weeks.id, weeks.day, weeks.version).where(unexpired(report_weeks))
    query = query.where((weeks.id == asked) | (weeks.report_id == asked))
    rows = fetch(query.order_by(weeks.version.desc()))
    return [WeekEntry(row.id, dt.date.fromisoformat(row.day), row.version) for row in rows]


def load_week(link: str) -> ReportWeek:
    """The week at a link, as it was made. A report's id gives its latest."""
    latest = next((each.link for each in weeks_at(link)), "")
    content = scalar(sa.select(report_weeks.c.content).where(report_weeks.c.id == latest))
    if content is None:
        raise InputError(NO_SUCH_REPORT)
    week: ReportWeek = unpack("report week", content)
    return replace(week, link=latest)


def _link_id(link: str) -> str:
    found = re.search(r"(?:^|=)([0-9a-f]{32})$", str(link).strip())
    return found[1] if found else ""

"""Bounds on what visitors can store."""

import time

import sqlalchemy as sa

from epiwhatif.core.errors import InputError
from epiwhatif.store.hosting import Hosting
from epiwhatif.store.people.visitors import GUEST_PREFIX, Visitor
from epiwhatif.store.tables import analyses, drafts, report_weeks, reports, scenarios, sign_ins

DAY_SECONDS = 24 * 3600
_ROW_BYTES = 4096  # Charged for every row, so that tiny saves are bounded too.


def delete_expired(connection: sa.Connection) -> None:
    """A scenario's expiry closes its link, and deletes nothing."""
    for table in (sign_ins, analyses, drafts, reports):
        connection.execute(table.delete().where(table.c.expires_at <= time.time()))


def require_space(connection: sa.Connection, visitor: Visitor, size: int) -> None:
    """Call inside the writing transaction, so that two saves cannot both take the last space."""
    delete_expired(connection)
    if visitor.is_owner:
        return
    hosting = Hosting.from_environment()
    if used_bytes(connection, visitor.id) + size > hosting.visitor_storage_mb * 2**20:
        raise InputError(
            f"Your saved work has reached this server's limit of {hosting.visitor_storage_mb:,} MB."
            " Delete a saved scenario or an analysis for good, or download this one as a file."
        )
    is_guest = visitor.role == "guest"
    if is_guest and used_bytes(connection, GUEST_PREFIX) + size > hosting.guests_storage_mb * 2**20:
        raise InputError(
            "This server has no more room for guests' work. "
            "Download the scenario as a file, or ask whoever runs the server."
        )


def used_bytes(connection: sa.Connection, owner_prefix: str) -> int:
    totals = (
        sa.select(sa.func.sum(table.c.size + _ROW_BYTES)).where(
            table.c.owner.startswith(owner_prefix)
        )
        for table in (scenarios, analyses, drafts, reports, report_weeks)
    )
    return sum(int(connection.scalar(total) or 0) for total in totals)

"""A guest's work follows them when they sign in."""

import sqlalchemy as sa

from epiwhatif.store.database import transaction
from epiwhatif.store.people.space import require_space, used_bytes
from epiwhatif.store.people.visitors import Visitor
from epiwhatif.store.tables import metadata, scenarios

_OWNED = [table for table in metadata.sorted_tables if "owner" in table.c]


def hand_over(guest: Visitor, person: Visitor) -> None:
    """Nothing of the person's is overwritten: what would clash with it stays the guest's."""
    with transaction() as connection:
        owners = (sa.select(table.c.owner).where(table.c.owner == guest.id) for table in _OWNED)
        if not any(connection.scalar(query.limit(1)) for query in owners):
            return
    with transaction(write=True) as connection:
        require_space(connection, person, used_bytes(connection, guest.id))
        for table in _OWNED:
            free = (table.c.owner == guest.id) & ~_is_taken(table, person)
            connection.execute(table.update().where(free).values(owner=person.id, **_kept(table)))


def _is_taken(table: sa.Table, person: Visitor) -> sa.ColumnElement[bool]:
    theirs = table.alias()
    same = [theirs.c[key.name] == key for key in table.primary_key if key.name != "owner"]
    return sa.exists().where(theirs.c.owner == person.id, *same)


def _kept(table: sa.Table) -> dict[str, object]:
    """Only a guest's work lapses by itself. A link's expiry, and a deletion, still stand."""
    if table is scenarios or "expires_at" not in table.c:
        return {}
    is_deleted = "deleted" in table.c
    return {"expires_at": sa.case((table.c.deleted, table.c.expires_at)) if is_deleted else None}

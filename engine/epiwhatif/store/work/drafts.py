"""What pages keep for a visitor apart from any analysis, so that a reload loses nothing."""

import time
from typing import Any

import sqlalchemy as sa

from epiwhatif.store.archive import pack, unpack
from epiwhatif.store.database import scalar, transaction
from epiwhatif.store.people.space import DAY_SECONDS, require_space
from epiwhatif.store.people.visitors import Visitor
from epiwhatif.store.tables import drafts

GUEST_DRAFT_DAYS = 30


def save_draft(visitor: Visitor, name: str, value: object) -> None:
    """None forgets the draft."""
    content = pack("draft", value)
    expires_at = expiry_for(visitor)
    row = {"owner": visitor.id, "name": name, "expires_at": expires_at, "size": len(content)}
    with transaction(write=True) as connection:
        connection.execute(drafts.delete().where(_is(visitor, name)))
        if value is not None:
            require_space(connection, visitor, len(content))
            connection.execute(drafts.insert(), {**row, "content": content})


def load_draft(visitor: Visitor, name: str) -> Any:
    content = scalar(sa.select(drafts.c.content).where(_is(visitor, name)))
    return None if content is None else unpack("draft", content)


def expiry_for(visitor: Visitor) -> float | None:
    """When work that is changed now lapses. Only a guest's does."""
    return time.time() + GUEST_DRAFT_DAYS * DAY_SECONDS if visitor.role == "guest" else None


def _is(visitor: Visitor, name: str) -> sa.ColumnElement[bool]:
    return (drafts.c.owner == visitor.id) & (drafts.c.name == name)

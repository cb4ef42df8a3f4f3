"""Saved scenarios. Whoever knows an id may read one, until its link expires.

Only its owner may list it, remove it, or read it after that.
"""

import datetime as dt
import re
import secrets
import time
from dataclasses import dataclass

import sqlalchemy as sa

from epiwhatif.core.errors import InputError
from epiwhatif.core.given import is_number
from epiwhatif.core.outlook import Outlook
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.report.documents.saved import SavedScenario, as_scenario
from epiwhatif.store.archive import pack, unpack
from epiwhatif.store.database import fetch, remove, scalar, transaction
from epiwhatif.store.people.space import DAY_SECONDS, require_space
from epiwhatif.store.people.visitors import GUEST_PREFIX, OWNER, Visitor
from epiwhatif.store.tables import scenarios, unexpired

MAX_EXPIRY_DAYS = 36_500
# One message for every cause, so that it gives nothing away.
NO_SUCH_LINK = (
    "There is no scenario at this link. It may be mistyped, expired or deleted. "
    "Ask whoever sent it for a new one."
)


@dataclass(frozen=True)
class Entry:
    """A line in the list of saved scenarios. Times are in UTC."""

    id: str
    title: str
    saved: dt.datetime
    expires: dt.datetime | None
    size_bytes: int

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires.timestamp() <= time.time()


def save_scenario(
    outlook: Outlook | SavedScenario,
    title: str | None = None,
    whatifs: Comparison | None = None,
    expires_in_days: float | None = None,
    *,
    visitor: Visitor = OWNER,
) -> str:
    """Keep a scenario in the store, under a link.

    Parameters
    ----------
    outlook
        From `forecast`, or a scenario that was loaded.
    title
        By default, one made from what is counted, where and until when.
    whatifs
        From `compare`, on the same fit.
    expires_in_days
        When its link closes.
    visitor
        Whose scenarios these are. By default the owner's.

    Returns
    -------
    str
        Its id, once it is safely on disk. Its link is /?scenario=ID.
    """
    scenario, expires_at = as_scenario(outlook, title, whatifs), _expiry(expires_in_days)
    content, scenario_id = pack("scenario", scenario), secrets.token_hex(16)
    with transaction(write=True) as connection:
        require_space(connection, visitor, len(content))
        connection.execute(
            scenarios.insert(),
            {
                "id": scenario_id,
                "owner": visitor.id,
                "title": scenario.title,
                "created_at": time.time(),
                "expires_at": expires_at,
                "size": len(content),
                "content": content,
            },
        )
    return scenario_id


def load_scenario(scenario_id: str, *, visitor: Visitor | None = None) -> SavedScenario:
    """Open a scenario exactly as it was saved. Nothing is fitted or simulated again.

    Parameters
    ----------
    scenario_id
        From `save_scenario`.
    visitor
        An expired link is refused, unless this visitor saved it.

    Returns
    -------
    SavedScenario
        With its outlook and what-ifs.
    """
    query = sa.select(scenarios.c.content).where(_opens(scenario_id, visitor))
    content = scalar(query)
    if content is None:
        raise InputError(NO_SUCH_LINK)
    scenario: SavedScenario = unpack("scenario", content)
    return scenario


def is_saved(scenario_id: str, visitor: Visitor | None = None) -> bool:
    """Whether `load_scenario` would find it."""
    query = sa.select(scenarios.c.id).where(_opens(scenario_id, visitor))
    return bool(scalar(query))


def list_scenarios(*, visitor: Visitor = OWNER) -> list[Entry]:
    """List the saved scenarios.

    Parameters
    ----------
    visitor
        Whose scenarios these are. By default the owner's.

    Returns
    -------
    list of Entry
        Their ids, titles, dates and sizes, newest first.
    """
    columns = scenarios.c["id", "title", "created_at", "expires_at", "size"]
    query = sa.select(*columns).where(scenarios.c.owner == visitor.id)
    rows = fetch(query.order_by(scenarios.c.created_at.desc()))
    return [
        Entry(id_, title, _utc(made), expiry and _utc(expiry), size)
        for id_, title, made, expiry, size in rows
    ]


def delete_scenario(scenario_id: str, *, visitor: Visitor = OWNER) -> None:
    """Delete a scenario, which closes its link.

    Parameters
    ----------
    scenario_id
        From `save_scenario`.
    visitor
        Whose scenarios these are. By default the owner's.
    """
    _change(scenarios.delete(), scenario_id, visitor)


def expire_scenario(scenario_id: str, days: float | None, *, visitor: Visitor = OWNER) -> None:
    """Set when a scenario's link closes. This also reopens a closed link.

    Parameters
    ----------
    scenario_id
        From `save_scenario`.
    days
        From now. With None, it never closes.
    visitor
        Whose scenarios these are. By default the owner's.
    """
    _change(scenarios.update().values(expires_at=_expiry(days)), scenario_id, visitor)


def clear_guests(days: float) -> int:
    """For the operator: delete guests' scenarios older than this, and say how many."""
    is_old = scenarios.c.created_at < time.time() - days * DAY_SECONDS
    return remove(scenarios.delete().where(is_old, scenarios.c.owner.startswith(GUEST_PREFIX)))


def _change(statement: sa.Delete | sa.Update, scenario_id: str, visitor: Visitor) -> None:
    if not remove(statement.where(_is(scenario_id), scenarios.c.owner == visitor.id)):
        raise InputError(NO_SUCH_LINK)


def _is(scenario_id: str) -> sa.ColumnElement[bool]:
    if not (isinstance(scenario_id, str) and re.fullmatch("[0-9a-f]{32}", scenario_id)):
        return sa.false()
    return scenarios.c.id == scenario_id


def _opens(scenario_id: str, visitor: Visitor | None) -> sa.ColumnElement[bool]:
    is_open = unexpired(scenarios)
    return _is(scenario_id) & (is_open | (scenarios.c.owner == visitor.id) if visitor else is_open)


def _expiry(days: float | None) -> float | None:
    if days is None:
        return None
    if not (is_number(days) and 0 < days <= MAX_EXPIRY_DAYS):
        raise InputError(f"An expiry is above 0 and up to {MAX_EXPIRY_DAYS:,} days, got {days!r}.")
    return time.time() + float(days) * DAY_SECONDS


def _utc(seconds: float) -> dt.datetime:
    return dt.datetime.fromtimestamp(seconds, dt.UTC)

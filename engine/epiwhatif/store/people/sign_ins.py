"""Who is signed in. A browser holds a random key, and the store only its hash."""

import secrets
import time
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from epiwhatif.store.database import remove, scalar, transaction
from epiwhatif.store.hosting import SIGN_IN_SECONDS, Hosting, derived_secret
from epiwhatif.store.people.visitors import CLAIMS
from epiwhatif.store.tables import sign_ins


def begin_sign_in(claims: Mapping[str, Any], id_token: str) -> str:
    """Returns the browser's key. The provider wants `id_token` back when the person signs out."""
    key = secrets.token_hex(24)
    row = {
        "key_hash": _hash(key),
        "claims": {name: claims[name] for name in CLAIMS if name in claims},
        "id_token": id_token,
        "expires_at": time.time() + SIGN_IN_SECONDS,
    }
    with transaction(write=True) as connection:
        connection.execute(sign_ins.insert(), row)
    return key


def claims_of(key: str) -> dict[str, Any] | None:
    return scalar(sa.select(sign_ins.c.claims).where(_is(key)))


def end_sign_in(key: str) -> str | None:
    """Returns its ID token."""
    id_token: str | None = scalar(sa.select(sign_ins.c.id_token).where(_is(key)))
    remove(sign_ins.delete().where(_is(key)))
    return id_token


def _is(key: str) -> sa.ColumnElement[bool]:
    return (sign_ins.c.key_hash == _hash(key)) & (sign_ins.c.expires_at > time.time())


def _hash(key: str) -> str:
    """A new owner's token, or another provider, ends every sign-in."""
    return derived_secret(f"sign-in {Hosting.from_environment().oidc_issuer} {key}")

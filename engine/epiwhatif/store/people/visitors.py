"""Whose work is whose."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from epiwhatif.store.hosting import Hosting

GUEST_PREFIX = "guest:"
_OF_ENTRA = ("tid", "idp", "upn", "preferred_username", "xms_edov")
CLAIMS = ("iss", "sub", "name", "email", "email_verified", *_OF_ENTRA)
"""All that is kept of what a provider says."""


@dataclass(frozen=True)
class Visitor:
    """Work is filed under `id`. Only an owner may use the hospital pages."""

    id: str
    role: Literal["owner", "member", "guest"]
    name: str = ""

    @property
    def is_owner(self) -> bool:
        return self.role == "owner"


OWNER = Visitor("owner", "owner", "Owner")
"""The holder of the launcher's token, and whoever uses the command or the API."""


def guest(key: str) -> Visitor:
    """The store holds only a hash of the key, so a backup lets nobody pose as a guest."""
    return Visitor(GUEST_PREFIX + _hash(key), "guest", "Guest")


def signed_in(claims: Mapping[str, object], hosting: Hosting) -> Visitor | None:
    """The person that an OIDC provider vouches for, or None if the operator does not admit them."""
    names = {f"sub:{claims['sub']}"}
    for address in verified_addresses(claims, hosting):
        names |= {address, "@" + address.rpartition("@")[2]}
    is_owner = _listed(names, hosting.owners)
    if hosting.allowed_users and not (is_owner or _listed(names, hosting.allowed_users)):
        return None
    # An e-mail address can pass to somebody else; issuer and subject cannot.
    identity = "user:" + _hash(f"{claims['iss']} {claims['sub']}")
    return Visitor(identity, "owner" if is_owner else "member", name_in(claims))


def name_in(claims: Mapping[str, object]) -> str:
    return str(next(filter(None, map(claims.get, ("email", "preferred_username", "name", "sub")))))


def verified_addresses(claims: Mapping[str, object], hosting: Hosting) -> list[str]:
    """Those that the person could not simply have typed into their own profile."""
    verified = claims.get("email_verified", claims.get("xms_edov", hosting.oidc_trust_email))
    addresses = [claims.get("email")] if str(verified).lower() in ("true", "1") else []
    # Entra checks no e-mail address. But a tenant's own members sign in under names that its
    # administrators give, in domains that it has proved. Any other tenant could claim anything.
    is_named_tenant = claims.get("tid") in hosting.oidc_issuer.lower().split("/")[3:]
    if is_named_tenant and claims.get("idp", claims["iss"]) == claims["iss"]:
        addresses.append(claims.get("upn") or claims.get("preferred_username"))
    texts = [address.lower() for address in addresses if isinstance(address, str)]
    return [text for text in texts if "@" in text and ":" not in text and "#ext#" not in text]


def _listed(names: set[str], people: Iterable[str]) -> bool:
    """Entries are an address, an @domain, or sub:SUBJECT."""
    return any((entry if entry.startswith("sub:") else entry.lower()) in names for entry in people)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:40]

"""Who is visiting, and what they may do. The address that a request comes from plays no part."""

import json
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, ParamSpec, TypeVar

import streamlit as st

from epiwhatif.core.errors import InputError
from epiwhatif.store.hosting import Hosting
from epiwhatif.store.people.compute import ComputeLedger
from epiwhatif.store.people.visitors import OWNER, Visitor, guest, signed_in
from epiwhatif.ui.shell.cookies import browser_key, holds_token

P = ParamSpec("P")
T = TypeVar("T")
_CONDITIONS = "access.conditions"


@dataclass(frozen=True)
class SignIn:
    claims: dict[str, Any] = field(default_factory=dict)
    """What the provider said of the visitor. Empty unless they are signed in."""
    problem: str = ""
    """Why the store could not say."""


def sign_in() -> SignIn:
    """As `SignedInTabs` found it. Without a provider that does not run, and nothing is trusted."""
    found = Hosting.from_environment().oidc_issuer and st.user.get("sign_in")
    return SignIn(**json.loads(str(found))) if found else SignIn()


def current_visitor() -> Visitor:
    has_token, claims = holds_token(st.context.cookies), sign_in().claims
    if claims and (person := signed_in(claims, Hosting.from_environment())):
        return replace(person, role="owner") if has_token else person
    return OWNER if has_token else as_guest()


def as_guest() -> Visitor:
    """A browser that refuses cookies still works, until it reloads."""
    key = browser_key(st.context.cookies)
    return guest(key or st.session_state.setdefault("access.key", secrets.token_hex(24)))


def computing() -> AbstractContextManager[None]:
    """Wrap slow work in this. It raises InputError when the visitor's allowance is spent."""
    return _ledger(Hosting.from_environment()).turn(current_visitor())


def metered(make: Callable[P, T]) -> Callable[P, T]:
    """As `computing`, for a download or a preview, made later and outside the page's run."""
    ledger, visitor = _ledger(Hosting.from_environment()), current_visitor()

    def run(*arguments: P.args, **keywords: P.kwargs) -> T:
        with ledger.turn(visitor):
            return make(*arguments, **keywords)

    return guarded(run)


def begin_run() -> None:
    st.session_state[_CONDITIONS] = []


def download_only_while(exists: Callable[[], bool]) -> None:
    """For the rest of this run's downloads. A tab stays open after what it shows has gone."""
    st.session_state.setdefault(_CONDITIONS, []).append(exists)


def guarded(make: Callable[P, T]) -> Callable[P, T]:
    conditions = list(st.session_state.get(_CONDITIONS, ()))

    def run(*arguments: P.args, **keywords: P.kwargs) -> T:
        if not all(holds() for holds in conditions):
            raise InputError("This has been deleted, or its link has expired.")
        return make(*arguments, **keywords)

    return run


@cache
def _ledger(hosting: Hosting) -> ComputeLedger:
    return ComputeLedger(hosting)


def require_owner() -> Visitor:
    """Ends the page for anybody but an owner."""
    visitor = current_visitor()
    if not visitor.is_owner:
        st.info(
            "This page is for the owner of this installation. If that is you, open the address "
            "with the token that epiwhatif printed when it started.",
            icon=":material/lock:",
        )
        st.stop()
    return visitor

import stat
import threading
from types import SimpleNamespace

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient

from epiwhatif import InputError
from epiwhatif.store.hosting import Hosting, owner_token
from epiwhatif.store.people import compute
from epiwhatif.store.people.compute import ComputeLedger
from epiwhatif.store.people.visitors import OWNER, guest, signed_in
from epiwhatif.ui.shell.cookies import KEY_COOKIE, IdentityCookies, holds_token, one_time_token

PROVIDER = {
    "public_url": "https://forecasts.example.org",
    "oidc_issuer": "https://id.example.org",
    "oidc_client_id": "epiwhatif",
    "oidc_client_secret": "secret",
}


def client():
    """A browser, in this process, for an app that only says who it takes the visitor for."""

    async def who(socket):
        await socket.accept()
        await socket.send_text("owner" if holds_token(socket.cookies) else "guest")

    routes = [Route("/{page:path}", lambda _: HTMLResponse("")), WebSocketRoute("/who", who)]
    return TestClient(IdentityCookies(Starlette(routes=routes)), client=("127.0.0.1", 50000))


def role(browser, **headers):
    with browser.websocket_connect("/who", headers=headers) as socket:
        return socket.receive_text()


def test_only_the_token_makes_an_owner():
    browser = client()
    for wrong in ("", "é", owner_token()[:-1]):
        assert "not the owner&#x27;s token" in browser.get("/", params={"token": wrong}).text
        assert role(browser, **{"x-forwarded-for": "127.0.0.1"}) == "guest"
    page = browser.get("/saved", params={"token": owner_token(), "scenario": "abc"})
    assert role(browser) == "owner"
    assert str(page.url) == "http://testserver/saved?scenario=abc"
    cookie = page.history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie and owner_token() not in cookie


def test_the_token_given_to_the_browser_at_launch_works_once():
    first, second, ticket = client(), client(), one_time_token()
    for browser in (first, second):
        browser.get("/", params={"token": ticket})
    assert (role(first), role(second)) == ("owner", "guest")


def test_each_browser_keeps_its_own_key():
    one, other = client(), client()
    key = one.get("/").cookies[KEY_COOKIE]
    assert one.get("/whatif").cookies[KEY_COOKIE] == key != other.get("/").cookies[KEY_COOKIE]
    assert key not in guest(key).id
    assert "Secure" in one.get("/", headers={"x-forwarded-proto": "https"}).headers["set-cookie"]


def test_the_token_is_private_and_cannot_be_weak(home, monkeypatch):
    assert owner_token() == (home / "token").read_text()
    assert stat.S_IMODE((home / "token").stat().st_mode) == 0o600
    monkeypatch.setenv("EPIWHATIF_TOKEN", "password")
    with pytest.raises(InputError, match="at least 32"):
        owner_token()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OIDC_ISSUER", "https://id.example.org"),
        ("ALLOWED_USERS", "@example.org"),
        ("ALLOW_GUESTS", "never"),
        ("PUBLIC_URL", "example.org"),
        ("GUESTS_STORAGE_MB", "1 GB"),
    ],
)
def test_a_half_made_set_up_does_not_start(monkeypatch, command, name, value):
    monkeypatch.setenv(f"EPIWHATIF_{name}", value)
    status, _, error = command("serve")
    assert status == 2 and "EPIWHATIF_" in error


def test_with_a_provider_guests_and_links_need_sign_in_by_default(monkeypatch):
    for name, value in PROVIDER.items():
        monkeypatch.setenv(f"EPIWHATIF_{name.upper()}", value)
    hosting = Hosting.from_environment()
    assert not hosting.allow_guests and not hosting.public_links


@pytest.mark.parametrize(
    ("email", "verified", "subject", "expected"),
    [
        ("Ana@Health.example", True, "1", "member"),
        ("lead@clinic.example", True, "1", "owner"),
        ("ana@health.example", False, "1", None),
        ("ana@health.example", None, "1", None),
        ("ana@nothealth.example", True, "1", None),
        ("ana@health.example.net", True, "1", None),
        ("sub:42", True, "1", None),
        (None, None, "42", "member"),
    ],
)
def test_the_operator_limits_who_signs_in(email, verified, subject, expected):
    hosting = Hosting(
        **PROVIDER, allowed_users=("@health.example", "sub:42"), owners=("lead@clinic.example",)
    )
    claims = {"iss": "x", "sub": subject, "email": email, "email_verified": verified}
    person = signed_in(claims, hosting)
    assert (person and person.role) == expected


def test_work_follows_the_subject_and_not_the_address():
    def identity(issuer, subject, email):
        return signed_in({"iss": issuer, "sub": subject, "email": email}, Hosting()).id

    assert identity("x", "1", "a@b") == identity("x", "1", "new@b")
    assert (
        len({identity("x", "1", "a@b"), identity("x", "2", "a@b"), identity("y", "1", "a@b")}) == 3
    )


def test_computing_is_bounded_for_one_guest_and_for_all(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(compute, "time", clock)
    ledger = ComputeLedger(Hosting(visitor_compute_seconds=10, guests_compute_seconds=25))

    def spend(visitor):
        with ledger.turn(visitor), ledger.turn(visitor):
            clock.now += 10

    spend(guest("a"))
    with pytest.raises(InputError, match="You have used"):
        spend(guest("a"))
    spend(guest("b"))
    spend(guest("c"))
    with pytest.raises(InputError, match="Guests have used"):
        spend(guest("new"))
    spend(OWNER)
    clock.now += 3601
    spend(guest("a"))


def test_guests_take_turns(monkeypatch):
    monkeypatch.setattr(compute, "WAIT_SECONDS", 0)
    ledger, together = ComputeLedger(Hosting()), threading.Barrier(compute.TASKS_AT_ONCE + 1)

    def hold(key):
        with ledger.turn(guest(key)):
            together.wait()
            together.wait()

    threads = [threading.Thread(target=hold, args=[str(k)]) for k in range(compute.TASKS_AT_ONCE)]
    for thread in threads:
        thread.start()
    together.wait()
    try:
        with pytest.raises(InputError, match="busy"), ledger.turn(guest("late")):
            pass
    finally:
        together.wait()
    for thread in threads:
        thread.join()
    with ledger.turn(guest("late")):
        pass

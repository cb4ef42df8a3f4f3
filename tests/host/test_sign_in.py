"""The app's own layers around a stand-in for Streamlit, with a mock provider on loopback."""

import json
import re
import tempfile

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from epiwhatif.store.hosting import Hosting, owner_token
from epiwhatif.store.people.visitors import OWNER, guest, signed_in
from epiwhatif.store.work.drafts import load_draft, save_draft
from epiwhatif.ui.shell import signed_in_tabs
from epiwhatif.ui.shell.cookies import KEY_COOKIE
from epiwhatif.ui.shell.memory import UPLOADS
from epiwhatif.ui.shell.server import middleware
from tests.browser import free_port
from tests.oidc_provider import TENANT

HOME = "https://testserver/flu/"
TAB = "wss://testserver/tab"


async def tab(socket):
    """Says what Streamlit would be told, and then answers each click."""
    await socket.accept()
    await socket.send_json(dict(socket.headers))
    async for click in socket.iter_text():
        await socket.send_text(click)


async def page(request):
    async with request.form() as form:
        return HTMLResponse(" ".join(str(file.size) for file in form.values()))


@pytest.fixture
def browser_of(issuer, monkeypatch):
    def make(provider=issuer, **settings):
        settings |= {"PUBLIC_URL": HOME, "OIDC_ISSUER": provider, "OIDC_CLIENT_ID": "epiwhatif"}
        for name, value in (settings | {"OIDC_CLIENT_SECRET": "secret"}).items():
            monkeypatch.setenv(f"EPIWHATIF_{name}", value)
        routes = [Route("/{page:path}", page, methods=["GET", "PUT"]), WebSocketRoute("/tab", tab)]
        return TestClient(Starlette(routes=routes, middleware=middleware()), base_url=HOME)

    return make


def way_back(browser, email, page=""):
    form = browser.get("sign-in", params={"next": page}, follow_redirects=False).headers["location"]
    return httpx.post(form, data={"email": email}, trust_env=False).headers["location"]


def sign_in(browser, email="ana@health.example", page=""):
    return browser.get(way_back(browser, email, page))


def told(browser, **headers):
    with browser.websocket_connect(TAB, headers=headers) as socket:
        return json.loads(socket.receive_json().get(signed_in_tabs.HEADER, "{}"))


def person(browser):
    claims = told(browser).get("claims")
    return claims and signed_in(claims, Hosting.from_environment())


@pytest.mark.parametrize("asked", ["saved?scenario=abc", "/elsewhere.example", ""])
def test_a_sign_in_comes_back_to_its_page_with_one_short_cookie(browser_of, asked):
    browser = browser_of()
    reply = sign_in(browser, page=asked).history[0]
    assert reply.headers["location"] == HOME + asked
    assert sum(len(name + value) for name, value in reply.headers.multi_items()) < 1000
    assert all("secure" in cookie.lower() for cookie in reply.headers.get_list("set-cookie"))
    assert person(browser).name == "ana@health.example" and "groups" not in told(browser)["claims"]


@pytest.mark.parametrize(
    ("provider", "email", "is_admitted"),
    [
        ("/okta", "ana@health.example", True),
        ("/okta", "unverified@health.example", False),
        (f"/{TENANT}/v2.0", "ana@health.example", True),
        (f"/{TENANT}/v2.0", "eve@elsewhere.example", False),
    ],
)
def test_allow_lists_work_on_okta_and_entra(browser_of, issuer, provider, email, is_admitted):
    browser = browser_of(issuer + provider, ALLOWED_USERS="@health.example")
    sign_in(browser, email)
    assert told(browser)["claims"]["email"] == email
    assert bool(person(browser)) == is_admitted


@pytest.mark.parametrize(
    ("claims", "is_admitted"),
    [
        ({"email": "ana@health.example", "preferred_username": "eve@tenant.example"}, False),
        ({"email": "ana@health.example", "xms_edov": True}, True),
        ({"preferred_username": "ana@health.example", "idp": "another tenant"}, False),
        ({"preferred_username": "ana@health.example", "tid": "another tenant"}, False),
        ({"upn": "eve_elsewhere.example#EXT#@health.example"}, False),
    ],
)
def test_entra_vouches_only_for_its_tenants_own_names(browser_of, issuer, claims, is_admitted):
    browser_of(entra := f"{issuer}/{TENANT}/v2.0", ALLOWED_USERS="@health.example")
    claims = {"iss": entra, "sub": "1", "tid": TENANT} | claims
    assert bool(signed_in(claims, Hosting.from_environment())) == is_admitted


def test_signing_out_ends_open_tabs_and_the_old_cookie(browser_of, issuer, monkeypatch):
    browser, other_computer = browser_of(), browser_of()
    for each in (browser, other_computer):
        sign_in(each)
    old_cookies = httpx.Cookies(browser.cookies)
    with browser.websocket_connect(TAB) as clicking:
        clicking.receive_json()
        clicking.send_text("list")
        assert clicking.receive_text() == "list"
        monkeypatch.setattr(signed_in_tabs, "_CHECK_SECONDS", 0.05)
        with browser.websocket_connect(TAB) as idle:
            idle.receive_json()
            assert f"{issuer}/end_session_endpoint?id_token_hint=" in browser.post("sign-out").text
            clicking.send_text("delete")
            for socket in (clicking, idle):
                with pytest.raises(WebSocketDisconnect):
                    socket.receive_text()
    browser.cookies = old_cookies
    assert not person(browser) and person(other_computer)


def test_only_the_store_says_who_is_signed_in(browser_of):
    claimed = {signed_in_tabs.HEADER: json.dumps({"claims": {"iss": "x", "sub": "ana"}})}
    assert told(browser_of(), **claimed) == {}


def test_an_outage_stops_no_open_tab_and_makes_nobody_a_guest(browser_of, home):
    sign_in(browser := browser_of())
    with browser.websocket_connect(TAB) as socket:
        socket.receive_json()
        (home / "epiwhatif.db").rename(home / "away")
        socket.send_text("click")
        assert socket.receive_text() == "click"
    assert "deleted or moved" in told(browser)["problem"]


def test_a_failed_sign_in_says_why(browser_of):
    def cause(reply):
        assert reply.status_code == 400 and "The sign-in failed" in reply.text
        return reply.text

    browser = browser_of()
    assert "was cancelled" in cause(sign_in(browser, email=""))
    assert "another browser" in cause(browser_of().get(way_back(browser, "ana@health.example")))
    made_up = {"error": "call_us", "error_description": "Call 555"}
    assert not re.search("call_us|555", cause(browser.get("oauth2callback", params=made_up)))
    assert not person(browser)
    absent = browser_of(f"http://127.0.0.1:{free_port()}")
    assert "could not be reached" in cause(absent.get("sign-in"))


@pytest.mark.parametrize("way", ["provider", "token", "refused"])
def test_a_guests_work_follows_them_only_if_they_are_let_in(browser_of, way):
    browser = browser_of(ALLOWED_USERS="ana@health.example")
    visitor = guest(browser.get("").cookies[KEY_COOKIE])
    save_draft(visitor, "places", "counts")
    UPLOADS.put(visitor.id, "file", None, "rows")
    if way == "token":
        browser.get("", params={"token": owner_token()})
    else:
        sign_in(browser, "ana@health.example" if way == "provider" else "eve@health.example")
    holder = {"provider": person(browser), "token": OWNER, "refused": visitor}[way]
    assert load_draft(holder, "places") == "counts"
    assert UPLOADS.remember(holder.id, "file", None, lambda: None) == "rows"
    assert (load_draft(visitor, "places") is None) == (way != "refused")


def test_work_that_does_not_fit_stays_behind_and_says_so(browser_of, monkeypatch):
    browser = browser_of()
    save_draft(visitor := guest(browser.get("").cookies[KEY_COOKIE]), "places", "counts")
    monkeypatch.setenv("EPIWHATIF_VISITOR_STORAGE_MB", "0")
    assert "stayed behind" in sign_in(browser).text
    assert person(browser) and load_draft(visitor, "places") == "counts"


def test_streamlit_is_never_left_to_judge_an_origin(browser_of):
    """It would ask an outside service for this computer's address."""
    browser = browser_of()
    for origin in ("https://testserver:8888", "https://elsewhere.example", "null"):
        with pytest.raises(WebSocketDisconnect):
            told(browser, origin=origin)
    behind_a_proxy = {"origin": "https://testserver", "host": "127.0.0.1:8501"}
    with browser.websocket_connect(TAB, headers=behind_a_proxy) as socket:
        assert "origin" not in socket.receive_json()


def test_a_large_upload_never_reaches_the_disk(browser_of, monkeypatch):
    browser = browser_of()
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("It was spooled."))
    assert browser.put("upload", files={"file": bytes(5_000_000)}).text == "5000000"

"""The cookies that identify a browser: a guest's key, and proof of the owner's token."""

import hmac
import secrets
from collections.abc import Mapping
from urllib.parse import urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from epiwhatif.core.errors import InputError
from epiwhatif.store.hosting import Hosting, derived_secret, owner_token
from epiwhatif.store.people.visitors import OWNER, Visitor, guest
from epiwhatif.ui.shell.plain_page import plain_page

KEY_COOKIE = "epiwhatif-key"
_COOKIE_SECONDS = 400 * 24 * 3600  # The longest that browsers allow.
_PAGE_HEADERS = {
    # A link's id is its secret, so it must not travel to other sites.
    "Referrer-Policy": "same-origin",
    "X-Frame-Options": "SAMEORIGIN",
    "Cache-Control": "private, no-cache",
}
_WRONG_TOKEN = (
    "It may have been cut short in copying, or replaced since. Open the whole address that "
    "epiwhatif printed after “Yours” when it last started."
)
_tickets: set[str] = set()


def one_time_token() -> str:
    """For the browser's command line, which other users of the computer can read."""
    _tickets.add(ticket := secrets.token_hex(24))
    return ticket


def holds_token(cookies: Mapping[str, str]) -> bool:
    return _same(cookies.get(cookie_name("owner"), ""), derived_secret("owner cookie"))


def browser_key(cookies: Mapping[str, str]) -> str | None:
    key = cookies.get(KEY_COOKIE, "")
    return key if len(key) == 48 and key.isascii() and key.isalnum() else None


def cookie_name(purpose: str) -> str:
    # Cookies ignore ports, so two installations on one computer need different names.
    return f"epiwhatif-{purpose}-{derived_secret('cookie name')[:8]}"


def set_cookie(
    headers: MutableHeaders,
    request: HTTPConnection,
    name: str,
    value: str,
    seconds: int = _COOKIE_SECONDS,
) -> None:
    public = urlsplit(Hosting.from_environment().public_url)
    schemes = (public.scheme, request.url.scheme, request.headers.get("x-forwarded-proto"))
    attributes = "Path=/; HttpOnly; SameSite=Lax" + "; Secure" * ("https" in schemes)
    headers.append("Set-Cookie", f"{name}={value}; Max-Age={seconds}; {attributes}")


async def going_on_as(person: Visitor | None, request: HTTPConnection, address: str) -> Response:
    """The way on to `address`, with what this browser did as a guest now the person's."""
    if person and (key := browser_key(request.cookies)):
        try:
            await run_in_threadpool(_take_along, guest(key), person)
        except InputError as error:
            text = f"{error} That work is still there for this browser, when it is a guest again."
            return plain_page(200, "Your work as a guest stayed behind", text, "Go on", address)
    return RedirectResponse(address, status_code=303)


def _take_along(visitor: Visitor, person: Visitor) -> None:
    from epiwhatif.ui.shell.server import load_pages

    load_pages()
    from epiwhatif.store.people.handover import hand_over
    from epiwhatif.ui.shell.memory import RESULTS, UPLOADS

    hand_over(visitor, person)
    for memory in (RESULTS, UPLOADS):
        memory.hand_over(visitor.id, person.id)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


class IdentityCookies:
    """Gives each browser a key, and trades `?token=` for the owner's cookie."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
        elif "token" in (request := HTTPConnection(scope)).query_params:
            await (await _trade_token(request))(scope, receive, send)
        else:
            await self.app(scope, receive, _with_key(request, send))


async def _trade_token(request: HTTPConnection) -> Response:
    token = request.query_params["token"]
    rest = urlencode([item for item in request.query_params.multi_items() if item[0] != "token"])
    # A relative address holds behind any proxy, and cannot lead to another site.
    address = "./" + request.url.path.rpartition("/")[2] + f"?{rest}" * bool(rest)
    if not (_same(token, owner_token()) or token in _tickets or holds_token(request.cookies)):
        title = "This is not the owner's token"
        return plain_page(403, title, _WRONG_TOKEN, "Go on without it", address)
    _tickets.discard(token)
    newcomer = None if holds_token(request.cookies) else OWNER
    response = await going_on_as(newcomer, request, address)
    set_cookie(response.headers, request, cookie_name("owner"), derived_secret("owner cookie"))
    return response


def _with_key(request: HTTPConnection, send: Send) -> Send:
    async def send_with_key(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            if headers.get("content-type", "").startswith("text/html"):
                headers.update(_PAGE_HEADERS)
                if request.scope["method"] == "GET":  # Another site's POST comes without the key.
                    key = browser_key(request.cookies) or secrets.token_hex(24)
                    set_cookie(headers, request, KEY_COOKIE, key)
        await send(message)

    return send_with_key

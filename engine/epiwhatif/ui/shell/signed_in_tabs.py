"""Tells each tab's session who is signed in, and ends the session when they no longer are."""

import asyncio
import json
import time

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from epiwhatif.core.errors import InputError
from epiwhatif.store.hosting import Hosting
from epiwhatif.store.people.sign_ins import claims_of
from epiwhatif.ui.shell.cookies import cookie_name
from epiwhatif.ui.shell.oidc import SignInRoutes

# .streamlit/config.toml makes it `st.user.sign_in`. Streamlit resumes no session for another value.
HEADER = "x-epiwhatif-sign-in"
_CHECK_SECONDS = 5
_PAUSE_IN_AN_OUTAGE_SECONDS = 10
_COME_BACK = 1012


class SignedInTabs:
    def __init__(self, app: ASGIApp) -> None:
        self.app, self.routes = app, SignInRoutes(Hosting.from_environment())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] == "http" and scope["path"] in self.routes.paths:
            return await self.routes.app(scope, receive, send)
        key = HTTPConnection(scope).cookies.get(cookie_name("sign-in"))
        headers = MutableHeaders(scope=scope)
        del headers[HEADER]
        if scope["type"] == "websocket" and key:
            try:
                claims = await run_in_threadpool(claims_of, key)
            except InputError as error:
                headers[HEADER] = json.dumps({"problem": str(error)})
            else:
                if claims:
                    headers[HEADER] = json.dumps({"claims": claims}, sort_keys=True)
                    receive = _Watch(key, receive, send).receive
        return await self.app(scope, receive, send)


class _Watch:
    """Every click and download is a message, so none gets through once the sign-in has ended."""

    def __init__(self, key: str, receive: Receive, send: Send) -> None:
        self._key, self._receive, self._send = key, receive, send
        self._paused_until = 0.0

    async def receive(self) -> Message:
        coming = asyncio.ensure_future(self._receive())
        try:
            while True:
                await asyncio.wait([coming], timeout=_CHECK_SECONDS)
                has_ended = await self._has_ended()
                if coming.done() and not (has_ended and _is_from_the_page(coming.result())):
                    return coming.result()
                if has_ended:
                    await self._send({"type": "websocket.close", "code": _COME_BACK})
                    return {"type": "websocket.disconnect", "code": _COME_BACK}
        finally:
            coming.cancel()

    async def _has_ended(self) -> bool:
        """A store that is down must not stop the work, nor slow every click."""
        if time.monotonic() < self._paused_until:
            return False
        try:
            return await run_in_threadpool(claims_of, self._key) is None
        except InputError:
            self._paused_until = time.monotonic() + _PAUSE_IN_AN_OUTAGE_SECONDS
            return False


def _is_from_the_page(message: Message) -> bool:
    return bool(message["type"] == "websocket.receive")

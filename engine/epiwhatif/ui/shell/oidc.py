"""The trip to an OpenID Connect provider and back.

`st.login` keeps the whole sign-in in cookies, which nothing can revoke and which a token with many
groups makes too long for a proxy. Here a cookie holds only the key to a row in the store.
"""

import logging
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from authlib.integrations.starlette_client import OAuth
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from epiwhatif.core.errors import InputError
from epiwhatif.store.hosting import SIGN_IN_SECONDS, Hosting, derived_secret
from epiwhatif.store.people.sign_ins import begin_sign_in, end_sign_in
from epiwhatif.store.people.visitors import signed_in
from epiwhatif.ui.shell.cookies import cookie_name, going_on_as, set_cookie
from epiwhatif.ui.shell.plain_page import plain_page

_TRIP_SECONDS = 3600
_LONGEST_ADDRESS = 500
_ASK = "Ask whoever runs this server"
_CAUSES = {
    "access_denied": "The sign-in was cancelled, or your account has not been given this app.",
    "mismatching_state": "It took too long, or began in another browser or at another address. "
    "This browser must also accept cookies.",
    "mismatching_issuer": f"EPIWHATIF_OIDC_ISSUER is not the provider's name for itself. {_ASK}.",
    "invalid_client": f"The provider refused this app's client id or secret. {_ASK}.",
    "invalid_grant": "The provider's answer had expired, or had been used already.",
}
_log = logging.getLogger(__name__)


class SignInRoutes:
    def __init__(self, hosting: Hosting) -> None:
        self._hosting, self._home = hosting, f"{hosting.public_url}/"
        self._callback = f"{self._home}oauth2callback"
        self._provider = OAuth().register(
            "provider",
            client_id=hosting.oidc_client_id,
            client_secret=hosting.oidc_client_secret,
            server_metadata_url=f"{hosting.oidc_issuer}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256"},
        )
        _, _, base, _, _ = address = urlsplit(self._home)
        routes = [
            Route(f"{base}sign-in", self._sign_in),
            Route(f"{base}oauth2callback", self._come_back),
            # Another site's POST carries no cookie, so it can sign nobody out.
            Route(f"{base}sign-out", self._sign_out, methods=["POST"]),
        ]
        trip = Middleware(
            SessionMiddleware,
            secret_key=derived_secret("trip to the provider"),
            session_cookie=cookie_name("trip"),
            max_age=_TRIP_SECONDS,
            https_only=address.scheme == "https",
        )
        self.paths = {route.path for route in routes}
        self.app = Starlette(routes=routes, middleware=[trip])

    async def _sign_in(self, request: Request) -> Response:
        """`next` is the page to come back to, below the public address."""
        request.session["next"] = request.query_params.get("next", "")[:_LONGEST_ADDRESS]
        try:
            response: Response = await self._provider.authorize_redirect(
                request, self._callback, prompt="select_account"
            )
        except Exception as error:
            return self._failure(request, error)
        return response

    async def _come_back(self, request: Request) -> Response:
        if not {"code", "error"} & request.query_params.keys():  # From signing out.
            return RedirectResponse(self._home, 303)
        try:
            claims, id_token = await self._claims(request)
            key = await run_in_threadpool(begin_sign_in, claims, id_token)
        except Exception as error:
            return self._failure(request, error)
        address = self._home + request.session.pop("next", "")
        response = await going_on_as(signed_in(claims, self._hosting), request, address)
        set_cookie(response.headers, request, cookie_name("sign-in"), key, SIGN_IN_SECONDS)
        return response

    async def _claims(self, request: Request) -> tuple[dict[str, Any], str]:
        metadata = await self._provider.load_server_metadata()
        token = await self._provider.authorize_access_token(request)
        claims = dict(token["userinfo"])
        # Okta says whether an address is verified only when asked. Entra never says.
        if "userinfo_endpoint" in metadata and not {"email_verified", "tid"} & claims.keys():
            try:
                more = await self._provider.userinfo(token=token)
            except Exception as error:
                _log.warning("The provider gave no user info: %r", error)
            else:
                if "email_verified" in more:
                    claims |= {name: more.get(name) for name in ("email", "email_verified")}
        return claims, token["id_token"]

    def _failure(self, request: Request, error: Exception) -> Response:
        """The provider's own words go only to the log, since anybody can put some in an address."""
        _log.warning("A sign-in failed: %r", error)
        if isinstance(error, InputError):
            cause = str(error)
        elif code := getattr(error, "error", None):
            cause = _CAUSES.get(code, f"The provider's answer was refused. {_ASK} to read its log.")
        else:
            cause = f"The provider could not be reached, or its answer could not be read. {_ASK}."
        address = self._home + request.session.get("next", "")
        return plain_page(400, "The sign-in failed", cause, "Go back and try again", address)

    async def _sign_out(self, request: Request) -> Response:
        if not (key := request.cookies.get(cookie_name("sign-in"))):
            return RedirectResponse(self._home, 303)
        try:
            id_token = await run_in_threadpool(end_sign_in, key)
        except InputError as error:
            title = "Signed out, but tabs that are open may go on working"
            response = plain_page(503, title, f"Close them. {error}", "Go back", self._home)
        else:
            # Not a redirect: the token would make its header too long for a proxy.
            address = await self._providers_sign_out(id_token)
            response = plain_page(200, "You are signed out", "", "Go on", address, goes_on=True)
        for purpose in ("sign-in", "owner"):
            set_cookie(response.headers, request, cookie_name(purpose), "", seconds=0)
        return response

    async def _providers_sign_out(self, id_token: str | None) -> str:
        with suppress(Exception):  # Not every provider has one, and ours has already ended.
            ending = await self._provider.create_logout_url(
                self._callback, id_token, client_id=self._hosting.oidc_client_id
            )
            return str(ending["url"])
        return self._home

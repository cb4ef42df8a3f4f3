"""The gate that every page and link passes, and the visitor's line in the sidebar."""

import html
from urllib.parse import urlencode, urlsplit

import streamlit as st

from epiwhatif.report.theme import BLUE
from epiwhatif.store.hosting import Hosting
from epiwhatif.store.people.visitors import Visitor, name_in, verified_addresses
from epiwhatif.ui.shell.access import sign_in
from epiwhatif.ui.widgets.text import escape, show_error

_BUTTON = (
    f"border: 1px solid {BLUE}; border-radius: 0.5rem; padding: 0.4rem 1rem; cursor: pointer; "
    "background: none; color: inherit; font: inherit"
)


def admit(visitor: Visitor, hosting: Hosting, is_link: bool) -> None:
    """Ends the run at the gate, unless this visitor may go on."""
    if problem := sign_in().problem:  # Work done now would be a guest's, and seem lost later.
        show_error(f"Your sign-in cannot be checked. {problem} Then reload this page.")
        st.stop()
    if visitor.role != "guest" or (hosting.public_links if is_link else hosting.allow_guests):
        return
    st.title("Sign in", anchor=False)
    if sign_in().claims:
        _show_refusal(hosting)
    elif hosting.oidc_issuer:
        st.write("Sign in to open this scenario." if is_link else "Sign in to use epiwhatif.")
    else:
        st.write("Open the address with the token that epiwhatif printed when it started.")
    if hosting.oidc_issuer:
        _show_button(hosting)
    st.stop()


def show_account(visitor: Visitor, hosting: Hosting) -> None:
    with st.sidebar:
        if visitor.role == "guest":
            if sign_in().claims:
                _show_refusal(hosting)
            st.caption("You are a guest. Only this browser can find your work again.")
        elif claims := sign_in().claims:
            st.caption(f"Signed in as {escape(name_in(claims))}")
        else:
            st.caption("You are the owner of this installation.")
        if hosting.oidc_issuer:
            _show_button(hosting)


def _show_refusal(hosting: Hosting) -> None:
    claims = sign_in().claims
    unverified = " Your provider does not vouch for its e-mail address."
    st.error(
        f"This account has no access here: {escape(name_in(claims))}."
        f"{unverified * (not verified_addresses(claims, hosting))} "
        "To be let in, send this line to whoever runs this server."
    )
    st.code(f"sub:{claims['sub']}", language=None, wrap_lines=True)


# Only a page with a timer is drawn again when it reconnects, as a tab does after a sign-out.
@st.fragment(run_every="1h")
def _show_button(hosting: Hosting) -> None:
    """A form, since Streamlit's own buttons cannot leave the page and its links open a new tab."""
    if sign_in().claims:
        method, path, label = "post", "sign-out", "Sign out"
    else:
        method, path, label = "get", "sign-in", "Sign in"
    st.html(
        f'<form method="{method}" action="{html.escape(hosting.public_url)}/{path}">'
        f'<input type="hidden" name="next" value="{html.escape(_this_page(hosting))}">'
        f'<button style="{_BUTTON}">{label}</button></form>'
    )


def _this_page(hosting: Hosting) -> str:
    path = urlsplit(st.context.url or "").path.removeprefix(urlsplit(hosting.public_url).path)
    query = urlencode(st.query_params.to_dict())
    return path.lstrip("/") + f"?{query}" * bool(query)

"""The list of a visitor's saved scenarios, with what they can do to each."""

import datetime as dt

import streamlit as st

from epiwhatif.store.work.scenarios import Entry, delete_scenario, expire_scenario
from epiwhatif.ui.share.sharing import EXPIRIES, is_local, link_address
from epiwhatif.ui.shell.access import current_visitor
from epiwhatif.ui.widgets.text import escape

SHOWN = 20


def show_entries(entries: list[Entry]) -> None:
    if is_local(link_address("")):
        st.caption("These links work only on this computer. Open one to download it as a file.")
    if len(entries) > SHOWN:
        wanted = st.text_input("Find by title").casefold()
        entries = [entry for entry in entries if wanted in entry.title.casefold()]
    shown = st.session_state.get("saved.shown", SHOWN)
    for entry in entries[:shown]:
        _show_entry(entry)
    if len(entries) > shown:
        st.button(
            "Show older ones",
            on_click=st.session_state.update,
            args=[{"saved.shown": shown + SHOWN}],
        )


def _show_entry(entry: Entry) -> None:
    expiry = f"Its link expires {_when(entry.expires)}" if entry.expires else "Never expires"
    if entry.has_expired:
        expiry = "**Its link has expired**, so only you can open it. A new expiry reopens the link"
    card, address = st.container(border=True, gap="xsmall"), link_address(entry.id)
    with card.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.markdown(f"**{escape(entry.title)}**")
            st.caption(f"Saved {_when(entry.saved)}. {expiry}. {entry.size_bytes / 2**20:.1f} MB.")
        st.link_button("Open", address, icon=":material/open_in_new:")
        key, sure = entry.id, ["Delete it and its link for good"]
        if when := st.menu_button(
            "Expiry", EXPIRIES, key=f"expiry.{key}", icon=":material/schedule:"
        ):
            expire_scenario(entry.id, EXPIRIES[when], visitor=current_visitor())
            st.rerun()
        if st.menu_button("Delete", sure, key=f"delete.{key}", icon=":material/delete:"):
            delete_scenario(entry.id, visitor=current_visitor())
            st.rerun()
    card.code(address, language=None, wrap_lines=True)


def _when(moment: dt.datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"

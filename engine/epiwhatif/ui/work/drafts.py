"""What pages keep for the visitor apart from any analysis, such as a file of many places."""

from contextlib import suppress
from typing import Any

import streamlit as st

from epiwhatif.core.errors import InputError
from epiwhatif.store.work.drafts import load_draft, save_draft
from epiwhatif.ui.shell.access import current_visitor
from epiwhatif.ui.widgets.text import escape


def recall(name: str) -> Any:
    """What `keep` was last given under this name, or None."""
    key = f"drafts.{name}"
    if key not in st.session_state:
        st.session_state[key] = None
        with suppress(InputError):  # The sidebar already says when the store is down.
            st.session_state[key] = load_draft(current_visitor(), name)
    return st.session_state[key]


def keep(name: str, value: object) -> None:
    st.session_state[f"drafts.{name}"] = value
    try:
        save_draft(current_visitor(), name, value)
    except InputError as error:
        st.toast(f"This will not survive a reload. {escape(error)}")

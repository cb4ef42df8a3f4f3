"""A table of populations, and which of its columns hold what."""

from functools import partial

import streamlit as st

from epiwhatif.api.places.populations import Place, find_columns, population_table, read_populations
from epiwhatif.core.words import plural
from epiwhatif.ui.data.populations import pick_columns


def ask_populations(label: str, key: str) -> list[Place] | None:
    """None until a table is given, and its column of people is known."""
    if (file := st.file_uploader(label, width=620, key=f"{key}.people")) is None:
        return None
    table, key = population_table(file.getvalue()), f"{key}.{file.file_id}"
    columns = st.session_state.get(key) or find_columns(table)
    pick_columns(table, columns, partial(st.session_state.__setitem__, key), key)
    if not columns.population:
        return None
    known = read_populations(table, columns)
    st.caption(f"With populations for {plural(len(known), 'place')}.")
    return known

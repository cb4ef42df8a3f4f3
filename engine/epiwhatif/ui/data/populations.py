"""Which columns of a table of populations hold what."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from epiwhatif.api.places.populations import PopulationColumns
from epiwhatif.cases.cells.tables import Table
from epiwhatif.ui.work.settings import bound

_LABELS = {
    "population": "Population",
    "code": "Code",
    "name": "Name",
    "abbreviation": "Abbreviation",
}


def pick_columns(
    table: Table, columns: PopulationColumns, change: Callable[[PopulationColumns], None], key: str
) -> None:
    def store(role: str) -> Callable[[str | None], None]:
        return lambda column: change(replace(columns, **{role: column}))

    st.caption(
        "The populations were read from these columns."
        if columns.population
        else "Which column of the populations holds the number of people?"
    )
    with st.container(horizontal=True):
        for role, label in _LABELS.items():
            shown = bound(f"{key}.{role}", getattr(columns, role), store(role))
            st.selectbox(label, table.cells.columns, None, placeholder="None", width=200, **shown)

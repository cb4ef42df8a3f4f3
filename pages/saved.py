"""The visitor's own saved scenarios, and scenario files from elsewhere."""

from functools import partial

import streamlit as st

from epiwhatif.store.files import import_scenario
from epiwhatif.store.work.scenarios import list_scenarios
from epiwhatif.ui.share.link_view import show_scenario
from epiwhatif.ui.share.saved_list import show_entries
from epiwhatif.ui.shell.access import computing, current_visitor
from epiwhatif.ui.shell.navigation import link_to
from epiwhatif.ui.widgets.text import page_header
from epiwhatif.ui.work import workspace

page_header("Saved scenarios", "Only you see this list. Open one to drop in next week's file.")
file = st.file_uploader("Open a scenario file that somebody sent you", type="epiwhatif")
if file is not None:
    with computing():
        scenario = workspace.current().remember(
            "scenario file", file.file_id, partial(import_scenario, file)
        )
    show_scenario(scenario, file.file_id)
elif entries := list_scenarios(visitor=current_visitor()):
    show_entries(entries)
else:
    st.info("You have not saved a scenario yet.", icon=":material/info:")
    link_to("share")

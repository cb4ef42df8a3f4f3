"""Save the current forecast and what-ifs, get a link, or download them."""

import streamlit as st

from epiwhatif.core.errors import InputError
from epiwhatif.report.documents.saved import as_scenario
from epiwhatif.report.whatif.findings import capacity_findings
from epiwhatif.store.work.scenarios import is_saved, save_scenario
from epiwhatif.ui.share import sharing
from epiwhatif.ui.shell.access import computing, current_visitor
from epiwhatif.ui.shell.navigation import link_to
from epiwhatif.ui.whatif.editing import has_own_plan
from epiwhatif.ui.widgets.text import escape, page_header, show_error, show_notes
from epiwhatif.ui.work import files, listing, workspace
from epiwhatif.ui.work.settings import kept

work = workspace.current()
files.require_settled(work)
page_header("Save and share", "Get a brief for a director, or a link to exactly what you see now.")
has_whatifs = has_own_plan(work)
if not has_whatifs:
    work.require_series()

listing.show_title(work)
title = sharing.ask_title(work)
if has_whatifs and work.series is not None:
    has_whatifs = st.checkbox("Include the what-ifs", **kept(work, "share.whatifs", True))
scenario = as_scenario(sharing.current_scenario(work, has_whatifs), title)

with st.container(border=True):
    if scenario.headline:
        st.markdown(
            f"**{escape(scenario.headline.finding)}** {escape(scenario.headline.expectation)}"
        )
    if scenario.whatifs and (beds := capacity_findings(scenario.whatifs)):
        st.markdown(escape(" ".join(beds)))

st.subheader("Download", anchor=False)
st.caption(
    "The brief opens in any browser, and prints. The scenario file holds all that a link does."
)
sharing.downloads(scenario)

st.subheader("Get a link", anchor=False)
with st.container(border=True):
    st.markdown(f"{sharing.audience()} will be able to see and download:")
    show_notes(sharing.disclosure(scenario))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        closes = "It then stops working for others. You keep the scenario until you delete it."
        expiry = st.selectbox("The link expires", sharing.EXPIRIES, width=200, help=closes)
        clicked = st.button("Save and get a link", type="primary", icon=":material/link:")

    # Saving the same thing twice gives the same link.
    state = (work.analysis, title, expiry, has_whatifs)
    saved_state, scenario_id = st.session_state.get("share.saved", (None, ""))
    try:
        has_link = saved_state == state and is_saved(scenario_id)
        if clicked and not has_link:
            with st.spinner("Saving…"), computing():
                days, visitor = sharing.EXPIRIES[expiry], current_visitor()
                scenario_id = save_scenario(scenario, expires_in_days=days, visitor=visitor)
            st.session_state["share.saved"], has_link = (state, scenario_id), True
    except InputError as error:
        show_error(error)
        has_link = False
    if has_link:
        lasts = f" It expires {expiry.lower()}, and you keep the scenario." * (expiry != "Never")
        st.success(f"Saved. Copy the link from here.{lasts}", icon=":material/check:")
        sharing.show_link_address(scenario_id)
        link_to("saved", "All your saved scenarios")

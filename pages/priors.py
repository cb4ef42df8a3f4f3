"""What is known before the counts: from the analyst, a preset, or earlier outbreaks."""

import streamlit as st

from epiwhatif.ui.priors import prior_form
from epiwhatif.ui.priors.guide_example import FROM_EARLIER, PRIORS_VIEW
from epiwhatif.ui.priors.transfer import show_transfer
from epiwhatif.ui.shell.navigation import link_to
from epiwhatif.ui.widgets.text import page_header, stop_on_input_error
from epiwhatif.ui.work import files, listing, workspace
from epiwhatif.ui.work.settings import kept

page_header(
    "Assumptions", "Early counts say little. Add what you know, or what past outbreaks showed."
)
work = workspace.current()
files.require_settled(work)
work.require_series()
listing.show_title(work)
views = ["What you know", FROM_EARLIER]
view = st.segmented_control(
    "View", views, required=True, label_visibility="collapsed", **kept(work, PRIORS_VIEW, views[0])
)
if view == FROM_EARLIER:
    show_transfer(work)
    st.stop()

form, curves = st.container(key="halves").columns(2, gap="large")
with form:
    prior_form.ask_pathogen(work)
    prior_form.ask_ranges(work)
with curves, stop_on_input_error():
    if work.require_series().quantity.is_count:
        prior_form.show_prior_curves(work)
    prior_form.show_priors_in_force(work.fit())
    link_to("forecast", "See the forecast with these priors")

"""Choose an estimator, look inside its fit, and set several side by side."""

import streamlit as st

from epiwhatif.core.errors import InputError
from epiwhatif.report.forecast.agent_model import agent_model_lines
from epiwhatif.ui.forecast import estimator_view
from epiwhatif.ui.forecast.compartments import show_compartments
from epiwhatif.ui.forecast.side_by_side import show_fits, show_ridge
from epiwhatif.ui.priors.guide_example import COMPARE, ESTIMATORS_VIEW, open_one_wave
from epiwhatif.ui.widgets.text import page_header, show_error, show_notes, stop_on_input_error
from epiwhatif.ui.work import files, listing, workspace
from epiwhatif.ui.work.settings import kept

page_header("Methods", "The same counts can be fitted in several ways. See what each implies.")
work = workspace.current()
files.require_settled(work)
if work.series is None:
    st.button("See how a good fit can be the wrong epidemic", on_click=open_one_wave, args=(work,))
work.require_series()
listing.show_title(work)
estimator_view.ask_estimator(work)
views = ["This fit", COMPARE]
view = st.segmented_control(
    "View",
    views,
    required=True,
    label_visibility="collapsed",
    **kept(work, ESTIMATORS_VIEW, views[0]),
)
if view == COMPARE:
    with stop_on_input_error():
        estimator_view.show_comparison(work)
    st.stop()

try:
    fit = work.fit()
except InputError as error:
    show_error(error)
    estimator_view.offer_default(work)
    st.stop()
estimator_view.show_cautions(work, fit)
if described := agent_model_lines(fit):
    with st.container(border=True):
        st.markdown("**The agent model of this wave**")
        show_notes(described)
show_fits(work, {fit.settings.estimator: fit})
if not fit.is_point_estimate:
    estimator_view.show_learning(fit)
    st.subheader("The β–γ ridge", anchor=False)
    show_ridge({fit.settings.estimator: fit})
if fit.settings.population:
    st.subheader("Who has been infected", anchor=False)
    show_compartments(fit)
estimator_view.show_diagnostics(fit)

"""A fit's susceptible, infectious and recovered curves, and what an agent fit cannot tell apart."""

import pandas as pd
import streamlit as st

from epiwhatif.core.fit import Fit
from epiwhatif.report.forecast.compartments import (
    compartment_bands,
    contact_ridge,
    ridge_chart,
)
from epiwhatif.report.forecast.fan import fan_chart
from epiwhatif.ui.widgets.charts import show_chart


def show_compartments(fit: Fit) -> None:
    if fit.settings.population is None:
        st.caption("Give the population to see how many are susceptible and recovered.")
        return
    bands = compartment_bands(fit)
    st.caption(
        "Everybody in the population, reported or not, as the model has them."
        + ("" if fit.is_point_estimate else " The bands hold 50% and 95% of the fit's draws.")
    )
    show_chart(
        fan_chart(bands, "People"),
        lambda: pd.concat(bands, names=["compartment"]).reset_index(0),
        "compartments",
        "People who are susceptible, infectious and recovered on each day",
    )
    if (ridge := contact_ridge(fit)) is not None:
        low, high = ridge["beta"].quantile([0.025, 0.975])
        st.markdown(
            "**Contact rate and transmission probability are not separately identifiable.** "
            "Many contacts that seldom infect give the same counts as a few that often do. The "
            f"counts tell only their product, {low:.2f} to {high:.2f} a day (95% interval). Each "
            "dot below fits them; where it lies along the curve is an assumption."
        )
        description = "Draws of contact rate against transmission probability, along a curve"
        show_chart(ridge_chart(ridge), ridge, "compartments-contacts", description)

"""What the analyst knows, as ranges in their own terms, and the epidemics that it allows."""

import numpy as np
import streamlit as st

from epiwhatif.api.fitting.prior_curves import prior_curves
from epiwhatif.core.distributions import Prior
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.priors.presets import preset
from epiwhatif.priors.resolve import priors_of
from epiwhatif.priors.wording import prior_between, prior_ends, prior_range, prior_sentence, term
from epiwhatif.report.forecast.posterior_charts import prior_curve_table, prior_curves_chart
from epiwhatif.ui.priors.layer import change_settings
from epiwhatif.ui.shell.access import computing
from epiwhatif.ui.widgets.charts import show_chart
from epiwhatif.ui.widgets.text import show_error, show_notes, show_warnings
from epiwhatif.ui.work.settings import pathogen_input
from epiwhatif.ui.work.workspace import Workspace, fit_key

Ends = tuple[float | None, float | None]
_USUAL = {
    "gamma": "A case is infectious for (days)",
    "sigma": "From infection to being infectious (days; SEIR only)",
    "generation_days": "From one infection to the next (days)",
    "reporting": "Infections that get reported (%)",
    "immune": "Immune at the start (%)",
}
_RARER = {
    "initial_infected": "People infectious at the start",
    "delay_days": "From infection to the date of a count (days)",
    "delay_sd_days": "Spread of that delay between people (days)",
    "waning": "Immunity lasts (days)",
    "importation": "Infections from outside each day",
    "beta": "Infections a case causes each day (β)",
    "dispersion": "Steadiness of reports (2 is erratic, 50 is smooth)",
}


def ask_pathogen(work: Workspace) -> None:
    pathogen = work.settings.pathogen
    pathogen_input("pathogen", pathogen, lambda name: change_settings(work, pathogen=name))
    if pathogen:
        found = preset(pathogen)
        generation = term("generation_days").span(prior_ends(found.generation_days))
        with st.expander(f"The preset takes {generation} from one infection to the next. Sources"):
            show_notes(found.sources)


def ask_ranges(work: Workspace) -> None:
    """The form is keyed on the priors, so that it shows any that were set elsewhere."""
    priors = work.settings.priors
    with st.form(f"priors {priors}"):
        st.caption(
            "Give a range that you are 95% sure holds the **average**, such as infectious for 4 to "
            "7 days. One number twice fixes it. Leave blank what you do not know."
        )
        typed = {name: _ask_range(name, label, priors.get(name)) for name, label in _USUAL.items()}
        with st.expander("More", expanded=bool(set(priors) & set(_RARER))):
            typed |= {n: _ask_range(n, label, priors.get(n)) for n, label in _RARER.items()}
        if st.form_submit_button("Use these priors", type="primary"):
            try:
                work.update_settings(priors=_read(typed, dict(priors)))
            except InputError as error:
                show_error(error)
            else:
                st.rerun()
    if priors:
        st.button(
            "Clear my priors", type="tertiary", on_click=lambda: work.update_settings(priors={})
        )


def _shown(name: str, prior: Prior | None) -> Ends:
    if prior is None or (prior.median == 0 and term(name).is_rate):
        return None, None
    low, high = (float(f"{end:.3g}") for end in prior_range(name, prior))
    return low, high


def _ask_range(name: str, label: str, prior: Prior | None) -> Ends:
    words, *boxes = st.columns([2.4, 1, 1], vertical_alignment="center")
    words.markdown(label)
    low, high = (
        box.number_input(
            f"{label}, {end}",
            min_value=0.0,
            max_value=1e10,
            value=None if value is None else min(value, 1e10),
            format="%g",
            placeholder=end,
            label_visibility="collapsed",
        )
        for box, end, value in zip(boxes, ("from", "to"), _shown(name, prior), strict=True)
    )
    return low, high


def _read(typed: dict[str, Ends], before: dict[str, Prior]) -> dict[str, Prior]:
    """A row that was not touched keeps its exact prior, not the rounded one that it shows."""
    priors = {}
    for name, (low, high) in typed.items():
        if name in before and (low, high) == _shown(name, before[name]):
            priors[name] = before[name]
        elif low is not None and high is not None:
            priors[name] = prior_between(name, low, high)
        elif low is not None or high is not None:
            raise InputError(f"{term(name).label}: give both ends of the range, or neither.")
    return priors


def show_prior_curves(work: Workspace) -> None:
    series, settings = work.require_series(), work.settings
    with computing():
        shown, curves = work.remember(
            "prior curves", fit_key(series, settings), lambda: prior_curves(series, settings)
        )
    seen = ~np.isnan(shown.counts)
    larger = float((curves[:, seen].sum(axis=1) > shown.counts[seen].sum()).mean())
    verdict = (
        "Your counts are among the epidemics that these priors allow"
        if 0.025 <= larger <= 0.975
        else "These priors hardly allow an epidemic of your size"
    )
    st.container(border=True).markdown(f"{verdict}: {larger:.0%} of them are larger.")
    table = prior_curve_table(shown, curves)
    show_chart(prior_curves_chart(shown, table), table, "prior-curves", "Prior curves over counts")
    st.caption(
        "Each line is one wave of steady transmission, drawn from the priors alone. What you left "
        "blank takes the default of such a wave."
    )


def show_priors_in_force(fit: Fit) -> None:
    st.markdown("**What your forecast takes as known**")
    show_notes(prior_sentence(*each) for each in priors_of(fit).items())
    show_warnings(fit.warnings)

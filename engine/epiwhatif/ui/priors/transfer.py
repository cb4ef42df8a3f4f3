"""Choose what carries over from earlier outbreaks, and see what that does."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from epiwhatif.api.fitting import strategies as ways
from epiwhatif.core.fit import Fit
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.core.words import period_name, plural
from epiwhatif.priors import transfer as carry
from epiwhatif.priors.resolve import TIMING, resolve_priors
from epiwhatif.priors.wording import number_text, prior_ends, term
from epiwhatif.report.forecast.comparison import range_text
from epiwhatif.report.forecast.earlier import overlay_chart, overlay_table
from epiwhatif.ui.forecast.side_by_side import fit_each, show_fits, show_ridge
from epiwhatif.ui.priors import guide_example, layer
from epiwhatif.ui.priors.earlier import ask_for_earlier, list_earlier
from epiwhatif.ui.shell.navigation import link_to
from epiwhatif.ui.widgets.charts import show_chart
from epiwhatif.ui.widgets.text import escape, show_warnings, stop_on_input_error
from epiwhatif.ui.work.settings import bound, kept
from epiwhatif.ui.work.workspace import Workspace

_LITTLE, _PAST_DAYS = 0.1, 112
_READS_CURVES = ("adaptive", "ensemble")
_OF_THE_DISEASE = (carry.EARLIER, "gamma", "sigma", "generation_days", "waning")
_STORY = (
    "A simulated story from the guide *Training vs. Calibrating Epidemiological Models*. Last year "
    "an epidemic ran its course in Mexico. Now it is day 22 in Colombia, with cases still "
    "climbing. Because it is simulated, we know what came next, and that the true R0 is 3.4."
)


def show_transfer(work: Workspace) -> None:
    whole = guide_example.whole_story(work)
    if whole is not None:
        st.info(_STORY, icon=":material/science:")
    status = st.container()
    with stop_on_input_error():
        list_earlier(work)
        ask_for_earlier(work)
        with status:
            _show_what_is_in_use(work)
        if earlier := layer.usable_fits(work):
            _compare(work, earlier)


def _show_what_is_in_use(work: Workspace) -> None:
    if not layer.is_in_use(work):
        return
    used = _in_force(work.require_series(), work.settings)
    st.success(
        f"From earlier outbreaks, your results use {' and '.join(used) or 'nothing'}.",
        icon=":material/check:",
    )
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        link_to("forecast", "See the forecast")
        link_to("whatif", "Try what-ifs")
        st.button(
            "Stop using them",
            type="tertiary",
            on_click=layer.adopt,
            args=(work, carry.Transferred()),
        )


def _in_force(series: CaseSeries, settings: FitSettings) -> list[str]:
    """What the estimator really takes from earlier outbreaks, in words."""
    reads_curves = settings.earlier and settings.estimator in _READS_CURVES
    return ["the course of the wave"] * bool(reads_curves) + [
        f"{term(name).noun} ({term(name).span(prior_ends(used.prior))})"
        for name, used in resolve_priors(series, settings).items()
        if used.source == "earlier outbreak"
    ]


def _followed(work: Workspace, name: str, default: Any) -> dict[str, Any]:
    """As `kept`, for a choice of what carries over."""

    def store(value: Any) -> None:
        work.keep(name, value)
        layer.follow(work)

    return bound(name, work.recall(name, default), store)


def _ask_what_carries(work: Workspace, fits: list[Fit]) -> None:
    disease, place = (column.container(gap="xxsmall") for column in st.columns(2))
    disease.markdown("**The disease.** These suit another place too.")
    place.markdown("**The place.** Only if it is the same one, and much as it was.")
    for name, tick in layer.ticks(work, fits).items():
        box = disease if name in _OF_THE_DISEASE else place
        label = "Course of the wave" if name == carry.EARLIER else term(name).label
        if name != carry.EARLIER or work.settings.estimator in _READS_CURVES:
            box.checkbox(label, **_followed(work, *tick))
    if work.settings.priors:
        st.caption("Where you have given a prior or a serial interval yourself, yours stands.")


def _show_overlay(work: Workspace, earlier: dict[str, Fit]) -> None:
    table, title = overlay_table(work.require_series(), work.settings.population, earlier)
    if not table.empty:
        st.subheader("The earlier curve over this one", anchor=False)
        show_chart(overlay_chart(table, title), table, "earlier-curves", "Earlier weekly curves")
        st.caption(
            "An earlier curve is set at the same time of year if it covers it, and otherwise "
            "where it rose through your latest level. The new counts overrule it as they come in."
        )


def _compare(work: Workspace, earlier: dict[str, Fit]) -> None:
    series, whole = work.require_series(), guide_example.whole_story(work)
    fits = list(earlier.values())
    _show_overlay(work, earlier)
    st.subheader("What it does to the forecast", anchor=False)
    offer, results = st.container(), st.container()
    with st.container(border=True):
        _ask_what_carries(work, fits)
        left, right = st.columns(2)
        left.slider(
            "Widen what carries over by",
            1.0,
            5.0,
            step=0.25,
            format="%.2f×",
            help="The less alike the outbreaks, the more you should widen.",
            **_followed(work, layer.WIDEN, carry.WIDEN),
        )
        first_cases = right.number_input(
            "First cases for the transplant",
            min_value=1,
            value=None,
            placeholder="The earlier outbreak's own",
            **kept(work, f"transfer.first_cases.{series.digest}", None),
        )
    carried = layer.carried(work)
    settings = ways.strategies(series, work.settings, fits, carried, first_cases)
    with results:
        compared = fit_each(work, settings)
        if ways.TRANSFERRED not in compared:
            return
        used = _in_force(series, settings[ways.TRANSFERRED])
        show_fits(work, compared, partial(_finding, work, used, whole), whole, _PAST_DAYS)
        st.markdown(_explanation(settings, list(earlier)[-1], first_cases))
        show_warnings(compared[ways.TRANSFERRED].warnings)
    with offer:
        _offer(work, carried)
    if carried.keys() & TIMING:
        st.subheader("The β–γ ridge", anchor=False)
        show_ridge(compared)


def _finding(
    work: Workspace, used: list[str], whole: CaseSeries | None, figures: pd.DataFrame
) -> str:
    if not used:
        return "Nothing carries over: nothing is ticked, or your own priors stand in its place."
    series = work.require_series()

    def ranged(way: str, name: str) -> str:
        values = [figures[f"{name}_{level}"][way] for level in ("median", "low", "high")]
        return range_text(values, "R0" * (name == "r0"))

    finding = f"Carrying over {' and '.join(used)} gives "
    if whole is not None:
        later, best = whole.counts[len(series) :].sum(), str(figures["forecast_rmse"].idxmin())
        without = f", against {ranged(ways.LOCAL, 'r0')} without it" * (ways.LOCAL in figures.index)
        return (
            f"{finding}R0 {ranged(ways.TRANSFERRED, 'r0')}{without}. Colombia went on to report "
            f"{later:,.0f} more cases, and the strategy that came closest, day by day, was {best}, "
            f"which expected {ranged(best, 'ahead')}."
        )
    name = "ahead" if series.quantity.adds_over_time else "r0"
    span = f"{series.quantity.noun} in the next {plural(work.horizon, period_name(series))}"
    figure = ranged(ways.TRANSFERRED, name)
    finding += f"{figure} {span}." if name == "ahead" else f"R0 {figure}."
    if ways.LOCAL not in figures.index:
        return finding
    ends = figures[[f"{name}_low", f"{name}_high"]]
    is_alike = np.allclose(ends.loc[ways.TRANSFERRED], ends.loc[ways.LOCAL], rtol=_LITTLE)
    return f"{finding} Without it, that is {ranged(ways.LOCAL, name)}." + is_alike * (
        " So it changes little."
    )


def _explanation(settings: dict[str, FitSettings], source: str, first_cases: float | None) -> str:
    transplant = "needs the population, which you can give on the Forecast page."
    if ways.TRANSPLANT in settings:
        start = number_text(settings[ways.TRANSPLANT].priors["initial_infected"].median)
        whose = (
            f"the {start} first cases set below" if first_cases else f"its own {start} first cases"
        )
        transplant = (
            f"copies {escape(source)} whole and ignores your counts. It starts from {whose}."
        )
    return (
        f"- **{ways.TRANSPLANT}** {transplant}\n"
        f"- **{ways.LOCAL}** fits your counts without the earlier outbreak.\n"
        f"- **{ways.TRANSFERRED}** fits your counts with what is ticked below as priors."
    )


def _offer(work: Workspace, carried: carry.Transferred) -> None:
    # The button stays, so that the keyboard keeps its place on the page.
    is_used = bool(carried) and work.settings == ways.adopted(work.settings, carried)
    st.button(
        "In use in your forecast" if is_used else "Use the transferred priors in my forecast",
        key="transfer.use",
        type="secondary" if is_used else "primary",
        icon=":material/check:" if is_used else None,
        disabled=not carried,
        on_click=layer.adopt,
        args=(work, carried),
    )

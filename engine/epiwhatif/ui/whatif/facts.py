"""What the analyst supplies besides measures: the outbreak, the people, a file."""

import datetime as dt
import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from epiwhatif.core.distributions import Fixed
from epiwhatif.core.errors import InputError
from epiwhatif.core.words import (
    period_name,
)
from epiwhatif.outlook.assumed import Outbreak
from epiwhatif.outlook.described import Setting
from epiwhatif.outlook.plans.plan import MAX_FILE_BYTES, Plan, read_plan
from epiwhatif.priors.presets import PRESETS
from epiwhatif.ui.priors.layer import change_settings
from epiwhatif.ui.whatif.editing import (
    current_plan,
    guarded,
    refuse,
    set_plan,
    setter,
    show_refusal,
)
from epiwhatif.ui.whatif.fields import day_box, number_box, number_boxes
from epiwhatif.ui.whatif.hospital import UNFINISHED
from epiwhatif.ui.widgets.text import escape
from epiwhatif.ui.work.settings import PATHOGENS, bound, pathogen_input
from epiwhatif.ui.work.workspace import Workspace

_IMMUNE = Setting("Immune when the data began", "share", 0.99)


def ask_outbreak(work: Workspace, outbreak: Outbreak) -> None:
    store, pathogen = setter(work, ("outbreak",)), outbreak.pathogen
    keywords = bound("whatif_pathogen", pathogen, partial(store, "pathogen"))
    st.selectbox("Pathogen", list(PATHOGENS), format_func=PATHOGENS.__getitem__, **keywords)
    for name in Outbreak.settings():
        number_boxes(Outbreak, name, "whatif_outbreak", getattr(outbreak, name), store)
    st.caption(f"Without an R0, the preset's range holds, around {PRESETS[pathogen].r0.median:g}.")
    dated = isinstance(outbreak.start, dt.date)
    day_box("Starting", "whatif_outbreak_start", outbreak.start, dated, partial(store, "start"))


def ask_people(work: Workspace) -> None:
    """These belong to the fit, so changing one fits again."""
    _ask_population(work, "whatif")
    _ask_prior(work, "whatif", "immune", _IMMUNE)
    pathogen_input(
        "whatif_fit_pathogen", work.settings.pathogen, lambda x: change_settings(work, pathogen=x)
    )
    _ask_prior(work, "whatif", "delay_days", Setting("Days from infection to a count", "days", 60))
    st.caption("Vaccination and the attack rate need the first two. A change here fits again.")


def ask_what_is_missing(work: Workspace, waiting: Sequence[str]) -> None:
    """`waiting` names the scenarios that vaccinate, and cannot be shown yet."""
    names = escape(", ".join(waiting))
    st.info(f"To show {names}, say who is left to vaccinate.", icon=":material/groups:")
    with st.container(horizontal=True):
        if work.settings.population is None:
            _ask_population(work, "whatif_missing")
        if "immune" not in work.settings.priors:
            _ask_prior(work, "whatif_missing", "immune", _IMMUNE)


def _ask_population(work: Workspace, key: str) -> None:
    number_box(
        Outbreak.settings()["population"],
        f"{key}_population",
        work.settings.population,
        lambda people: work.update_settings(population=people),
    )


def _ask_prior(work: Workspace, key: str, name: str, setting: Setting) -> None:
    def store(value: float | None) -> None:
        others = {other: prior for other, prior in work.settings.priors.items() if other != name}
        work.update_settings(priors=others if value is None else {**others, name: Fixed(value)})

    prior = work.settings.priors.get(name)
    value = None if prior is None else min(prior.median, setting.most)
    number_box(setting, f"{key}_{name}", value, store)


def ask_reach(work: Workspace, plan: Plan) -> None:
    store = setter(work, ())
    period = "day" if work.series is None else period_name(work.series)
    number_boxes(Plan, "days", "whatif", plan.days, store)
    threshold = Plan.settings()["threshold"]
    if work.series is not None and not work.series.quantity.is_count:
        label = ", ".join(filter(None, [threshold.label, work.series.unit]))
        threshold = replace(threshold, label=label, unit="ratio")
        if work.series.quantity.is_fraction:
            threshold = replace(threshold, unit="share", most=1)
    number_box(threshold, "whatif_threshold", plan.threshold, partial(store, "threshold"))
    st.caption(f"Gives the chance that some {period}'s report passes it, and when.")
    if work.series is None or work.series.quantity.adds_over_time:
        number_boxes(Plan, "size_threshold", "whatif", plan.size_threshold, store)
        st.caption("For a small outbreak, gives the chance that it ends with no more than this.")


def offer_file(work: Workspace) -> None:
    def load(upload: io.BytesIO | None) -> None:
        if upload is None:
            return
        try:
            loaded = read_plan(upload.getvalue())
        except InputError as error:
            refuse(error)
        else:
            set_plan(work, loaded, all_own=True)
            work.keep(UNFINISHED, None)

    st.download_button(
        "Save these scenarios",
        lambda: current_plan(work).to_json(),
        file_name="scenarios.json",
        mime="application/json",
        icon=":material/download:",
        on_click="ignore",
    )
    st.caption("The file holds your measures and assumptions, and none of your counts.")
    st.file_uploader(
        "Replace them with a saved file",
        type="json",
        key="whatif_file",
        on_change=lambda: guarded("whatif_file", load)(st.session_state["whatif_file"]),
        max_upload_size=MAX_FILE_BYTES // 10**6,
    )
    show_refusal("whatif_file")

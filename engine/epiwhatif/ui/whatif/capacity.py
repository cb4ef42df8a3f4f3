"""The question turned round, on the page."""

import datetime as dt
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from epiwhatif.core.given import as_day
from epiwhatif.outlook.days import Day, days_between
from epiwhatif.outlook.measures import Measure
from epiwhatif.outlook.plans.plan import MAX_SCENARIOS
from epiwhatif.outlook.plans.worlds import real_world
from epiwhatif.outlook.results.capacity import Answer, CutSearch
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.report.whatif.findings import WARDS, cut_sentence, start_sentence
from epiwhatif.report.whatif.heat_map import heat_map
from epiwhatif.ui.shell.access import computing
from epiwhatif.ui.whatif.editing import current_plan
from epiwhatif.ui.whatif.scenarios import add_scenario
from epiwhatif.ui.widgets.charts import show_chart
from epiwhatif.ui.work.settings import bound, kept
from epiwhatif.ui.work.workspace import Workspace

T = TypeVar("T")


def show_search(work: Workspace, comparison: Comparison, first: Day) -> None:
    plan, hospital = comparison.plan, comparison.plan.hospital
    wards = [w for w in hospital.wards if hospital.capacity(w) is not None] if hospital else []
    if not wards:
        st.info("First give your rates and the beds in all, under Hospital demand.")
        return
    ward_box, sure_box, length_box, base_box = st.columns(4, vertical_alignment="bottom")
    ward = ward_box.selectbox(
        "Keep within capacity", wards, format_func=WARDS.__getitem__,
        **_kept_among(work, "capacity_ward", wards),
    )  # fmt: skip
    sure = sure_box.number_input(
        "With a chance of, %", 5, 99, step=5, disabled=comparison.fit.is_point_estimate,
        **kept(work, "capacity_chance", 90),
    )  # fmt: skip
    lasting = length_box.number_input(
        "Days that the cut lasts", 1, 730, None, 7, placeholder="To the end",
        **kept(work, "capacity_days", None),
    )  # fmt: skip
    taken = real_world(plan, first).taken
    bases: dict[str, tuple[Measure, ...]] = {"What was taken" if taken else "Nothing else": ()}
    bases |= {f"“{s.name}”": s.measures for s in plan.scenarios if not s.counterfactual}
    base = base_box.selectbox("On top of", list(bases), **_kept_among(work, "capacity_base", bases))
    others = bases[base]
    search = CutSearch(
        comparison.fit, plan, ward=ward, probability=sure / 100, lasting_days=lasting, others=others
    )

    def recall(question: object, compute: Callable[[], T]) -> T:
        def bounded() -> T:
            with computing(), st.spinner("Trying cuts…", show_time=True):
                return compute()

        key = (question, search.fit, search.days, hospital, ward, lasting, others, search.taken)
        return work.remember("capacity", key, bounded)

    left, right = st.columns(2, border=True)
    with left:
        start = _ask_start(work, first)
        answer = recall(("cut", start, sure), lambda: search.smallest_cut(start))
        _show_answer(work, search, answer, cut_sentence(search, answer), "Cut for beds")
    with right:
        percent = st.number_input(
            "Latest start, for a cut of, %", 1, 100, step=5, **kept(work, "capacity_cut", 40)
        )
        answer = recall(("start", percent, sure), lambda: search.latest_start(percent / 100))
        sentence = start_sentence(search, answer, percent / 100)
        _show_answer(work, search, answer, sentence, "Later cut for beds")
    grid: pd.DataFrame = recall("grid", search.grid)
    show_chart(heat_map(grid, WARDS[ward]), grid, "start_against_cut", "Start date against cut")


def _kept_among(work: Workspace, name: str, options: Collection[str]) -> dict[str, Any]:
    """As `kept`, for a choice that may be gone by now."""
    chosen = work.recall(name, "")
    return bound(
        name, chosen if chosen in options else next(iter(options)), partial(work.keep, name)
    )


def _ask_start(work: Workspace, first: Day) -> Day:
    """A day that the data has overtaken moves on with it."""
    start = as_day(work.recall("capacity_start", str(first)))
    if type(start) is not type(first) or days_between(first, start) < 0:
        start = first
    keywords = bound(
        "capacity_start", start, lambda day: work.keep("capacity_start", str(day or first))
    )
    if isinstance(first, dt.date):
        st.date_input("Smallest cut, starting on", None, first, format="YYYY-MM-DD", **keywords)
    else:
        st.number_input("Smallest cut, starting on day", first, value=None, **keywords)
    return start


def _show_answer(
    work: Workspace, search: CutSearch, answer: Answer, sentence: str, name: str
) -> None:
    """The scenario outlives edits and newer data, so its `name` does not say "smallest"."""
    st.markdown(f"**{sentence}**")
    if (measure := answer.measure) is None:
        return

    full = len(current_plan(work).scenarios) >= MAX_SCENARIOS
    st.button(
        "Add as a scenario",
        f"whatif_{name}",
        on_click=add_scenario,
        args=(work, (*search.others, measure), name),
        icon=":material/add:",
        disabled=full,
    )

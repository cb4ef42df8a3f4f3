"""The results of the What if page, a question to each tab."""

from dataclasses import replace

import streamlit as st

from epiwhatif.core.errors import InputError
from epiwhatif.outlook.care import no_beds
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.outlook.results.comparison import Comparison, compare
from epiwhatif.report.whatif.assumptions import cautions
from epiwhatif.report.whatif.findings import early_season_caution
from epiwhatif.ui.shell import previews
from epiwhatif.ui.shell.access import metered
from epiwhatif.ui.whatif import (
    capacity,
    editing,
    groups,
    hospital,
    results,
    scenarios,
    sliders,
    starting,
)
from epiwhatif.ui.widgets.text import escape, show_error
from epiwhatif.ui.work.settings import kept
from epiwhatif.ui.work.workspace import Workspace

TITLES = ["Compare", "Hospital demand", "What would it take?", "Estimated or assumed"]
_TAB = "whatif_tab"
# A fade puts each stale element on a layer of its own, which is slow to paint. Grey text is not.
# If Streamlit renames that attribute, only the fade comes back.
_STYLE = """<style>
div:has(> .st-key-whatif_outcomes) {min-width: min(100%, 28rem)}
[data-stale=true] {opacity: 1; color: gray; transition: color 0s 0.5s}
p.measure {margin: 0; font-size: 0.875rem; opacity: 0.75}
</style>"""


def show_tabs(work: Workspace, plan: Plan) -> None:
    """Buttons stand in for st.tabs, which the browser redraws and measures at every message."""
    st.html(_STYLE)
    titles = [TITLES[0], groups.TAB, *TITLES[1:]] if plan.groups_on(work.series) else TITLES
    if work.recall(_TAB, TITLES[0]) not in titles:
        work.keep(_TAB, TITLES[0])
    title = st.segmented_control(
        "Question",
        titles,
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **kept(work, _TAB, TITLES[0]),
    )
    why = work.series and no_beds(work.series, work.settings.population)
    if title == "Hospital demand" and why:
        st.info(why, icon=":material/local_hospital:")
    elif title == "Hospital demand":  # Even with no results, since the fault may lie here.
        box = st.expander("Your hospital", True, key="whatif_hospital", on_change="rerun")
        if box.open:
            with box:
                hospital.ask_hospital(work)
    with st.container():
        editing.show_refusal()
        comparison = _comparison(work, plan, by_group=title == groups.TAB)
    charted = _charted(comparison.plan if comparison else plan, title)
    with results.answer_box():
        # On every tab, since its script also reports the sliders' moves.
        results.show_answer(_answer(work, comparison, plan, charted) if comparison else {})
        if comparison and charted:
            results.show_choices(comparison, charted)
        elif comparison:
            _show_other_tab(work, comparison, title, plan)


def _comparison(work: Workspace, plan: Plan, by_group: bool) -> Comparison | None:
    try:
        return starting.ready_comparison(work, plan, by_group)
    except InputError as error:
        show_error(error)
        return None


def _charted(plan: Plan, title: str) -> tuple[str, ...]:
    if title == "Hospital demand" and plan.hospital:
        return results.HOSPITAL_VIEWS
    return results.OUTBREAK_VIEWS if title == "Compare" else ()


def _answer(
    work: Workspace, comparison: Comparison, plan: Plan, charted: tuple[str, ...]
) -> dict[str, object]:
    """What to show now, and how to preview other values of the sliders."""
    if not charted:
        return {}
    fit, ready, number = comparison.fit, starting.ready_plan(work, plan), scenarios.selected(plan)
    shown = plan.scenarios[number] if plan.scenarios else None
    view, compare_in_turn = results.chosen_view(comparison, charted), metered(compare)

    def drawn(comparison: Comparison, scenario: Scenario | None) -> dict[str, object]:
        focus, measures = (scenario.name, scenario.measures) if scenario else (None, ())
        is_preview = scenario is not shown
        return {
            "markup": results.answer_markup(
                comparison, focus, charted, view, fit.warnings, is_preview
            ),
            "sentences": [measure.sentence() for measure in measures],
        }

    if shown is None:
        return drawn(comparison, None)
    handles = sliders.sliders_of(shown, number)

    def preview(percents: object) -> dict[str, object]:
        moved = sliders.moved(shown, handles, percents)
        tried = tuple(moved if other == shown else other for other in ready.scenarios)
        return drawn(
            compare_in_turn(fit, replace(ready, scenarios=tried), work.remember, by_group=False),
            moved,
        )

    keys = [slider.key for slider in handles]
    return drawn(comparison, shown) | {"sliders": keys, "token": previews.offer(preview)}


def _show_other_tab(work: Workspace, comparison: Comparison, title: str, plan: Plan) -> None:
    if title == groups.TAB:
        groups.show_groups(work, comparison, plan, scenarios.selected(plan))
    elif title != "Estimated or assumed" and (reason := starting.beds_withheld(work, plan)):
        if title != "Hospital demand":  # There it stands beside its field.
            st.info(escape(reason))
    elif title == "What would it take?":
        capacity.show_search(work, comparison, comparison.first_day)
        doubts = [*cautions(comparison), *early_season_caution(comparison)]
        if lines := [*comparison.fit.warnings, *doubts]:
            st.warning("\n\n".join(map(escape, lines)), icon=":material/warning:")
    elif title == "Estimated or assumed":
        results.show_basis(comparison)
    else:
        st.info(hospital.what_is_missing(work))

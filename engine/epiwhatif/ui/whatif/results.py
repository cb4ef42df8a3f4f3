"""A comparison on the page: the finding, the chart, the table, and what they rest on."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import streamlit as st

from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.report.drawing.frame import HEIGHT, MARGIN
from epiwhatif.report.markup import render
from epiwhatif.report.whatif.assumptions import assumed, cautions, estimated
from epiwhatif.report.whatif.findings import capacity_findings, early_season_caution, finding
from epiwhatif.report.whatif.outcomes import outcome_cells, outcome_labels, outcome_table
from epiwhatif.report.whatif.scenario_chart import readings, scenario_chart
from epiwhatif.report.whatif.scenario_views import chart_caption, scenario_numbers, views
from epiwhatif.ui.widgets.charts import download_numbers
from epiwhatif.ui.widgets.text import show_notes

OUTBREAK_VIEWS = ("cases", "rt")
HOSPITAL_VIEWS = ("beds_risk", "beds", "icu_risk", "icu", "admissions", "deaths")
# st.html drops SVG. This cleans nothing, so it takes only what a template has escaped.
_show_markup = st.components.v2.component(
    "comparison",
    html=f'<div class="comparison" style="--height: {HEIGHT}px; --margin: {MARGIN}px"></div>',
    css=Path(__file__).with_name("comparison.css").read_text("utf-8"),
    js=Path(__file__).with_name("comparison.js").read_text("utf-8"),
    isolate_styles=False,
)


def show_comparison(comparison: Comparison, focus: str | None, charted: tuple[str, ...]) -> None:
    with answer_box():
        view = chosen_view(comparison, charted)
        show_answer({"markup": answer_markup(comparison, focus, charted, view)})
        show_choices(comparison, charted)


def answer_box() -> AbstractContextManager[object]:
    """Holds the answer and its choices, which the style sheet interleaves."""
    return st.container(key="whatif_answer")


def show_answer(answer: dict[str, object]) -> None:
    """`answer` is for comparison.js: markup and, where sliders move it, what a preview needs."""
    _show_markup(key="whatif_markup", data=answer)


def answer_markup(
    comparison: Comparison,
    focus: str | None,
    charted: tuple[str, ...],
    view: str,
    warnings: Sequence[str] = (),
    is_preview: bool = False,
) -> str:
    """The words, the chart and the table, in one piece so that they always agree."""
    hospital_only = charted == HOSPITAL_VIEWS
    rows = [
        (label, outcome_cells(comparison, name))
        for name, label in outcome_labels(comparison).items()
        if not hospital_only or name.startswith(HOSPITAL_VIEWS)
    ]
    return render(
        "comparison.html",
        findings=(_capacity_lines if hospital_only else _findings)(comparison, focus),
        chart=scenario_chart(comparison, view, focus or ""),
        readings=() if is_preview else readings(comparison, view, focus or ""),
        caption=chart_caption(comparison, view),
        warnings=[*warnings, *cautions(comparison)],
        names=[outcome.name for outcome in comparison.outcomes],
        focus=focus,
        rows=rows,
        has_ranges=not comparison.fit.is_point_estimate,
    )


def show_choices(comparison: Comparison, charted: tuple[str, ...]) -> None:
    """What to chart, and the downloads."""
    titles, view = _titles(comparison, charted), chosen_view(comparison, charted)
    if len(titles) > 1:
        st.segmented_control(
            "Chart",
            list(titles),
            default=next(iter(titles)),
            required=True,
            format_func=titles.__getitem__,
            key=f"whatif_view_{charted[0]}",
            label_visibility="collapsed",
        )
    with st.container(horizontal=True, gap="medium", key="whatif_downloads"):
        label = "Download the chart's numbers"
        download_numbers(lambda: scenario_numbers(comparison, view), f"scenarios_{view}", label)
        download_numbers(
            lambda: outcome_table(comparison), "scenario_outcomes", "Download the table"
        )


def _titles(comparison: Comparison, charted: tuple[str, ...]) -> dict[str, str]:
    titles = views(comparison)
    return {view: titles[view] for view in charted if view in titles}


def chosen_view(comparison: Comparison, charted: tuple[str, ...]) -> str:
    titles, chosen = _titles(comparison, charted), st.session_state.get(f"whatif_view_{charted[0]}")
    return chosen if chosen in titles else next(iter(titles))


def _findings(comparison: Comparison, focus: str | None) -> list[tuple[str, bool]]:
    """Each with whether it is stressed."""
    names = [outcome.name for outcome in comparison.outcomes]
    numbers = [0, names.index(focus)] if focus in names else [0]
    return [(finding(comparison, number), number > 0) for number in numbers]


def _capacity_lines(comparison: Comparison, focus: str | None) -> list[tuple[str, bool]]:
    """With a scenario in focus, the others are left to the chart and the table."""
    if not (lines := capacity_findings(comparison)):
        return [("Give the beds in all, to see the chance that they run out.", False)]
    names = [outcome.name for outcome in comparison.outcomes]
    caution = [(line, False) for line in early_season_caution(comparison)]
    if focus in names:
        return [(lines[0], False), (lines[names.index(focus)], True), *caution]
    return [(line, False) for line in lines] + caution


def show_basis(comparison: Comparison) -> None:
    left, right = st.columns(2, border=True)
    with left:
        st.markdown("**Estimated from your data**")
        show_notes(estimated(comparison))
    with right:
        st.markdown("**Assumed**")
        show_notes(assumed(comparison))

"""A saved scenario as its reader sees it, and the two ways on: a copy, or next week's file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import streamlit as st

from epiwhatif.api.work.analysis import Analysis
from epiwhatif.core.errors import InputError
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import (
    describe_series,
)
from epiwhatif.report.documents import hindsight
from epiwhatif.report.documents.brief import stated_assumptions
from epiwhatif.report.documents.saved import SavedScenario
from epiwhatif.report.whatif.scenario_views import views
from epiwhatif.store.database import StoreError
from epiwhatif.store.work.reports import weeks_at
from epiwhatif.store.work.scenarios import NO_SUCH_LINK, is_saved, load_scenario
from epiwhatif.ui.data import reading
from epiwhatif.ui.forecast import forecast_view, season_view
from epiwhatif.ui.report.week_view import show_report_link
from epiwhatif.ui.share import sharing
from epiwhatif.ui.shell.access import current_visitor, download_only_while
from epiwhatif.ui.shell.memory import RESULTS
from epiwhatif.ui.shell.navigation import LAST_READ, go_to, link_to
from epiwhatif.ui.whatif import groups, results
from epiwhatif.ui.widgets.charts import show_chart
from epiwhatif.ui.widgets.text import escape, show_notes, show_warnings
from epiwhatif.ui.work import settings, workspace
from epiwhatif.ui.work.switching import start_once
from epiwhatif.ui.work.workspace import Workspace, fit_key

_UPDATE = "link.update"
_CLOSURE_CHECK_SECONDS = 30


@dataclass(eq=False)
class _Update:
    """Next week's file for a saved scenario, and the analysis that came of it."""

    scenario_key: str
    upload: reading.Upload
    series: CaseSeries | None = None
    analysis: Analysis | None = None


def show_link(scenario_id: str, may_work: bool) -> None:
    st.session_state.pop(LAST_READ, None)
    if weeks := weeks_at(scenario_id):
        _only_while(lambda: bool(weeks_at(scenario_id)))
        return show_report_link(weeks)
    may_read = partial(is_saved, scenario_id, current_visitor())
    if not may_read():
        raise InputError(NO_SUCH_LINK)
    _only_while(may_read)
    if not is_saved(scenario_id):
        st.info("This link has expired. You can open it only because you saved it.")
    if may_work:
        st.session_state[LAST_READ] = scenario_id, workspace.current().record.id
    return show_scenario(_saved(scenario_id), scenario_id, may_work)


def stay_with_link() -> None:
    """The menu's pages show the scenario last read, unless another analysis was opened since."""
    scenario_id, analysis_id = st.session_state.pop(LAST_READ)
    if analysis_id == workspace.current().record.id and is_saved(scenario_id, current_visitor()):
        _take_copy(_saved(scenario_id))
        st.toast("This is your own copy. The saved scenario stays as it is.")


def _only_while(is_open: Callable[[], bool]) -> None:
    """A refused download cannot say why, so a tab left open also comes to show the reason."""

    @st.fragment(run_every=_CLOSURE_CHECK_SECONDS)
    def watch() -> None:
        with suppress(StoreError):
            if not is_open():
                st.rerun()

    download_only_while(is_open)
    with st.sidebar:
        watch()


def _saved(scenario_id: str) -> SavedScenario:
    # A saved scenario never changes, so its readers can share one copy.
    load = partial(load_scenario, scenario_id, visitor=current_visitor())
    return RESULTS.remember("every reader", "link", scenario_id, load)


def show_scenario(saved: SavedScenario, key: str, may_work: bool = True) -> None:
    """A visitor who may only read links is offered nothing that computes or stores."""
    fit = saved.outlook.fit
    st.title(escape(saved.title), anchor=False)
    basis = f"{describe_series(fit.series)} {settings.describe(fit.settings)} "
    source = f"Saved scenario, from {saved.source}." if saved.source else "Saved scenario."
    st.caption(escape(f"{source} {basis * bool(saved.headline)}{saved.provenance}"))
    work = workspace.current()
    update: _Update | None = work.held(_UPDATE, lambda: None)
    if may_work and update and update.scenario_key == key:
        st.button(
            "Back to the scenario as saved",
            on_click=work.hold,
            args=[_UPDATE, None],
            icon=":material/arrow_back:",
        )
        _show_update(work, saved, update)
        return
    if may_work:
        _offer_ways_on(saved, key)
    if saved.shows_forecast:
        _show_forecast(saved)
    if saved.whatifs:
        _show_whatifs(saved)
    with st.expander("Assumptions, and how the counts were read"):
        show_notes([*stated_assumptions(saved), *fit.series.notes])
    st.subheader("Download", anchor=False)
    sharing.downloads(saved)


def _show_forecast(saved: SavedScenario) -> None:
    if saved.headline:
        forecast_view.show_words(saved.headline)
    measures = [f"This supposes a measure. {m.sentence()}" for m in saved.outlook.interventions]
    show_warnings([*measures, *saved.outlook.fit.warnings])
    forecast_view.show_forecast_chart(saved.outlook)
    st.markdown(escape(saved.rt_sentence))
    if saved.headline and not measures:
        season_view.show_season(saved.outlook.fit)


def _show_whatifs(saved: SavedScenario) -> None:
    assert saved.whatifs is not None
    st.subheader("What if", anchor=False)
    names = [scenario.name for scenario in saved.whatifs.plan.scenarios]
    focus = (
        st.selectbox("Scenario", names, width=400) if len(names) > 1 else next(iter(names), None)
    )
    for scenario in saved.whatifs.plan.scenarios:
        measures = " ".join(measure.sentence() for measure in scenario.measures)
        st.markdown(f"**{escape(scenario.name)}:** {escape(measures)}")
    results.show_comparison(saved.whatifs, focus, tuple(views(saved.whatifs)))
    if (outcome := saved.whatifs[focus] if focus else saved.whatifs.outcomes[0]).groups:
        groups.show_by_age(saved.whatifs, outcome)


def _offer_ways_on(saved: SavedScenario, key: str) -> None:
    replaces = "It becomes an analysis of your own, and the saved scenario stays as it is."
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if saved.headline:
            st.file_uploader(
                "Add next week's file",
                key=f"link.file.{key}",
                help=f"It is read and fitted with the same settings. {replaces}",
                on_change=_take_file,
                args=(saved, key),
                width=400,
            )
        if st.button("Try your own what-ifs on a copy", icon=":material/alt_route:", help=replaces):
            _take_copy(saved)
            go_to("whatif")


def _take_copy(saved: SavedScenario) -> None:
    work, fit = workspace.current(), saved.outlook.fit
    start_once(work, hindsight.analysis_of(saved))
    work.remember("fit", fit_key(fit.series, fit.settings, fit.also), lambda: fit)


def _take_file(saved: SavedScenario, key: str) -> None:
    if (file := st.session_state[f"link.file.{key}"]) is not None:
        choices = hindsight.analysis_of(saved).next_reading
        upload = reading.Upload.of(file.getvalue(), file.name, choices)
        workspace.current().hold(_UPDATE, _Update(key, upload))


def _show_update(work: Workspace, saved: SavedScenario, update: _Update) -> None:
    """A file that is refused changes nothing, so that another can be tried."""
    st.session_state.pop(LAST_READ, None)  # The menu now leads on with the new counts.
    upload = update.upload
    if (series := reading.ask_about(upload)) is None:
        return
    if series is not update.series or update.analysis is None:
        update.analysis = hindsight.next_week_of(saved, series, upload.name, upload.choices)
        update.series = series
        start_once(work, update.analysis)
    elif work.analysis.match(series) != "continues":  # Another was opened since.
        start_once(work, update.analysis)
    table = hindsight.hindsight(saved, series)
    st.subheader("The saved forecast against what happened", anchor=False)
    show_warnings(hindsight.revisions(saved, series))
    st.container(border=True).markdown(escape(hindsight.verdict(saved, series)))
    chart = hindsight.hindsight_chart(saved, series)
    show_chart(chart, table, "hindsight", "The saved forecast, with the counts reported since")
    st.subheader(f"The new forecast, from {escape(work.source)}", anchor=False)
    forecast_view.show_forecast(work.outlook())
    with st.container(horizontal=True, gap="medium"):
        link_to("whatif", "See the what-ifs on the new counts")
        link_to("share", "Save and share the new forecast")

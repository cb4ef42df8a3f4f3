"""What the Many places page of earlier versions left in the store: a file, and background runs."""

from dataclasses import replace

import streamlit as st

from epiwhatif.api.places.populations import Place
from epiwhatif.api.weekly.report import Report
from epiwhatif.api.weekly.section import Section
from epiwhatif.api.work.analysis import Analysis
from epiwhatif.core.settings import FitSettings
from epiwhatif.jobs.kinds.places import load_result
from epiwhatif.report.documents.readable import readable
from epiwhatif.ui.report.current import publish
from epiwhatif.ui.widgets import batches
from epiwhatif.ui.widgets.charts import download_numbers
from epiwhatif.ui.widgets.text import escape
from epiwhatif.ui.work import drafts
from epiwhatif.ui.work.workspace import Workspace


def show_earlier_runs() -> None:
    """Ends the page if the visitor has such runs, and asks for them."""
    if batches.wants_background_runs("places", "Reports"):
        result = batches.job_result("places", load_result)
        st.dataframe(readable(result.ranking), hide_index=True, alt="Every place")
        download_numbers(result.table, "places_forecast", "Download every place's forecast")
        st.stop()


def offer_earlier_file(work: Workspace, report: Report) -> None:
    if report.sections or not (draft := drafts.recall("places")):
        return
    source, places, problems, known = draft
    if places and st.button(f"Start from {escape(source)}", icon=":material/history:"):
        given = {name: work.recall(f"places.{name}") for name in ("pathogen", "season")}
        analysis = Analysis(name=source[:60], source=source, settings=FitSettings(**given))
        people = tuple(Place(**place) for place in known)
        section = Section(analysis=analysis, by="", places=places, problems=problems, known=people)
        publish(work, replace(report, sections=(section,)))
        st.rerun()

"""What only a report's owner sees: its links, its hub file and its settings."""

from dataclasses import replace
from typing import Any

import streamlit as st

from epiwhatif.api.weekly.report import MOST_WEEKS_AHEAD, Report
from epiwhatif.api.weekly.section import LONGEST_STAY_DAYS, Section
from epiwhatif.api.weekly.week import ReportWeek
from epiwhatif.core.errors import InputError
from epiwhatif.store.work.reports import delete_report
from epiwhatif.ui.report.current import publish
from epiwhatif.ui.report.hubs import ask_hubs
from epiwhatif.ui.report.populations import ask_populations
from epiwhatif.ui.share.sharing import audience, is_local, link_address
from epiwhatif.ui.shell.navigation import go_to
from epiwhatif.ui.widgets.text import show_error
from epiwhatif.ui.work.settings import PATHOGENS, SEASONS
from epiwhatif.ui.work.switching import continue_or_start
from epiwhatif.ui.work.workspace import Workspace


def open_place(work: Workspace, report: Report, name: str, label: str) -> None:
    """As the analysis that its counts continue, if it was opened before."""
    if label not in report[name].places:
        raise InputError("The report no longer has this place.")
    continue_or_start(work, report[name].analysis_of(label))
    go_to("forecast")


def show_management(work: Workspace, report: Report, week: ReportWeek) -> None:
    with st.expander("Links", icon=":material/link:"):
        _show_links(report, week)
    for title, icon, show in (
        ("Forecast hubs", "hub", ask_hubs),
        ("Settings", "settings", _ask_settings),
    ):
        with st.expander(title, icon=f":material/{icon}:"):
            try:
                show(work, report)
            except InputError as error:
                show_error(error)


def _show_links(report: Report, week: ReportWeek) -> None:
    for label, link in (("Always the latest week", report.id), ("This week only", week.link)):
        st.markdown(label)
        st.code(link_address(link), language=None, wrap_lines=True)
    reach = (
        "It works only on this computer"
        if is_local(link_address(""))
        else f"{audience()} can read it"
    )
    st.caption(f"A link shows each place's counts, however small, and the files' names. {reach}.")


def _ask_settings(work: Workspace, report: Report) -> None:
    key = f"report.settings.{report.id}.{report.version}"
    people = ask_populations("New populations", key)
    with st.form(key, border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            title = st.text_input("Title", report.title, width=400, key=f"{key}.title")
            beds = st.number_input(
                "Beds available, all places together",
                min_value=1,
                value=(report.beds and round(report.beds)) or None,
                step=100,
                placeholder="Not given",
                width=260,
                key=f"{key}.beds",
            )
            ahead = st.number_input(
                "Weeks ahead",
                1,
                MOST_WEEKS_AHEAD,
                report.weeks_ahead,
                width=140,
                key=f"{key}.ahead",
            )
            pooling = st.toggle(
                "Borrow strength",
                report.pooling,
                help="Let each place's forecast learn from what the others are doing.",
                key=f"{key}.pooling",
            )
        sections = [_ask_section(each, f"{key}.{each.name}") for each in report.sections]
        asked = st.form_submit_button("Save, and make the latest week again")
    if asked:
        kept = tuple(replace(each, known=tuple(people or each.known)) for each in sections if each)
        given: dict[str, Any] = {"beds": beds, "weeks_ahead": ahead, "pooling": pooling}
        publish(work, replace(report, title=title.strip(), sections=kept, **given))
        st.rerun()
    sure = ["Delete it, with all its weeks and links, for good"]
    if st.menu_button("Delete this report", sure, icon=":material/delete:", type="tertiary"):
        delete_report(report.id, visitor=work.visitor)
        st.rerun()


def _ask_section(section: Section, key: str) -> Section | None:
    settings, stay = section.analysis.settings, section.stay_days

    def choice(label: str, names: dict[str, str], value: str | None) -> str | None:
        options = {"": "None or unknown", **names}
        index = list(options).index((value or "").strip().lower())
        keywords = {"width": 190, "key": f"{key}.{label}", "format_func": options.__getitem__}
        return st.selectbox(label, list(options), index, **keywords) or None  # type: ignore[call-overload]

    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Section", section.name, width=190, key=f"{key}.name")
        pathogen = choice("Pathogen", PATHOGENS, settings.pathogen)
        season = choice("Season", SEASONS, settings.season)
        if section.first.signal == "admissions":
            stay = st.number_input(
                "Mean stay in days",
                0.5,
                float(LONGEST_STAY_DAYS),
                stay and float(stay),
                0.5,
                format="%.1f",
                placeholder="Not in the beds",
                width=160,
                key=f"{key}.stay",
            )
        if st.checkbox("Remove", key=f"{key}.remove"):
            return None
    settings = replace(settings, pathogen=pathogen, season=season)
    analysis = replace(section.analysis, name=name.strip(), settings=settings)
    return replace(section, analysis=analysis, stay_days=stay)

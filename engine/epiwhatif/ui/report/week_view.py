"""A week of a report, as its owner and the readers of its links see it."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from epiwhatif.api.weekly.beds import BedNeed
from epiwhatif.api.weekly.summary import TOTAL, SectionWeek
from epiwhatif.api.weekly.week import ReportWeek
from epiwhatif.core.quantity import Quantity
from epiwhatif.core.words import day_text, plural
from epiwhatif.report.documents.first_page import RANGES
from epiwhatif.report.weekly import charts, documents, tables, words
from epiwhatif.store.work.reports import WeekEntry, load_week
from epiwhatif.ui.shell.access import metered
from epiwhatif.ui.shell.memory import RESULTS
from epiwhatif.ui.widgets.charts import download_numbers
from epiwhatif.ui.widgets.text import escape, show_notes, show_warnings

PANELS, MOST_PANELS = 8, 24
OpenPlace = Callable[[str, str], None]
"""Opens a section's place by itself."""


def choose_week(weeks: list[WeekEntry]) -> ReportWeek:
    entry = weeks[0]
    if len(weeks) > 1:
        days = {each.day: each for each in weeks}
        key = f"report.week.{entry.link}"  # A new week is shown as soon as it is made.
        entry = days[st.selectbox("Week to", list(days), format_func=day_text, width=220, key=key)]
    load = partial(load_week, entry.link)
    return RESULTS.remember("every reader", "report week", (entry.link, entry.version), load)


def show_report_link(weeks: list[WeekEntry]) -> None:
    heading = st.empty()
    week = choose_week(weeks)
    heading.title(escape(documents.heading(week)), anchor=False)
    show_week(week)
    show_places(week)


def show_week(week: ReportWeek) -> None:
    show_warnings(week.notices)
    if week.beds:
        with st.container(border=True):
            _show_beds(week.beds)
    for section in week.sections:
        with st.container(border=True):
            _show_section(section)
    st.caption(f"{RANGES} {charts.LEGEND} {escape(documents.provenance(week))}")
    with st.container(horizontal=True):
        for ending, (label, mime, make) in documents.FORMS.items():
            st.download_button(
                label,
                metered(partial(make, week)),
                file_name=documents.file_name(week, ending),
                mime=mime,
                on_click="ignore",
                icon=":material/download:",
            )


def show_places(week: ReportWeek, open_place: OpenPlace | None = None) -> None:
    st.subheader("Place by place", anchor=False)
    names = [section.name for section in week.sections]
    name = st.selectbox("Section", names, width=400) if len(names) > 1 else names[0]
    _show_places(week[name], open_place)


def _show_beds(need: BedNeed) -> None:
    text, picture = st.columns([3, 2])
    with text:
        st.subheader("Beds", anchor=False)
        st.markdown(escape(" ".join(words.bed_lines(need))))
        st.caption(escape(words.bed_basis(need)))
        if len(need.by_place):
            with st.expander("Beds in each place"):
                _show_table(tables.beds_by_place(need), "Beds needed in each place")
    numbers = charts.bed_curve(need)
    spec = charts.panel_spec(numbers, Quantity(), need.capacity)
    picture.vega_lite_chart(numbers, spec, width="stretch", alt="Beds needed")


def _show_section(section: SectionWeek) -> None:
    text, picture = st.columns([3, 2])
    with text:
        st.subheader(escape(section.name), anchor=False)
        st.markdown(escape(" ".join(words.standing(section))))
        if changes := words.changes(section):
            show_notes(changes)
        if record := words.track_record(section):
            st.caption(escape(" ".join(record)))
    if section.whole is not None:
        numbers = charts.curve_of(section, 0)
        spec = charts.panel_spec(numbers, section.quantity)
        picture.caption(escape(tables.counted(section)))
        picture.vega_lite_chart(numbers, spec, width="stretch", alt="Counts and forecast")
    if cautions := section.cautions:
        with st.expander(plural(len(cautions), "caution"), icon=":material/warning:"):
            show_notes(cautions)


def _show_places(section: SectionWeek, open_place: OpenPlace | None) -> None:
    places = section.table[section.table["location"] != TOTAL]
    names = dict(zip(places.index, places["name"].replace("", section.name), strict=True))
    chosen = len(places) > PANELS and st.multiselect(
        "Places to show",
        sorted(names, key=names.__getitem__),
        format_func=names.__getitem__,
        max_selections=MOST_PANELS,
        placeholder=f"The first {PANELS} of the table below",
    )
    spec = charts.panel_spec(section.curves, section.quantity)
    with st.container(horizontal=True, key="panels"):
        for row in chosen or list(names)[:PANELS]:
            with st.container(border=True, width=226, gap="xsmall", height="stretch"):
                title, label = f"**{escape(names[row])}**", places["location"][row]
                tip = "Open this place by itself, for what-ifs and backtests."
                if open_place is None:
                    st.markdown(title)
                elif st.button(title, key=f"report.open.{row}", type="tertiary", help=tip):
                    open_place(section.name, label)
                numbers = charts.curve_of(section, row)
                st.vega_lite_chart(numbers, spec, width="stretch", alt="Counts and forecast")
                st.caption(f"{words.TRENDS[places['trend'][row]].capitalize()}.")
    table, counted = tables.place_table(section), f"{section.name}: {tables.counted(section)}"
    st.caption(escape(counted))
    _show_table(table, "Every place")
    with st.container(horizontal=True):
        download_numbers(table, "places", "Download the table", counted)
        every = partial(tables.forecast_table, section)
        download_numbers(every, "places_forecast", "Download every place's forecast", counted)
    with st.expander("How the counts were read"):
        show_notes(section.reading_notes)


def _show_table(table: pd.DataFrame, description: str) -> None:
    styles = {
        str(name): st.column_config.NumberColumn(
            format="percent" if name in tables.PERCENTAGES else "localized"
        )
        for name in table.select_dtypes("number")
    }
    st.dataframe(table, hide_index=True, column_config=styles, placeholder="–", alt=description)

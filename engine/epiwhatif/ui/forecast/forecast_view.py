"""One forecast as a visitor reads it: the finding, the chart, and then Rt."""

import streamlit as st

from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import Outlook
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import (
    day_text,
    period_name,
)
from epiwhatif.report.documents.readable import counted_words
from epiwhatif.report.forecast import forecast_chart as charts
from epiwhatif.report.headline import Headline, headline, rt_sentence
from epiwhatif.ui.widgets.charts import show_chart
from epiwhatif.ui.widgets.text import escape, show_warnings
from epiwhatif.ui.work.settings import bound
from epiwhatif.ui.work.workspace import Workspace, current

HORIZONS = {"day": (7, 14, 21, 28, 42, 56, 84, 182), "month": (1, 2, 3, 6, 12)}
WEEKS = (1, 2, 3, 4, 6, 8, 12, 26)


def show_forecast(outlook: Outlook) -> None:
    show_headline(outlook)
    show_forecast_chart(outlook)


def show_headline(outlook: Outlook) -> None:
    show_words(headline(outlook))
    show_warnings(outlook.fit.warnings)


def show_words(words: Headline) -> None:
    """Escaped, since a scenario file brings its own."""
    with st.container(border=True, gap="xsmall", key="headline"):
        st.markdown(f"#### {escape(words.finding)}", anchors=False)
        st.markdown(f"{escape(words.pace)}  \n**{escape(words.expectation)}**")


def show_forecast_chart(outlook: Outlook, work: Workspace | None = None) -> None:
    """With a workspace, the visitor can also change its horizon."""
    series = outlook.fit.series
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if work is not None:
            _ask_horizon(work, series)
        is_long = len(charts.recent(series)) < len(series)
        whole = is_long and st.toggle("Whole series", key="whole", persist_state="session")
        log_scale = st.toggle("Log scale", key="log_scale", persist_state="session")
    view = outlook, whole, log_scale
    show_chart(
        current().remember("forecast chart", view, lambda: charts.forecast_chart(*view)),
        lambda: charts.chart_numbers(outlook),
        "forecast",
        "What was reported, and the forecast with its 50% and 95% ranges",
        counted_words(series),
    )
    if 0 < outlook.forecast_periods < outlook.horizon:
        st.caption(
            f"After {day_text(outlook.ends[outlook.forecast_periods - 1])} the chart is a "
            "projection: the model carries on alone, and foresees no further change in behaviour."
        )


def _ask_horizon(work: Workspace, series: CaseSeries) -> None:
    per_unit = 7 if series.period == "day" else 1
    st.segmented_control(
        "Weeks ahead" if series.period == "day" else f"{period_name(series).title()}s ahead",
        sorted({*HORIZONS.get(series.period, WEEKS), work.horizon}),
        format_func=lambda periods: f"{periods / per_unit:g}",
        required=True,
        **bound(
            f"horizon_{series.period}",
            work.horizon,
            lambda periods: work.edit(horizon=periods),
        ),
    )


def show_rt(fit: Fit) -> None:
    st.subheader("Rt: how many people each case infects", anchor=False)
    st.markdown(rt_sentence(fit))
    details = st.expander("Rt over time", key="rt_details", on_change="rerun")
    if details.open:
        with details:
            table = charts.rt_table(fit)
            show_chart(charts.rt_chart(table), table, "rt", "Rt by day. Above 1, infections grow")

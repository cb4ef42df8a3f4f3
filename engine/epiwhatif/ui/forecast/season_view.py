"""The season's questions, under the forecast."""

import streamlit as st

from epiwhatif.api.questions.season import season
from epiwhatif.core.fit import Fit
from epiwhatif.report.documents.readable import counted_words
from epiwhatif.report.forecast.season_chart import peak_week_chart, season_chart, season_numbers
from epiwhatif.report.forecast.season_words import season_caption, season_sentences, season_title
from epiwhatif.ui.widgets.charts import show_chart
from epiwhatif.ui.widgets.text import escape
from epiwhatif.ui.work.workspace import current


def show_season(fit: Fit) -> None:
    work = current()
    ahead = work.remember("season", fit, lambda: season(fit))
    counted = counted_words(fit.series).replace(", by day", ", by week")
    st.subheader(season_title(ahead), anchor=False)
    st.markdown("\n".join(f"- {escape(sentence)}" for sentence in season_sentences(ahead)))
    show_chart(
        work.remember("season chart", fit, lambda: season_chart(ahead)),
        lambda: season_numbers(ahead),
        "season",
        "The season so far and its outlook, over the earlier seasons",
        counted=counted,
    )
    if caption := season_caption(ahead):
        st.caption(caption)
    if fit.is_point_estimate:
        return
    details = st.expander("Each week's chance of being the peak", key="peak", on_change="rerun")
    if details.open:
        with details:
            chances = ahead.peak_week.reset_index()
            show_chart(
                peak_week_chart(ahead), chances, "peak_week", "The chance of the peak by week"
            )

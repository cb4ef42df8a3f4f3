"""The counts as read, each over the days that it covers, marked by how the fit takes it."""

import altair as alt
import numpy as np
import pandas as pd

from epiwhatif.cases.quality.observations import observations
from epiwhatif.core.series import CaseSeries
from epiwhatif.report import theme
from epiwhatif.report.forecast.fan import (
    count_table,
    count_title,
    legend_colours,
    time_axis,
    time_tooltip,
)

_COLOURS = {
    "Used as it is": theme.BLUE,
    "Merged with a neighbour": theme.GREEN,
    "Suppressed": theme.PURPLE,
    "Still incomplete": theme.ORANGE,
    "Not used": theme.VERMILION,
}
_MOST_WITH_GAPS = 200


def period_table(series: CaseSeries) -> pd.DataFrame:
    """`start`, `end`, `days`, `count` and, in `label`, what the fit does with each period."""
    seen, starts = observations(series), series.edges[:-1]
    within = np.searchsorted(seen.start, starts, side="right") - 1
    stops, lengths = np.append(seen.stop, 0)[within], np.append(seen.stop - seen.start, 0)[within]
    used, none = starts < stops, np.zeros(len(series), bool)
    states = {
        "Missing": ~used & np.isnan(series.counts),
        "Still incomplete": none if series.completeness is None else series.completeness < 1,
        "Not used": ~used,
        "Merged with a neighbour": lengths > series.table["days"].to_numpy(),
        "Suppressed": none if series.bounds is None else ~np.isnan(series.bounds[:, 0]),
    }
    label = np.select(list(states.values()), list(states), "Used as it is")
    table = series.table.assign(label=label)
    table.insert(0, "start", series.labels(starts))
    return table


def counts_chart(series: CaseSeries, periods: pd.DataFrame) -> alt.Chart:
    heights = count_table(series)["count"]
    bars = periods.loc[heights.index].assign(height=heights, base=0)
    half_day = pd.Timedelta(hours=12) if series.dated else 0.5
    gap = half_day * (0.1 if len(bars) < _MOST_WITH_GAPS else -0.3) * bars["days"].min()
    bars = bars.assign(left=bars["start"] - half_day + gap, right=bars["end"] + half_day - gap)
    shown = {label: colour for label, colour in _COLOURS.items() if (bars["label"] == label).any()}
    ticks = "~p" if series.quantity.is_fraction else ",~r"
    tooltip = [
        time_tooltip(bars),
        alt.Tooltip("days:Q", title="Days covered"),
        alt.Tooltip("count:Q", title=count_title(series), format=",~f"),
        alt.Tooltip("label:N", title="In the fit"),
    ]
    chart: alt.Chart = (
        alt.Chart(bars, height=theme.CHART_HEIGHT - 60)
        .mark_rect()
        .encode(
            x=time_axis(bars, "left"),
            x2="right",
            y=alt.Y("height:Q", title=count_title(series), axis=alt.Axis(format=ticks)),
            y2="base",
            color=legend_colours(shown),
            tooltip=tooltip,
        )
    )
    return chart

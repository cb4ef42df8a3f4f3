"""Past forecasts over what happened, and their scores by horizon."""

import altair as alt
import pandas as pd

from epiwhatif.core.words import number_format
from epiwhatif.report import theme
from epiwhatif.report.forecast.fan import (
    count_layer,
    count_table,
    count_title,
    fan_layers,
    legend_colours,
    time_axis,
    value_axis,
)
from epiwhatif.scoring.backtest import Backtest
from epiwhatif.scoring.baseline import BASELINE


def estimator_colours(result: Backtest) -> dict[str, str]:
    names = [name for name in result.forecasts["estimator"].unique() if name != BASELINE]
    return {**dict(zip(names, theme.PALETTE, strict=False)), BASELINE: theme.GREY}


def past_forecasts_chart(result: Backtest, estimator: str) -> alt.LayerChart:
    made = result.forecasts[result.forecasts["estimator"] == estimator]
    label, title = f"{estimator}: median and 95% range", count_title(result.series)
    bands = made.assign(label=label, forecast=pd.factorize(made["origin"])[0])
    counts = count_table(result.series).assign(label="Reported")
    shade = theme.VERMILION if estimator == BASELINE else estimator_colours(result)[estimator]
    colour, x = legend_colours({"Reported": theme.COUNTS, label: shade}), time_axis(counts)
    outer, _, median, tooltips = fan_layers(
        bands, x, title, colour, number_format(result.series.quantity)
    )
    # Forecasts overlap, so they are drawn more lightly than one alone.
    fans = [
        outer.mark_area(opacity=0.11, clip=True).encode(detail="forecast:N"),
        median.mark_line(strokeWidth=1.5, point={"size": 8}, clip=True).encode(detail="forecast:N"),
        tooltips,
    ]
    axis = value_axis(result.series.quantity, counts["count"], bands["high95"].max())
    points = count_layer(counts, x, title, colour)
    return alt.LayerChart(layer=[*fans, points, *axis], height=theme.CHART_HEIGHT)


def horizon_chart(result: Backtest, score: str, title: str) -> alt.Chart:
    unit = "Months" if result.series.period == "month" else "Weeks"
    chart: alt.Chart = (
        alt.Chart(result.by_horizon.rename(columns={"estimator": "label"}), height=280)
        .mark_line(point=True)
        .encode(
            x=alt.X("ahead:O", title=f"{unit} ahead", axis=alt.Axis(labelAngle=0)),
            y=alt.Y(f"{score}:Q", title=title),
            color=legend_colours(estimator_colours(result)),
            tooltip=[
                alt.Tooltip("label:N", title="Method"),
                alt.Tooltip("ahead:O", title=f"{unit} ahead"),
                alt.Tooltip(f"{score}:Q", title=title, format=",.3~r"),
            ],
        )
    )
    return chart

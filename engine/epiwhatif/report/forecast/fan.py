"""The fan chart: counts, and draws as a median with 50% and 95% bands."""

from collections.abc import Iterable
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from altair.utils.schemapi import disable_debug_mode

from epiwhatif.core.arrays import Floats
from epiwhatif.core.outlook import BANDS
from epiwhatif.core.quantity import Quantity
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import (
    capitalised,
    cut_off_text,
    number_format,
    period_name,
)
from epiwhatif.report import theme

# Altair otherwise checks each piece against its schema as it is made, as well as the whole.
disable_debug_mode()

HEADROOM = 2.5
_BAND_TITLES = ["95% from", "50% from", "Median", "50% to", "95% to"]


def count_table(series: CaseSeries, counts: Floats | None = None) -> pd.DataFrame:
    """`end` and `count`, on the scale of a forecast: irregular reports become weekly rates."""
    counts = (series.counts if counts is None else counts) * weekly_factors(series)
    return pd.DataFrame({"end": series.table["end"], "count": counts}).dropna()


def weekly_factors(series: CaseSeries) -> Floats:
    uneven = series.period == "irregular" and series.quantity.adds_over_time
    return 7 / np.diff(series.edges) if uneven else np.ones(len(series))


def value_axis(quantity: Quantity, shown: Iterable[float], highest: float) -> list[alt.Chart]:
    """Last layers, which cut off bands that would flatten the values `shown`, and say so."""
    top = HEADROOM * max(10.0 * quantity.is_count, *shown)
    # The axis is rounded up, by as much as a quarter.
    is_cut = highest > 1.25 * top
    y = alt.Y(
        "count:Q",
        scale=alt.Scale(domainMax=top if is_cut else alt.Undefined),
        axis=alt.Axis(format=number_format(quantity), tickMinStep=int(quantity.is_count)),
    )
    base = alt.Chart(pd.DataFrame({"count": [0]}))
    text = cut_off_text(highest, quantity.is_fraction)
    note = base.mark_text(text=text, align="right", baseline="bottom", color=theme.GREY)
    corner = note.encode(x=alt.value("width"), y=alt.value(-3))
    return [base.mark_point(opacity=0).encode(y=y), *[corner] * bool(is_cut)]


def translucent(colour: str, opacity: float) -> str:
    return f"{colour}{round(255 * opacity):02X}"


def count_title(series: CaseSeries, shortest: str = "day") -> str:
    """An axis title: "Admissions per week", or "Share (%)"."""
    quantity = series.quantity
    if quantity.is_count:
        period = shortest if series.period == "day" else period_name(series)
        return capitalised(quantity.noun) + f" per {period}" * quantity.adds_over_time
    unit = quantity.unit
    return capitalised(quantity.noun.removeprefix("the ")) + f" ({unit})" * bool(unit)


def time_axis(table: pd.DataFrame, field: str = "end", ticks: int = 8) -> alt.X:
    if not pd.api.types.is_datetime64_any_dtype(table[field]):
        days_axis = alt.Axis(tickCount=ticks, tickMinStep=1, grid=False)
        scale = alt.Scale(zero=False, nice=False)
        return alt.X(f"{field}:Q", title="Day", scale=scale, axis=days_axis)
    ends = table[field].dropna().drop_duplicates().sort_values()
    days = (ends.iloc[-1] - ends.iloc[0]).days if len(ends) else 0
    axis = alt.Axis(format="%b %Y" if days > 400 else "%-d %b", tickCount=ticks, labelOverlap=True)
    if 2 * ticks <= days <= 7 * ticks and (ends.diff().dt.days == 1).any():
        # Vega's ticks on every other day crowd together at the turn of a month.
        ends = pd.Series(pd.date_range(end=ends.iloc[-1], periods=days // 7 + 1, freq="7D"))
    if 0 < days <= 14 * ticks and (ends.diff().dt.days.dropna() == 7).all():
        # Vega's own weekly ticks fall on Sundays, a day off from most weeks' ends.
        axis["values"] = [alt.DateTime(year=d.year, month=d.month, date=d.day) for d in ends]
    return alt.X(f"{field}:T", title=None, axis=axis)


def time_tooltip(table: pd.DataFrame) -> alt.Tooltip:
    if pd.api.types.is_datetime64_any_dtype(table["end"]):
        return alt.Tooltip("end:T", title="Ending", format="%a %-d %b %Y")
    return alt.Tooltip("end:Q", title="Day")


def legend_colours(colours: dict[str, str]) -> alt.Color:
    """Colour by a `label` column, with the legend that all our charts have."""
    return alt.Color(
        "label:N",
        scale=alt.Scale(domain=list(colours), range=list(colours.values())),
        legend=alt.Legend(
            title=None,
            orient="top",
            symbolOpacity=1,
            symbolStrokeWidth=0,
            labelLimit=300,
            columns=alt.ExprRef(f"width < {_row_pixels(colours)} ? 3 : {len(colours)}"),
        ),
    )


def _row_pixels(labels: Iterable[str]) -> int:
    """About how wide a legend of one row is. Vega cuts it off rather than wrap it."""
    return sum(32 + 7 * len(label) for label in labels)


def fan_layers(
    bands: pd.DataFrame, x: alt.X, y_title: str, colour: Any, numbers: str = ",.0f"
) -> list[alt.Chart]:
    """Two bands, a median and their tooltips. With a `label` column, a fan for each label."""
    base = alt.Chart(bands).encode(x=x, color=colour)
    tooltips = [time_tooltip(bands)] + [
        alt.Tooltip(f"{name}:Q", title=title, format=numbers)
        for name, title in zip(BANDS, _BAND_TITLES, strict=True)
    ]
    if "label" in bands:
        tooltips.insert(0, alt.Tooltip("label:N", title="Line"))
    median = alt.Y("median:Q", title=y_title)
    return [
        base.mark_area(opacity=theme.OUTER_OPACITY, clip=True).encode(y="low95:Q", y2="high95:Q"),
        base.mark_area(opacity=theme.INNER_OPACITY, clip=True).encode(y="low50:Q", y2="high50:Q"),
        base.mark_line(strokeWidth=2.5, clip=True).encode(y=median),
        base.mark_circle(size=300, opacity=0, clip=True).encode(y=median, tooltip=tooltips),
    ]


def count_layer(
    counts: pd.DataFrame, x: alt.X, y_title: str, colour: Any, numbers: str = ",~g"
) -> alt.Chart:
    size = 40 if len(counts) < 120 else 16
    layer: alt.Chart = (
        alt.Chart(counts)
        .mark_circle(size=size, opacity=0.9)
        .encode(
            x=x,
            y=alt.Y("count:Q", title=y_title),
            color=colour,
            tooltip=[
                time_tooltip(counts),
                alt.Tooltip("count:Q", title=y_title, format=numbers),
            ],
        )
    )
    return layer


def fan_chart(fans: dict[str, pd.DataFrame], y_title: str, numbers: str = ",.0f") -> alt.LayerChart:
    """A named fan for each `band_table`."""
    bands = pd.concat([table.assign(label=name) for name, table in fans.items()])
    colour = legend_colours(dict(zip(fans, theme.PALETTE, strict=False)))
    layers = fan_layers(bands, time_axis(bands), y_title, colour, numbers)
    return alt.LayerChart(layer=layers, height=theme.CHART_HEIGHT)

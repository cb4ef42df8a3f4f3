"""Several fits of one series on one chart and in one table."""

from collections.abc import Iterable, Mapping

import altair as alt
import numpy as np
import pandas as pd

from epiwhatif.core.outlook import Outlook, band_table
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import (
    capitalised,
    number_format,
    period_name,
    plural,
)
from epiwhatif.outlook.fitted import fitted_counts
from epiwhatif.priors.wording import number_text
from epiwhatif.report import theme
from epiwhatif.report.forecast import fan

_PAST_PERIODS = 200


def curve_table(outlooks: Mapping[str, Outlook]) -> pd.DataFrame:
    """The bands of each fit's expected counts, past and coming, without the noise of reporting."""
    tables = []
    for label, outlook in outlooks.items():
        series = outlook.fit.series
        past = fitted_counts(outlook.fit)
        if series.period == "irregular" and not series.prevalence:
            past = past * 7 / np.diff(series.edges)
        ends = pd.Index(series.table["end"]).append(outlook.ends)
        shown = slice(-_PAST_PERIODS - outlook.horizon, None)
        bands = band_table(ends[shown], np.hstack([past, outlook.expected])[:, shown])
        tables.append(bands.dropna().assign(label=label))
    return pd.concat(tables, ignore_index=True)


def curves_chart(
    curves: pd.DataFrame, series: CaseSeries, whole: CaseSeries | None = None
) -> alt.LayerChart:
    """A median and a 95% band for each fit. `whole` also has the counts that came later."""
    counts = fan.count_table(series).assign(label="Reported")
    counts = counts[counts["end"] >= curves["end"].min()]
    colours = {"Reported": theme.COUNTS}
    colours |= dict(zip(curves["label"].unique(), theme.PALETTE, strict=False))
    if whole is not None:
        later = fan.count_table(whole).iloc[len(series) :].assign(label="Reported later")
        counts = pd.concat([counts, later[later["end"] <= curves["end"].max()]])
        colours["Reported later"] = fan.translucent(theme.COUNTS, 0.4)
    x, title, colour = fan.time_axis(curves), fan.count_title(series), fan.legend_colours(colours)
    outer, _, medians, tooltips = fan.fan_layers(
        curves, x, title, colour, number_format(series.quantity)
    )
    # Dashes let a line show through another that lies on top of it.
    dashes = alt.Scale(domain=list(curves["label"].unique()), range=[[1, 0], [1, 0], [7, 5]])
    medians = medians.encode(strokeDash=alt.StrokeDash("label:N", scale=dashes, legend=None))
    today = alt.Chart(series.table[["end"]].tail(1)).mark_rule(strokeDash=[4, 4], color=theme.GREY)
    kept = [*counts["count"], *curves["high50"]]
    layers = [
        outer,
        today.encode(x=x),
        fan.count_layer(counts, x, title, colour),
        medians,
        tooltips,
        *fan.value_axis(series.quantity, kept, curves["high95"].max()),
    ]
    return alt.LayerChart(layer=layers, height=theme.CHART_HEIGHT)


def worded(figures: pd.DataFrame, outlook: Outlook) -> pd.DataFrame:
    """`side_by_side`'s table as an analyst reads it, with 95% ranges in brackets."""
    series = outlook.fit.series
    span = plural(outlook.horizon, period_name(series))
    ahead = series.quantity.noun
    if not series.quantity.adds_over_time:
        ahead = f"Most {ahead}" if series.prevalence else f"{fan.count_title(series)}, at most,"
    ranges = {
        "r0": ("R0", 1, "R0"),
        "attack_rate": ("Infected by the end", 100, "%"),
        "reporting": ("Share reported", 100, "%"),
        "ahead": (f"{capitalised(ahead)} in the next {span}", 1, ""),
    }
    table = pd.DataFrame(index=figures.index.rename(None))
    for name, (title, scale, unit) in ranges.items():
        values = scale * figures[[f"{name}_median", f"{name}_low", f"{name}_high"]].to_numpy()
        if not np.isnan(values).all():
            table[title] = [range_text(row, unit) for row in values]
    errors = {"past_rmse": "Miss on the counts so far", "forecast_rmse": "Miss on later counts"}
    for name, title in errors.items():
        if name in figures:
            table[f"{title} (RMSE)"] = [number_text(value) for value in figures[name]]
    return table


def range_text(values: Iterable[float], unit: str = "") -> str:
    """From a median, a low and a high. A `unit` of R0 stands for two decimals and no sign."""
    if np.isnan(values := list(values)).any():
        return "not known"
    if unit == "R0":
        middle, least, most = (f"{value:.2f}" for value in values)
    else:
        middle, least, most = (number_text(float(f"{value:.2g}")) + unit for value in values)
    return middle if least == most else f"{middle} ({least} to {most})"


def lesson(figures: pd.DataFrame) -> str:
    """Whether fits that match the counts about equally well agree on the epidemic."""
    close = figures[figures["past_rmse"] <= 1.25 * figures["past_rmse"].min()]
    if close["r0_median"].count() < 2:
        best = close["past_rmse"].idxmin()
        return f"{best} follows the counts most closely. That alone does not make it right."
    low, high = close["r0_median"].idxmin(), close["r0_median"].idxmax()
    if close["r0_median"][high] < 1.2 * close["r0_median"][low]:
        return "The fits that follow the counts most closely agree on R0 to within a fifth."

    def story(label: int | str) -> str:
        r0, infected = close["r0_median"][label], close["attack_rate_median"][label]
        share = "" if np.isnan(infected) else f" and {number_text(100 * infected)}% infected"
        return f"{label} finds R0 {r0:.2f}{share}"

    return (
        "A good fit can be the wrong epidemic. These follow the counts about equally well, "
        f"yet {story(low)}, while {story(high)}."
    )

"""The charts of one forecast, and their numbers."""

import altair as alt
import numpy as np
import pandas as pd

from epiwhatif.api.questions.nowcast import incomplete_periods, nowcast
from epiwhatif.api.questions.reproduction import last_informed_day
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import BANDS, Outlook, band_table
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import number_format
from epiwhatif.outlook.fitted import fitted_counts, fitted_rt
from epiwhatif.report import theme
from epiwhatif.report.documents.tables import forecast_table, nowcast_table
from epiwhatif.report.forecast.fan import (
    count_layer,
    count_table,
    count_title,
    fan_chart,
    fan_layers,
    legend_colours,
    time_axis,
    translucent,
    value_axis,
    weekly_factors,
)

RECENT_DAYS = {"day": 126, "month": 730}
RECENT_DAYS_OTHERWISE = 280
SO_FAR, EXPECTED = "Reported so far", "Once all reports are in"


def recent(series: CaseSeries) -> CaseSeries:
    """As much of the past as leaves room to read the forecast."""
    days = RECENT_DAYS.get(series.period, RECENT_DAYS_OTHERWISE)
    first = int(np.searchsorted(series.edges, series.total_days - days))
    return series.take(slice(max(0, min(first, len(series) - 3)), None))


def chart_numbers(outlook: Outlook) -> pd.DataFrame:
    """The whole series with the model's fit to it, the nowcast, and then the forecast."""
    series = outlook.fit.series
    past = series.table.assign(fitted=_fitted(outlook.fit), kind="reported")
    if len(late := nowcast_table(outlook.fit)):
        past = past.merge(late[["end", "completeness", *BANDS]], how="left")
        past.loc[series.incomplete, "kind"] = "incomplete"
    return pd.concat([past, forecast_table(outlook)], ignore_index=True)


def _fitted(fit: Fit) -> np.ndarray:
    return np.asarray(np.median(fitted_counts(fit), axis=0))


def forecast_chart(
    outlook: Outlook, whole_series: bool = False, log_scale: bool = False
) -> alt.LayerChart:
    series = outlook.fit.series
    shown, title = series if whole_series else recent(series), count_title(series)
    counts = _labelled_counts(shown)
    bands = band_table(outlook.ends, outlook.draws).assign(label="Forecast (median)")
    fitted = count_table(shown, _fitted(outlook.fit)[-len(shown) :]).assign(label="Model's fit")
    x = time_axis(pd.concat([shown.table[["end"]], bands[["end"]]]))
    colour = legend_colours(_legend(set(counts["label"]), outlook.fit.is_point_estimate))
    fit_line = alt.Chart(fitted).mark_line(strokeWidth=1.5, clip=True)
    numbers = number_format(series.quantity)
    layers = [
        *_projection_layers(outlook, x),
        fit_line.encode(x=x, y=alt.Y("count:Q", title=title), color=colour),
        *fan_layers(_joined(fitted, bands), x, title, colour)[:-1],
        fan_layers(bands, x, title, colour, numbers)[-1],
        *_nowcast_layers(outlook.fit, x, title, colour),
        count_layer(counts, x, title, colour, numbers),
    ]
    if log_scale:
        layers[-1] = _on_log_scale(layers[-1], series, counts)
    else:
        kept = [*counts["count"], *bands["high50"]]
        layers += value_axis(series.quantity, kept, bands["high95"].max())
    return alt.LayerChart(layer=layers, height=theme.CHART_HEIGHT)


def _nowcast_layers(fit: Fit, x: alt.X, title: str, colour: alt.Color) -> list[alt.Chart]:
    """A diamond for what each incomplete period should come to, with its 95% range."""
    series = fit.series
    if not (periods := incomplete_periods(series)):
        return []
    late = nowcast(fit, periods)
    draws = late.draws * weekly_factors(series)[-periods:]
    bands = band_table(late.ends, draws).assign(label=EXPECTED)[series.incomplete[-periods:]]
    base = alt.Chart(bands).encode(x=x, color=colour)
    return [
        base.mark_rule(strokeWidth=2, opacity=0.6, clip=True).encode(y="low95:Q", y2="high95:Q"),
        base.mark_point(
            shape="diamond", filled=True, size=70 if periods < 9 else 35, opacity=1, clip=True
        ).encode(y="median:Q"),
        fan_layers(bands, x, title, colour, number_format(series.quantity))[-1],
    ]


def _joined(fitted: pd.DataFrame, bands: pd.DataFrame) -> pd.DataFrame:
    """The fan opens from the last fitted value, so that even one period ahead shows as a band."""
    last = fitted.tail(1)
    start = last[["end"]].assign(**dict.fromkeys(BANDS, last["count"]), label=bands["label"][0])
    return pd.concat([start, bands], ignore_index=True)


def _on_log_scale(points: alt.Chart, series: CaseSeries, counts: pd.DataFrame) -> alt.Chart:
    # The scale is linear below this, so that it can show zero.
    power = np.floor(np.log10(counts["count"].max() or 1) - 2)
    least = 1 if series.quantity.is_count else 10.0**power
    ticks = [0, *(least * step * 10**power for power in range(11) for step in (1, 3))]
    scale = alt.Scale(type="symlog", domainMin=0, constant=least)
    axis = alt.Axis(values=ticks, format=number_format(series.quantity))
    return points.encode(y=alt.Y("count:Q", title=count_title(series), scale=scale, axis=axis))


def _labelled_counts(series: CaseSeries) -> pd.DataFrame:
    counts = count_table(series)
    return counts.assign(label=np.where(series.incomplete[counts.index], SO_FAR, "Reported"))


def _legend(count_labels: set[str], is_point_estimate: bool) -> dict[str, str]:
    colours = {"Reported": theme.COUNTS}
    if SO_FAR in count_labels:
        colours |= {SO_FAR: theme.ORANGE, EXPECTED: theme.VERMILION}
    colours |= {"Model's fit": theme.GREEN, "Forecast (median)": theme.FORECAST}
    if not is_point_estimate:
        colours["50% range"] = translucent(theme.FORECAST, 0.45)
        colours["95% range"] = translucent(theme.FORECAST, theme.OUTER_OPACITY)
    return colours


def _projection_layers(outlook: Outlook, x: alt.X) -> list[alt.Chart]:
    periods = outlook.forecast_periods
    if periods >= outlook.horizon:
        return []
    return _shaded(outlook.ends[max(periods - 1, 0)], outlook.ends[-1], "Projection", x)


def _shaded(first: object, last: object, text: str, x: alt.X) -> list[alt.Chart]:
    base = alt.Chart(pd.DataFrame({"end": [first], "until": [last]})).encode(x=x)
    label = base.mark_text(align="left", baseline="top", dx=5, y=4, color=theme.GREY)
    return [
        base.mark_rect(color=theme.GREY, opacity=0.12).encode(x2="until"),
        label.encode(text=alt.value(text)),
    ]


def rt_table(fit: Fit) -> pd.DataFrame:
    rt, last = fitted_rt(fit), fit.series.total_days
    rt = rt[:, -recent(fit.series).total_days :]
    days = np.arange(last - rt.shape[1], last)
    kind = np.where(days <= last_informed_day(fit), "estimate", "forecast")
    return band_table(fit.series.labels(days), rt).assign(kind=kind)


def rt_chart(table: pd.DataFrame) -> alt.LayerChart:
    one = alt.Chart(pd.DataFrame({"rt": [1]})).mark_rule(color=theme.THRESHOLD, strokeDash=[5, 4])
    fan = fan_chart({"Rt: median, 50% and 95% ranges": table}, y_title="Rt", numbers=".2f")
    unseen = table.loc[table["kind"] == "forecast", "end"].tolist()
    shade = _shaded(unseen[0], unseen[-1], "Forecast", time_axis(table)) if unseen else []
    return alt.LayerChart(layer=[*shade, fan.properties(height=300), one.encode(y="rt:Q")])

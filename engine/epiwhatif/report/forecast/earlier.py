"""What an earlier outbreak teaches, in words, and its curve over the new one."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd

from epiwhatif.api.questions.trend import generation_time
from epiwhatif.core.fit import Fit
from epiwhatif.core.priors import EarlierOutbreak
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import amount_text, capitalised, plural, rounded, significant
from epiwhatif.priors.course import course_of
from epiwhatif.priors.curves import weekly_curve
from epiwhatif.priors.presets import preset
from epiwhatif.priors.resolve import priors_of, timing_source
from epiwhatif.priors.transfer import learnt_timing
from epiwhatif.report import theme
from epiwhatif.report.forecast import fan

NEW = "This outbreak"
WEEKS_BEFORE, WEEKS_AFTER = 26, 26
_PER = 100_000


def learnt_lines(fit: Fit) -> list[str]:
    """What its counts show, and then whether they or a prior gave its generation time."""
    curve, quantity = weekly_curve(fit.series, fit.settings.population), fit.series.quantity
    if curve is None:
        return [_timing_line(fit)]
    course, shown = course_of(curve), []
    if course.growth_a_week is not None:
        shown.append(f"early growth of {course.growth_a_week:.0%} a week")
    if course.weeks_to_peak is not None:
        shown.append(f"a peak {plural(course.weeks_to_peak, 'week')} after it took off")
    if course.weeks_above_half is not None:
        shown.append(f"{plural(course.weeks_above_half, 'week')} above half of its peak")
    if course.total is None or quantity.prevalence:
        shown.append(f"a highest week of {amount_text(course.peak, quantity)}")
    elif curve.population:
        size = significant(_PER * course.total / curve.population)
        shown.append(f"{size} {quantity.noun} per 100,000 people")
    else:
        shown.append(f"{rounded(course.total)} {quantity.noun} in the wave")
    if course.noise is not None:
        shown.append(f"weekly noise of {course.noise:.0%}")
    return [f"Learned from its counts: {'; '.join(shown)}.", _timing_line(fit)]


def _timing_line(fit: Fit) -> str:
    days, source = generation_time(fit), timing_source(priors_of(fit))
    text = f"a generation time of {days.median:.1f} days ({days.low:.1f} to {days.high:.1f})."
    if learnt_timing(fit):
        return f"Also learned from its counts: {text}"
    if source == "default":
        return "Its counts do not tell the generation time, so none carries over."
    pathogen = fit.settings.pathogen
    whence = (
        f"the {preset(pathogen).label} preset" if pathogen and source == "pathogen" else "its prior"
    )
    return f"Not from its counts, but only from {whence}: {text}"


def overlay_table(
    series: CaseSeries, population: float | None, earlier: Mapping[str, Fit]
) -> tuple[pd.DataFrame, str]:
    """Weekly values on the new outbreak's dates, and their title. Empty if it has no whole week.

    An earlier curve is set at the same time of year where it has one, and else where it rose
    through the latest level. Counts are per 100,000 if every population is known.
    """
    weeks = min(series.total_days // 7, WEEKS_BEFORE)
    new = weekly_curve(series, population, series.total_days - 7 * weeks)
    curves = {
        n: c for n, f in earlier.items() if (c := weekly_curve(f.series, f.settings.population))
    }
    if new is None:
        return pd.DataFrame(), ""
    per_head = series.quantity.is_count and all(c.population for c in (new, *curves.values()))

    def values(curve: EarlierOutbreak) -> np.ndarray:
        return curve.weekly * (_PER / curve.population if per_head and curve.population else 1)

    latest = values(new)[np.isfinite(new.weekly)][-1]
    tables = [_rows(series, NEW, values(new), len(new.totals) - 1)]
    for name, curve in curves.items():
        now = _same_week(series, curve)
        if now is None:
            rise = np.nan_to_num(values(curve)[: np.nanargmax(curve.weekly) + 1])
            now = int(np.flatnonzero(rise <= latest).max(initial=0))
        tables.append(_rows(series, name, values(curve), now))
    quantity = series.quantity
    title = (
        f"{capitalised(quantity.noun)} per week"
        if quantity.adds_over_time
        else fan.count_title(series)
    )
    return pd.concat(tables, ignore_index=True), title + ", per 100,000" * per_head


def _same_week(series: CaseSeries, curve: EarlierOutbreak) -> int | None:
    if not series.dated or curve.day_of_year is None:
        return None
    first = round((series.last_end.day_of_year - curve.day_of_year) % 365 / 7)
    weeks = np.arange(first, len(curve.totals), 52.18).round().astype(int)
    weeks = weeks[weeks < len(curve.totals)]
    return int(weeks[-1]) if len(weeks) else None


def _rows(series: CaseSeries, label: str, values: np.ndarray, now: int) -> pd.DataFrame:
    weeks = np.arange(len(values), dtype=np.int64) - now
    shown = (weeks > -WEEKS_BEFORE) & (weeks <= WEEKS_AFTER)
    ends = series.labels(series.total_days - 1 + 7 * weeks[shown])
    return pd.DataFrame({"end": ends, "value": values[shown], "label": label}).dropna()


def overlay_chart(table: pd.DataFrame, title: str) -> alt.LayerChart:
    earlier = table[table["label"] != NEW]
    colours = {NEW: theme.COUNTS} | dict(
        zip(earlier["label"].unique(), theme.PALETTE, strict=False)
    )
    encoding = {
        "x": fan.time_axis(table),
        "y": alt.Y("value:Q", title=title),
        "color": fan.legend_colours(colours),
        "tooltip": ["label:N", fan.time_tooltip(table), alt.Tooltip("value:Q", format=",.3~r")],
    }
    layers = [
        alt.Chart(earlier).mark_line(strokeWidth=2.5).encode(**encoding),
        alt.Chart(table[table["label"] == NEW]).mark_line(point=True).encode(**encoding),
    ]
    return alt.LayerChart(layer=layers, height=theme.CHART_HEIGHT)

"""Small charts of counts and their forecast, each on its own scale."""

from typing import Any

import altair as alt
import pandas as pd
from markupsafe import Markup

from epiwhatif.api.weekly.beds import BedNeed
from epiwhatif.api.weekly.summary import SectionWeek
from epiwhatif.api.weekly.week import ReportWeek
from epiwhatif.core.quantity import Quantity
from epiwhatif.core.words import number_format
from epiwhatif.report import theme
from epiwhatif.report.documents.exports import to_svg
from epiwhatif.report.drawing.printed import printed
from epiwhatif.report.forecast.fan import time_axis, time_tooltip
from epiwhatif.report.weekly.tables import counted

LEGEND = "Dots are reported. Blue is the forecast: the dark band should hold half of the outcomes."
MOST_PRINTED = 6


def curve_of(section: SectionWeek, row: int) -> pd.DataFrame:
    return section.curves[section.curves["row"] == row].drop(columns="row")


def bed_curve(need: BedNeed) -> pd.DataFrame:
    return need.total.assign(count=float("nan"))


def panel(numbers: pd.DataFrame, quantity: Quantity, limit: float | None = None) -> alt.LayerChart:
    """Without its data, so that one chart serves every place. `numbers` gives its dates."""
    style, day = number_format(quantity), time_tooltip(numbers)
    tooltip = [day] + [
        alt.Tooltip(f"{name}:Q", title=title, format=style)
        for name, title in (("median", "Expected"), ("low95", "95% from"), ("high95", "95% to"))
    ]
    ticks = alt.Axis(format=style, tickCount=3, tickMinStep=1 if quantity.is_count else 0)
    base = alt.Chart().encode(x=time_axis(numbers, ticks=3))

    def y(name: str) -> alt.Y:
        return alt.Y(f"{name}:Q", title=None, axis=ticks)

    layers = [
        base.mark_area(color=theme.FORECAST, opacity=opacity).encode(y=y(f"low{n}"), y2=f"high{n}")
        for n, opacity in ((95, theme.OUTER_OPACITY), (50, theme.INNER_OPACITY))
    ]
    line = base.mark_line(color=theme.FORECAST, point={"size": 14, "color": theme.FORECAST})
    points = base.mark_circle(color=theme.COUNTS, size=18, opacity=0.9)
    layers += [
        line.encode(y=y("median"), tooltip=tooltip),
        points.encode(y=y("count"), tooltip=[day, alt.Tooltip("count:Q", title="Reported")]),
    ]
    if limit is not None:
        rule = alt.Chart().mark_rule(color=theme.THRESHOLD, strokeDash=[5, 3])
        layers.append(rule.encode(y=alt.datum(limit)))
    return alt.LayerChart(layer=layers, data=alt.NamedData("place"), height=170)


def panel_spec(numbers: pd.DataFrame, quantity: Quantity, limit: float | None = None) -> Any:
    spec = panel(numbers, quantity, limit).to_dict(validate=False)
    return {name: part for name, part in spec.items() if name not in ("data", "config")}


def overview_charts(week: ReportWeek) -> list[tuple[str, str, Markup]]:
    """Each section that has a whole, and the beds: a title, what is counted, and a picture."""
    panels = [
        (each.name[:30], counted(each), curve_of(each, 0), each.quantity, None)
        for each in week.sections
        if each.whole is not None
    ][: MOST_PRINTED - 1]
    shown: list[tuple[str, str, pd.DataFrame, Quantity, float | None]] = [*panels]
    if need := week.beds:
        about = "Dashed: beds available" if need.capacity else "All together"
        shown.append(("Beds needed", about, bed_curve(need), Quantity(), need.capacity))
    columns = 2 if len(shown) == 4 else min(max(len(shown), 1), 3)
    size = 780 // columns - 115, 170 if len(shown) <= 3 else 70
    return [
        (
            title,
            about,
            to_svg(printed(panel(numbers, quantity, limit).properties(data=numbers), *size)),
        )
        for title, about, numbers, quantity, limit in shown
    ]

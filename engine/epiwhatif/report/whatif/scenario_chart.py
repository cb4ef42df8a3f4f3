"""Scenarios on one chart, for the page, the link, the brief and the pictures alike.

It is plain SVG, because Vega takes longer to redraw than a slider's move can spare.
"""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from epiwhatif.core.words import cut_off_text, reported_text
from epiwhatif.outlook.plans.plan import FORECAST, NO_CHANGE, REPORTED
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.report import theme
from epiwhatif.report.drawing import axes
from epiwhatif.report.drawing.frame import Frame, legend
from epiwhatif.report.markup import render
from epiwhatif.report.whatif.outcomes import day_after_data
from epiwhatif.report.whatif.scenario_views import (
    Line,
    is_chance,
    projection_day,
    recent_counts,
    scenario_lines,
    view_limit,
    view_title,
    without_name,
)

# A band is cut off at about this many times the highest median, to keep the lines apart.
HEADROOM = 2
READINGS = 30
_PHONE_PIXELS = 320
# With more scenarios than this and none in focus, their bands would hide one another.
MOST_BANDED = 2
_COLOURS = [theme.BLUE, theme.GREEN, theme.PURPLE, theme.ORANGE, theme.VERMILION, theme.SKY]
# No change is neutral, so that a band which overlaps its band keeps its own hue.
_OWN_COLOURS = {REPORTED: theme.COUNTS, NO_CHANGE: theme.GREY, FORECAST: "#9C7A5B"}


class Readout(NamedTuple):
    """The numbers for a pointer between `left` and `right`, in percent of the plot's width."""

    left: float
    at: float
    right: float
    text: str


def scenario_chart(comparison: Comparison, view: str = "cases", focus: str | None = None) -> Markup:
    """No change and `focus` get 50% and 95% bands. With no focus, a few scenarios all do."""
    shown, banded = _shown(comparison, view, focus)
    first = min(int(line.days[0]) for line in shown.values())
    past_days, counts = recent_counts(comparison, view, first)
    limit_name, limit = view_limit(comparison, view)
    peaks = _peaks(comparison, view, shown)
    highest = max((shown[name].band[4].max() for name in banded), default=0)
    medians = max(
        counts.max(initial=limit or 0),
        *(line.band[2].max() for line in shown.values()),
        *(size for _, size in peaks.values()),
    )
    least = 1.0 if comparison.fit.series.quantity.is_count or not medians else 0.0
    ticks = axes.value_ticks(
        99.0 if is_chance(view) else max(least, medians, min(HEADROOM * medians, highest))
    )
    last = int(shown[NO_CHANGE].days[-1])
    frame = Frame(int(past_days.min(initial=first)), last, ticks[-1])

    names = [scenario.name for scenario in comparison.plan.scenarios]
    colours = dict(zip(names, _COLOURS, strict=False))
    colours = {without_name(name): colour for name, colour in colours.items()} | colours
    colours |= _OWN_COLOURS
    paths = {REPORTED: frame.path(past_days, counts, dots=True)} if len(counts) else {}
    paths |= {
        name: frame.path(days, band[2], len(days) == 1) for name, (days, band) in shown.items()
    }
    lines = {
        name: {
            "path": path,
            "colour": colours[name],
            "stroke": _stroke(name, names, focus),
            "is_dots": name == REPORTED,
        }
        for name, path in paths.items()
    }
    areas = [
        (frame.around(shown[name].days, *shown[name].band[[low, high]]), name, opacity)
        for low, high, opacity in ((0, 4, 0.07), (1, 3, 0.16))
        for name in banded
    ]
    reach, quantity = projection_day(comparison), comparison.fit.series.quantity
    dates = axes.time_ticks(comparison.first_day, frame.first_day, frame.last_day)
    title, percent = view_title(comparison, view), view == "cases" and quantity.is_fraction
    return render(
        "chart.svg",
        **frame.axes(ticks, dates, percent),
        title=title,
        description=f"{title} over time under each scenario",
        legend=list(legend(lines, _PHONE_PIXELS)),
        lines=lines,
        areas=areas,
        peaks=[(frame.x(day), frame.y(size), name) for name, (day, size) in peaks.items()],
        limit=None if limit is None else (frame.y(limit), limit_name),
        projection=None if reach is None else frame.x(reach),
        cut_off=highest > frame.top and cut_off_text(highest, percent),
    )


def _shown(
    comparison: Comparison, view: str, focus: str | None
) -> tuple[dict[str, Line], list[str]]:
    """The lines to draw, and the names of those that get bands."""
    lines, names = scenario_lines(comparison, view), [o.name for o in comparison.outcomes[1:]]
    chosen = [name for name in names if focus in (None, name)]
    without = [without_name(name) for name in chosen if without_name(name) in lines][:1]
    shown = {name: lines[name] for name in (NO_CHANGE, *names, *without, FORECAST) if name in lines}
    chosen = chosen if len(chosen) <= MOST_BANDED else []
    # A taken measure is part of no change, and the same band twice would read as a third colour.
    twin = any(np.array_equal(lines[name].band, lines[NO_CHANGE].band) for name in chosen)
    return shown, [] if is_chance(view) else [*[NO_CHANGE] * (not twin), *chosen, *without]


def _peaks(
    comparison: Comparison, view: str, lines: dict[str, Line]
) -> dict[str, tuple[int, float]]:
    """The median of each run's fullest day, which is over capacity if that is likelier than not.

    Runs peak on different days, so a line of daily medians stays lower.
    """
    if view not in ("beds", "icu") or comparison.fit.is_point_estimate:
        return {}
    return {
        o.name: (int(lines[o.name].band[3].argmax()), o.figures[view].median or 0)
        for o in comparison.outcomes
    }


def readings(
    comparison: Comparison, view: str = "cases", focus: str | None = None
) -> list[Readout]:
    """The chart's numbers on days spread along it: each line's median and 95% range."""
    lines, _ = _shown(comparison, view, focus)
    past_days, counts = recent_counts(
        comparison, view, min(int(days[0]) for days, _ in lines.values())
    )
    every = np.concatenate([past_days, lines[NO_CHANGE].days])
    step = max(1, len(every) // READINGS)
    chosen = np.arange(len(every))[(len(past_days) - 1) % step :: step]
    has_ranges = not (comparison.fit.is_point_estimate or is_chance(view))

    def number(value: float) -> str:
        if view == "cases":
            return reported_text(value, comparison.fit.series.quantity)
        return f"{value:.2f}" if view == "rt" else f"{value:,.0f}" + "%" * is_chance(view)

    def text(place: int) -> str:
        rows = [f"{REPORTED}: {number(counts[place])}"] if place < len(counts) else []
        for name, (days, band) in lines.items():
            if every[place] >= days[0]:
                low, _, middle, _, high = band[:, days.searchsorted(every[place])].tolist()
                ends = f" ({number(low)} to {number(high)})" if has_ranges else ""
                rows.append(f"{name}: {number(middle)}{ends}")
        return "\n".join([day_after_data(comparison, every[place]), *rows])

    places = Frame(every[0], every[-1], 1).x(every[chosen])
    edges = [0.0, *((places[1:] + places[:-1]) / 2).tolist(), 100.0]
    return list(map(Readout, edges, places.tolist(), edges[1:], map(text, chosen.tolist())))


def _stroke(name: str, scenarios: list[str], focus: str | None) -> Markup:
    if name not in (REPORTED, NO_CHANGE, *scenarios):
        return Markup('stroke-width="2" stroke-dasharray="5 4"')
    width = 5 if name == REPORTED else 3 if name in (NO_CHANGE, focus) else 1.5 if focus else 2.5
    return Markup('stroke-width="{}" stroke-linecap="round"').format(width)

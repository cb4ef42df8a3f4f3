"""A page's Altair fan chart as SVG, for documents and pictures.

Vega itself would need a JavaScript engine, which aborts under a limit on address space.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import altair as alt
import numpy as np
import pandas as pd
from markupsafe import Markup

from epiwhatif.report.drawing import axes
from epiwhatif.report.drawing.frame import HEIGHT, WIDTH, Frame, legend
from epiwhatif.report.markup import render

_PIXELS_A_TICK = 80


class _Shape(NamedTuple):
    """What one layer draws for one label. `rows` has `end`, `y` and `y2`."""

    mark: dict[str, Any]
    label: str
    rows: pd.DataFrame


def printed(chart: alt.LayerChart, width: int = WIDTH, height: int = HEIGHT) -> Markup:
    """Areas, lines, dots and rules over the column `end`, on a linear scale from zero."""
    spec = chart.to_dict(validate=False)

    def setting(*path: str, default: Any = None) -> Any:
        found = [layer["encoding"] for layer in spec["layer"]]
        for name in path:
            found = [each[name] for each in found if each.get(name) is not None]
        return next(iter(found), default)

    shapes = list(_shapes(spec))
    every = pd.concat(shape.rows for shape in shapes)
    is_dated = setting("x", "type") == "temporal"
    last: Any = pd.Timestamp(every["end"].max()) if is_dated else int(every["end"].max())

    def days(ends: pd.Series) -> Any:
        """Counted from the day after the last, so that weekly ticks fall on the weeks' ends."""
        return ((pd.to_datetime(ends) - last).dt.days if is_dated else ends - last).to_numpy() - 1

    limit, cut_off = setting("y", "datum"), setting("y", "scale", "domainMax")
    highest = cut_off or np.nanmax(every[["y", "y2"]].to_numpy(), initial=limit or 0)
    values = axes.value_ticks(max(highest, 4 * setting("y", "axis", "tickMinStep", default=0)) or 1)
    values = values if height >= HEIGHT else [0, values[-1] / 2, values[-1]]
    frame = Frame(int(days(every["end"]).min()), -1, values[-1], width, height)
    origin = (last + pd.Timedelta(days=1)).date() if is_dated else last + 1
    dates = axes.time_ticks(origin, frame.first_day, -1, max(2, width // _PIXELS_A_TICK))

    scale = setting("color", "scale", default={"domain": [], "range": []})
    colours = dict(zip(scale["domain"], scale["range"], strict=True))
    lines = {label: _line(colour, 8) for label, colour in colours.items()}
    areas, projection = [], None
    for number, (mark, label, rows) in enumerate(shapes):
        colour, kind, name = mark.get("color") or colours[label], mark["type"], f"#{number}"
        x, y, y2 = days(rows["end"]), rows["y"].to_numpy(float), rows["y2"].to_numpy(float)
        if kind == "rect":
            projection = frame.x(x[0])
        elif kind == "area":
            lines[name] = _line(colour, 0)
            areas.append((frame.around(x, y, y2), name, mark["opacity"]))
        elif kind == "rule":
            bars = (frame.around(x[[k]], y[[k]], y2[[k]]) for k in range(len(x)))
            lines[name] = _line(colour, mark["strokeWidth"], "".join(bars))
        else:
            dots = kind != "line" or len(x) == 1
            thickness = mark.get("size", 25) ** 0.5 if dots else mark.get("strokeWidth", 2)
            lines[name] = _line(colour, thickness, frame.path(x, y, dots), dots)
            lines[label] = lines[name] | {"path": ""}
    title = setting("y", "title", default="")
    return render(
        "chart.svg",
        **frame.axes(values, dates, setting("y", "axis", "format", default="").endswith("p")),
        title=title,
        description=f"{title or 'Values'} over time",
        legend=list(legend(colours, width)),
        lines=lines,
        areas=areas,
        peaks=[],
        limit=None if limit is None else (frame.y(limit), ""),
        projection=projection,
        cut_off=cut_off and spec["layer"][-1]["mark"]["text"],
    )


def _shapes(spec: dict[str, Any]) -> Iterator[_Shape]:
    """Without what is only there for tooltips or the axis."""
    for layer in spec["layer"]:
        mark, encoding = layer["mark"], layer["encoding"]
        if mark.get("opacity") == 0 or mark["type"] == "text" or "x" not in encoding:
            continue
        table = pd.DataFrame(spec["datasets"][(layer.get("data") or spec["data"])["name"]])
        if table.empty:
            continue
        fields = {name: encoding.get(name, {}).get("field") for name in ("y", "y2", "detail")}
        table = table.assign(**{name: table.get(field, np.nan) for name, field in fields.items()})
        table = table.assign(label=table.get("label", "")).astype({"y": float, "y2": float})
        table = table.dropna(subset=["y"] if fields["y"] else [])
        for (label, _), rows in table.groupby(["label", "detail"], dropna=False, sort=False):
            yield _Shape(mark, str(label), rows[["end", "y", "y2"]])


def _line(colour: str, width: float, path: str = "", is_dots: bool = False) -> dict[str, Any]:
    stroke = Markup('stroke-width="{:.1f}" stroke-linecap="round"').format(width)
    return {"path": path, "colour": colour, "stroke": stroke, "is_dots": is_dots}

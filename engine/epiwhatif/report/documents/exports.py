"""Charts as pictures."""

from xml.etree import ElementTree

from markupsafe import Markup

from epiwhatif.report.drawing.frame import MARGIN
from epiwhatif.report.markup import render

_TITLE_HEIGHT, _LONGEST_TITLE, _GAP = 34, 85, 20


def to_svg(*charts: Markup, title: str | None = None) -> Markup:
    """Charts that we drew, one under the other, as a picture that can be scaled."""
    pictures, top, width = [], _TITLE_HEIGHT if title else 0, 0
    for svg in charts:
        size = ElementTree.fromstring(svg).attrib
        pictures.append((top, svg))
        top, width = top + int(size["height"]) + _GAP, max(width, int(size["width"]))
    heading = title and title[:_LONGEST_TITLE] + "…" * (len(title) > _LONGEST_TITLE)
    width, height = width + MARGIN + _GAP, top - _GAP
    return render("picture.svg", title=heading, pictures=pictures, width=width, height=height)


def to_png(*charts: Markup, title: str | None = None) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(str(to_svg(*charts, title=title)), scale=2)

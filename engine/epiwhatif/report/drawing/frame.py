"""Where days, values and the legend's keys go in `chart.svg`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from unicodedata import east_asian_width

import numpy as np

from epiwhatif.core.arrays import Floats, Ints

WIDTH, HEIGHT, MARGIN = 720, 300, 72
"""Of the plot, and to its left, in pixels. A page may stretch the width."""
_LEGEND_ROW, _LONGEST_KEY = 20, 36


@dataclass(frozen=True)
class Frame:
    first_day: int
    last_day: int
    top: float
    width: int = WIDTH
    height: int = HEIGHT

    def x(self, days: Any, width: float = 100) -> Any:
        return np.round(width * (days - self.first_day) / max(1, self.last_day - self.first_day), 1)

    def y(self, values: Any) -> Any:
        share = np.clip(np.divide(values, self.top, dtype=float), 0, 1)
        return np.round(self.height * (1 - share), 1)

    def path(self, days: Ints, values: Floats, dots: bool = False) -> str:
        return _path(np.column_stack([self.x(days, self.width), self.y(values)]).tobytes(), dots)

    def around(self, days: Ints, low: Floats, high: Floats) -> str:
        return self.path(np.append(days, days[::-1]), np.append(low, high[::-1]))

    def axes(self, values: list[float], days: dict[int, str], percent: bool) -> dict[str, Any]:
        """What the template needs to draw the frame. With `percent`, 0.02 is labelled 2%."""
        labels = [f"{100 * value:g}%" if percent else _short(value) for value in values]
        return {
            "width": self.width,
            "height": self.height,
            "margin": MARGIN,
            "value_ticks": list(zip(self.y(np.array(values)), labels, strict=True)),
            "time_ticks": list(zip(self.x(np.array(list(days))), days.values(), strict=True)),
        }


@lru_cache(maxsize=64)
def _path(points: bytes, dots: bool) -> str:
    """Writing numbers is the slow part, and a slider leaves most lines as they were."""
    numbers = tuple(np.frombuffer(points).tolist())
    count = len(numbers) // 2
    return ("M%.1f %.1fh.1" * count if dots else "M" + "%.1f %.1f " * count) % numbers


def legend(names: Iterable[str], row_pixels: int) -> Iterator[tuple[int, int, str, str]]:
    """Each key's place, its line's name and its text."""
    x, y = 0, _LEGEND_ROW // 2
    for name in names:
        text = name if len(name) <= _LONGEST_KEY else f"{name[: _LONGEST_KEY - 1]}…"
        width = 36 + sum(map(_letter_width, text))
        if x and x + width > row_pixels:
            x, y = 0, y + _LEGEND_ROW
        yield x, y, name, text
        x += width


def _letter_width(letter: str) -> int:
    is_wide = letter == "%" or east_asian_width(letter) in "WF"
    return 13 if is_wide else 9 if letter.isupper() else 7


def _short(value: float) -> str:
    return f"{value / 1e6:,g}M" if value >= 1e6 else f"{value:,g}"

"""How numbers, days and periods are put into words."""

import datetime as dt
import math

from epiwhatif.core.quantity import Quantity
from epiwhatif.core.series import CaseSeries


def rounded(value: float, digits: int = 2) -> str:
    """A count to a few significant figures, and never a fraction: a forecast knows no more."""
    size = math.floor(math.log10(abs(value))) + 1 if abs(value) >= 1 else 0
    return f"{round(value, min(0, digits - size)):,.0f}"


def significant(value: float, digits: int = 2) -> str:
    """A number of any size to a few significant figures, with no exponent: 0.00042, 3.1, 1,200."""
    short = float(f"{value:.{digits}g}")
    if short == 0 or not math.isfinite(short):
        return f"{abs(short):g}"
    return f"{short:,.{max(0, digits - 1 - math.floor(math.log10(abs(short))))}f}"


def amount_text(value: float, quantity: Quantity, digits: int = 2, unit: bool = True) -> str:
    """An estimate in a series' own unit: 1,200 or 3.4% or 0.82 per 100,000."""
    if quantity.is_count:
        return rounded(value, digits)
    if quantity.is_fraction:
        return significant(100 * value, digits) + unit * "%"
    return significant(value, digits) + unit * _unit_suffix(quantity)


def reported_text(value: float, quantity: Quantity) -> str:
    """A value of the file: a count in full, and anything else to three figures with its unit."""
    return f"{value:,.0f}" if quantity.is_count else amount_text(value, quantity, 3)


def interval_text(median: float, low: float, high: float, quantity: Quantity) -> tuple[str, str]:
    """An estimate, and its range as "2.1 to 5.0%", with a third figure if the range is narrow."""
    digits = 3 if high - low < 0.2 * median else 2
    least, most = amount_text(low, quantity, digits, False), amount_text(high, quantity, digits)
    return amount_text(median, quantity, digits), f"{least} to {most}"


def number_format(quantity: Quantity) -> str:
    """The d3 format of a series' values, for a chart."""
    return ",.0f" if quantity.is_count else ".3~p" if quantity.is_fraction else ",.3~r"


def cut_off_text(highest: float, percent: bool) -> str:
    """For the top of a chart. With `percent`, 0.02 is 2%."""
    return f"Bands go on up to {significant(highest * (100 if percent else 1))}{'%' * percent}"


def _unit_suffix(quantity: Quantity) -> str:
    return quantity.unit if quantity.unit in ("", "%") else f" {quantity.unit}"


def percent_words(share: float | tuple[float, float]) -> str:
    """A share out of 1, or the two ends of its range, as a percentage."""
    ends = share if isinstance(share, tuple) else (share,)
    return " to ".join(f"{100 * end:.4g}%" for end in ends)


def chance_words(chance: float) -> str:
    """No model knows that anything is certain."""
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def plural(number: float, unit: str) -> str:
    return f"{number:,g} {unit}{'' if number == 1 else 's'}"


def day_text(day: object) -> str:
    """A date as 3 March 2025, or a day number as day 12."""
    return f"{day.day} {day:%B %Y}" if isinstance(day, dt.date) else f"day {day}"


def short_day_text(day: object, year: bool = True) -> str:
    """For tables and axes: 3 Mar 2025, 3 Mar or day 12."""
    if not isinstance(day, dt.date):
        return day_text(day)
    return f"{day.day} {day:%b %Y}" if year else f"{day.day} {day:%b}"


def period_name(series: CaseSeries) -> str:
    """The unit of a horizon. An irregular series goes on in weeks."""
    return "week" if series.period == "irregular" else series.period


def subject(series: CaseSeries) -> str:
    """What is counted and where, for the middle of a sentence: "admissions in Ohio"."""
    return series.quantity.noun + (f" in {series.place}" if series.place else "")


def capitalised(text: str) -> str:
    """For the start of a sentence. `str.capitalize` would put a place's name in lower case."""
    return text[:1].upper() + text[1:]


def describe_series(series: CaseSeries) -> str:
    kind = {"day": "daily", "week": "weekly", "month": "monthly"}.get(series.period, "irregular")
    what = "count" if series.quantity.is_count else "value"
    values = plural(int(series.table["count"].count()), f"{kind} {what}")
    return f"{series.name}: {values}, up to {day_text(series.last_end)}."

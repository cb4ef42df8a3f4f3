"""A report's week in a director's words."""

from typing import Any

import numpy as np
import pandas as pd

from epiwhatif.api.questions.trend import LIKELY
from epiwhatif.api.weekly.beds import BedNeed
from epiwhatif.api.weekly.summary import SectionWeek
from epiwhatif.cases.choices import listed
from epiwhatif.core.quantity import Quantity
from epiwhatif.core.words import (
    amount_text,
    capitalised,
    chance_words,
    day_text,
    interval_text,
    plural,
    reported_text,
)
from epiwhatif.report.weekly.tables import NOTABLY_LATE

PLACES_NAMED = 5
TRENDS = {
    "rising": "expected to rise",
    "peaking": "expected to peak soon",
    "falling": "expected to fall",
    "about level": "expected to stay level",
    "near zero": "expected to stay near zero",
    "unclear": "without a clear direction",
}
LEVELS = {
    "record": "above the peak of every earlier season in the file",
    "above": "higher than at this time of any earlier season in the file",
    "within": "within the range of earlier seasons at this time",
    "below": "lower than at this time of any earlier season in the file",
}
_UNCHANGED = "No trend, level or peak has changed since the last report."
_PEOPLE = Quantity()


def standing(section: SectionWeek) -> list[str]:
    """Where the section stands, and what to expect."""
    lines = [] if (row := section.whole) is None else _whole(section, row)
    return lines + [_tally(section)] * (len(section.places) > 1)


def _whole(section: SectionWeek, row: Any) -> list[str]:
    quantity, period = section.quantity, section.period
    where = f" in {plural(section.parts, 'place')} together" if section.parts else ""
    where = where or f" in {row.name}" * bool(row.name)
    what = f"{capitalised(quantity.noun)}{where}, in the {period} to {day_text(section.last_day)}"
    reported = "not all reported" if np.isnan(row.last) else reported_text(row.last, quantity)
    if np.isfinite(row.last) and np.isfinite(row.before):
        reported += f", against {reported_text(row.before, quantity)} the {period} before"
    if row.due > NOTABLY_LATE * row.last:
        reported += f". Late reports should bring it to {_about(row.last + row.due, quantity)}"
    ends = section.curves.dropna(subset="median")["end"]
    coming, final = (_estimate(row, name, quantity) for name in ("next", "final"))
    later = f", and {final} in the {period} to {day_text(ends.max())}"
    have, are = ("They have", "are") if quantity.is_count else ("It has", "is")
    been = "shown no clear trend" if row.has_been == "unclear" else f"been {row.has_been}"
    turns = row.has_been in ("rising", "falling") and row.trend != row.has_been
    heading = "could go either way" if row.trend == "unclear" else f"{are} {TRENDS[row.trend]}"
    return [
        f"{what}: {reported}.",
        f"{have} {been}, {'but' if turns else 'and'} {heading}.",
        f"Expect {coming} in the {period} to {day_text(ends.min())}{later * (ends.nunique() > 1)}.",
        *filter(None, [_season(row)]),
    ]


def _about(value: float, quantity: Quantity) -> str:
    return f"about {amount_text(value, quantity)}"


def _estimate(row: Any, prefix: str, quantity: Quantity) -> str:
    values = (getattr(row, f"{prefix}_{name}") for name in ("median", "low95", "high95"))
    return _interval(quantity, *values)


def _interval(quantity: Quantity, *values: float) -> str:
    return "about {} ({})".format(*interval_text(values[0], values[1], values[2], quantity))


def _season(row: Any) -> str:
    level = f"The latest figure is {LEVELS[row.level]}. " if row.level else ""
    if np.isnan(row.peak_passed):
        return level.strip()
    return f"{level}The chance that the peak has passed is {chance_words(row.peak_passed)}."


def _tally(section: SectionWeek) -> str:
    places = section.places
    up, down = places["trend"].isin(["rising", "peaking"]), places["trend"] == "falling"
    tally = (
        f"A rise is expected in {up.sum():,} of {plural(len(places), 'place')}, and a fall in "
        f"{down.sum():,}."
    )
    foremost = places.loc[up, "name"].head(3)
    return f"{tally} Rising most: {', '.join(foremost)}." if len(foremost) else tally


def changes(section: SectionWeek) -> list[str]:
    """What differs from the report before, and which counts are unusual, the gravest first."""
    table = section.table[~section.table["location"].isin(section.own_totals)]
    now, was, known = table["trend"], table["trend_was"], table["trend_was"] != ""
    up, was_up = (trends.isin(["rising", "peaking"]) for trends in (now, was))
    high, was_high = (table[name].isin(["above", "record"]) for name in ("level", "level_was"))
    past, was_past = (table[name] >= LIKELY for name in ("peak_passed", "peak_passed_was"))
    record = (table["level"] == "record") & (table["level_was"] != "record")
    found = {
        "Now above every earlier season's peak": known & record,
        "Unusually high, far above the last forecast": table["unusual"] == "high",
        "Now expected to rise": known & up & ~was_up,
        "Now probably past the peak": known & past & ~was_past,
        "Now expected to fall": known & (now == "falling") & (was != "falling"),
        "No longer expected to rise": was_up & ~up & (now != "falling"),
        "No longer expected to fall": (was == "falling") & (now != "falling") & ~up,
        "Now above earlier seasons at this time": known & high & ~was_high & ~record,
        "No longer above earlier seasons": was_high & table["level"].isin(["within", "below"]),
        "Past the peak no longer looks likely": was_past & (table["peak_passed"] < LIKELY),
        "Unusually low, or not fully reported": table["unusual"] == "low",
        "No count in the latest period": table["unusual"] == "missing",
    }
    lines = [
        f"{text}: {_names(section, table[rows])}." for text, rows in found.items() if rows.any()
    ]
    return lines or [_UNCHANGED] * int(known.any())


def _names(section: SectionWeek, rows: pd.DataFrame) -> str:
    """The total first, and then the largest places."""
    chosen = rows.sort_values("next_median", ascending=False)
    return listed([name or section.name for name in chosen["name"]], PLACES_NAMED)


def track_record(section: SectionWeek) -> list[str]:
    """How the last forecast did, and all of them so far."""
    lines, row, quantity = [], section.whole, section.quantity
    if row is not None and np.isfinite(row.held):
        so_far = " so far" if row.due > NOTABLY_LATE * row.last else ""
        lines.append(
            f"The forecast for this {section.period} was {_estimate(row, 'said', quantity)}, and "
            f"{reported_text(row.last, quantity)} came in{so_far}."
        )
    if len(held := section.places["held"].dropna()) > 1:
        lines.append(f"The range held in {held.sum():,.0f} of {plural(len(held), 'place')}.")
    if score := section.score:
        lines.append(
            f"Over {plural(score.reports, 'earlier report')}, the ranges have held "
            f"{score.inside_95:.0%} of {plural(score.forecasts, 'outcome')}; the aim is 95%."
        )
    if score and score.relative_error is not None:
        gain = 1 - score.relative_error
        lines.append(
            f"The forecasts have missed by {abs(gain):.0%} {'less' if gain >= 0 else 'more'} than "
            "repeating the last figure would have."
        )
    return lines


def bed_lines(need: BedNeed) -> list[str]:
    now, coming = need.total.iloc[0], need.total.iloc[1:]
    busiest = coming.iloc[int(coming["median"].argmax())]
    where = f" in {need.places:,} places" * (need.places > 1)
    most = _interval(_PEOPLE, *busiest[["median", "low95", "high95"]])
    when = day_text(busiest["end"])
    lines = [
        f"{' and '.join(need.stays)} patients{where} fill {_about(now['median'], _PEOPLE)} beds "
        f"on {day_text(now['end'])}, going by their admissions.",
        f"In the next four weeks the need should be highest on {when}, at {most} beds."
        if busiest["median"] >= now["median"]
        else f"The need should be lower in each of the next four weeks: {most} beds on {when}.",
    ]
    if need.chance_over is not None:
        lines.append(
            f"The chance of needing more than the {need.capacity:,.0f} beds available is "
            f"{chance_words(need.chance_over)}."
        )
    return lines


def bed_basis(need: BedNeed) -> str:
    stays = ", ".join(f"{plural(days, 'day')} for {name}" for name, days in need.stays.items())
    area = " The sections are taken to cover the same area." * (len(need.stays) > 1 > need.places)
    return f"Beds assume a mean stay of {stays}, and are counted at the end of each week.{area}"

"""A comparison's outcomes as a table of numbers, and as a table of words."""

import datetime as dt
import math
from collections.abc import Callable
from typing import Any

import pandas as pd

from epiwhatif.core.words import (
    amount_text,
    capitalised,
    chance_words,
    period_name,
    reported_text,
    rounded,
    short_day_text,
    significant,
)
from epiwhatif.outlook.days import later
from epiwhatif.outlook.results.comparison import Comparison, Outcome
from epiwhatif.outlook.results.figures import Figure

LEVEL_RT, NEARLY_LEVEL_RT = 0.05, 0.15


def outcome_labels(comparison: Comparison) -> dict[str, str]:
    """The outcomes that some scenario has, in the order of a table."""
    series, plan, days = comparison.fit.series, comparison.plan, f"{comparison.days} days"
    cases, each = counted(comparison), per_period(comparison)
    averted = "averted or added" if _adds(comparison) else "averted"
    limit = reported_text(plan.threshold or 0, series.quantity)
    attack = "since the data began" if comparison.attack_includes_past else f"in {days}"
    labels = {
        "cases": f"{capitalised(cases)} in {days}",
        "mean": f"{capitalised(cases)}, on average over {days}",
        "cases_averted": f"{capitalised(cases)} {averted}",
        "cases_averted_so_far": "Of those, so far",
        "cases_averted_to_come": "Of those, still to come",
        "mean_lowered": "Average lowered by",
        "share_averted": f"Share {averted}",
        "near_cases_averted": f"{capitalised(averted)} in the first 4 weeks",
        "averted_beside_no_change": "Beside no change",
        "effect_assumed": "Cut in transmission, assumed",
        "effect_estimated": "Cut in transmission, in the counts",
        "infections_averted": f"Infections {averted}",
        "peak": "Highest ahead" + f", {each}" * bool(each),
        "peak_day": "The peak is still ahead",
        "peak_delay": "Days that the peak is put off",
        "rebound": "Highest after measures end",
        "rt": "Rt today, if in full force",
        "growth": "Trend today, if in full force",
        "attack_rate": f"Attack rate {attack}",
        "threshold_day": f"Passes {limit} {each}".strip(),
        "died_out": f"The outbreak ends within {days}",
        "died_out_early": "Ends before a tenth of the susceptible are infected",
        "final_size": f"{capitalised(cases)} in all, by its end or in {days}",
        "stays_small": f"Ends with at most {plan.size_threshold or 0:,.0f} {cases}",
        "admissions": f"Admissions in {days}",
        "admissions_averted": f"Admissions {averted}",
        "beds": "Most beds occupied",
        "beds_day": "Passes bed capacity",
        "beds_day_without": "Would pass it without the measures",
        "beds_free_day": "Back within bed capacity",
        "icu": "Most ICU beds occupied",
        "icu_day": "Passes ICU capacity",
        "icu_day_without": "ICU would pass it without the measures",
        "icu_free_day": "Back within ICU capacity",
        "deaths": f"Deaths in {days}",
        "deaths_averted": f"Deaths {averted}",
    }
    if cases == "admissions":
        del labels["admissions"], labels["admissions_averted"]
    present = {name for outcome in comparison.outcomes for name in outcome.figures}
    return {name: label for name, label in labels.items() if name in present}


def counted(comparison: Comparison) -> str:
    """What the totals count. Of people ill, that is the new cases."""
    series, hospital = comparison.fit.series, comparison.plan.hospital
    if hospital and hospital.counts_are_admissions and series.quantity.is_count:
        return "admissions"
    return "cases" if series.prevalence else series.quantity.noun


def per_period(comparison: Comparison) -> str:
    """What follows one period's value. A rate or a share carries its unit itself."""
    series = comparison.fit.series
    if not series.quantity.is_count:
        return ""
    return "people ill" if series.prevalence else f"{counted(comparison)} a {period_name(series)}"


def _adds(comparison: Comparison) -> bool:
    shares = (outcome.figures.get("share_averted") for outcome in comparison.outcomes)
    return any(share and (share.median or 0) < -0.005 for share in shares)


def outcome_table(comparison: Comparison) -> pd.DataFrame:
    """Put a comparison into a table.

    Parameters
    ----------
    comparison
        From `compare`.

    Returns
    -------
    DataFrame
        A row for each scenario and outcome. Dates have columns of their own; growth is per day.
    """
    rows = []
    for outcome in comparison.outcomes:
        for name in outcome_labels(comparison):
            if (figure := outcome.figures.get(name)) is None:
                continue
            values: list[Any] = [figure.median, figure.low, figure.high, None, None, None]
            if figure.unit in ("day", "passing"):
                dates = (None if day is None else _label(comparison, day) for day in values[:3])
                values = [None, None, None, *dates]
            rows.append([outcome.name, name, *values, figure.chance, figure.note])
    numbers, dates_ = ["median", "low95", "high95"], ["date", "earliest95", "latest95"]
    return pd.DataFrame(rows, columns=["scenario", "outcome", *numbers, *dates_, "chance", "note"])


def outcome_cell(comparison: Comparison, name: str, number: int) -> tuple[str, str]:
    """The value in words, and its 95% range. No change is number 0."""
    outcome = comparison.outcomes[number]
    if name == "growth":
        return _trend_words(outcome)
    figure = outcome.figures.get(name)
    if figure and figure.median is not None and name.startswith("effect"):
        return effect_words(figure, always=False)
    if figure and figure.median is not None and ("averted" in name or name == "mean_lowered"):
        always = _adds(comparison) or name == "averted_beside_no_change"
        return change_words(
            comparison, figure, always or min(change_values(comparison, figure)) < 0
        )
    return _words(comparison, figure)


def outcome_cells(comparison: Comparison, name: str) -> list[tuple[str, str]]:
    return [outcome_cell(comparison, name, k) for k in range(len(comparison.outcomes))]


def outcome_words(comparison: Comparison) -> pd.DataFrame:
    """A row an outcome, a column a scenario. Brackets hold 95% ranges."""
    rows = {
        label: [joined(cell) for cell in outcome_cells(comparison, name)]
        for name, label in outcome_labels(comparison).items()
    }
    names = [outcome.name for outcome in comparison.outcomes]
    return pd.DataFrame.from_dict(rows, "index", columns=names).rename_axis("Outcome")


def joined(cell: tuple[str, str]) -> str:
    return f"{cell[0]} ({cell[1]})" if cell[1] else cell[0]


def day_after_data(comparison: Comparison, day: float, year: bool = True) -> str:
    return short_day_text(_label(comparison, day), year)


def _label(comparison: Comparison, day: float) -> dt.date | int:
    return later(comparison.first_day, round(day))


def value_and_range(comparison: Comparison, figure: Figure) -> tuple[str, str]:
    """Of a figure that has a median. A range of dates within one year names that once."""
    value = _text(comparison, figure, figure.median or 0)
    if figure.low is None or figure.high is None:
        return value, ""
    low, high = (_text(comparison, figure, end, is_end=True) for end in (figure.low, figure.high))
    if figure.unit in ("day", "passing") and low[-4:] == high[-4:] and low != high:
        low = day_after_data(comparison, figure.low, year=False)
    return value, f"{low} to {high}" * (low != high)


def _words(comparison: Comparison, figure: Figure | None) -> tuple[str, str]:
    if figure is None or figure.note:
        return figure.note if figure else "", ""
    if figure.median is None:
        return "no" if figure.chance is None else f"{chance_words(figure.chance)} chance", ""
    value, ends = value_and_range(comparison, figure)
    if figure.unit != "passing":
        return value, ends
    if figure.chance is None:
        return f"yes, on {value}", ""
    return f"{chance_words(figure.chance)} chance", f"around {value}" + f"; {ends}" * bool(ends)


def _text(comparison: Comparison, figure: Figure, value: float, is_end: bool = False) -> str:
    """The ends of a range do not repeat a unit that is in words."""
    match figure.unit:
        case "day" | "passing":
            return day_after_data(comparison, value)
        case "share":
            return f"{value:z.1%}" if 0.0005 <= abs(value) < 0.01 else f"{value:z.0%}"
        case "ratio":
            return f"{value:.2f}"
    spread = math.inf if figure.low is None or figure.high is None else figure.high - figure.low
    digits = 3 if spread < 0.2 * abs(value) else 2
    if figure.unit == "level":
        quantity = comparison.fit.series.quantity
        return amount_text(value, quantity, digits, not is_end or quantity.signal == "share")
    return "0" if abs(value) < 0.5 else rounded(value, digits)


def change_values(comparison: Comparison, figure: Figure) -> list[float]:
    """The median of what is averted, and any ends of its range. What prints as 0 is 0."""
    return _printed(figure, lambda size: _text(comparison, figure, size))


def change_words(comparison: Comparison, figure: Figure, signed: bool) -> tuple[str, str]:
    """What is averted. If `signed`, each number says which way it goes."""
    more, fewer = ("higher", "lower") if figure.unit == "level" else ("more", "fewer")

    def words(value: float, is_end: bool) -> str:
        if figure.unit == "share" and value <= -1:
            return f"{significant(1 - value)} times as many"
        size = _text(comparison, figure, abs(value), is_end)
        if figure.unit == "level":  # From 3% to 1% is not a fall of 2%.
            size = size.replace("%", " points")
        return f"{size} {more if value < 0 else fewer}" if signed and value else size

    return _cell([words(value, k > 0) for k, value in enumerate(change_values(comparison, figure))])


def effect_words(figure: Figure, always: bool = True) -> tuple[str, str]:
    """A fall in transmission. Unless `always`, it is called a cut only where it may be a rise."""
    values = _printed(figure, "{:.0%}".format)
    named = [always or min(values) < 0, *[min(values) < 0] * (len(values) - 1)]
    return _cell(
        [
            f"a {'rise' if value < 0 else 'cut'} of " * is_named + f"{abs(value):.0%}"
            for value, is_named in zip(values, named, strict=True)
        ]
    )


def _printed(figure: Figure, text: Callable[[float], str]) -> list[float]:
    """The median, and then the ends. If neither is above zero, the smaller size comes first."""
    values = [value for value in (figure.median, figure.low, figure.high) if value is not None]
    values = [value if text(abs(value)) != text(0) else 0 for value in values]
    return values if max(values) > 0 else [values[0], *values[:0:-1]]


def _cell(words: list[str]) -> tuple[str, str]:
    return words[0], " to ".join(words[1:]) if len(set(words[1:])) > 1 else ""


def _trend_words(outcome: Outcome) -> tuple[str, str]:
    rt, growth = outcome.figures["rt"], outcome.figures["growth"]
    middle, rate = rt.median or 0.0, growth.median or 0.0
    low, high = (middle, middle) if rt.low is None or rt.high is None else (rt.low, rt.high)
    if abs(middle - 1) <= LEVEL_RT or not rate:
        unsure = max(1 - low, high - 1) > NEARLY_LEVEL_RT
        return "about level", "could rise or fall" * unsure
    pace = f"{'doubling' if rate > 0 else 'halving'} every {_doubling_days(rate)} days"
    if growth.low is None or growth.high is None:
        return pace, ""
    if growth.low * growth.high <= 0:
        return pace, f"could {'fall' if rate > 0 else 'rise'} instead"
    slow, fast = (_doubling_days(end) for end in sorted((growth.low, growth.high), key=abs))
    return pace, f"{fast} to {slow}" * (fast != slow)


def _doubling_days(rate: float) -> str:
    days = math.log(2) / abs(rate)
    return f"{days:.1f}" if days < 3 else rounded(days)

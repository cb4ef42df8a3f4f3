"""The season's questions in plain words."""

import numpy as np
import pandas as pd

from epiwhatif.api.questions.season import Season
from epiwhatif.api.questions.trend import Range
from epiwhatif.core.words import (
    capitalised,
    chance_words,
    day_text,
    interval_text,
    reported_text,
    subject,
)

PASSED = 0.9
"""Above this chance the peak is spoken of as past, and below what it lacks of 1 as ahead."""
LIKELY_END, POSSIBLE_END = 0.5, 0.1
"""The chance of an end that it takes to date one: less, for an outbreak that is fading."""
FADED = 1 / 3
"""A wave is fading once it has fallen to this share of its peak."""


def season_title(season: Season) -> str:
    return f"The {season.name} season" if season.name else "This wave"


def season_caption(season: Season) -> str:
    is_ahead = season.chance_peak_passed < 0.5 and not _is_one_curve(season)
    return is_ahead * (
        "The line is each week's own median. The peak could fall in any of several weeks, so it "
        "should be higher than the top of that line."
    )


def season_sentences(season: Season) -> list[str]:
    """The peak so far and ahead, the total, any end, and the comparison with earlier seasons."""
    parts = (_peak_so_far, _peak_ahead, _total, _end, _comparison, _basis)
    return [sentence for part in parts if (sentence := part(season))]


def _unit(season: Season) -> str:
    return "month" if season.series.period == "month" else "week"


def _is_one_curve(season: Season) -> bool:
    return len(season.draws) == 1


def _ranged(season: Season, value: Range, noun: str = "") -> str:
    if value.low == value.high:
        return reported_text(value.median, season.series.quantity) + noun
    middle, ends = interval_text(value.median, value.low, value.high, season.series.quantity)
    return f"about {middle}{noun} (95% range {ends})"


def _height(season: Season, height: Range) -> str:
    series, quantity = season.series, season.series.quantity
    words = _ranged(season, height, f" {quantity.noun}" * quantity.is_count)
    if quantity.adds_over_time:
        return f"with {words}"
    return f"{'averaging' if series.period in ('day', 'irregular') else 'at'} {words}"


def _when(season: Season, chances: pd.Series) -> str:
    """The middle week of `chances`, which need not add up to 1, and their 80% range."""
    at = np.searchsorted(chances.cumsum() / chances.sum(), np.array([0.1, 0.5, 0.9]) - 1e-9)
    early, middle, late = (day_text(day) for day in chances.index[at])
    late += " or later" * bool(chances.index[at[-1]] == season.ends[-1])
    return f"the {_unit(season)} to {middle}" + f" (80% range {early} to {late})" * (early != late)


def _peak_so_far(season: Season) -> str:
    passed, what, so_far = season.chance_peak_passed, subject(season.series), season.weeks_so_far
    if not so_far:
        return f"The season has yet to start. This looks as far as {day_text(season.ends[-1])}."
    past = np.nan_to_num(season.draws[:, :so_far], nan=-1)
    week = int(np.median(past, axis=0).argmax())
    highest = f"the {_unit(season)} to {day_text(season.ends[week])}, "
    highest += _height(season, Range.of(past[:, week]))
    if so_far == len(season.ends):
        return f"{capitalised(what)} peaked in {highest}."
    if _is_one_curve(season):
        return f"On this one curve, {what} peaked in {highest}." if passed else ""
    chance = (
        f"The chance that the peak has passed is {chance_words(passed)}, "
        f"looking as far as {day_text(season.ends[-1])}."
    )
    return chance + f" The highest so far was {highest}." * (passed > 1 - PASSED)


def _peak_ahead(season: Season) -> str:
    passed, height = season.chance_peak_passed, season.coming_peak_height
    if height is None or passed >= PASSED:
        return ""
    lead = "If the peak is still ahead, it" if passed > 1 - PASSED else "The peak"
    lead = "On this one curve, the peak" if _is_one_curve(season) else lead
    when = _when(season, season.peak_week.iloc[season.weeks_so_far :])
    return f"{lead} should come around {when}, {_height(season, height)}."


def _total(season: Season) -> str:
    if season.total is None:
        return ""
    first = day_text(season.series.labels([max(0, season.edges[0])])[0])
    return (
        f"{capitalised(subject(season.series))} from {first} to {day_text(season.ends[-1])} "
        f"should total {_ranged(season, season.total)}."
    )


def _is_fading(season: Season) -> bool:
    levels = np.nan_to_num(np.median(season.draws[:, : season.weeks_so_far], axis=0))
    return bool(not season.is_yearly and len(levels) and levels[-2:].mean() <= FADED * levels.max())


def _end(season: Season) -> str:
    chance = float(season.end_week.sum())
    if chance < (POSSIBLE_END if _is_fading(season) else LIKELY_END) or _is_one_curve(season):
        return ""
    size = season.final_size
    return (
        f"The chance that the outbreak has ended by {day_text(season.ends[-1])}, with six weeks "
        f"free of {season.series.quantity.noun}, is {chance_words(chance)}. If so, the last should "
        f"be in {_when(season, season.end_week)}"
        + ("." if size is None else f", and its final size {_ranged(season, size)}.")
    )


def _basis(season: Season) -> str:
    return season.is_steady * (
        "All this supposes that transmission stays as it is. The usual method lets it change."
    )


def _comparison(season: Season) -> str:
    table, quantity = season.comparison, season.series.quantity
    if table.empty:
        return ""
    last, highest = table.index[-1], table["peak"].idxmax()
    least = np.nan_to_num(season.draws[:, : season.weeks_so_far]).min(axis=0)
    so_far = {"peak": least.max(initial=0), "total": least.sum()}

    def against(name: object, figure: str) -> str:
        value, chance = table.loc[table.index == name, [figure, f"chance_higher_{figure}"]].iloc[0]
        amount = reported_text(value, quantity)
        if so_far[figure] > value:
            return f"this {figure} is already above its {amount}"
        if _is_one_curve(season):
            return f"this {figure} is {'above' if chance else 'below'} its {amount}"
        return f"the chance of a {figure} above its {amount} is {chance_words(chance)}"

    figures = ", and ".join(against(last, name) for name in ("peak", "total") if name in table)
    latest = f"Against the same {_unit(season)}s of {last}, {figures}."
    if highest == last:
        return latest
    record = against(highest, "peak")
    return f"{latest} Against {highest}, the highest of {len(table)} earlier years, {record}."

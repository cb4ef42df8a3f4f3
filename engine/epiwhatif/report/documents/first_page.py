"""The brief's first page, for someone with no statistics. It asks nothing of its reader."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiwhatif.core.fit import Fit
from epiwhatif.core.words import (
    capitalised,
    chance_words,
    day_text,
    period_name,
    reported_text,
    subject,
)
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.priors.presets import preset
from epiwhatif.report.documents.saved import SavedScenario
from epiwhatif.report.headline import lateness_sentence
from epiwhatif.report.whatif.assumptions import bed_mismatches
from epiwhatif.report.whatif.findings import WARDS, capacity_findings, early_season_caution
from epiwhatif.report.whatif.outcomes import counted, joined, outcome_cell, outcome_labels
from epiwhatif.scoring.origins import periods_a_week

RANGES = "Each range in brackets should hold the outcome 19 times in 20."
NO_SUBTRACTION = (
    "Each figure is the middle one of many runs, found separately. So what an option averts need "
    "not equal the difference between two totals."
)
MOST_DOUBTS = 2
_MAY_ADD = "An option can end with more in all if it only puts the wave off, to a worse time."
_LATER = "The next pages give details, cautions and methods."
_BANDS = "The dark band should hold half of the outcomes, and the light band 19 in 20."


@dataclass(frozen=True, kw_only=True, eq=False)
class FirstPage:
    counted: str
    answers: dict[str, list[str]]
    """Sentences, under a director's questions."""
    caption: str
    options: pd.DataFrame | None
    """Gives what each averts and never its total, since two middle figures do not subtract."""
    doubts: list[str]
    footnote: str


def first_page(saved: SavedScenario) -> FirstPage:
    fit, headline, whatifs = saved.outlook.fit, saved.headline, saved.whatifs
    supposed = [f"This supposes a measure. {m.sentence()}" for m in saved.outlook.interventions]
    answers = {
        "What is happening": [headline.finding, _latest(fit)] if headline else [],
        "What to expect": [
            *([headline.expectation] if headline else []),
            *supposed,
            *([_longer_run(whatifs)] if whatifs else []),
        ],
        "The risk to beds": _beds(whatifs) if whatifs else [],
    }
    has_ranges = not fit.is_point_estimate
    return FirstPage(
        counted=_counted(saved),
        answers={question: lines for question, lines in answers.items() if lines},
        caption=_BANDS * has_ranges,
        options=_options(whatifs) if whatifs and whatifs.plan.scenarios else None,
        doubts=[_first_sentence(text) for text in fit.warnings[:MOST_DOUBTS]],
        footnote=" ".join(
            [RANGES] * has_ranges + [_MAY_ADD] * bool(whatifs and _may_add(whatifs)) + [_LATER]
        ),
    )


def _counted(saved: SavedScenario) -> str:
    if not saved.shows_forecast:
        return "An assumed outbreak. No reported counts lie behind these figures."
    series, settings = saved.outlook.fit.series, saved.outlook.fit.settings
    virus = f"{preset(settings.pathogen).label}: " if settings.pathogen else ""
    among = f", among {settings.population:,.0f} people" if settings.population else ""
    last = day_text(series.last_end)
    return capitalised(f"{virus}{subject(series)}{among}, as reported up to {last}.")


def _first_sentence(warning: str) -> str:
    """A warning says what is doubtful, and then what the analyst can do about it."""
    return re.split(r"(?<=\.) (?=[A-Z])", warning)[0]


def _may_add(comparison: Comparison) -> bool:
    figures = (each.figures.get("cases_averted") for each in comparison.outcomes)
    return any(each and (each.low or 0) <= -0.5 < (each.median or 0) for each in figures)


def _latest(fit: Fit) -> str:
    """Daily counts by the week, since a director would read a weekend's dip as a fall."""
    series, quantity = fit.series, fit.series.quantity
    periods = periods_a_week(series) if quantity.adds_over_time else 1
    if len(series) < 2 * periods or series.period == "irregular":
        return ""
    before, last = series.counts[-2 * periods :].reshape(2, periods).sum(axis=1)
    if np.isnan(before + last) or min(before, last) < 0:
        return ""
    span = "week" if periods > 1 else period_name(series)
    if late := lateness_sentence(fit):
        return f"{late} The {span} before stands at {reported_text(before, quantity)}."
    return (
        f"The last {span}'s figure is {reported_text(last, quantity)}, against "
        f"{reported_text(before, quantity)} the {span} before."
    )


def _longer_run(comparison: Comparison) -> str:
    is_count = comparison.fit.series.quantity.is_count
    amount, ends = outcome_cell(comparison, "cases" if is_count else "mean", 0)
    what = (
        f"about {amount} {counted(comparison)} in all" if is_count else f"about {amount} on average"
    )
    within = f" (95% range {ends})" * bool(ends)
    return f"Over the next {comparison.days} days, if nothing new is done, expect {what}{within}."


def _beds(comparison: Comparison) -> list[str]:
    if (hospital := comparison.plan.hospital) is None:
        return []
    most, ends = outcome_cell(comparison, "beds", 0)
    within = f" (95% range {ends})" * bool(ends)
    available = f", and there are {hospital.bed_capacity:,.0f}" if hospital.bed_capacity else ""
    need = f"On the busiest day these patients should need about {most} beds{within}{available}."
    return [
        *capacity_findings(comparison, by_week=False)[:1],
        need,
        *map(_first_sentence, bed_mismatches(comparison)),
        *early_season_caution(comparison),
    ]


def _options(comparison: Comparison) -> pd.DataFrame:
    labels, outcomes = outcome_labels(comparison), comparison.outcomes
    doing = [" ".join(m.sentence() for m in each.measures) for each in comparison.plan.scenarios]
    table = {"Option": [each.name for each in outcomes], "What it is": ["Nothing new.", *doing]}
    for name in ("cases_averted", "mean_lowered", "deaths_averted"):
        if name in labels:
            cells = [joined(outcome_cell(comparison, name, k)) for k in range(1, len(outcomes))]
            table[labels[name]] = ["", *cells]
    for ward, beds in WARDS.items():
        if f"{ward}_day" in labels:
            figures = [each.figures[f"{ward}_day"] for each in outcomes]
            table[f"Chance that {beds} run out"] = [
                ("no" if f.median is None else "yes")
                if f.chance is None
                else chance_words(f.chance)
                for f in figures
            ]
    return pd.DataFrame(table)

"""Outcomes by group, and the best order of doses, in words, tables and a chart."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice
from epiwhatif.core.outlook import quantiles
from epiwhatif.core.words import capitalised, chance_words, percent_words, rounded
from epiwhatif.outlook.assumed import ASSUMED
from epiwhatif.outlook.groups.groups import ADULTS, CHILDREN
from epiwhatif.outlook.groups.order import Ranking, order_words
from epiwhatif.outlook.groups.strata import SETTING_SPREAD, group_names
from epiwhatif.outlook.results.comparison import Comparison, Outcome
from epiwhatif.outlook.results.figures import Figure
from epiwhatif.priors.age_risks import AGE_RISKS
from epiwhatif.priors.mixing import PYRAMIDS, SOURCES, beyond_contacts
from epiwhatif.report.theme import GREY, OUTER_OPACITY, PALETTE

# Orders whose shares of admissions averted are this close are as good as each other.
NEGLIGIBLE_SHARE = 0.005
CLEAR_CHANCE = 2 / 3


def group_table(comparison: Comparison) -> pd.DataFrame:
    """A row for each scenario, group and outcome, with its median and 95% range."""
    rows = [
        (outcome.name, group, name, figure.median, figure.low, figure.high)
        for outcome in comparison.outcomes
        for group, figures in outcome.groups.items()
        for name, figure in figures.items()
    ]
    if not rows:
        raise InputError(
            "The plan has no groups. Add them, or aim a measure at a group or setting."
        )
    return pd.DataFrame(rows, columns=["scenario", "group", "outcome", "median", "low", "high"])


def group_cells(comparison: Comparison, outcome: Outcome) -> pd.DataFrame:
    """For reading: a row an outcome, a column a group."""
    counted = capitalised(comparison.fit.series.quantity.noun)
    labels = {
        "people": "People",
        "attack_rate": "Share infected from now on",
        "infections": "Infections",
        "infections_averted": "Infections averted",
        "cases": counted,
        "cases_averted": f"{counted} averted",
        "admissions": "Admissions",
        "admissions_averted": "Admissions averted",
        "beds": "Beds at the peak",
        "deaths": "Deaths",
        "deaths_averted": "Deaths averted",
    }
    return pd.DataFrame(
        {
            group: {label: _cell(own[name]) for name, label in labels.items() if name in own}
            for group, own in outcome.groups.items()
        }
    )


def _cell(figure: Figure, unit: str = "") -> str:
    """With a `unit` it is part of a sentence. Otherwise the range has a line of its own."""

    def text(value: float | None) -> str:
        return f"{value:.0%}" if figure.unit == "share" else rounded(value or 0).replace("-0", "0")

    middle, span = (
        f"{text(figure.median)} {unit}".strip(),
        f"{text(figure.low)} to {text(figure.high)}",
    )
    if figure.low is None:
        return middle
    return f"{middle} ({span})" if unit else f"{middle}\n{span}"


def group_finding(comparison: Comparison, outcome: Outcome) -> str:
    """Who is infected most and, with a hospital, the beds of children and of adults."""
    groups = {name: own for name, own in outcome.groups.items() if name not in (CHILDREN, ADULTS)}
    key = "attack_rate" if comparison.fit.settings.population else "infections"
    most = max(groups, key=lambda name: groups[name][key].median or 0)
    what = "of them" if key == "attack_rate" else "infections"
    which = "the group infected most" if key == "attack_rate" else "the group with most infections"
    words = (
        f"{outcome.name}: over the next {comparison.days} days, {which} is {most}: "
        f"{_cell(groups[most][key], what)}."
    )
    if "beds" in outcome.groups.get(CHILDREN, {}):
        young, old = (_cell(outcome.groups[name]["beds"], "beds") for name in (CHILDREN, ADULTS))
        words += f" At their peaks children need {young}, and adults {old}."
    return words


def group_findings(comparison: Comparison) -> list[str]:
    """Empty without groups."""
    return [group_finding(comparison, outcome) for outcome in comparison.outcomes if outcome.groups]


def beds_chart(comparison: Comparison, outcome: Outcome) -> tuple[Any, pd.DataFrame]:
    """Children's and adults' beds side by side, each on its own scale, and the numbers."""
    series, shown = comparison.fit.series, dict.fromkeys([comparison.outcomes[0], outcome])
    days = series.labels(series.total_days + np.arange(comparison.days))
    numbers = pd.concat(
        pd.DataFrame({"scenario": each.name, "beds_for": ward, "day": days}).assign(
            low=bands[0], median=bands[2], high=bands[-1]
        )
        for each in shown
        for ward, bands in each.beds_by_age.items()
    )
    colours = [GREY, PALETTE[(comparison.outcomes.index(outcome) - 1) % len(PALETTE)]]
    base = alt.Chart().encode(
        alt.X("day", type="temporal" if series.dated else "quantitative", title=None),
        color=alt.Color("scenario:N", title=None)
        .scale(domain=[each.name for each in shown], range=colours)
        .legend(orient="top", symbolOpacity=1),
    )
    band = base.mark_area(opacity=OUTER_OPACITY).encode(alt.Y("low:Q", title="Beds"), y2="high:Q")
    line = base.mark_line().encode(y="median:Q")
    panels = [
        alt.layer(band, line, data=rows).properties(title=f"{ward}: beds occupied", height=300)
        for ward, rows in numbers.groupby("beds_for", sort=False)
    ]
    return panels, numbers


def order_finding(ranking: Ranking) -> str:
    best, shares = ranking.best.groups, np.median(ranking.shares, axis=1)
    if shares.max() < NEGLIGIBLE_SHARE:
        return (
            "In any order, these doses avert under 1% of admissions: they are too few or too late."
        )
    if np.ptp(shares) < NEGLIGIBLE_SHARE:
        return f"The order hardly matters: each averts about {shares[0]:.0%} of admissions."
    averted = f"{shares[0]:.0%} of admissions"
    if ranking.averted is not None:
        averted = f"{rounded(float(np.median(ranking.averted[0])))} admissions ({shares[0]:.0%})"
    is_clear = ranking.chances[0] >= CLEAR_CHANCE
    words = (
        "The best order is " if is_clear else "No order is clearly best. On average, the best is "
    )
    words += order_words(best) if best else "everybody at once"
    words += f". It averts about {averted}"
    second = 1 + int(ranking.chances[1:].argmax())
    rival = ranking.campaigns[second].groups
    other = f"{rival[0]} first" if rival else "everybody at once"
    words += f", where {other} averts {shares[second]:.0%}."
    if ranking.shares.shape[1] > 1:
        words += f" The chance that it is the best of these is {chance_words(ranking.chances[0])}."
    return words


def order_cells(ranking: Ranking) -> pd.DataFrame:
    table = pd.DataFrame(index=[order_words(each.groups) for each in ranking.campaigns])
    for label, unit, values in (
        ("Admissions averted", "count", ranking.averted),
        ("Share averted", "share", ranking.shares),
    ):
        if values is not None:
            table[label] = [
                _cell(Figure(unit=unit, median=middle, low=low, high=high))  # type: ignore[arg-type]
                for middle, low, high in quantiles(values.T, (0.5, 0.025, 0.975)).T
            ]
    if ranking.shares.shape[1] > 1:
        table["Chance of being best"] = [chance_words(chance) for chance in ranking.chances]
    return table


def group_assumptions(comparison: Comparison) -> Iterator[str]:
    fit, groups = comparison.fit, comparison.plan.groups_on(comparison.fit.series)
    if groups is None:
        return
    pyramid = "Their sizes are yours."
    if groups.people is None and isinstance(groups.pyramid, str):
        label = PYRAMIDS[groups.pyramid][0]
        pyramid = f"Their sizes are those of a typical population: {label[0].lower()}{label[1:]}."
    yield f"The groups are {', '.join(group_names(groups, fit.series.age_bands))}. {pyramid}"
    if groups.contacts is None:
        yield (
            f"Contacts come from a model set from surveys, with each setting uncertain by about "
            f"{percent_words(SETTING_SPREAD)}. {'; '.join(SOURCES)}."
        )
    else:
        yield f"Contacts are yours, made reciprocal: {', '.join(groups.contacts)}."
    if fit.series.by_age is not None:
        yield f"The {fit.series.quantity.noun} by age set who is infected now, and counted."
    if groups.admission_risk is None and (known := AGE_RISKS.get(fit.settings.pathogen or "")):
        yield f"Risks by age that the counts do not give follow {known.source}."


def group_notices(comparison: Comparison) -> Iterator[Notice]:
    fit, groups = comparison.fit, comparison.plan.groups_on(comparison.fit.series)
    is_aimed = any(m.is_aimed for s in comparison.plan.scenarios for m in s.measures)
    if groups is None or not (is_aimed or comparison.plan.groups or comparison.outcomes[0].groups):
        return
    signal, population = fit.series.signal, fit.settings.population
    from_counts = fit.series.by_age is not None and signal != "cases"
    has_risks = groups.admission_risk or from_counts or fit.settings.pathogen in AGE_RISKS
    if not has_risks and (comparison.plan.hospital or signal in ("admissions", "deaths")):
        yield Notice(
            "The risk of admission and death is taken to be the same at every age, which is seldom "
            "so. Name the pathogen, or give the risks under Age groups.",
            "no age risks",
            "warning",
        )
    if groups.people and population and abs(sum(groups.people) / population - 1) > 0.02:
        yield Notice(
            f"The groups hold {sum(groups.people):,.0f} people, and the population is "
            f"{population:,.0f}. Only the groups' shares are used.",
            "groups rescaled",
            "guess",
        )
    if is_aimed:
        yield from beyond_contacts(fit.settings.pathogen)
    if fit.settings.estimator == ASSUMED:
        yield Notice(
            "Groups now mix unevenly, so the same R0 infects other numbers, and usually fewer.",
            "groups lower the attack rate",
        )

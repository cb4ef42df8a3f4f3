"""A deepimc fit in words: the agent model that an analyst would set up from it."""

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.fit import Fit
from epiwhatif.core.words import chance_words, day_text, rounded, short_day_text
from epiwhatif.epidemic.agents.contacts import CHANGES

NOTICEABLE = 0.05
"""A smaller change in the log of the contact rate is not told."""
_LEVELS = (0.5, 0.025, 0.975)


def agent_model_lines(fit: Fit) -> list[str]:
    """R0, the changes in contacts and the people at risk, with 95% ranges. None for other fits."""
    draws = fit.draws
    if "people_at_risk" not in draws:
        return []
    r0, days = (np.quantile(values, _LEVELS) for values in (draws["r0"], 1 / draws["gamma"]))
    everybody = fit.settings.population_or_inf
    people = [
        f"all {everybody:,.0f}" if rounded(value) == rounded(everybody) else rounded(value)
        for value in draws["people_at_risk"].quantile(_LEVELS)
    ]
    at_risk = "People at risk: {} ({} to {}).".format(*people)
    if people[1] == people[2]:
        at_risk = f"People at risk: {people[0]}."
    elif np.ptp(draws["reporting"]):
        at_risk += " The counts tell this number only together with the share that is reported."
    return [
        "R0 at the start of the wave: {:.2f} (95% range {:.2f} to {:.2f}), ".format(*r0)
        + "with people infectious for {:.1f} days ({:.1f} to {:.1f}).".format(*days),
        *_changes(fit),
        at_risk,
    ]


def _changes(fit: Fit) -> list[str]:
    """A fall and a rise are told apart, since the draws number their changes differently."""
    factors = fit.draws[list(CHANGES)].to_numpy()
    days = fit.draws[[f"{name}_day" for name in CHANGES]].to_numpy()
    told = []
    for verb, sign in (("fell", -1), ("rose", 1)):
        sizes = (sign * np.log(factors)).clip(0)
        total, found = sizes.sum(axis=1), sizes.sum(axis=1) > NOTICEABLE
        if found.mean() >= 0.5:
            when = days[np.arange(len(days)), sizes.argmax(axis=1)][found]
            is_twice = (sizes[found] > NOTICEABLE).all(axis=1).mean() >= 0.5
            by = np.quantile(abs(np.expm1(sign * total[found])), _LEVELS)
            text = f"Contacts {verb} by {by[0]:.0%} ({by[1]:.0%} to {by[2]:.0%})"
            first, second = days[found].T
            text += (
                f" in two steps, {_when(fit, first)} and {_when(fit, second)}"
                if is_twice
                else f" {_when(fit, when)}"
            )
            chance = f". The chance that they {verb} at all is {chance_words(found.mean())}."
            told.append((np.median(when), text + chance))
    return [text for _, text in sorted(told)] or ["The counts show no clear change in contacts."]


def _when(fit: Fit, days: Floats) -> str:
    middle, first, last = fit.series.labels(np.quantile(days, _LEVELS).astype(np.int64))
    ends = (short_day_text(day, year=False) for day in (first, last))
    return "around {} ({} to {})".format(day_text(middle), *ends)

"""A contact rate that changes up to twice, and varies a little from day to day."""

from collections.abc import Mapping

import numpy as np

from epiwhatif.core.arrays import Floats

CHANGES = ("change_1", "change_2")
CONTACTS = ("change_1_day", "change_1", "change_2_day", "change_2", "contact_noise")
"""Each change's day and factor, and the daily standard deviation of the log contact rate."""
UNCHANGED_WITHIN = 0.5
"""A change whose score is nearer to zero than this is none at all: 38% of them."""
EARLIEST_CHANGE = 0.15
"""As a share of the days. Before it, the counts could not tell a change from another R0."""
LEAST_SIZE, SIZE, RISE, NOISE = 0.2, 0.7, 0.6, 0.3
_RISK_POWER = 1.5


def contacts_from(scores: Floats, days: Floats | int, first_rt: Floats) -> dict[str, Floats]:
    """The values of `CONTACTS` at standard normal scores, a row each. This is their prior.

    Changes are in proportion to the wave: a fifth turns a flu season, and half turns an R0 of 2.
    """
    first_day, first, second_day, second, noise = scores
    start, size = (
        EARLIEST_CHANGE * days,
        np.hypot(LEAST_SIZE, SIZE * np.log(first_rt)).clip(max=0.8),
    )
    first_day = start + (days - start) / (1 + np.exp(0.5 - 1.5 * first_day))
    second_day = first_day + (days - first_day) / (1 + np.exp(-0.2 - 1.5 * second_day))
    values = (first_day, _factor(first, size), second_day, _factor(second, size))
    return dict(zip(CONTACTS, (*values, NOISE * noise.clip(0)), strict=True))


def _factor(score: Floats, size: Floats) -> Floats:
    """Rises are smaller than falls."""
    beyond = score - score.clip(-UNCHANGED_WITHIN, UNCHANGED_WITHIN)
    return np.asarray(np.exp(np.where(beyond < 0, 1, RISE) * size * beyond))


def share_at_risk(score: Floats) -> Floats:
    """Everybody in half of all outbreaks, under a tenth in one of six, and rarely 1 in 10,000."""
    return np.asarray(np.exp(-2.3 * score.clip(0) ** _RISK_POWER))


def score_at_risk(share: Floats) -> Floats:
    """The inverse of `share_at_risk`, below 1."""
    return np.asarray((np.log(share.clip(1e-30, 1)) / -2.3) ** (1 / _RISK_POWER))


def stack_contacts(parameters: Mapping[str, Floats]) -> Floats:
    """(CONTACTS, draws), with steady contacts for what is absent."""
    draws = len(parameters["beta"])
    return np.stack([parameters.get(n, np.full(draws, 1.0 * (n in CHANGES))) for n in CONTACTS])


def contact_levels(parameters: Mapping[str, Floats], days: Floats) -> Floats:
    """(draws, days): the contact rate over that at the start. A change may fall within a day."""
    first_day, first, second_day, second, _ = stack_contacts(parameters)[..., None]
    return np.asarray(
        (1 + (first - 1) * (days + 1 - first_day).clip(0, 1))
        * (1 + (second - 1) * (days + 1 - second_day).clip(0, 1))
    )


def daily_noise(rng: np.random.Generator, spread: Floats, days: int) -> Floats:
    """(draws, days) factors with a mean of 1."""
    spread = spread[:, None]
    return np.asarray(np.exp(spread * (rng.standard_normal((len(spread), days)) - spread / 2)))

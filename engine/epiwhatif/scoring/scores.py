"""How good a forecast was. Draws are (draws, periods); each score is by period; lower is better."""

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.outlook import BANDS
from epiwhatif.core.outlook import quantiles as quantiles_of

LEVELS: Floats = np.array([0.01, 0.025, *(np.arange(1, 20) / 20), 0.975, 0.99])
"""The forecast hubs' 23 quantile levels."""


def wis(quantiles: Floats, observed: Floats) -> Floats:
    """The weighted interval score of quantiles at LEVELS: twice their mean pinball loss."""
    miss, levels = observed - quantiles, LEVELS[:, None]
    return np.asarray(2 * np.maximum(levels * miss, (levels - 1) * miss).mean(axis=0))


def mean_gap(draws: Floats) -> Floats:
    """E|X - X'| over all pairs of draws, from their order."""
    n = len(draws)
    return np.asarray((4 * np.arange(1, n + 1) - 2 * n - 2) @ np.sort(draws, axis=0) / n**2)


def crps(draws: Floats, observed: Floats) -> Floats:
    """The continuous ranked probability score: E|X - y| - E|X - X'| / 2."""
    return np.asarray(np.abs(draws - observed).mean(axis=0) - mean_gap(draws) / 2)


def log_score(draws: Floats, observed: Floats) -> Floats:
    """Minus the log probability of the observed count.

    Draws are smoothed by a logistic kernel on log(1 + x), so a count that no draw hit is unlikely
    rather than impossible.
    """
    centres = np.log1p(draws)
    rule_of_thumb = 0.5 * centres.std(axis=0) * len(draws) ** -0.2
    width = np.maximum(rule_of_thumb, 0.1 / np.sqrt(1 + quantiles_of(draws, [0.5])[0]))
    upper = (np.log(observed + 1.5) - centres) / width
    lower = np.where(observed < 0.5, -np.inf, (np.log(observed + 0.5) - centres) / width)
    # F(u) - F(l) = F(u) F(-l) (1 - exp(l - u)), which stays exact far out in the tails.
    each = -np.logaddexp(0, -upper) - np.logaddexp(0, lower) + np.log(-np.expm1(lower - upper))
    best = each.max(axis=0)
    return np.asarray(-best - np.log(np.exp(each - best).mean(axis=0)))


def score(draws: Floats, observed: Floats, step: float = 1.0) -> dict[str, Floats]:
    """Every score, and the bands to draw. One draw alone has no intervals to judge.

    `step` is what stands for one case in the scores that take logs.
    """
    quantiles = quantiles_of(draws, LEVELS.tolist())
    bands = dict(zip(BANDS, quantiles[np.searchsorted(LEVELS, list(BANDS.values()))], strict=True))
    low95, low50, median, high50, high95 = bands.values()
    of_spread = {
        "log_score": log_score(draws / step, observed / step),
        "coverage_50": (low50 <= observed) & (observed <= high50),
        "coverage_95": (low95 <= observed) & (observed <= high95),
    }
    return {
        **bands,
        "error": median - observed,
        "crps": crps(draws, observed),
        "wis": wis(quantiles, observed),
        "log_wis": wis(np.log1p(quantiles / step), np.log1p(observed / step)),
        **{name: np.where(len(draws) > 1, values, np.nan) for name, values in of_spread.items()},
    }

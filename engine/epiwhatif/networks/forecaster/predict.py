"""Ask the shipped network about one series."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from safetensors.numpy import load_file

from epiwhatif.core.arrays import Floats
from epiwhatif.core.paths import MODELS_FOLDER
from epiwhatif.core.quantity import SIGNALS, Quantity
from epiwhatif.networks.forecaster import network
from epiwhatif.networks.forecaster.inputs import (
    COUNT_OFFSET,
    INPUTS,
    Context,
    Sight,
    allow_for_smoothing,
    describe,
)
from epiwhatif.networks.forecaster.network import (
    LOG_DISPERSION_CENTRE,
    NOISE,
    NORMAL_SCORES,
    WEEKS,
    Array,
    Weights,
)
from epiwhatif.networks.forecaster.scores import at_scores, even_scores, shuffled_scores

LEAST_EXPECTED = 0.01
WEIGHTS_VARIABLE = "EPIWHATIF_FORECASTER"


@dataclass(frozen=True)
class Prediction:
    """Joint draws, a row each. `network` defines depletion, forcing and restraint."""

    counts: Floats  # expected in the data's last week, and in each week after it
    dispersion: Floats
    depletion: Floats
    forcing: Floats
    restraint: Floats


@cache
def members() -> list[Weights]:
    path = os.environ.get(WEIGHTS_VARIABLE) or MODELS_FOLDER / "forecaster.safetensors"
    found: dict[str, dict[str, Array]] = {}
    for label, value in sorted(load_file(path).items()):
        member, _, name = label.partition("/")
        found.setdefault(member, {})[name] = value.astype(np.float32)
    return list(found.values())


def predict(
    views: Sequence[tuple[Sight, Context]], generation_days: Floats, rng: Generator
) -> Prediction:
    """A draw for each generation time. Views of the same counts are averaged, as members are."""
    rows: Array = np.empty((len(views), INPUTS), np.float32)
    for (seen, known), row in zip(views, rows, strict=True):
        level = describe(seen, Context(*map(float, known)), row)
        if Quantity(SIGNALS[int(known.signal)]).is_count:
            allow_for_smoothing(seen.weekly, row)
    values, unknown = np.nan_to_num(rows), np.isnan(rows).astype(np.float32)
    hidden = [(weights, network.trunk(weights, values, unknown)) for weights in members()]
    raw = np.concatenate([network.quantiles(*member) for member in hidden])
    quantiles = network.ordered(raw).mean(axis=0, dtype=np.float64)
    voices = [(weights, row) for weights, each in hidden for row in each]
    draws = len(generation_days)
    shares = np.array_split(np.arange(draws), len(voices))

    normals = rng.standard_normal((draws, NOISE + WEEKS), np.float32)
    drawn = [
        network.paths(*voice, normals[own, :NOISE], normals[own, NOISE:])
        for voice, own in zip(voices, shares, strict=True)
    ]
    # The paths set the draws' order in each week, and the quantiles their values.
    curves = np.empty((WEEKS, draws))
    order = np.concatenate(drawn).T.argsort(axis=1)
    np.put_along_axis(curves, order, at_scores(quantiles[:WEEKS], even_scores(draws)), axis=1)

    # A disease of long generations cannot fall steeply, so those tend to get the gentler curves.
    steepness = np.log((curves[:-2] - curves[2:]).max(axis=0).clip(0.05))
    gentle_first = np.argsort(steepness + 0.25 * rng.standard_normal(draws))
    curves = curves[:, gentle_first[np.argsort(np.argsort(-generation_days))]]
    facts = network.curve_facts(curves.T, np.log(generation_days)).astype(np.float32)
    causes = np.concatenate(
        [network.causes(*voice, facts[own]) for voice, own in zip(voices, shares, strict=True)]
    )
    depletion, forcing, restraint = _drawn_causes(causes, rng)
    log_dispersion = at_scores(quantiles[WEEKS], shuffled_scores(draws, rng))
    return Prediction(
        counts=(np.exp(curves.T + level) - COUNT_OFFSET).clip(LEAST_EXPECTED),
        dispersion=np.exp(log_dispersion + LOG_DISPERSION_CENTRE),
        depletion=depletion,
        forcing=forcing,
        restraint=restraint,
    )


def _drawn_causes(raw: Array, rng: Generator) -> tuple[Floats, Floats, Floats]:
    draws, quantiles = len(raw), network.ordered(raw[:, 1:])

    def drawn(own: Array) -> Floats:
        nearness = at_scores(np.eye(len(NORMAL_SCORES)), shuffled_scores(draws, rng))
        return np.asarray(np.einsum("dkq,qd->dk", own, nearness))

    restrained = rng.logistic(size=draws) < raw[:, 0]
    # A curve can have more depletion only if less of its fall is forced, so they share a score.
    log_depletion, forcing = drawn(quantiles[:, :2]).T
    return np.exp(log_depletion), forcing, drawn(quantiles[:, 2:]).clip(0) * restrained[:, None]

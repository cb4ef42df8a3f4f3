"""The random numbers of an outlook. They depend on the fit's seed, never on the measures."""

import math
import zlib
from functools import lru_cache

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.outlook import even_levels
from epiwhatif.epidemic.compiled import for_kernel, inlined, kernel
from epiwhatif.epidemic.vector_math import exp, log
from epiwhatif.networks.forecaster.scores import even_scores

# Counts whose mean is below this get the exact quantile, by summing probabilities.
EXACT_BELOW = 20.0
POISSON_DISPERSION = 1e8
# Wilson and Hilferty's cube is a good quantile of a gamma distribution whose shape is above this.
LEAST_CUBED_SHAPE = 5.0
_LANES = 32
_MEAN, _SIZE, _LEVEL, _ODDS, _MASS, _TOTAL, _COUNT = range(0, 7 * _LANES, _LANES)


def generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def stratified(seed: int, purpose: str, draws: int) -> Floats:
    """A uniform number for each draw, one from each equal slice of 0 to 1."""
    return generator(seed, purpose).permutation(even_levels(draws))


def noisy_counts(means: Floats, dispersion: Floats, seed: int, purpose: str) -> Floats:
    """Negative-binomial counts around `means`, which is (draws, periods).

    Each period uses every stratum once, and more periods leave the earlier ones as they were.
    """
    ranks = np.tile(np.arange(len(means)), (means.shape[1], 1))
    generator(seed, purpose).permuted(ranks, axis=1, out=ranks)
    return counts_at(means, dispersion, ranks)


@lru_cache(maxsize=8)
def wandering_ranks(seed: int, draws: int, days: int, memory_days: float, known: bool) -> Ints:
    """(days, draws) strata that drift slowly, from the middle if the start is `known`."""
    normals = generator(seed, f"wandering {memory_days}").standard_normal((days + 1, draws))
    normals[0] *= not known
    kept = math.exp(-1 / memory_days)
    for day in range(days):
        normals[day + 1] = kept * normals[day] + math.sqrt(1 - kept**2) * normals[day + 1]
    middles = even_scores(draws)
    return np.searchsorted((middles[:-1] + middles[1:]) / 2, normals[1:])


def counts_at(means: Floats, dispersion: Floats, ranks: Ints) -> Floats:
    """The counts in the strata `ranks`, which is (periods, draws). One draw gets no noise."""
    if len(means) == 1:
        return means.copy()
    sizes = np.clip(np.nan_to_num(dispersion, nan=math.inf), 0.01, POISSON_DISPERSION)
    return _counts(for_kernel(means.T), sizes, ranks, even_scores(len(means))).T


@kernel
def _counts(means: Floats, sizes: Floats, ranks: Ints, normals: Floats) -> Floats:
    """By period and draw. All get the cube, in vector instructions; then the few it suits badly.

    Large counts come from the shifted gamma distribution of the same mean, variance and skewness.
    """
    draws = len(sizes)
    counts, levels, shapes = np.empty_like(means), np.empty(draws), np.empty(draws)
    normal, small, spread = np.empty(draws), np.empty(draws, np.int64), 1 / sizes
    for period in range(len(means)):
        mean, count, rank = means[period], counts[period], ranks[period]
        for k in range(draws):
            normal[k] = normals[np.uintp(rank[k])]
        for k in range(draws):
            levels[k], scale = (rank[k] + 0.5) / draws, 0.5 + mean[k] * spread[k]
            shapes[k] = mean[k] * (0.5 + scale) / scale**2
            value = _count_from(_cube(shapes[k], normal[k]), mean[k], spread[k], shapes[k])
            count[k] = value if mean[k] >= EXACT_BELOW else 0.0
        found = 0
        for k in range(draws):
            small[found] = k  # The chance of zero is at least 1 - mean.
            found += (mean[k] < EXACT_BELOW) & (levels[k] > 1 - mean[k])
            if (shapes[k] <= LEAST_CUBED_SHAPE) & (mean[k] >= EXACT_BELOW):
                quantile = _gamma_quantile(shapes[k], levels[k], _cube(shapes[k], normal[k]))
                count[k] = _count_from(quantile, mean[k], spread[k], shapes[k])
        _sum_quantiles(mean, sizes, levels, small[:found], count)
    return counts


@kernel
def _sum_quantiles(means: Floats, sizes: Floats, levels: Floats, draws: Ints, out: Floats) -> None:
    """The exact counts of these draws, by adding probabilities, several draws at a time."""
    lanes = np.empty(_COUNT + _LANES)
    for first in range(0, len(draws), _LANES):
        for k in range(_LANES):
            draw = np.uintp(draws[min(first + k, len(draws) - 1)])
            lanes[_MEAN + k], lanes[_SIZE + k] = means[draw], sizes[draw]
            lanes[_LEVEL + k] = levels[draw]
        for k in range(_LANES):
            mean, size = lanes[_MEAN + k], lanes[_SIZE + k]
            lanes[_MASS + k] = lanes[_TOTAL + k] = exp(-size * log(1 + mean / size))
            lanes[_ODDS + k], lanes[_COUNT + k] = mean / (mean + size), 0.0
        count, short = 0.0, True
        while short:
            short, inverse = False, 1 / (count + 1)
            for k in range(_LANES):
                lanes[_COUNT + k] += lanes[_TOTAL + k] < lanes[_LEVEL + k]
                lanes[_MASS + k] *= lanes[_ODDS + k] * (count + lanes[_SIZE + k]) * inverse
                lanes[_TOTAL + k] += lanes[_MASS + k]
                short |= lanes[_TOTAL + k] < lanes[_LEVEL + k]
            count += 1
        for k in range(min(_LANES, len(draws) - first)):
            out[draws[first + k]] = lanes[_COUNT + k]


@inlined
def _cube(shape: float, normal: float) -> float:
    ninth = 1 / (9 * shape)
    return shape * (1 - ninth + normal * math.sqrt(ninth)) ** 3


@inlined
def _count_from(quantile: float, mean: float, spread: float, shape: float) -> float:
    return max(0.0, np.floor(mean + (0.5 + mean * spread) * (quantile - shape) + 0.5))


@kernel
def _gamma_quantile(shape: float, level: float, x: float) -> float:
    """By Newton's method, from the guess `x`."""
    log_factorial = math.lgamma(shape + 1)
    least = math.exp((math.log(level) + log_factorial) / shape)
    if least < 1e-30:
        return least
    x = max(x, least)
    for _ in range(20):
        series, term, n = 1.0, 1.0, shape
        while term > 1e-8 * series:
            n += 1
            term *= x / n
            series += term
        leading = math.exp(shape * math.log(x) - x - log_factorial)
        step = (level / leading - series) / shape  # As a share of x.
        x *= 1 + min(max(step, -0.5), 1.0)
        if abs(step) < 0.02:
            break
    return x

"""The mixture of forecasters that would have scored best."""

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.outlook import even_levels, quantiles
from epiwhatif.scoring.scores import mean_gap

POINTS = 100


def stacking_weights(draws: list[Floats], observed: Floats) -> Floats:
    """Weights that minimise the mixture's mean CRPS on log(1 + x).

    `draws` has a (draws, periods) array for each forecaster. A mixture's CRPS is
    w·a - w·Bw / 2, with a[j] = E|X_j - y| and B[j, k] = E|X_j - X_k|, which is convex in w.
    """
    points = [quantiles(np.log1p(each), even_levels(POINTS).tolist()) for each in draws]
    misses = np.array([np.abs(each - np.log1p(observed)).mean() for each in points])
    pooled = np.array([[mean_gap(np.vstack([a, b])).mean() for a in points] for b in points])
    own = np.diag(pooled)
    # Of all pairs from two pooled samples, half are one from each.
    gaps = 2 * pooled - (own[:, None] + own) / 2
    weights = np.full(len(draws), 1 / len(draws))
    for step in range(2000):  # Frank and Wolfe's method: every step stays a mixture.
        rate = 2 / (step + 2)
        best = np.argmin(misses - gaps @ weights)
        weights *= 1 - rate
        weights[best] += rate
    return weights

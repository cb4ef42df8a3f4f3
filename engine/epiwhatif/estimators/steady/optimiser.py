"""The highest point of a function of the scores, and its curvature there."""

from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.estimators.steady.cloud import LogLikelihood, temper
from epiwhatif.estimators.steady.model import SteadyModel
from epiwhatif.estimators.steady.sampler import OVERSHOOT
from epiwhatif.priors.wording import term

_FAINT_PENALTY = 0.002
_LOOSE = 1.75
"""A standard error, in standard deviations of the default prior."""
_PROBE = 0.02
"""The step of the finite differences, in standard deviations."""
_STRIDES = np.append(0.0, 2.0 ** -np.arange(-1, 12))


class Peak(NamedTuple):
    scores: Floats
    root: Floats
    """Times standard normal numbers, it gives the Laplace approximation's departures."""
    converged: bool


def determined_peak(
    model: SteadyModel, fit: LogLikelihood, rng: np.random.Generator
) -> tuple[Peak, list[str]]:
    """The peak and any warning. Stated priors count in full; defaults only keep the search finite.

    Where the counts leave a parameter far looser than its default prior, that prior steps in.
    """
    stated = {*model.stated, "latent_share"}
    penalty = np.array([1.0 if name in stated else _FAINT_PENALTY for name in model.free])
    loose, cloud = np.zeros(len(penalty), bool), _cloud(fit, len(penalty), rng)
    while True:  # Holding one parameter moves the peak, where another may then be loose.
        peak = _climb(fit, np.where(loose, 1.0, penalty), cloud)
        unsettled = (np.linalg.norm(peak.root, axis=1) > _LOOSE) | (not peak.converged)
        if not (newly_loose := unsettled & (penalty < 1) & ~loose).any():
            break
        loose |= newly_loose
    if not peak.converged:
        raise model.no_result()
    names = [term(name).noun for name, is_loose in zip(model.free, loose, strict=True) if is_loose]
    warning = (
        f"The counts alone do not determine {' or '.join(names)}, so default priors stand in and "
        "the result is rough. The bayesian estimator is the one for this."
    )
    return peak, [warning] if names else []


def find_peak(fit: LogLikelihood, penalty: Floats, rng: np.random.Generator) -> Peak:
    """Maximises `fit` less half the squared scores, each weighted by its `penalty`.

    A tempered cloud finds the right hill, and Newton's method climbs it. scipy's optimisers ask
    for one point at a time, and take over two seconds on a year of counts.
    """
    return _climb(fit, penalty, _cloud(fit, len(penalty), rng))


def _cloud(fit: LogLikelihood, size: int, rng: np.random.Generator) -> Floats:
    if not size:
        return np.empty((0, 0))
    return temper(fit, size, 512, rng, components=3, mixing=1.5, overshoot=OVERSHOOT).points


def _climb(fit: LogLikelihood, penalty: Floats, cloud: Floats) -> Peak:
    if not len(penalty):
        return Peak(penalty, np.empty((0, 0)), True)

    def height(scores: Floats) -> Floats:
        return np.asarray(
            np.maximum(fit(scores), -1e100) - (penalty[:, None] * scores**2).sum(0) / 2
        )

    best = cloud[:, height(cloud).argmax()]
    root = np.linalg.cholesky(np.cov(cloud) + 1e-14 * np.eye(len(penalty))).astype(np.float64)
    for _ in range(300):
        slope, curvature = _derivatives(height, best, root)
        sizes, axes = np.linalg.eigh(-curvature)
        rescale = axes / np.sqrt(np.clip(abs(sizes), 0.05, 1e6))
        root, slope = root @ rescale, slope @ rescale
        if slope @ slope < 1e-5 and sizes.min() > 0.05:
            return Peak(best, root, True)
        trials = best[:, None] + np.outer(root @ slope / max(1, abs(slope).max() / 2), _STRIDES)
        stride = height(trials).argmax()
        if stride == 0:
            break
        best = trials[:, stride]
    return Peak(best, root, bool(slope @ slope < 0.05 and sizes.min() > 0))


def _derivatives(height: LogLikelihood, at: Floats, root: Floats) -> tuple[Floats, Floats]:
    """Along the columns of `root`, by central differences in one batch."""
    size, probes = len(at), _PROBE * root
    sums, differences = probes[:, :, None] + probes[:, None], probes[:, :, None] - probes[:, None]
    offsets = np.stack([sums, -sums, differences, -differences], axis=1).reshape(size, -1)
    up, down, across, back = height(at[:, None] + offsets).reshape(4, size, size)
    return np.diag(up - down) / (4 * _PROBE), (up + down - across - back) / (4 * _PROBE**2)

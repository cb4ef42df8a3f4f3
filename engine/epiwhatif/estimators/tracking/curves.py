"""Draws of the curve of expected reports, through the past and along the network's futures."""

from dataclasses import dataclass

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.distributions import Fixed, LogNormal, Prior
from epiwhatif.epidemic.compiled import kernel
from epiwhatif.estimators.tracking.smoother import Evidence, find_mode, solve, solve_upper
from epiwhatif.priors.generation import normal_spread

ROUGHNESS = LogNormal(0.012, 1.0)
"""The standard deviation of a day's change in the growth rate. Its tails are Student's t's."""
DISPERSION = LogNormal(25.0, 1.8)
FUTURE_ROUGHNESS = (0.02, 0.25)
MOST_BENDS, LARGEST_BEND, CLOSE_ENOUGH = 40, 2.0, 0.005
_ROUGHNESS_SCORES = np.linspace(3.6, -2.4, 10)  # up to outbreaks that are over in a fortnight
_DISPERSION_SCORES = np.linspace(-2.4, 2.4, 9)


@dataclass(frozen=True)
class Smoothed:
    """A mixture of Gaussians, one for each pair of roughness and dispersion."""

    modes: Floats
    factors: Floats
    roughness: Floats
    dispersions: Floats
    weights: Floats

    def pick(self, draws: int) -> Ints:
        """Components in proportion to their weights."""
        return np.searchsorted(np.cumsum(self.weights), (np.arange(draws) + 0.5) / draws)


def smooth(seen: Evidence, today: int, dispersion: Prior | None, pace: float = 0.0) -> Smoothed:
    """`today` is the first day of the grid after the data, and `pace` the usual growth or decline
    per day of the futures to come. The future must be supple enough to take them, or conditioning
    on them would wrench the past away from the counts.
    """
    prior = dispersion or DISPERSION
    scores = np.zeros(1) if isinstance(prior, Fixed) else _DISPERSION_SCORES
    if dispersion is not None and normal_spread(prior) < 0.5:
        scores = scores[::2]
    # Back and forth, so that each search starts from a close neighbour's answer.
    pairs = np.array(
        [(r, d) for row, r in enumerate(_ROUGHNESS_SCORES) for d in scores[:: (-1) ** row]]
    )
    roughness, dispersions = ROUGHNESS.from_normal(pairs[:, 0]), prior.from_normal(pairs[:, 1])
    days, lengths = len(seen.weekday), seen.stop - seen.start
    rates = ((seen.low + seen.high) / 2 + 0.3) / (lengths * seen.completeness)
    x = np.interp(np.arange(days), seen.start + lengths / 2, np.log(rates))
    modes = np.empty((len(pairs), days))
    factors = np.empty((len(pairs), days, max(3, lengths.max())))
    log_weights = -2.5 * np.log1p(pairs[:, 0] ** 2 / 4) - 0.5 * pairs[:, 1] ** 2
    coming = np.maximum(roughness, pace / 2).clip(*FUTURE_ROUGHNESS)
    sds = np.where(np.arange(days) < today, roughness[:, None], coming[:, None])
    sds[:, 1] = seen.first_growth_sd or np.maximum(0.15, 4 * roughness)
    _find_modes(x, sds, dispersions, seen, modes, factors, log_weights)
    weights = np.exp(log_weights - log_weights.max())
    return Smoothed(modes, factors, roughness, dispersions, weights / weights.sum())


@kernel
def _find_modes(
    x: Floats,
    sds: Floats,
    dispersions: Floats,
    seen: Evidence,
    modes: Floats,
    factors: Floats,
    log_weights: Floats,
) -> None:
    for index in range(len(modes)):
        log_weights[index] += find_mode(x, sds[index], dispersions[index], seen, factors[index])
        modes[index] = x


def draw_curves(
    smoothed: Smoothed, steps: Ints, totals: Floats, rng: np.random.Generator
) -> Floats:
    """(draws, days) of log reports, each bent so that its future adds up to its row of `totals`.

    `steps` is (steps, 2): the days of the grid on which each total starts and stops. Bending is
    conditioning, so a draw's recent past moves to suit its future as far as the data allow.
    """
    days = smoothed.modes.shape[1]
    averages = np.zeros((days, len(steps)))
    for column, (start, stop) in enumerate(steps):
        averages[start:stop, column] = 1 / (stop - start)
    components = rng.permutation(smoothed.pick(len(totals)))
    # A total far below one case need not be met closely; trying would make Rt leap about.
    slack = (0.06 / (totals + 0.03)) ** 2
    mixture = smoothed.modes, smoothed.factors
    return _bent(*mixture, components, averages, slack, steps, np.log(totals), rng)


@kernel
def _bent(
    modes: Floats,
    factors: Floats,
    components: Ints,
    averages: Floats,
    slack: Floats,
    steps: Ints,
    wanted: Floats,
    rng: np.random.Generator,
) -> Floats:
    curves = np.empty((len(wanted), modes.shape[1]))
    for component in np.unique(components):
        rows, factor = np.flatnonzero(components == component), factors[component]
        noise = rng.standard_normal((modes.shape[1], len(rows)))
        solve_upper(factor, noise)
        drawn = np.ascontiguousarray(noise.T) + modes[component]
        covariance = averages.copy()
        solve(factor, covariance)
        for k, row in enumerate(rows):
            _bend(drawn[k], covariance, slack[row], steps, wanted[row])
        curves[rows] = drawn
    return curves


@kernel
def _bend(curve: Floats, covariance: Floats, slack: Floats, steps: Ints, wanted: Floats) -> None:
    """Add columns of `covariance` to `curve`, by Newton's method, to give it these log totals.

    A steep week's total comes from a few of its days, so the slopes must follow the curve.
    """
    count = len(steps)
    added, misses, slopes = np.zeros(count), np.empty(count), np.empty((count, count))
    for _ in range(MOST_BENDS):
        slopes[:] = 0.0
        for step in range(count):
            total, top = 0.0, curve[steps[step, 0] : steps[step, 1]].max()
            for day in range(steps[step, 0], steps[step, 1]):
                reports = np.exp(curve[day] - top)
                total += reports
                for other in range(count):
                    slopes[step, other] += reports * covariance[day, other]
            for other in range(count):
                slopes[step, other] = slopes[step, other] / total + slack[step] * (other == step)
            misses[step] = wanted[step] - top - np.log(total) - slack[step] * added[step]
        worst = max(misses.max(), -misses.min())
        if worst < CLOSE_ENOUGH:
            return
        largest = max(LARGEST_BEND, worst)
        changes = np.linalg.solve(slopes, misses)
        most = np.abs(covariance[steps[0, 0] : steps[-1, 1]] @ changes).max()
        for other, change in enumerate(changes * min(1.0, largest / most)):
            added[other] += change
            for day in range(len(curve)):
                curve[day] += change * covariance[day, other]

"""Approximate Bayesian computation: the DeepIMC paper's baseline, likelihood-free MCMC."""

from collections.abc import Callable, Iterator

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.distributions import Prior
from epiwhatif.core.fit import Fit
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.epidemic.agents.runs import AgentRun, run_agents
from epiwhatif.epidemic.compiled import for_kernel, kernel
from epiwhatif.epidemic.observation import log_probability, log_probability_by_mean
from epiwhatif.estimators.agent_based.model import AgentModel, refuse
from epiwhatif.priors.generation import normal_spread

STEPS = 2000
PROPOSAL_SD = 0.1
"""On the log scale."""
KERNEL_SHARE = 0.05
"""The Gaussian kernel's width, as a share of the counts' Euclidean length."""
CHAINS, KEPT_A_CHAIN, CANDIDATES = 25, 40, 4000
MOST_DAYS = 730
MOST_MISS = 1.6
"""How far the counts may be from the fitted curve, in units of their own noise."""

Trial = tuple[Floats, ...]
"""The log of the target density, then whatever else a chain carries; each has a row a chain."""


def metropolis(
    rng: np.random.Generator,
    trial: Callable[[Floats], Trial],
    points: Floats,
    step_sd: Floats | float,
    kept: int,
) -> Iterator[tuple[Floats, Trial]]:
    """`kept` evenly spaced states from the second half of chains that start at `points`' rows.

    `trial` simulates afresh for each proposal, and never again for the point that a chain holds.
    """
    held, every = trial(points), STEPS // 2 // kept
    for step in range(1, STEPS + 1):
        proposed = points + step_sd * rng.standard_normal(points.shape)
        offered = trial(proposed)
        accept = offered[0] > held[0] - rng.standard_exponential(len(points))
        points = np.where(accept[:, None], proposed, points)
        for new, old in zip(offered, held, strict=True):
            old[accept] = new[accept]
        if step > STEPS // 2 and step % every == 0:
            yield points, tuple(each.copy() for each in held)


def log_kernel(simulated: Floats, counts: Floats, least_width: float = 0.0) -> Floats:
    width = np.maximum(KERNEL_SHARE * np.linalg.norm(counts, axis=-1), least_width)
    return np.asarray(-np.square(simulated - counts).sum(axis=-1) / (2 * width**2))


def estimate(series: CaseSeries, settings: FitSettings) -> Fit:
    model, rng = AgentModel.of(series, settings), np.random.default_rng(settings.seed)
    if series.total_days > MOST_DAYS:
        refuse(settings, f"It fits one wave of up to {MOST_DAYS} days.")
    scores, expected, *run = _sample(rng, model)
    counts = model.reports.counts[:, 0]
    miss = np.sqrt(np.mean((expected.mean(axis=0) - counts) ** 2))
    if miss > MOST_MISS * _noise(counts, np.ones(len(counts))) + 0.1 * np.sqrt(np.mean(counts**2)):
        refuse(
            settings,
            "None of its simulated outbreaks, each one steady wave, came near these counts.",
        )
    parameters = model.parameters(scores.T)
    parameters["dispersion"] = _dispersions(
        rng, model.steady.priors["dispersion"], expected, counts
    )
    part = model.part(rng, parameters, AgentRun(*run))
    chain_means = scores.reshape(KEPT_A_CHAIN, CHAINS, -1).mean(axis=0)
    sizes = CHAINS * scores.var(axis=0) / chain_means.var(axis=0, ddof=1)
    note = "ABC only asks that simulated curves come near the counts, so its intervals are rough."
    return Fit(
        series=series,
        settings=settings,
        priors=model.steady.used,
        parts=(part,),
        ess=float(min(sizes.min(), len(scores))),
        warnings=[note, *model.cautions(part, parameters)],
        diagnostics={"simulations": CANDIDATES + CHAINS * (STEPS + 1)},
    )


def _sample(rng: np.random.Generator, model: AgentModel) -> list[Floats]:
    """Scores, expected counts and the arrays of `AgentRun`, each with a row a draw."""
    reports, counts = model.reports, model.reports.counts[:, 0]
    # The paper's width suits exact counts. Narrower than the noise, it would fit the noise.
    least_width = _noise(counts, counts + 1)

    def trial(scores: Floats) -> Trial:
        parameters = model.parameters(scores.T)
        run = run_agents(rng, parameters, model.population, int(reports.stop[-1]))
        expected = model.expected(parameters, run)
        log_prior = -np.square(scores).sum(axis=1) / 2
        return log_kernel(expected, counts, least_width) + log_prior, expected, *run

    spreads = np.array([normal_spread(model.steady.priors[name]) for name in model.steady.free])
    candidates = rng.standard_normal((CANDIDATES, len(spreads)))
    start = candidates[np.argsort(trial(candidates)[0])[-CHAINS:]]
    chains = metropolis(rng, trial, start, np.minimum(PROPOSAL_SD / spreads, 0.5), KEPT_A_CHAIN)
    states = [(scores, *held[1:]) for scores, held in chains]
    return [np.concatenate(arrays) for arrays in zip(*states, strict=True)]


def _noise(counts: Floats, weights: Floats) -> float:
    """The standard deviation of a count around the line through its neighbours."""
    return float(np.sqrt(np.average(np.diff(counts, 2) ** 2, weights=weights[1:-1]) / 6))


def _dispersions(
    rng: np.random.Generator, prior: Prior, expected: Floats, counts: Floats
) -> Floats:
    """The kernel knows nothing of noise, so each curve's dispersion is drawn afterwards."""
    scores = np.linspace(-4, 4, 33)
    values = prior.from_normal(scores)
    fits = _log_likelihoods(counts, for_kernel(expected.T + 0.5), values).T - scores**2 / 2
    return np.asarray(values[(fits + rng.gumbel(size=fits.shape)).argmax(axis=1)])


@kernel
def _log_likelihoods(counts: Floats, expected: Floats, dispersions: Floats) -> Floats:
    """(dispersions, draws), from `expected` by period and draw."""
    fits = np.zeros((len(dispersions), expected.shape[1]))
    for k, size in enumerate(dispersions):
        for period, count in enumerate(counts):
            shared = log_probability(count, 1.0, size) - log_probability_by_mean(count, 1.0, size)
            means = expected[period]
            for draw in range(len(means)):
                fits[k, draw] += shared + log_probability_by_mean(count, means[draw], size)
    return fits

"""From the network's posterior, made under its training ranges, to that of the analyst's priors."""

import math
from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.distributions import Fixed
from epiwhatif.epidemic.agents.contacts import CONTACTS, score_at_risk
from epiwhatif.estimators.agent_based.wave import WaveModel
from epiwhatif.estimators.steady import mixture
from epiwhatif.estimators.steady.cloud import LogLikelihood, next_rise, resample
from epiwhatif.networks.deepimc.features import TARGETS, reported_inputs
from epiwhatif.networks.deepimc.network import Network
from epiwhatif.networks.deepimc.posterior import ask, draw_targets
from epiwhatif.priors.conflict import prior_scores
from epiwhatif.priors.generation import normal_spread

PROPOSALS, CHAINS, KEPT = 384, 256, 4
"""Draws of the network, Markov chains, and the states that are kept of each."""
MOVES, LEAST_MOVES = 80, 40
"""Of each chain. A long series gets fewer, so that the time stays the same."""
_BUDGET_DAYS = 10_000
_COMPONENTS = 3
_MOST_SCORE = 12


class Corrected(NamedTuple):
    scores: Floats
    ess: float
    stages: int


def network_scores(rng: np.random.Generator, model: WaveModel, network: Network) -> Floats:
    """The network's joint posterior. What it takes as input, or cannot see, is from the priors."""
    steady, reports = model.steady, model.reports
    scores = rng.standard_normal((model.size, PROPOSALS))
    zeros = np.zeros(PROPOSALS)
    prior = {"sigma": zeros, "immune": zeros} | steady.parameters(scores[: len(steady.free)])
    # With a share immune, the rest have the outbreak of a smaller place with a lower R0.
    open_share = 1 - prior["immune"]
    edges = np.union1d([0], [reports.start, reports.stop])
    counts = np.full(len(edges) - 1, np.nan)
    counts[edges.searchsorted(reports.start)] = reports.counts[:, 0] / reports.share
    inputs = reported_inputs(counts[None], edges[None], prior, model.population * open_share)
    names, given, beliefs = TARGETS["reported"], steady.stated, {}
    if "beta" in given:
        beliefs[names.index("r0")] = (prior["r0"] * open_share, normal_spread(given["beta"]))
    if "dispersion" in given:
        spread = normal_spread(given["dispersion"])
        beliefs[names.index("dispersion")] = (prior["dispersion"], spread)
    values = dict(zip(names, draw_targets(rng, ask(network, inputs), beliefs).T, strict=True))
    values["starting_rt"], values["beta"] = values["r0"], values["r0"] * prior["gamma"] / open_share
    # The share reported is the prior's, unless that would take more than everybody to be at risk.
    counted, reporting = values["counted"].clip(max=0.999), prior["reporting"]
    if not isinstance(steady.priors["reporting"], Fixed):
        reporting = np.where(scores[-1] < 0, counted, np.maximum(counted, reporting))
        values["reporting"] = reporting = counted if model.all_at_risk else reporting
    if not model.all_at_risk:
        scores[-1] = np.where(
            counted < reporting, score_at_risk(counted / reporting), -abs(scores[-1])
        )
    values["initial_infected"] = values["first_counted"] / reporting
    for row, name in enumerate(steady.free):
        if name in values:
            scores[row] = prior_scores(steady.priors[name], values[name])
    scores[len(steady.free) : -1] = np.log([values[name] for name in CONTACTS])
    return scores.clip(-_MOST_SCORE, _MOST_SCORE)


def correct(rng: np.random.Generator, model: WaveModel, start: Floats) -> Corrected | None:
    """Sequential Monte Carlo from the shape of `start`. None if the posterior was not reached."""
    moves = int(np.clip(_BUDGET_DAYS / model.reports.stop[-1], LEAST_MOVES, MOVES))
    chains = _Chains(rng, model.log_likelihood, mixture.fit_mixture(start, _COMPONENTS, 5, rng))
    stages = 0
    while chains.temperature < 1:
        stages += 1
        if stages > moves or not np.isfinite(chains.surprise).any():
            return None
        chains.heat()
        chains.stir(2)
    left = max(moves - 2 * stages, 3 * KEPT)
    kept = [chains.stir(left // (KEPT + 1)) for _ in range(KEPT + 1)][1:]
    memory = max(np.corrcoef(a, b)[0, 1] for a, b in zip(kept[0], kept[-1], strict=True))
    ess = len(np.unique(kept[0][0])) * KEPT / (1 + (KEPT - 1) * max(memory, 0))
    return Corrected(np.hstack(kept)[:, rng.permutation(CHAINS * KEPT)], ess, stages)


class _Chains:
    """Points from start^(1 - temperature) × posterior^temperature."""

    def __init__(
        self, rng: np.random.Generator, log_likelihood: LogLikelihood, start: mixture.Mixture
    ) -> None:
        self.rng, self.log_likelihood, self.start = rng, log_likelihood, start
        self.temperature, self.step = 0.0, 0.3
        self.points = mixture.draw(start, 4 * CHAINS, rng)
        self.density, self.surprise = self._judge(self.points)

    def _judge(self, points: Floats) -> tuple[Floats, Floats]:
        """The log density of the start, and by how much the posterior's is higher."""
        density = mixture.evaluate(self.start, points)[1]
        return density, self.log_likelihood(points) - np.square(points).sum(axis=0) / 2 - density

    def heat(self) -> None:
        left = 1 - self.temperature
        rise, weights, _ = next_rise(self.surprise, left, False)
        self.temperature = 1.0 if rise == left else self.temperature + rise
        chosen = resample(weights, CHAINS, self.rng)
        self.points = self.points.take(chosen, axis=1)
        self.density, self.surprise = self.density[chosen], self.surprise[chosen]

    def stir(self, moves: int) -> Floats:
        """Fresh draws from the cloud's own shape take turns with short steps along it."""
        rng, shape = self.rng, mixture.fit_mixture(self.points, _COMPONENTS, 3, self.rng)
        for move in range(moves):
            if move % 2:
                one, other = (self.points.take(rng.permutation(CHAINS), axis=1) for _ in range(2))
                accepted = self._offer(self.points + self.step * (one - other), 0.0)
                self.step = min(self.step * math.exp(2 * (accepted - 0.25)), 1.0)
            else:
                offers = mixture.draw(shape, CHAINS, rng).take(rng.permutation(CHAINS), axis=1)
                here, there = (mixture.evaluate(shape, x)[1] for x in (self.points, offers))
                self._offer(offers, here - there)
        return self.points

    def _offer(self, offers: Floats, correction: Floats | float) -> float:
        density, surprise = self._judge(offers)
        odds = density - self.density + self.temperature * (surprise - self.surprise) + correction
        taken = odds > -self.rng.standard_exponential(CHAINS)
        self.points = np.where(taken, offers, self.points)
        self.density = np.where(taken, density, self.density)
        self.surprise = np.where(taken, surprise, self.surprise)
        return float(taken.mean())

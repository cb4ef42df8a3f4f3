"""Test an answer by simulating from it: do the counts look like those that its outbreaks give?

Real and simulated counts alike are predicted one period ahead, and their errors are compared.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.epidemic.agents.filter import Filtered, Reports, run_filter
from epiwhatif.epidemic.agents.runs import run_agents
from epiwhatif.epidemic.observation import LEAST_MEAN, draw_counts
from epiwhatif.estimators.agent_based.model import AgentModel

FAULTS = (
    "The counts stay above or below its curve for long stretches, as they do when there are "
    "several waves or contacts have changed more than twice.",
    "The latest counts leave its curve, as they do when a new wave starts, a measure takes hold "
    "or reports are still incomplete.",
    "Some counts are far from any that its model makes, as with a backlog or a new outbreak.",
    "The counts scatter around its curve far more than the priors allow.",
)
FIRST_LOOK, SECOND_LOOK = 32, 400
SUSPICIOUS_SPREADS = 2.2
LEAST_P_VALUE = 0.01
ODD_ONE_IN = 30
"""So many counts may hold one odd one, as on a holiday, without calling the model into doubt."""


class Verdict(NamedTuple):
    p_value: float
    """The least, over the faults, of the share of simulated outbreaks that look as bad."""
    fault: str | None


def check(rng: np.random.Generator, model: AgentModel, parameters: Mapping[str, Floats]) -> Verdict:
    """A few simulations clear most answers. Many are run before one is rejected."""

    def some(n: int) -> dict[str, Floats]:
        chosen = rng.integers(len(parameters["beta"]), size=n)
        return {name: values[chosen] for name, values in parameters.items()}

    real = np.median(
        misfit(some(FIRST_LOOK), model.population, model.reports), axis=1, keepdims=True
    )
    simulated = _simulated_misfit(rng, model, some(FIRST_LOOK))
    usual = simulated.mean(axis=1) + SUSPICIOUS_SPREADS * simulated.std(axis=1)
    if (real[:, 0] > usual).any():
        simulated = _simulated_misfit(rng, model, some(SECOND_LOOK))
    p_values = ((simulated >= real).sum(axis=1) + 1) / (simulated.shape[1] + 1)
    worst = int(p_values.argmin())
    return Verdict(
        float(p_values[worst]), FAULTS[worst] if p_values[worst] < LEAST_P_VALUE else None
    )


def _simulated_misfit(
    rng: np.random.Generator, model: AgentModel, parameters: Mapping[str, Floats]
) -> Floats:
    population, reports = model.population, model.reports
    run = run_agents(rng, parameters, population, int(reports.stop[-1]))
    counts = draw_counts(rng, model.expected(parameters, run), parameters["dispersion"][:, None])
    # Outbreaks that die out at once have nothing to misfit, and would make any real one look bad.
    totals = counts.sum(axis=1)
    alike = totals >= min(0.1 * reports.counts.sum(), np.median(totals))
    kept = {name: values[alike] for name, values in parameters.items()}
    return misfit(kept, population, reports._replace(counts=counts[alike].T.copy()))


def standard_errors(counts: Floats, predicted: Filtered) -> Floats:
    """(periods, draws): how many standard deviations each count is from its prediction."""
    mean = predicted.expected + LEAST_MEAN
    return np.asarray((counts - mean) / np.sqrt(mean + mean**2 / predicted.size))


def misfit(parameters: Mapping[str, Floats], population: float, reports: Reports) -> Floats:
    """(FAULTS, draws): a measure of each fault."""
    predicted = run_filter(parameters, population, reports, predictions=True)
    counts, mean, size = reports.counts, predicted.expected + LEAST_MEAN, predicted.size
    errors = standard_errors(counts, predicted).clip(-3, 3)
    deviance = counts * np.log((counts + LEAST_MEAN) / mean)
    deviance -= (counts + size) * np.log((counts + size) / (mean + size))
    # Windows of whole weeks, in which a weekday pattern cancels.
    week = max(1, round(7 / np.median(reports.stop - reports.start)))
    sums = np.vstack([np.zeros(errors.shape[1]), errors.cumsum(axis=0)])
    periods = np.arange(len(errors))
    runs, endings = [], []
    for window in (week, 3 * week):
        before = sums[:-1] - sums[(periods - window).clip(0)]
        runs.append((errors * before).sum(axis=0) / (np.linalg.norm(before, axis=0) + LEAST_MEAN))
        endings.append(np.abs(errors[-window:].sum(axis=0)) / np.sqrt(window))
    worst = np.sqrt(2 * np.sort(deviance, axis=0)[-1 - len(deviance) // ODD_ONE_IN].clip(0))
    # Below one standard deviation nothing is amiss, however much smaller the simulated errors are.
    faults = [np.max(runs, 0), np.max(endings, 0), worst, np.sqrt(2 * deviance.mean(0).clip(0))]
    return np.stack(faults).clip(1)

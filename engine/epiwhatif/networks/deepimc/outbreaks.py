"""Simulated outbreaks to learn from."""

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.epidemic.agents.contacts import CONTACTS, contacts_from, share_at_risk
from epiwhatif.epidemic.agents.runs import run_agents
from epiwhatif.epidemic.observation import draw_counts
from epiwhatif.networks.deepimc.features import TARGETS, Inputs, exact_inputs, reported_inputs
from epiwhatif.networks.deepimc.recipe import Range, Ranges, Task

Parameters = dict[str, Floats]
LONGEST_PERIOD_DAYS = 14
LEAST_CASES, LEAST_AT_RISK = 5, 50
DISPERSION: Range = (0.5, 2000)
LATENT_DAYS: Range = (1, 25)


def examples(rng: np.random.Generator, task: Task, ranges: Ranges, n: int) -> list[Floats]:
    """The arrays of `Inputs`, the log targets and the recovery rates, for up to `n` outbreaks."""
    if task == "exact":
        truth = exact_parameters(rng, ranges, n)
        infections = exact_infections(rng, truth, int(ranges.days[1]))
        inputs = exact_inputs(infections, truth["population"], truth["gamma"])
    else:
        truth, inputs = _reported_examples(rng, ranges, n)
    targets = np.log(np.stack([truth[name] for name in TARGETS[task]], axis=1))
    return [*inputs, targets, truth["gamma"]]


def exact_parameters(rng: np.random.Generator, ranges: Ranges, n: int) -> Parameters:
    """Uniform on each range, as in the paper."""
    population = rng.uniform(*ranges.population, 2 * n).round()
    drawn = {
        "population": population,
        "initial_infected": np.floor(population * rng.uniform(*ranges.prevalence, 2 * n)).clip(1),
        "gamma": rng.uniform(*ranges.recovery_rate, 2 * n),
        "r0": rng.uniform(*ranges.r0, 2 * n),
        "contact_rate": rng.uniform(*ranges.contact_rate, 2 * n),
    }
    return _possible(drawn, n)


def exact_infections(rng: np.random.Generator, truth: Parameters, days: int) -> Floats:
    """The first cases, then each day's infections."""
    run = run_agents(rng, truth, truth["population"], days)
    return np.column_stack([truth["initial_infected"], run.infections])


def reported_parameters(rng: np.random.Generator, ranges: Ranges, n: int) -> Parameters:
    """Spread over the whole of each range, and thicker where real outbreaks are."""

    def wide(ends: Range) -> Floats:
        return np.exp(rng.uniform(np.log(ends[0]), np.log(ends[1]), 2 * n))

    def usually(values: Floats, ends: Range) -> Floats:
        keep = (rng.random(2 * n) < 0.7) & (ends[0] <= values) & (values <= ends[1])
        return np.where(keep, values, wide(ends))

    population = wide(ranges.population).round()
    at_risk = np.maximum(population * share_at_risk(rng.standard_normal(2 * n)), LEAST_AT_RISK)
    at_risk = np.minimum(at_risk, population).round()
    least, most = (np.maximum(at_risk * end, 1) for end in ranges.prevalence)
    drawn = {
        "population": population,
        "at_risk": at_risk,
        "initial_infected": (least * (most / least) ** rng.random(2 * n) ** 1.3).round(),
        "gamma": usually(rng.lognormal(np.log(0.18), 0.6, 2 * n), ranges.recovery_rate),
        "sigma": (rng.random(2 * n) < 0.4) / wide(LATENT_DAYS),
        "r0": usually(rng.lognormal(np.log(1.8), 0.45, 2 * n), ranges.r0),
        "reporting": usually(1 / (1 + rng.lognormal(1, 2, 2 * n)), ranges.reporting),
        "dispersion": usually(rng.lognormal(np.log(15), 1.2, 2 * n), DISPERSION),
    }
    contacts = drawn["r0"] * drawn["gamma"] * (1 + rng.lognormal(np.log(4), 1, 2 * n))
    return _possible(drawn | {"contact_rate": contacts.clip(*ranges.contact_rate)}, n)


def reported_counts(
    rng: np.random.Generator, truth: Parameters, scores: Floats, ranges: Ranges
) -> tuple[Floats, Ints]:
    """Noisy counts and their edges, as `reported_inputs` takes them. `scores` set the contacts."""
    n, (shortest, longest) = len(truth["r0"]), np.array(ranges.days, np.int64)
    days = (shortest * (longest / shortest) ** rng.beta(1.6, 1.3, n)).round().astype(np.int64)
    period = np.where(rng.random(n) < 0.5, 1, 7)
    period = np.where(rng.random(n) < 0.1, rng.integers(2, LONGEST_PERIOD_DAYS + 1, n), period)
    period = np.minimum(period, days // 3)
    days -= days % period
    edges = np.minimum(np.arange(days.max() + 1) * period[:, None], days[:, None])
    totals = np.zeros(edges.shape)
    contacts = contacts_from(scores, 1.0 * days, truth["r0"])
    run = run_agents(rng, truth | contacts, truth["at_risk"], days)
    weekday = rng.lognormal(0, rng.normal(0, 0.2, (n, 1)).clip(0), (n, 7))
    weekday /= weekday.mean(axis=1, keepdims=True)
    (run.infections * weekday[:, np.arange(days.max()) % 7]).cumsum(axis=1, out=totals[:, 1:])
    rows, columns = np.nonzero(np.diff(edges))
    infections = totals[rows, edges[rows, columns + 1]] - totals[rows, edges[rows, columns]]
    counts = np.full((n, days.max()), np.nan)
    seen = draw_counts(rng, infections * truth["reporting"][rows], truth["dispersion"][rows])
    counts[rows, columns] = np.where(_gaps(rng, days // period, rows, columns), np.nan, seen)
    return counts, edges


def _gaps(rng: np.random.Generator, periods: Ints, rows: Ints, columns: Ints) -> Floats:
    """Which counts are missing: scattered ones in some series, one long stretch in others."""
    n = len(periods)
    scattered = rng.uniform(0, 0.4, n) * (rng.random(n) < 0.3)
    start = rng.random(n) * periods
    stop = start + rng.uniform(0, 0.3, n) * periods * (rng.random(n) < 0.2)
    stretch = (start[rows] <= columns) & (columns < stop[rows])
    return np.asarray(stretch | (rng.random(len(rows)) < scattered[rows]))


def _reported_examples(
    rng: np.random.Generator, ranges: Ranges, n: int
) -> tuple[Parameters, Inputs]:
    truth = reported_parameters(rng, ranges, n)
    scores = rng.standard_normal((len(CONTACTS), len(truth["r0"])))
    counts, edges = reported_counts(rng, truth, scores, ranges)
    truth |= dict(zip(CONTACTS, np.exp(scores), strict=True))
    truth["counted"] = truth["reporting"] * truth["at_risk"] / truth["population"]
    truth["first_counted"] = truth["reporting"] * truth["initial_infected"]
    keep = np.nansum(counts, axis=1) >= LEAST_CASES
    truth = {name: values[keep] for name, values in truth.items()}
    return truth, reported_inputs(counts[keep], edges[keep], truth, truth["population"])


def _possible(drawn: Parameters, n: int) -> Parameters:
    """The first `n` draws whose transmission probability is at most 1."""
    beta = drawn["r0"] * drawn["gamma"]
    drawn |= {"beta": beta, "transmission_probability": beta / drawn["contact_rate"]}
    keep = np.flatnonzero(drawn["transmission_probability"] <= 1)[:n]
    if len(keep) < n / 10:
        raise InputError(
            "In these ranges R0 × recovery rate is nearly always above the contact rate, which "
            "takes a transmission probability above 1. Raise the contact rate's range."
        )
    return {name: values[keep] for name, values in drawn.items()}

"""What a network sees of an outbreak. Training and use share these functions."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.epidemic.agents.contacts import CONTACTS
from epiwhatif.epidemic.compiled import kernel

TARGETS = {
    "exact": ("r0", "contact_rate"),
    "reported": ("r0", "contact_rate", "counted", "first_counted", "dispersion", *CONTACTS),
}
"""Counts tell neither the share at risk nor the first cases apart from the share reported, so the
targets are their products with it. The logs of the `CONTACTS` targets are their scores."""
CHANNELS = {"exact": 4, "reported": 5}
CONTEXT = {"exact": 2, "reported": 7}
BINS = 48
"""A reported series of any length and spacing is redrawn on this many equal stretches of time."""


class Inputs(NamedTuple):
    curve: Floats
    """(series, points, channels), for the LSTMs."""
    context: Floats
    """(series, values), joined in after them."""
    anchors: Floats
    """(series, targets): rough guesses at the log targets, which the network only corrects."""


def exact_inputs(infections: Floats, population: Floats, recovery_rate: Floats) -> Inputs:
    curve = np.zeros((*infections.shape, CHANNELS["exact"]))
    _describe_days(np.ascontiguousarray(infections), population, recovery_rate, curve)
    context = np.log(np.stack([population, recovery_rate], axis=1))
    return Inputs(curve, context, np.zeros((len(infections), 2)))


@kernel
def _describe_days(infections: Floats, population: Floats, gamma: Floats, curve: Floats) -> None:
    """Beside each count, the R0 that it suggests by itself; small LSTMs are slow to learn that."""
    for row, people in enumerate(population):
        susceptible, infectious = 1.0, 0.0
        for day, new in enumerate(infections[row]):
            per_unit_r0 = gamma[row] * susceptible * infectious
            curve[row, day, 0] = np.sqrt(new / people)
            curve[row, day, 1] = np.log((new + 1) / (per_unit_r0 + 1)) if day else 0.0
            curve[row, day, 2], curve[row, day, 3] = susceptible, infectious / people
            susceptible -= new / people
            infectious += new - gamma[row] * infectious


def reported_inputs(
    counts: Floats, edges: Ints, known: Mapping[str, Floats], population: Floats
) -> Inputs:
    """`counts` is (series, periods), NaN if missing. `edges` repeats its last day as padding.

    `known` has gamma and sigma. With one series, it may hold many draws of them.
    """
    curve, totals = np.zeros((len(counts), BINS, CHANNELS["reported"])), np.zeros((4, len(counts)))
    _redraw(counts, edges, curve, totals)
    days, period, total, early = np.log(totals)
    seen_share = total - np.log(population)
    gamma, sigma = known["gamma"], known["sigma"]
    latent_days = (sigma > 0) / np.where(sigma > 0, sigma, 1)
    generations = days - np.log(1 / gamma + latent_days)
    context = [seen_share, total, days, period, np.log(gamma), np.log1p(latent_days), generations]
    zeros = np.zeros(len(gamma))
    anchors = [zeros, np.log(gamma), seen_share, early - np.log(gamma), zeros]
    anchors += [zeros] * len(CONTACTS)
    return Inputs(curve, *(np.stack(np.broadcast_arrays(*x), axis=1) for x in (context, anchors)))


@kernel
def _redraw(counts: Floats, edges: Ints, curve: Floats, totals: Floats) -> None:
    for row in range(len(counts)):
        days = edges[row, -1]
        cases, seen, rough, periods = _spread(counts[row], edges[row], BINS / days)
        rate, so_far = 0.0, 0.0
        for b in range(BINS):  # A gap repeats the rate before it.
            rate = cases[b] / seen[b] if seen[b] > 1e-9 else rate
            cases[b] = rate
        total, peak = cases.sum() + 1, cases.max() + 1
        for b in range(BINS):
            so_far += cases[b]
            curve[row, b, 0] = np.log((cases[b] + 0.3) / peak)
            curve[row, b, 1] = cases[b] / peak
            curve[row, b, 2] = so_far / total
            curve[row, b, 3] = seen[b]
            curve[row, b, 4] = np.log(rough[b] + 1e-3)
        totals[0, row], totals[1, row] = days, seen.mean() * days / periods
        totals[2, row], totals[3, row] = total, (cases[:2].mean() + 0.3) * BINS / days


@kernel
def _spread(counts: Floats, edges: Ints, bins_a_day: float) -> tuple[Floats, Floats, Floats, int]:
    """Each bin's cases, the share of it that was seen and its roughness; and the periods seen."""
    cases, seen, rough = np.zeros(BINS), np.zeros(BINS), np.zeros(BINS)
    periods, last, slope = 0, 0.0, 0.0
    for period in range(len(counts)):
        start, stop = edges[period] * bins_a_day, edges[period + 1] * bins_a_day
        if stop <= start or np.isnan(counts[period]):
            continue
        rate, level = counts[period] / (stop - start), np.log((counts[period] + 1) / (stop - start))
        bend = (level - last - slope) ** 2 if periods >= 2 else 0.0
        periods, last, slope = periods + 1, level, level - last
        for b in range(int(start), min(int(stop) + 1, BINS)):
            overlap = min(stop, b + 1) - max(start, b)
            cases[b] += rate * overlap
            seen[b] += overlap
            rough[b] += bend * overlap
    return cases, seen, rough, periods

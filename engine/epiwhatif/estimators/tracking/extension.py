"""Carry curves of daily reports on through the network's later weeks, and back to infections."""

from functools import lru_cache

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.epidemic.compiled import kernel

NEXT_TO_NONE = 0.3
LOG_LIMITS = (-100, 40)
"""A few curves through a leap from none to millions would otherwise leave the floats' range."""
LEAST_LEFT = 0.3
"""Undoing a delay leaves at least this share of a day's reports: curves fall no faster."""


def extended(curves: Floats, kept: int, steps: Ints, totals: Floats) -> Floats:
    """Reports by draw and day: the first `kept` days of the log `curves`, and then the smoothest
    curve that has these `totals`. `steps` are their starts and stops, counted from day `kept`."""
    lengths = np.diff(steps)[:, 0]
    # A total far below one case need not be met closely; trying would make Rt leap about.
    padded = np.pad(totals, ((0, 0), (1, 1)), "edge")
    around = (padded[:, :-2] + totals + padded[:, 2:]) / 3
    logs = np.log(np.where(around < NEXT_TO_NONE, around, np.maximum(totals, around / 5)) / lengths)
    # A mean of logs is below the log of the mean, by more where the curve is steep.
    per_day = np.gradient(logs, axis=1) / np.gradient(steps.mean(axis=1))
    logs -= (per_day**2).clip(max=0.1) * (lengths**2 - 1) / 24
    reports = np.empty((len(curves), kept + steps[-1, 1]))
    reports[:, :kept] = curves[:, :kept]
    spline = _spline(tuple(map(tuple, steps.tolist())))
    reports[:, kept:] = np.hstack([curves[:, kept - 2 : kept], logs]) @ spline
    return np.asarray(np.exp(reports.clip(*LOG_LIMITS, out=reports), out=reports))


@lru_cache(maxsize=16)
def _spline(steps: tuple[tuple[int, int], ...]) -> Floats:
    """From the two days before and each step's mean, to the days with the least bending."""
    days = 2 + steps[-1][1]
    given = np.eye(2 + len(steps), days)
    for row, (start, stop) in zip(given[2:], steps, strict=True):
        row[:] = 0
        row[2 + start : 2 + stop] = 1 / (stop - start)
    bends = np.diff(np.eye(days), 2, axis=0)
    system = np.block([[bends.T @ bends, given.T], [given, np.zeros((len(given), len(given)))]])
    return np.linalg.solve(system, np.eye(len(system))[:, days:])[2:days].T.copy()


@kernel
def widest_delays(reports: Floats) -> Floats:
    """The largest spread of delays under which each curve's busy days could fall as they do."""
    widest = np.empty(len(reports))
    for draw, row in enumerate(reports):
        busy, steepest = max(row.max() / 30, 0.3), 1.02
        for day in range(1, len(row)):
            steepest = max(steepest, row[day - 1] / row[day] if row[day] > busy else 0.0)
        wait = 0.4 / (steepest - 1)
        widest[draw] = np.sqrt(2 * wait * (1 + wait))
    return widest


@kernel
def by_day_of_infection(reports: Floats, shift: Ints, waits: Floats, days: int) -> Floats:
    """The first `days` of the flow that `daily_reports` would turn into `reports`."""
    flow, once = np.empty((len(reports), days)), np.empty(reports.shape[1])
    for draw, row in enumerate(reports):
        wait, twice = waits[draw], flow[draw]
        once[0] = row[0]
        for day in range(1, len(row)):
            once[day] = max(row[day] + wait * (row[day] - row[day - 1]), LEAST_LEFT * row[day])
        later, earlier = once[shift[draw] + 1 :], once[shift[draw] :]
        twice[0] = earlier[0]
        for day in range(days - 1):
            value = later[day] + wait * (later[day] - earlier[day])
            twice[day + 1] = max(value, LEAST_LEFT * later[day])
        twice[0] = min(twice[0], twice[1] ** 2 / twice[2])
    return flow

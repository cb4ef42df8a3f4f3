"""Boil a replayed world down to bands over time and a few values for each draw."""

from dataclasses import dataclass, field

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.outlook import LEVELS, quantiles
from epiwhatif.outlook.care import Hospital, Ward
from epiwhatif.outlook.fitted import parameter
from epiwhatif.outlook.groups.outcomes import GroupValues
from epiwhatif.outlook.replay.chance import noisy_counts
from epiwhatif.outlook.replay.forward import stacked
from epiwhatif.outlook.replay.projection import Projection, past_periods

NEAR_DAYS = 28


@dataclass(kw_only=True, eq=False)
class Summary:
    bands: dict[str, Floats] = field(default_factory=dict)
    """The quantiles at LEVELS, by period for flows and by day for the rest."""
    values: dict[str, Floats] = field(default_factory=dict)
    """One for each draw. Days count from the first after the data; infinity is never."""
    so_far: dict[str, Floats] = field(default_factory=dict)
    """The totals among `values`, over the past days that were asked for."""
    past: Floats | None = None
    """The bands of the counts in those days' periods."""
    more_infected: Floats | float = 0.0
    """How many more people this world has infected so far than the fit has."""
    over_capacity: dict[str, Floats] = field(default_factory=dict)
    """For each ward, the chance in each coming week that it is over capacity on some day."""
    groups: GroupValues = field(default_factory=dict)
    beds_by_age: dict[str, Floats] = field(default_factory=dict)


def summarise(
    run: Projection, threshold: float | None, hospital: Hospital | None, since: int = 0
) -> Summary:
    """`since` is the past day from which to keep totals too."""
    summary, (rt, growth) = Summary(more_infected=run.more_infected), run.at_full_effect()
    last_days = (run.edges[1:] - 1).astype(np.float64)
    highest = run.counts.argmax(axis=1)
    summary.bands.update(cases=bands(run.counts), rt=bands(run.rt))
    # Of a rate or a share these totals are only a step to its mean.
    cases = run.cases if run.fit.series.quantity.is_count else _level_by_day(run)
    summary.values.update(
        cases=cases.sum(axis=1),
        near_cases=cases[:, :NEAR_DAYS].sum(axis=1),
        infections=run.infections.sum(axis=1),
        peak=run.counts[np.arange(len(highest)), highest],
        peak_day=last_days[highest],
        rt=rt,
        growth=growth,
    )
    if since:
        _add_past(summary, run, since)
    if any(run.by_chance):
        _add_ending(summary, run)
    _add_rebound(summary, run)
    if threshold is not None:
        summary.values["threshold_day"] = first_above(run.reports, threshold, last_days)
    if hospital is not None:
        _add_demand(summary, run, hospital, since)
    return summary


def bands(paths: Floats) -> Floats:
    """Single precision is plenty for a chart, and sorts twice as fast."""
    return quantiles(paths, LEVELS, np.float32)


def first_above(paths: Floats, limit: float, days: Floats) -> Floats:
    above = paths > limit
    return np.where(above.any(axis=1), days[above.argmax(axis=1)], np.inf)


def capacity_days(occupied: Floats, hospital: Hospital, ward: Ward) -> tuple[Floats, Floats]:
    """By draw, the first day over capacity, and the day from which it stays within it."""
    over = occupied > (hospital.capacity(ward) or 0)
    over[:, 0] |= hospital.is_over_capacity(ward)
    free = np.where(over[:, -1], np.inf, over.shape[1] - over[:, ::-1].argmax(axis=1))
    return np.where(over.any(axis=1), over.argmax(axis=1), np.inf), free


def _level_by_day(run: Projection) -> Floats:
    """Each day has its period's value, and the days left over have the last one's."""
    period = np.searchsorted(run.edges[1:], np.arange(run.days), side="right")
    return run.counts[:, period.clip(max=run.counts.shape[1] - 1)]


def _add_past(summary: Summary, run: Projection, since: int) -> None:
    edges = past_periods(run.fit, since)
    counts = run.between(edges, weekdays=False)
    summary.past = bands(counts)
    if run.fit.series.quantity.is_count:
        summary.so_far["cases"] = run.daily_cases(since)[:, :-since].sum(axis=1)
    else:
        summary.so_far["cases"] = counts @ np.diff(edges.clip(since))
    summary.so_far["infections"] = stacked(
        part.infections[:, since:].sum(axis=1) for part in run.fit.parts
    )


def _add_ending(summary: Summary, run: Projection) -> None:
    """An outbreak is over once nobody is infected. A later import starts another."""
    ended = stacked(
        own.ended_day if len(own.ended_day) else np.full(len(own.rt), np.inf) for own in run.runs
    )
    summary.values["ended_day"] = ended
    if run.has_real_past and not run.fit.series.prevalence:
        # The last infections take a while to be counted, and chance decides which are.
        counted_by = ended + 2 * parameter(run.fit, "delay_days")
        expected = (run.cases * (np.arange(run.days) <= counted_by[:, None])).sum(axis=1)
        is_exact = parameter(run.fit, "reporting") == 1
        drawn = noisy_counts(
            expected[:, None], np.full(len(ended), np.inf), run.fit.settings.seed, "size"
        )
        summary.values["cases_to_end"] = np.where(is_exact, expected, drawn[:, 0])


def _add_rebound(summary: Summary, run: Projection) -> None:
    lifted = [
        run.levers.day(measure.end) + 1
        for measure in run.world.measures
        if measure.end is not None and measure.can_be_lifted
    ]
    if lifted and max(lifted) >= 0 and (after := run.edges[:-1] >= max(lifted)).any():
        later = run.counts[:, after.argmax() :]
        summary.values["rebound"] = later.max(axis=1)
        summary.values["rebounds"] = (summary.values["rebound"] > later[:, 0]).astype(np.float64)


def _add_demand(summary: Summary, run: Projection, given: Hospital, since: int) -> None:
    demand = run.demand(given, since)
    hospital, flows = demand.hospital, {"admissions": demand.admissions(since)}
    if hospital.death_share is not None:
        flows["deaths"] = demand.deaths(since)
    for name, flow in flows.items():
        total, poisson = flow[:, -since:].sum(axis=1, keepdims=True), np.full(len(flow), np.inf)
        summary.bands[name] = bands(run.by_period(flow[:, -since:]))
        summary.values[name], summary.so_far[name] = total[:, 0], flow[:, :-since].sum(axis=1)
        summary.values[f"{name}_counted"] = noisy_counts(
            total, poisson, run.fit.settings.seed, name
        )[:, 0]
    for ward in hospital.wards:
        occupied, implied_now = demand.occupancy(ward)
        summary.bands[ward] = bands(occupied)
        summary.values[ward] = occupied.max(axis=1)
        summary.values[f"{ward}_implied"] = implied_now
        if (capacity := hospital.capacity(ward)) is None:
            continue
        summary.values[f"{ward}_day"], free = capacity_days(occupied, hospital, ward)
        over = np.logical_or.reduceat(occupied > capacity, np.arange(0, run.days, 7), axis=1)
        if hospital.is_over_capacity(ward):
            summary.values[f"{ward}_free_day"], over[:, 0] = free, True
        summary.over_capacity[ward] = over.mean(axis=0)

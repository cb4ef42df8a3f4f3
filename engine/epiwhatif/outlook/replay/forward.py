"""Run a fit's draws on into the coming days, under some measures."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit, Part
from epiwhatif.epidemic.runs import Changes, Run
from epiwhatif.epidemic.simulate import simulate
from epiwhatif.outlook.fitted import parameter, today
from epiwhatif.outlook.groups.aims import aimed_among, settled_levers
from epiwhatif.outlook.groups.groups import Groups
from epiwhatif.outlook.groups.strata import Strata, strata_of
from epiwhatif.outlook.measures import Measure
from epiwhatif.outlook.measures.levers import Levers
from epiwhatif.outlook.replay.chance import generator
from epiwhatif.outlook.replay.stochastic import simulate_people

# With fewer people infected than this, chance matters as much as the parameters.
SMALL_OUTBREAK, RECENT_DAYS = 50, 14
MAX_MEASURES = 50


def chance_parts(fit: Fit, unaided: bool, stochastic: bool | None = None) -> list[bool]:
    """Which parts are replayed with whole people: an agent model's, and a small outbreak's.

    A forecast path of transmission holds a small outbreak's chance already, so it is replayed
    smoothly. Scenarios need whole people all the same, to tell when the outbreak is over.
    """
    series, infected = fit.series, today(fit).infected
    small = series.quantity.is_count and bool(np.median(infected) < SMALL_OUTBREAK)
    if unaided and series.signal == "cases":  # By what is counted, as the rest is a guess.
        counted = np.median(infected * parameter(fit, "reporting"))
        recent = series.edges[1:] > series.total_days - RECENT_DAYS
        weekly = 7 * series.counts[recent].sum() / np.diff(series.edges)[recent].sum()
        small |= bool(counted < SMALL_OUTBREAK or weekly < SMALL_OUTBREAK)
    small &= not fit.is_point_estimate
    by_default = [small and (unaided or part.forecast_days is None) for part in fit.parts]
    return [
        part.simulator == "agents" or (default if stochastic is None else stochastic)
        for part, default in zip(fit.parts, by_default, strict=True)
    ]


def checked_measures(measures: Measure | Iterable[Measure] | None) -> tuple[Measure, ...]:
    listed = tuple(measures) if isinstance(measures, Iterable) else (measures,) * bool(measures)
    if len(listed) > MAX_MEASURES:
        raise InputError(f"A scenario holds up to {MAX_MEASURES} measures, got {len(listed)}.")
    for measure in listed:
        if not isinstance(measure, Measure):
            raise InputError(
                f"{measure!r} is not a measure. Write ReduceTransmission(by=0.3, start=...)."
            )
    return listed  # type: ignore[return-value]


def levers_of(
    fit: Fit, days: int, measures: Sequence[Measure], first: int = 0, strata: Strata | None = None
) -> Levers:
    """Of measures aimed at a setting or at groups, it takes the effect with today's immunity."""
    check_population(fit, measures)
    levers, aimed = Levers(fit=fit, days=days, first=first), aimed_among(measures, strata)
    for measure in measures:
        if measure not in aimed:
            measure.apply(levers)
    if not aimed:
        return levers
    blank = Levers(fit=fit, days=days, first=first)
    return levers.times(settled_levers(strata or strata_of(fit, Groups()), blank, aimed))


def check_population(fit: Fit, measures: Sequence[Measure]) -> None:
    for measure in measures:
        if measure.needs_population and fit.settings.population is None:
            raise InputError(
                f"{measure.title} needs the population and the share already immune. "
                "Give them with the fit."
            )


def rows_by_part(fit: Fit, paths: Sequence[Floats]) -> Iterator[list[Floats]]:
    """For each part, its own draws of each path. A single row stands for all."""
    first = 0
    for part in fit.parts:
        yield [path if len(path) == 1 else path[first : first + len(part)] for path in paths]
        first += len(part)


def replay(levers: Levers, unaided: bool, by_chance: Sequence[bool]) -> list[Run]:
    """A run for each part. `unaided` leaves out the measures that a forecast expects of others."""
    fit, days = levers.fit, levers.days
    population, runs = fit.settings.population_or_inf, []
    paths = levers.changes()
    for number, (part, own) in enumerate(zip(fit.parts, rows_by_part(fit, paths), strict=True)):
        beta, changes = own_transmission(part, unaided), Changes(*own)
        if by_chance[number]:
            keys = generator(fit.settings.seed, f"people {number}").integers(2**62, size=len(part))
            run = simulate_people(part, beta, population, days, changes, keys)
        else:
            run = simulate(part.today, beta, part.parameters, population, days, changes)
        runs.append(run)
    return runs


def own_transmission(part: Part, unaided: bool) -> Floats:
    path = part.unaided_transmission if unaided else None
    return part.transmission if path is None else path


def stacked(parts: Iterable[Floats]) -> Floats:
    arrays = list(parts)
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

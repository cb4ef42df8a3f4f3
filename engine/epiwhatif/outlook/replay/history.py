"""Measures that began before the data ends: the past as it was, or as it might have been.

A fit's transmission holds some of a taken measure: all of it where the counts have had time to
show it, and elsewhere as much as its own changes allow. That share is divided out, and a world's
own measures are multiplied in. The days that this changes are then run again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.state import State
from epiwhatif.epidemic.compiled import for_kernel, inlined, kernel
from epiwhatif.epidemic.past import past_states, past_transmission
from epiwhatif.epidemic.runs import Changes
from epiwhatif.epidemic.simulate import simulate
from epiwhatif.outlook.fitted import parameter
from epiwhatif.outlook.groups.strata import Strata
from epiwhatif.outlook.measures import Measure
from epiwhatif.outlook.measures.levers import SEVERITIES, Levers
from epiwhatif.outlook.replay.forward import levers_of, own_transmission, rows_by_part, stacked

# Undoing a measure multiplies transmission by at most one over this.
LEAST_LEFT = 0.05
# A fit smooths a sudden change: it starts to show this many days early, and is whole from
# 5 to 13 days late. Longer periods widen both.
EARLY_DAYS, LATE_DAYS = 7, (5, 13)
# A forecast expects some change soon, for causes that it does not know. A taken measure that the
# counts cannot show yet is such a cause, and must not count twice.
EXPECTED_DAYS = 21
# Transmission without the measures is known on a day when their part is known within this ratio.
SETTLED_RATIO = 1.1
# Transmission before a measure is the mean of these days, up to where it starts to show.
BEFORE_DAYS = 10
# A measure's effect is read from the counts of these days after its start, given enough of them.
AFTER_DAYS, LEAST_AFTER_DAYS = (7, 28), 5


@dataclass(frozen=True, kw_only=True)
class ReplayedPast:
    """A world at the end of the data."""

    levers: Levers
    """What its past measures still do in the coming days. Its fit has that world's past."""
    severities: dict[str, Floats] = field(default_factory=dict)
    """The multipliers of admission and death on the last past days."""


class EffectSeen(NamedTuple):
    """Falls in transmission, by draw, over the same days."""

    estimated: Floats
    assumed: Floats


def first_day(fit: Fit, measures: Sequence[Measure]) -> int:
    """The earliest start in the past that the fit reaches back to, or else 0."""
    starts = (fit.series.day_of(measure.start) - fit.series.total_days for measure in measures)
    followed = fit.past_days
    return min(0, max(min(starts, default=0), 2 - followed))


def history(
    fit: Fit,
    days: int,
    measures: Sequence[Measure],
    taken: Sequence[Measure],
    strata: Strata | None = None,
) -> ReplayedPast:
    """Of the world with `measures`, given that the counts come from the one with `taken`."""
    if not (measures or taken):
        return ReplayedPast(levers=Levers(fit=fit, days=days))
    early, followed = _early_days(fit), fit.past_days
    past = min(1 + early - first_day(fit, [*measures, *taken]), followed - 1)
    own, real = (levers_of(fit, days, listed, -past, strata) for listed in (measures, taken))
    last_seen = past + last_seen_day(fit)
    real_change = rt_change(real)
    held = _held(fit, np.maximum(real_change, LEAST_LEFT), past, last_seen)

    # Protection beyond what was really given takes people out of the susceptible. The rest acts
    # on transmission, as that is how the fit holds it.
    extra = np.minimum(_protection(own) / _protection(real), 1)[:, :past]
    wanted = rt_change(own)[:, :past] / extra
    # Where the two worlds agree, and for the days that the fit smooths with them, the counts hold.
    is_counted = np.isclose(wanted, real_change[:, :past])
    for _ in range(early):
        is_counted[:, :-1] &= is_counted[:, 1:]
    is_counted = is_counted & (np.arange(past) <= last_seen[:, None])
    floor = np.where(held[:, [past - 1]] <= LEAST_LEFT * (1 + 1e-9), LEAST_LEFT, 0.0)
    changes = Changes(
        transmission=np.where(is_counted, 1.0, np.maximum(wanted, floor) / held[:, :past]),
        unprotected=extra / np.hstack([extra[:, :1] ** 0, extra[:, :-1]]),
    )
    coming = rt_change(own)[:, past:] / extra[:, -1:]

    severities = {}
    for name in SEVERITIES:
        if getattr(own, name).size > 1 or getattr(real, name).size > 1:
            shown = np.minimum(np.arange(past + days), last_seen[:, None]).clip(0)
            counted = np.take_along_axis(_by_day(real, getattr(real, name)), shown, axis=1)
            severities[name] = getattr(own, name) / np.maximum(counted, LEAST_LEFT)
            if any(measure.is_aimed for measure in taken):
                unseen = _rise_unseen(counted, _by_day(real, real_change), held, shown)
                unseen[:, :past][is_counted] = 1
                severities[name] = severities[name] * unseen
    levers = Levers(
        fit=_run_again(fit, changes),
        days=days,
        transmission=np.maximum(coming, floor) / held[:, past:],
        unprotected=_by_day(own, own.unprotected)[:, past:],
        protection_waning=own.protection_waning,
        immunity_kept=_by_day(own, own.immunity_kept)[:, past:],
    )
    for name, path in severities.items():
        setattr(levers, name, path[:, past:])
    return ReplayedPast(
        levers=levers, severities={n: path[:, :past] for n, path in severities.items()}
    )


def _rise_unseen(risk: Floats, change: Floats, held: Floats, shown: Ints) -> Floats:
    """Sparing the young raises the mean risk. A fit holds only as much of that as of the cut."""
    cut, seen = (np.log(np.take_along_axis(p.clip(LEAST_LEFT), shown, 1)) for p in (change, held))
    missing = 1 - (seen / np.minimum(cut, -1e-9)).clip(0, 1)
    return np.where((risk > 1) & (cut < 0), risk**missing, 1.0)


def effect_seen(
    fit: Fit, taken: Sequence[Measure], strata: Strata | None = None
) -> EffectSeen | None:
    """How far transmission fell after the first start. None if the counts cannot say."""
    start = first_day(fit, taken)
    before = min(fit.series.total_days, fit.past_days) + start
    if before < _early_days(fit) + LEAST_AFTER_DAYS or not start:
        return None
    change = rt_change(levers_of(fit, 1, taken, start, strata))[:, :-1]
    strength, since = np.abs(change.mean(axis=0) - 1), np.arange(-start)
    chosen = (AFTER_DAYS[0] <= since) & (since < AFTER_DAYS[1])
    chosen &= start + since <= np.median(last_seen_day(fit))
    chosen &= strength >= strength[: AFTER_DAYS[1]].max() / 2
    beta = _transmission(fit, BEFORE_DAYS + _early_days(fit) - start)
    is_steady = (np.ptp(beta[:, 1:], axis=1) <= 1e-3 * beta.max(axis=1)).any()
    if chosen.sum() < LEAST_AFTER_DAYS or is_steady:
        return None
    after = beta[:, start:][:, chosen].mean(axis=1)
    return EffectSeen(
        1 - after / beta[:, :BEFORE_DAYS].mean(axis=1), 1 - change[:, chosen].mean(axis=1)
    )


def _period_days(fit: Fit) -> int:
    return int(np.median(np.diff(fit.series.edges)))


def _early_days(fit: Fit) -> int:
    return EARLY_DAYS + _period_days(fit) // 2


def last_seen_day(fit: Fit) -> Ints:
    """By draw, the last day whose infections have reached the counts."""
    delay = parameter(fit, "delay_days").round().astype(np.int64)
    return -1 - delay * (not fit.series.prevalence)


def _by_day(levers: Levers, path: Floats) -> Floats:
    return np.broadcast_to(path, (len(path), levers.days - levers.first))


def _protection(levers: Levers) -> Floats:
    """The share left unprotected by the doses of the past alone, by day."""
    doses = np.where(levers.each_day < 0, levers.unprotected, 1.0)
    return np.maximum(replace(levers, unprotected=doses).left_unprotected(), 1e-9)


def rt_change(levers: Levers) -> Floats:
    """A fit has only transmission with which to follow a change, whatever its cause."""
    return levers.transmission * levers.infectious_time * _protection(levers)


def _last_days(part: Part, days: int) -> Part:
    arrays = {
        name: getattr(part, name) for name in ("infections", "infectious", "susceptible", "rt")
    }
    return replace(part, **{n: path[:, -days:] for n, path in arrays.items() if path is not None})


def _transmission(fit: Fit, days: int) -> Floats:
    """Beta on the last `days`. A part that is too short repeats its first."""
    population, paths = fit.settings.population_or_inf, []
    for part in (_last_days(part, days) for part in fit.parts):
        susceptible = part.susceptible
        if susceptible is None:
            susceptible = past_states(part, population).susceptible
        beta = past_transmission(part, susceptible, population).clip(1e-12)
        paths.append(np.pad(beta, ((0, 0), (days - beta.shape[1], 0)), "edge"))
    return stacked(paths)


def _held(fit: Fit, change: Floats, past: int, last_seen: Ints) -> Floats:
    """By draw, on `past` days and the coming ones: the part of `change` that is in the fit."""
    beta, soon = _transmission(fit, past + BEFORE_DAYS - 1), np.arange(EXPECTED_DAYS)
    coming = stacked(own_transmission(part, True).take(soon, 1, mode="clip") for part in fit.parts)
    before = beta[:, :BEFORE_DAYS].mean(axis=1)
    beta = np.hstack([beta[:, BEFORE_DAYS - 1 :], coming.clip(1e-12)])
    lags = np.array([_early_days(fit), LATE_DAYS[0], LATE_DAYS[1] + _period_days(fit) - 1])
    return _follow(for_kernel(beta), for_kernel(change), before, last_seen, lags)


@kernel
def _follow(beta: Floats, change: Floats, before: Floats, last_seen: Ints, lags: Ints) -> Floats:
    """The fit holds a value between that of `change` and those it has on nearby days with counts.

    Of those, this takes the one that leaves transmission without the measures nearest to its last
    known level. Once `beta` ends, it takes the one nearest to the day before's.
    """
    held = np.empty((len(beta), change.shape[1]))
    for draw in range(len(beta)):
        path, seen = change[min(draw, len(change) - 1)], last_seen[draw]
        held[draw, 0], without = path[0], before[draw] / path[0]
        settled = path[0]
        for day in range(1, len(path)):
            early = path[day]  # A change shows early only as far as it has reached the counts.
            for later in range(day + 1, min(day + lags[0], seen) + 1):
                early += (path[later] - path[day]) / lags[0]
            if day <= max(seen, 1):
                settled = _mean(path, min(day, seen) - lags[2], min(day, seen) - lags[1])
            lowest, highest = min(early, path[day], settled), max(early, path[day], settled)
            is_known = day < beta.shape[1]
            steady = beta[draw, day] / without if is_known else held[draw, day - 1]
            held[draw, day] = min(max(steady, lowest), highest)
            if is_known and highest < SETTLED_RATIO * lowest:
                without = beta[draw, day] / held[draw, day]
    return held


@inlined
def _mean(path: Floats, first: int, last: int) -> float:
    """Both ends are included, and the path's own ends hold beyond it. A level path is exact."""
    level, excess = path[min(max(last, 0), len(path) - 1)], 0.0
    for day in range(first, last):
        excess += path[min(max(day, 0), len(path) - 1)] - level
    return float(level + excess / (last - first + 1))


def _run_again(fit: Fit, changes: Changes) -> Fit:
    """`changes` cover the last past days. Where they are all 1, the fit stays exactly itself."""
    differs = ((changes.transmission != 1) | (changes.unprotected != 1)).any(axis=0)
    days = min(len(differs) - int(differs.argmax()), len(differs) - 1)
    if not (differs.any() and days):
        return fit
    paths = changes.transmission[:, -days:], changes.unprotected[:, -days:]
    parts = (
        _part_again(part, fit.settings.population_or_inf, *own)
        for part, own in zip(fit.parts, rows_by_part(fit, paths), strict=True)
    )
    return replace(fit, parts=tuple(parts))


def _part_again(part: Part, population: float, factor: Floats, unprotected: Floats) -> Part:
    """The part moves by the gap between two runs, with and without the changes."""
    days = factor.shape[1]
    recent = _last_days(part, days + 2 * BEFORE_DAYS)
    states = past_states(recent, population)
    beta = past_transmission(recent, states.susceptible, population)[:, -days:]
    plain, changed = (
        simulate(states.on(-days - 1), beta, part.parameters, population, days, changes)
        for changes in (Changes(), Changes(transmission=factor, unprotected=unprotected))
    )

    def moved(own: Floats, before: Floats, after: Floats) -> Floats:
        return np.where(after < before, own * (after / before.clip(1e-300)), own + (after - before))

    def path(name: str) -> Floats:
        own = getattr(part, name).copy()
        own[:, -days:] = moved(own[:, -days:], getattr(plain, name), getattr(changed, name))
        return own  # type: ignore[no-any-return]

    return replace(
        part,
        state=State(*map(moved, part.today, plain.state, changed.state)).table(),
        infections=path("infections"),
        infectious=path("infectious"),
        susceptible=None if part.susceptible is None else path("susceptible"),
        rt=path("rt"),
    )

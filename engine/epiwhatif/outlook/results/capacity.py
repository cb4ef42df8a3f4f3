"""The question turned round: what it takes to keep a ward within its capacity."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.given import as_day
from epiwhatif.core.outlook import quantiles
from epiwhatif.core.series import When
from epiwhatif.outlook.care import Ward
from epiwhatif.outlook.days import later
from epiwhatif.outlook.described import Setting
from epiwhatif.outlook.groups.strata import strata_of
from epiwhatif.outlook.measures import Measure, ReduceTransmission
from epiwhatif.outlook.plans.plan import Plan
from epiwhatif.outlook.plans.worlds import brought_forward, real_world, world_with
from epiwhatif.outlook.replay.attribution import with_credit_given
from epiwhatif.outlook.replay.history import ReplayedPast
from epiwhatif.outlook.replay.projection import Projection, usable_days
from epiwhatif.outlook.results.comparison import starting_fit
from epiwhatif.outlook.results.figures import Figure, passing
from epiwhatif.outlook.results.outcomes import capacity_days

CERTAINTY = Setting("Certainty", "share", 0.999, least=0.01)
LASTING = Setting("Days that the cut lasts", "days", 730, least=1)
COARSE_PERCENT = 5
GRID_CUTS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
GRID_STARTS = 8
AT_ONCE = min(4, os.cpu_count() or 1)

Try = tuple[float, int]
"""A cut, and the coming day on which it starts."""


@dataclass(frozen=True, kw_only=True)
class Answer:
    needed: bool
    """False if the ward stays within capacity without any cut."""
    measure: ReduceTransmission | None
    """None if none is needed, or if none is enough."""
    chance: float | None
    """Of staying within capacity: with the measure, or else the best found. None for one draw."""
    still_filling: bool = False
    """The ward is at its fullest on the last day, so the trouble may only be put off."""
    free_again: tuple[Figure, Figure] | None = None
    """If it is over capacity today: when that ends with no cut, and with the strongest tried."""


class CutSearch:
    """Tries cuts in transmission that last `lasting_days`, or to the end, on top of `others`.

    The measures that the plan says were taken are in force too, as they are in its scenarios.
    """

    def __init__(
        self,
        fit: Fit | None,
        plan: Plan,
        *,
        ward: Ward = "beds",
        probability: float = 0.9,
        lasting_days: int | None = None,
        others: Sequence[Measure] = (),
    ) -> None:
        self.fit = starting_fit(fit, plan)
        capacity = plan.hospital.capacity(ward) if plan.hospital else None
        if plan.hospital is None or capacity is None or ward not in ("beds", "icu"):
            raise InputError("Give the hospital's assumptions, with the capacity of beds or icu.")
        CERTAINTY.checked("probability", probability)
        if lasting_days is not None:
            LASTING.checked("lasting_days", lasting_days)
        plan.hospital.check(self.fit)
        self.hospital, self.ward, self.capacity = plan.hospital, ward, capacity
        self.probability, self.lasting_days = probability, lasting_days
        self.others = brought_forward(others, self.fit.series.day_after)
        self.taken = real_world(plan, self.fit.series.day_after).taken
        self.days = usable_days(self.fit, plan.days)
        self._past: ReplayedPast | None = None
        groups = plan.groups_on(self.fit.series)
        self._start = with_credit_given(self.fit, self.taken, groups)
        self.strata = strata_of(self._start, groups) if groups else None

    def smallest_cut(self, start: When | None = None) -> Answer:
        """To the nearest percent, from `start` or the first day after the data."""
        series = self.fit.series
        day = 0 if start is None else series.day_of(as_day(start)) - series.total_days
        if day < 0:
            raise InputError("The cut must start after the data ends.")
        if self.hospital.is_over_capacity(self.ward):
            return self._too_late(1, day)
        # A stronger cut that is lifted can rebound higher, so this scans and does not bisect.
        coarse = self._first_enough((by / 100, day) for by in range(0, 101, COARSE_PERCENT))
        if coarse.measure is None:
            return coarse
        enough = round(100 * float(coarse.measure.by))  # type: ignore[arg-type]
        finer = range(enough - COARSE_PERCENT + 1, enough + 1)
        return self._first_enough((by / 100, day) for by in finer)

    def latest_start(self, by: float) -> Answer:
        """For a cut of this share."""
        ReduceTransmission(by=by, start=0)
        if self.hospital.is_over_capacity(self.ward):
            return self._too_late(by, 0)
        passed = np.maximum.accumulate(self._occupied(0, 0) > self.capacity, axis=1).mean(axis=0)
        too_late = int(np.argmax(1 - passed < self.probability))
        starts = range(too_late, -1, -1)
        return self._first_enough([(0, 0), *((by, day) for day in starts)])

    def grid(self, progress: Callable[[float], object] | None = None) -> pd.DataFrame:
        """`start`, `cut`, the `chance` of staying within capacity, and the median `peak`."""
        # The starts run up to the peak of the draws that overflow: the others need no cut.
        unchanged = self._occupied(0, 0)
        overflowing = unchanged[unchanged.max(axis=1) > self.capacity]
        fullest = int(np.median((overflowing if len(overflowing) else unchanged).argmax(axis=1)))
        step = next((s for s in (1, 2, 3, 5, 7, 14) if s * GRID_STARTS > fullest), 21)
        starts, rows = range(0, min(step * GRID_STARTS, self.days), step), []
        tries = [(by, day) for day in starts for by in GRID_CUTS]
        for (by, day), occupied in self._tried(tries):
            peaks = occupied.max(axis=1)
            rows.append((self._label(day), by, self._chance(peaks), float(np.median(peaks))))
            if progress:
                progress(len(rows) / len(tries))
        table = pd.DataFrame(rows, columns=["start", "cut", "chance", "peak"])
        return table.drop(columns="chance") if self.fit.is_point_estimate else table

    def _too_late(self, by: float, day: int) -> Answer:
        without, cut = (
            passing(capacity_days(self._occupied(*tried), self.hospital, self.ward)[1])
            for tried in ((0, 0), (by, day))
        )
        chance = None if self.fit.is_point_estimate else 0.0
        return Answer(needed=True, measure=None, chance=chance, free_again=(without, cut))

    def _first_enough(self, tries: Iterable[Try]) -> Answer:
        best, known = 0.0, not self.fit.is_point_estimate
        for (by, day), occupied in self._tried(list(tries)):
            best = max(best, chance := self._chance(occupied.max(axis=1)))
            if chance >= self.probability:
                typical = quantiles(occupied, [self.probability])[0]
                return Answer(
                    needed=by > 0,
                    measure=self._cut(by, day) if by else None,
                    chance=chance if known else None,
                    still_filling=bool(typical[-1] >= 0.95 * typical.max() > 1.1 * typical[0]),
                )
        return Answer(needed=True, measure=None, chance=best if known else None)

    def _chance(self, peaks: Floats) -> float:
        return float(np.mean(peaks <= self.capacity)) * (
            not self.hospital.is_over_capacity(self.ward)
        )

    def _tried(self, tries: Sequence[Try]) -> Iterator[tuple[Try, Floats]]:
        """In order, but a few at once: the kernels release the interpreter's lock."""
        with ThreadPoolExecutor(AT_ONCE) as pool:
            for first in range(0, len(tries), AT_ONCE):
                some = tries[first : first + AT_ONCE]
                yield from zip(
                    some, pool.map(lambda each: self._occupied(*each), some), strict=True
                )

    def _occupied(self, by: float, day: int) -> Floats:
        measures = (*self.others, self._cut(by, day))
        world = world_with(measures, self.fit.series.day_after, self.taken)
        run = Projection(self._start, world, self.days, strata=self.strata, past=self._past)
        self._past = run.past
        return run.demand(self.hospital).occupancy(self.ward).occupied

    def _cut(self, by: float, day: int) -> ReduceTransmission:
        end = None if self.lasting_days is None else self._label(day + int(self.lasting_days) - 1)
        return ReduceTransmission(by=by, start=self._label(day), end=end, taken=False)

    def _label(self, day: int) -> When:
        return later(self.fit.series.day_after, day)

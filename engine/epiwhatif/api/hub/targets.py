"""What each of a hub's targets means, and which of our forecasts can answer it."""

import datetime as dt
import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from epiwhatif.api.hub import hubverse
from epiwhatif.api.hub.config import ModelTask, Round, Target
from epiwhatif.api.places.batch import Batch
from epiwhatif.cases.cells.vocabulary import pathogen_named_in
from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.series import CaseSeries

Kind = Literal["weekly", "change", "peak size", "peak week", "other"]
CHANGES = ("large_decrease", "decrease", "stable", "increase", "large_increase")
# FluSight's README, "Rate-trend forecast specifications": by horizon, the change per 100,000 below
# which a rate is stable, and from which the change is large. They were lowered for 2024-25.
CHANGE_LIMITS = ((0.3, 1.7), (0.5, 3.0), (0.7, 4.0), (1.0, 5.0))
CHANGE_LIMITS_2023 = ((1.0, 2.0), (1.0, 3.0), (2.0, 4.0), (2.5, 5.0))
LIMITS_LOWERED, LEAST_CHANGE = dt.date(2024, 9, 1), 10
_SIGNALS = {"admissions": "hosp|admission", "deaths": "death", "cases": r"\bcase"}
_YEAR = 52 * hubverse.WEEK


@dataclass(frozen=True)
class HubTarget:
    """One target of one of the hub's tasks."""

    task: ModelTask
    target: Target

    @property
    def name(self) -> str:
        return self.target.target_id

    @property
    def kind(self) -> Kind:
        target, pmf = self.target, self.task.output_type.get("pmf")
        is_number = target.target_type in ("continuous", "discrete")
        if not target.is_step_ahead:
            if "peak" not in self.name.lower():
                return "other"
            return "peak size" if is_number else "peak week" if pmf else "other"
        if target.time_unit != "week" or not self.horizons or re.search(r"\bcum", self.name):
            return "other"
        if pmf and set(pmf.output_type_id.allowed) == set(CHANGES):
            return "change" if "flu hosp rate change" in self.name else "other"
        return "weekly" if is_number else "other"

    @property
    def horizons(self) -> list[int]:
        return sorted(value for value in self.task.allowed("horizon") if isinstance(value, int))

    @property
    def signal(self) -> str:
        """What must be counted, or "" where the hub does not say."""
        units = self.target.target_units.lower()
        if re.search("proportion|percent", units):
            return "share"
        if self.kind != "change" and re.search(r"\brate|\bper\b", units):
            return "rate"
        said = f"{self.name} {self.target.target_name}".lower().replace("_", " ")
        return next((name for name, pattern in _SIGNALS.items() if re.search(pattern, said)), "")

    def suits(self, series: CaseSeries, pathogen: str | None) -> bool:
        """Counts whose kind the file does not name are read as cases, so those suit any count."""
        wanted = pathogen_named_in(f"{self.name} {self.target.target_name}")
        if wanted and pathogen and wanted != pathogen.strip().lower():
            return False
        if self.signal == "share" and "visit" in self.name and "posit" in series.name.lower():
            return False
        if self.signal in ("share", "rate") or not series.quantity.is_count:
            return self.signal == series.signal
        return self.signal in ("", series.signal) or series.signal == "cases"


def questions(asked: Round) -> list[HubTarget]:
    return [
        HubTarget(task, target) for task in asked.model_tasks for target in task.target_metadata
    ]


def answerable(
    asked: Round, series: CaseSeries, pathogen: str | None, target: str | None = None
) -> list[HubTarget]:
    """The questions that forecasts of this series answer. `target` chooses among weekly ones."""
    found = [q for q in questions(asked) if q.kind != "other" and q.suits(series, pathogen)]
    found = [q for q in found if q.signal == series.signal] or found
    weekly = list(dict.fromkeys(q.name for q in found if q.kind == "weekly"))
    if target in weekly:
        return found if len(weekly) == 1 else [q for q in found if q.name == target]
    if len(weekly) > 1:
        raise InputError(f"Name the pathogen, or choose the target: {', '.join(weekly)}.")
    return [] if target else found


def batch_for(batch: Batch, asking: list[HubTarget], reference: dt.date) -> Batch:
    """The batch, reaching every week that the questions need. A shorter horizon is respected."""
    horizons = [0, *(horizon for question in asking for horizon in question.horizons)]
    has_peak = any(question.kind in ("peak size", "peak week") for question in asking)
    return replace(
        batch,
        reference_date=reference,
        from_horizon=min(horizons),
        horizon=min(max(horizons) + 1, batch.horizon or max(horizons) + 1),
        season_weeks=(batch.season_weeks or _season(asking, reference)) if has_peak else None,
    )


def _season(asking: list[HubTarget], reference: dt.date) -> tuple[dt.date, dt.date] | None:
    """The weeks that the hub lists for the peak or, in another year, the same weeks of that."""
    weeks = [
        hubverse.as_date(str(week))
        for question in asking
        if question.kind == "peak week"
        for week in question.task.output_type["pmf"].output_type_id.allowed
    ]
    if not weeks:
        return None
    first, last = min(weeks), max(weeks)
    years = round((reference - (first + (last - first) / 2)) / _YEAR)
    return first + years * _YEAR, last + years * _YEAR


def change_chances(
    weeks: Floats, before: Floats, horizons: list[int], population: float, reference: dt.date
) -> Floats:
    """(horizons, CHANGES), from draws of those weeks and of the week before horizon 0."""
    limits = CHANGE_LIMITS if reference >= LIMITS_LOWERED else CHANGE_LIMITS_2023
    stable, large = np.array(limits)[horizons].T
    change = weeks - before
    rate = np.abs(change) * 1e5 / population
    steps = np.sign(change) * (np.abs(change) >= LEAST_CHANGE) * (rate >= stable)
    steps *= 1 + (rate >= large)
    return np.asarray((steps[..., None] == np.arange(-2, 3)).mean(axis=0))

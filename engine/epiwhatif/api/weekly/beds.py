"""The beds that all the viruses need together, from joint draws."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiwhatif.api.places import joint
from epiwhatif.api.places.forecasts import PlaceForecasts
from epiwhatif.api.places.populations import place_key
from epiwhatif.api.weekly.section import Section
from epiwhatif.core.arrays import Floats
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import BANDS, band_table, quantiles
from epiwhatif.outlook.care import Hospital
from epiwhatif.outlook.plans.worlds import World
from epiwhatif.outlook.replay.projection import Projection

WEEKS = 4


@dataclass(frozen=True, kw_only=True, eq=False)
class BedNeed:
    """Beds occupied by these sections' patients, on the report's day and each week after."""

    stays: dict[str, float]
    """The mean stay in days of each section that is counted."""
    total: pd.DataFrame
    """`end` and the bands."""
    by_place: pd.DataFrame
    """`name`, `now`, and the bands of its busiest week. Empty unless the sections share places."""
    places: int
    """How many places every section has, or 0 if whole sections were added."""
    capacity: float | None
    chance_over: float | None
    """That the need passes the capacity at the end of one of the coming weeks."""


def counts_for_beds(sections: Sequence[Section]) -> list[Section]:
    """Admissions, once for each virus: by age and by region they are the same patients."""
    admitted = [each for each in sections if each.first.signal == "admissions" and each.stay_days]
    first = {str(each.analysis.settings.pathogen).lower(): each for each in reversed(admitted)}
    # Admissions of no named virus, such as all severe respiratory ones, may hold the others.
    named = [
        each for each in admitted if each in first.values() and each.analysis.settings.pathogen
    ]
    return named or admitted[:1]


def occupied(fit: Fit, stay_days: float, day: dt.date) -> Floats:
    """(draws, 1 + WEEKS): on `day`, which is not before the data's last, and each week after."""
    late = fit.series.day_of(day) - (fit.series.total_days - 1)
    hospital = Hospital(counts_are_admissions=True, stay_days=stay_days)
    run = Projection(fit, World(), max(late + 7 * WEEKS, 31), unaided=False)
    coming, now = run.demand(hospital).occupancy("beds")
    return np.column_stack([now, coming])[:, late + 7 * np.arange(WEEKS + 1)].astype(np.float32)


def bed_need(
    counted: Sequence[tuple[Section, PlaceForecasts]], day: dt.date, capacity: float | None
) -> BedNeed | None:
    """Places move together within a virus, and the viruses with each other."""
    keyed = [_whole(result) for _, result in counted]
    if not keyed or not all(keyed):
        return None
    common = [key for key in keyed[0] if all(key in each for each in keyed)]
    if 2 * len(common) <= max(map(len, keyed)):
        common = []
    totals, pasts, places, seed = [], [], [], counted[0][1].seed
    for (_, result), labels in zip(counted, keyed, strict=True):
        own = [result.places[labels[key]] for key in common or labels]
        draws, past = [each.extra.beds for each in own], joint.weekly_past([e.series for e in own])
        totals.append(joint.joint_sum(draws, past, seed))
        pasts.append(past)
        places.append(own)
    between = np.array([joint.sum_where_known(past) for past in pasts])
    total = joint.joint_sum(totals, between, seed + 1)
    rows = []
    for viruses in zip(*places, strict=True) if len(common) > 1 else ():
        beds = joint.joint_sum([each.extra.beds for each in viruses], between, seed + 1)
        bands = quantiles(beds, list(BANDS.values()))
        middle = bands[list(BANDS).index("median")]
        rows.append([viruses[0].place.name, middle[0], *bands[:, 1 + middle[1:].argmax()]])
    ends = pd.date_range(day, periods=WEEKS + 1, freq="7D")
    return BedNeed(
        stays={section.name: float(section.stay_days or 0) for section, _ in counted},
        total=band_table(ends, total),
        by_place=pd.DataFrame(rows, columns=["name", "now", *BANDS]),
        places=len(common),
        capacity=capacity,
        chance_over=capacity and float((total[:, 1:].max(axis=1) > capacity).mean()),
    )


def _whole(result: PlaceForecasts) -> dict[str, str]:
    """The labels that make up a section once, by a key that another file shares."""
    labels = result.parts or (list(result.places) if len(result.places) == 1 else [])
    return {place_key(result.places[label].place.code): label for label in labels}

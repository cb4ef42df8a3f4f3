"""A world's outcomes, group by group."""

from dataclasses import replace

import numpy as np

from epiwhatif.core.arrays import Bools, Floats
from epiwhatif.core.outlook import LEVELS, quantiles
from epiwhatif.epidemic.observation import daily_reports
from epiwhatif.outlook.care import Demand, Hospital
from epiwhatif.outlook.groups.groups import ADULTS, CHILDREN
from epiwhatif.outlook.groups.strata import counted_as
from epiwhatif.outlook.replay.chance import noisy_counts
from epiwhatif.outlook.replay.forward import rows_by_part, stacked
from epiwhatif.outlook.replay.projection import Projection

GroupValues = dict[str, dict[str, Floats]]
"""By group and outcome, a value for each draw."""


def group_values(
    run: Projection, hospital: Hospital | None
) -> tuple[GroupValues, dict[str, Floats]]:
    """Of the coming days, and the bands of children's and adults' beds.

    Children and adults follow the groups, where the groups' ages tell them apart.
    """
    strata, series = run.split.strata, run.fit.series
    rows = {name: strata.chosen(name) for name in strata.names}
    if (young := strata.children) is not None:
        rows |= {CHILDREN: young, ADULTS: ~young}
    by_group = {"infections": np.einsum("gnd,nd->gn", run.split.shares(), run.infections)}
    if series.quantity.adds_over_time:
        by_group["cases"] = _daily(run, counted_as(series), 0).sum(axis=2)
    values: GroupValues = {}
    for name, chosen in rows.items():
        values[name] = own = {what: chosen @ each for what, each in by_group.items()}
        if population := run.fit.settings.population:
            own["people"] = np.array([population * (strata.people @ chosen)])
            own["attack_rate"] = own["infections"] / own["people"]
    return values, {} if hospital is None else _add_demand(values, rows, run, run.demand(hospital))


def _add_demand(
    values: GroupValues, rows: dict[str, Bools], run: Projection, whole: Demand
) -> dict[str, Floats]:
    hospital, bands = whole.hospital, {}
    cases, fatal = (_daily(run, risk, -whole.past_days) for risk in ("admission", "death"))
    recent = cases[:, :, : whole.past_days].sum(axis=(1, 2)) + 1e-30
    for name, chosen in rows.items():
        own = replace(
            whole,
            # Today's patients are shared out as recent admissions were.
            hospital=replace(
                hospital,
                beds_now=hospital.beds_now and hospital.beds_now * recent @ chosen / recent.sum(),
                icu_now=None,
            ),
            cases=cases[chosen].sum(axis=0),
            fatal_cases=fatal[chosen].sum(axis=0),
        )
        occupied = own.occupancy("beds").occupied
        values[name] |= {"admissions": own.admissions().sum(axis=1), "beds": occupied.max(axis=1)}
        if hospital.death_share is not None:
            values[name]["deaths"] = own.deaths().sum(axis=1)
        for what in {"admissions", "deaths"} & values[name].keys():
            total, poisson = values[name][what][:, None], np.full(len(occupied), np.inf)
            counted = noisy_counts(total, poisson, run.fit.settings.seed, f"{what} {name}")
            values[name][f"{what}_counted"] = counted[:, 0]
        if name in (CHILDREN, ADULTS):
            bands[name] = quantiles(occupied, LEVELS, np.float32)
    return bands


def _daily(run: Projection, risk: str, first: int) -> Floats:
    """(groups, draws, days): as `run.daily_cases`, which they add up to."""
    weighted, groups = run.weighted(risk), []
    for shares in zip(run.split.shares_before(risk), run.split.shares(risk), strict=True):
        parts = zip(weighted, rows_by_part(run.fit, shares), strict=True)
        groups.append(
            stacked(
                daily_reports(part.infections * was, coming * now, part.parameters, first, run.days)
                for (part, coming), (was, now) in parts
            )
        )
    return np.array(groups)

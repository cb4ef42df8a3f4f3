"""Give taken measures the credit for a turn that the fit put down to immunity.

A fit does not know of them. It may explain falling counts by a wave that has used people up, with
few infections counted. Then the measures would seem to avert little, and lifting them to be safe.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from epiwhatif.core.arrays import Floats
from epiwhatif.core.distributions import Prior
from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.outlook import even_levels
from epiwhatif.core.state import State
from epiwhatif.epidemic.past import past_transmission
from epiwhatif.epidemic.simulate import simulate
from epiwhatif.outlook.groups.groups import Groups
from epiwhatif.outlook.groups.strata import strata_of
from epiwhatif.outlook.measures import Measure
from epiwhatif.outlook.replay.forward import levers_of, own_transmission, rows_by_part
from epiwhatif.outlook.replay.history import first_day, last_seen_day, rt_change

# The turn lies between the week that ends this long before the start, and the one this long after.
DAYS_BEFORE, DAYS_AFTER = 7, 28
# The counts can have turned a fit once this many days of a measure have reached them.
DAYS_TO_SHOW = 3


def with_credit_given(fit: Fit, taken: Sequence[Measure], groups: Groups | None) -> Fit:
    """The same counts and Rt, past and coming, from fewer infections of which more are counted."""
    start, population = first_day(fit, taken), fit.settings.population
    if not (start and population and fit.series.quantity.is_count and "reporting" in fit.priors):
        return fit
    strata = strata_of(fit, groups) if groups else None
    change = rt_change(levers_of(fit, max(1, start + DAYS_AFTER), taken, start, strata))
    cut = -np.log(change[:, :DAYS_AFTER].min(axis=1).clip(0.01, 1))
    shown = np.clip((last_seen_day(fit) - start + 1) / DAYS_TO_SHOW, 0, 1)
    if not (cut * shown).any():
        return fit
    prior = fit.priors["reporting"].prior
    parts = (
        _credited(part, population, prior, start, *own)
        if part.forecast_days and part.susceptible is not None
        else part
        for part, own in zip(fit.parts, rows_by_part(fit, (cut, shown)), strict=True)
    )
    return replace(fit, parts=tuple(parts))


def _credited(
    part: Part, population: float, prior: Prior, start: int, cut: Floats, shown: Floats
) -> Part:
    """`cut` is the fall in log transmission that is assumed."""
    assert part.susceptible is not None
    past = part.susceptible.shape[1]
    paths = {unaided: own_transmission(part, unaided) for unaided in (True, False)}
    ahead = {
        unaided: simulate(part.today, beta, part.parameters, population, beta.shape[1]).susceptible
        for unaided, beta in paths.items()
    }
    left = np.hstack([part.susceptible, ahead[True]]).clip(1e-9)
    beta = np.hstack([past_transmission(part, part.susceptible, population), paths[True]])

    def fall(path: Floats) -> Floats:
        before, after = (
            path.take(past + start + day - np.arange(7), axis=1, mode="clip").mean(axis=1)
            for day in (-DAYS_BEFORE, DAYS_AFTER)
        )
        return np.asarray(np.log(before.clip(1e-12) / after.clip(1e-12)))

    # The share counted rises until transmission falls by the cut, or to its own rank in the prior.
    owed, counted = np.clip(cut - fall(beta), 0, cut) * shown, part.parameter("reporting")
    usual = prior.from_normal(ndtri(even_levels(len(part))))[counted.argsort().argsort()]
    enough = 1 - owed / np.maximum(fall(left), 1e-9)
    scale = np.clip(counted / usual, enough, 1).clip(max=1)[:, None]

    def with_fewer_infected(susceptible: Floats, first: int) -> Floats:
        days = past + first + np.arange(susceptible.shape[1])
        immune = population - part.susceptible[:, :1] - part.infections[:, :1]  # type: ignore[index]
        untouched = population - immune * np.exp(-part.parameter("waning")[:, None] * days)
        return np.asarray(susceptible + (1 - scale) * (untouched - susceptible))

    def transmission(unaided: bool) -> Floats:
        ends = np.hstack([part.today.susceptible[:, None], ahead[unaided]])
        before, after = (s[:, 1:] + s[:, :-1] for s in (ends, with_fewer_infected(ends, -1)))
        return np.asarray(paths[unaided] * before / after.clip(1e-9))

    today, each = part.today, scale[:, 0]
    left_today = with_fewer_infected(today.susceptible[:, None], -1)[:, 0]
    return replace(
        part,
        parameters={
            **part.parameters,
            "reporting": counted / each,
            "importation": part.parameter("importation") * each,
        },
        state=State(left_today, today.exposed * each, today.infectious * each).table(),
        infections=part.infections * scale,
        infectious=part.infectious * scale,
        susceptible=with_fewer_infected(part.susceptible, -past),
        transmission=transmission(False),
        unaided_transmission=transmission(True),
    )

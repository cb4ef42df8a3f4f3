"""The question turned round: with these doses, which order of groups averts the most?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import quantiles
from epiwhatif.outlook.groups.groups import Groups
from epiwhatif.outlook.groups.strata import Strata, strata_of
from epiwhatif.outlook.measures import Measure, Vaccinate
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.outlook.plans.worlds import real_world, world_with
from epiwhatif.outlook.replay.projection import Projection, usable_days
from epiwhatif.outlook.results.comparison import lacks_facts, starting_fit

ALL_AT_ONCE = "Everybody at once"
# Orders are searched on this many draws. The few that are shown are then run on all.
SEARCH_DRAWS = 128
Order = tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Ranking:
    """The best order, rivals that put other groups first, and no order, from best to worst."""

    campaigns: tuple[Vaccinate, ...]
    shares: Floats
    """(campaigns, draws): the share of admissions averted."""
    averted: Floats | None
    """The same in admissions, if the hospital or the counts say how many there are."""

    @property
    def best(self) -> Vaccinate:
        return self.campaigns[0]

    @property
    def chances(self) -> Floats:
        """For each campaign, the share of draws in which none of the others averts more."""
        wins = self.shares >= self.shares.max(axis=0) - 1e-9
        return np.asarray((wins / wins.sum(axis=0)).mean(axis=1))

    def table(self) -> pd.DataFrame:
        """A row for each order: medians with their 95% ranges, and the chance of being best."""
        table = pd.DataFrame({"order": [order_words(each.groups) for each in self.campaigns]})
        for name, values in (("admissions_averted", self.averted), ("share_averted", self.shares)):
            if values is not None:
                ends = quantiles(values.T, (0.5, 0.025, 0.975))
                table[[name, f"{name}_low", f"{name}_high"]] = ends.T
        return table.assign(chance_best=self.chances) if self.shares.shape[1] > 1 else table


def order_words(order: Order | None) -> str:
    return ", then ".join(order) if order else ALL_AT_ONCE


def best_order(
    fit: Fit | None, plan: Plan, campaign: Vaccinate, others: Sequence[Measure] = ()
) -> Ranking:
    """Find the order of groups in which a campaign's doses avert the most admissions.

    Parameters
    ----------
    fit, plan
        As for `compare`. The plan gives the groups, the days ahead and the hospital.
    campaign : Vaccinate
        The doses, their dates and their efficacy. Its own `groups` are ignored.
    others : sequence of measures, optional
        What happens besides, with the campaign and without it.

    Returns
    -------
    Ranking
        `best` is the campaign in its best order, and `table()` compares it with the others.
    """
    if not isinstance(campaign, Vaccinate):
        raise InputError("Give the doses as Vaccinate(doses_per_day=..., start=...).")
    start, groups = starting_fit(fit, plan), plan.groups or Groups()
    if lacks_facts(start.settings, Scenario(name="Doses", measures=(campaign,))):
        raise InputError("The order of doses needs the population and the share already immune.")
    split = strata_of(start, groups)
    risks = split.risks["admission"].mean(axis=1)
    if not np.ptp(risks):
        raise InputError(
            "The best order depends on each group's risk of admission. Name a pathogen that has "
            "risks by age, load admissions by age, or give the risks with the groups."
        )
    first, days = start.series.day_after, usable_days(start, plan.days)
    taken, some = real_world(plan, first).taken, strata_of(_thinned(start), groups)

    def admissions(on: Strata, *doses: Vaccinate) -> Floats:
        world = world_with((*others, *doses), first, taken)
        # Smooth, or an order would win some draws by the luck of who is infected.
        run = Projection(on.fit, world, days, stochastic=False, strata=on)
        daily = run.demand(plan.hospital).admissions() if plan.hospital else None
        return np.asarray((run.daily_cases(0, "admission") if daily is None else daily).sum(axis=1))

    def in_order(order: Order | None) -> Vaccinate:
        return replace(campaign, groups=order, taken=False)

    @cache
    def expected(order: Order) -> float:
        return float(admissions(some, in_order(order)).mean())

    def completed(order: Order, fixed: int) -> Order:
        """Each place after the `fixed` goes to the group that does best there."""
        for place in range(fixed, len(order) - 1):
            order = min((_moved(order, name, place) for name in order[place:]), key=expected)
        return order

    by_risk = tuple(split.names[group] for group in np.argsort(-risks, kind="stable"))
    best = completed(by_risk, 0)
    rivals = sorted((_moved(best, name, 0) for name in best[1:]), key=expected)[:4]
    orders = [best, completed(rivals[0], 1), *rivals[1:]]
    campaigns = [*map(in_order, orders), in_order(None)]
    without = admissions(split)
    averted = np.array([without - admissions(split, each) for each in campaigns])
    ranks = np.argsort(-averted.mean(axis=1), kind="stable")
    is_counted = plan.hospital is not None or start.series.signal == "admissions"
    return Ranking(
        campaigns=tuple(campaigns[rank] for rank in ranks),
        shares=averted[ranks] / np.maximum(without, 1e-9),
        averted=averted[ranks] if is_counted else None,
    )


def _moved(order: Order, name: str, place: int) -> Order:
    rest = [other for other in order if other != name]
    return (*rest[:place], name, *rest[place:])


def _thinned(fit: Fit) -> Fit:
    step = max(1, len(fit.draws) // SEARCH_DRAWS)
    return replace(fit, parts=tuple(p.take(np.arange(0, len(p), step)) for p in fit.parts))

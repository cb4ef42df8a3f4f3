"""The best order of doses, on the fit that the plan calls for."""

from collections.abc import Sequence
from functools import wraps

from epiwhatif.api.whatif.admissions import fit_for
from epiwhatif.core.fit import Fit
from epiwhatif.outlook.groups import order
from epiwhatif.outlook.measures import Measure, Vaccinate
from epiwhatif.outlook.plans.plan import Plan


@wraps(order.best_order)
def best_order(
    fit: Fit | None, plan: Plan, campaign: Vaccinate, others: Sequence[Measure] = ()
) -> order.Ranking:
    return order.best_order(fit_for(fit, plan), plan, campaign, others)

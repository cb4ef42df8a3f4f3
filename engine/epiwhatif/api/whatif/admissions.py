"""A plan that says that the counts are admissions gives the series that signal."""

from dataclasses import replace
from functools import wraps
from typing import Any

from epiwhatif.api.fitting.fit import fit_with
from epiwhatif.core.fit import Fit
from epiwhatif.core.series import CaseSeries
from epiwhatif.outlook.plans.plan import Plan
from epiwhatif.outlook.results import capacity, comparison


def as_planned(series: CaseSeries, plan: Plan | None) -> CaseSeries:
    """The series to fit, so that a plan gives one answer however it was made or loaded."""
    hospital = plan.hospital if isinstance(plan, Plan) else None
    return as_admissions(series) if hospital and hospital.counts_are_admissions else series


def as_admissions(series: CaseSeries) -> CaseSeries:
    if (admitted := series.quantity.of_admissions()) == series.quantity:
        return series
    return replace(series, signal=admitted.signal, unit=admitted.unit)


def fit_for(fit: Fit | None, plan: Plan) -> Fit | None:
    """`fit`, made again if it took for cases what the plan says are admissions.

    A fit with no record of its priors was made by other means, and is kept.
    """
    if not (isinstance(fit, Fit) and fit.priors):
        return fit
    series = as_planned(fit.series, plan)
    return fit if series is fit.series else fit_with(series, fit.settings, fit.also)


def compare(fit: Fit | None, plan: Plan) -> comparison.Comparison:
    """Run a plan's scenarios beside "no change".

    Parameters
    ----------
    fit : Fit or None
        With None, the scenarios start from `plan.outbreak`. If the plan's hospital says that the
        counts are admissions and the series does not, they are fitted again as admissions.
    plan : Plan
        The scenarios, the days to follow them for, and the hospital.

    Returns
    -------
    Comparison
        `comparison[name]` has a scenario's `figures` and `bands`.
    """
    return comparison.compare(fit_for(fit, plan), plan)


class CapacitySearch(capacity.CutSearch):
    """Find the smallest or latest cut in transmission that keeps a ward within capacity.

    Parameters
    ----------
    fit, plan
        As for `compare`. The plan's hospital must have a capacity.
    ward
        "beds" or "icu".
    probability
        The chance of staying within capacity that is wanted.
    lasting_days
        How long the cut lasts. By default, to the end of the plan.
    others
        Measures that are proposed beside the cut.
    """

    @wraps(capacity.CutSearch.__init__)  # type: ignore[misc]
    def __init__(self, fit: Fit | None, plan: Plan, **options: Any) -> None:
        super().__init__(fit_for(fit, plan), plan, **options)

"""What a network was trained on, and so may answer for."""

from collections.abc import Mapping

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.epidemic.agents.runs import AgentRun
from epiwhatif.estimators.agent_based.model import AgentModel, refuse
from epiwhatif.networks.deepimc.outbreaks import (
    LATENT_DAYS,
    LEAST_CASES,
    LONGEST_PERIOD_DAYS,
)
from epiwhatif.networks.deepimc.recipe import Range, Ranges

HEAVY_NOISE, OVERWHELMING_NOISE = 2.5, 1.0
"""Dispersions. A wrong curve can be made to fit anything by lowering the dispersion."""
MOST_TOTAL_MISS = 1.5
"""The factor by which, under heavy noise, the fitted total may differ from the file's."""


def outside(label: str, value: float, ends: Range) -> str | None:
    """The reason to refuse `value`, if there is one."""
    if ends[0] <= value <= ends[1]:
        return None
    shown, low, high = (f"{x:,.0f}" if x >= 100 else f"{x:.3g}" for x in (value, *ends))
    return f"{label} is {shown}, and the network was trained on {low} to {high}."


def check_size(series: CaseSeries, settings: FitSettings, ranges: Ranges) -> None:
    shortest, longest = ranges.days
    # A year of weekly counts can span 53 weeks.
    days = series.total_days - 6 * (longest < series.total_days <= longest + 6)
    _refuse_any(
        settings,
        outside("The series' length in days", days, (shortest, longest)),
        outside("The population", settings.population_or_inf, ranges.population),
    )


def check_input(model: AgentModel, ranges: Ranges) -> None:
    steady, reports = model.steady, model.reports
    usual = steady.parameters(np.zeros((len(steady.free), 1)))
    latent_days = max(1 / usual["sigma"][0], 1) if "sigma" in usual else LATENT_DAYS[0]
    period = float(np.median(reports.stop - reports.start))
    few = reports.counts.sum() < LEAST_CASES
    _refuse_any(
        steady.settings,
        outside("The usual number of days in a count", period, (1, LONGEST_PERIOD_DAYS)),
        outside("The recovery rate, gamma,", min(usual["gamma"][0], 1), ranges.recovery_rate),
        outside("The latent period in days", latent_days, LATENT_DAYS),
        f"The network was trained on outbreaks of at least {LEAST_CASES} cases." if few else None,
    )


def check_answer(
    model: AgentModel, ranges: Ranges, parameters: Mapping[str, Floats], run: AgentRun
) -> None:
    """Refuse a posterior that lies outside the training, or that fits only by calling all noise."""
    settings = model.steady.settings
    r0 = parameters["beta"] / parameters["gamma"] * (1 - parameters["immune"])
    needs = {
        "the reported share": (parameters["reporting"], ranges.reporting),
        "the reproduction number at the start": (r0, ranges.r0),
    }
    for label, (draws, (low, high)) in needs.items():
        if np.mean((low <= draws) & (draws <= high)) < 0.025:
            reason = outside(label, float(np.median(draws)), (low, high))
            refuse(settings, f"One wave fits these counts only if {reason}")
    dispersion = float(np.median(parameters["dispersion"]))
    if "dispersion" in model.steady.stated or dispersion > HEAVY_NOISE:
        return
    total = np.median(model.expected(parameters, run).sum(axis=1)) / model.reports.counts.sum()
    if dispersion < OVERWHELMING_NOISE or max(total, 1 / total) > MOST_TOTAL_MISS:
        refuse(
            settings,
            f"Its best curve misses the counts by {dispersion**-0.5:.0%} as a rule, so they are "
            "not one wave with noise. There may be several waves, or very uneven reporting.",
        )


def _refuse_any(settings: FitSettings, *reasons: str | None) -> None:
    for reason in filter(None, reasons):
        refuse(settings, reason)

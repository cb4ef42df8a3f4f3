"""A series and its priors under the agent model, as a function of standard normal scores."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn, Self

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Part
from epiwhatif.core.notice import Notice
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.core.state import State
from epiwhatif.epidemic.agents.contacts import contact_levels
from epiwhatif.epidemic.agents.filter import Reports, run_filter
from epiwhatif.epidemic.agents.runs import AgentRun, first_state, run_agents
from epiwhatif.epidemic.observation import period_totals
from epiwhatif.estimators.steady.cautions import WRONG_MODEL, prior_cautions
from epiwhatif.estimators.steady.model import SteadyModel
from epiwhatif.priors.resolve import timing_source


def refuse(settings: FitSettings, reason: str) -> NoReturn:
    raise InputError(
        f"The {settings.estimator} estimator gives no answer here. {reason} "
        "Use the default estimator, adaptive."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class AgentModel:
    """Priors and scores are as in `steady`. Days count from the start of the first period."""

    steady: SteadyModel
    population: float

    @classmethod
    def of(cls, series: CaseSeries, settings: FitSettings) -> Self:
        if series.prevalence:
            refuse(settings, "It reads new cases, and this series counts the people who are ill.")
        if settings.changes:
            refuse(settings, "It cannot use dated changes.")
        for name in ("gamma", "sigma"):
            if name in settings.priors and settings.priors[name].median > 1:
                refuse(settings, f"Its model steps a day at a time, so {name} is at most 1.")
        steady = SteadyModel.of(series, settings, "agents")
        return cls(steady=steady, population=settings.population_or_inf)

    @cached_property
    def reports(self) -> Reports:
        seen = self.steady.seen
        start, stop = (np.array(days, np.int64) for days in (seen.start, seen.stop))
        return Reports(
            start, stop, np.array(seen.completeness, np.float64), seen.count[:, None].copy()
        )

    def parameters(self, scores: Floats) -> dict[str, Floats]:
        """No stage is shorter than a day. Where the prior asks for that, R0 is kept."""
        values = self.steady.parameters(scores)
        values["beta"] = values["beta"] / np.maximum(values["gamma"], 1)
        values |= {
            name: np.minimum(values[name], 1) for name in ("gamma", "sigma") if name in values
        }
        values["contact_rate"] = values["beta"] / values["transmission_probability"]
        values["initial_infected"] = first_state(values, self.population)[:, 2]
        return values

    def log_likelihood(self, scores: Floats) -> Floats:
        with np.errstate(all="ignore"):  # A far-flung proposal may overflow, and is turned down.
            fits = run_filter(self.parameters(scores), self.population, self.reports).log_likelihood
        return np.where(np.isfinite(fits), fits, -np.inf)

    def expected(self, parameters: Mapping[str, Floats], run: AgentRun) -> Floats:
        """(draws, periods): the counts of `run` before noise. Its clock allows for delay."""
        totals = period_totals(run.infections, self.reports.start, self.reports.stop)
        return np.asarray(totals * parameters["reporting"][:, None] * self.reports.share)

    def cautions(self, part: Part, drawn: Mapping[str, Floats]) -> list[str]:
        """`drawn` has the parameters as their priors mean them."""
        warnings = prior_cautions(self.steady, replace(part, parameters=drawn))
        if timing_source(self.steady.used) == "default":
            warnings.append(
                "R0 rests on how long people stay infectious, which counts hardly show and you "
                "have not given. Choose the pathogen, or give a prior for the infectious period."
            )
        if np.quantile(abs(part.rt - 1).max(axis=1), 0.75) < 0.08:
            text = (
                "R0 is so near 1 that this fit puts every rise and fall down to chance. If "
                "measures, seasons or changes in reporting shaped the counts, it is the wrong "
                "epidemic: use the default estimator, adaptive."
            )
            warnings.append(Notice(text, WRONG_MODEL, "warning"))
        return warnings

    def coming_contacts(
        self, rng: np.random.Generator, parameters: Mapping[str, Floats], rt: Floats, days: int
    ) -> Floats:
        """Over those at the last count, by draw and day for at least `days`. The last one holds."""
        return np.ones((len(rt), days))

    def part(
        self, rng: np.random.Generator, parameters: Mapping[str, Floats], run: AgentRun
    ) -> Part:
        """`run` ends with the last count; the days since, a delay among them, are simulated."""
        total_days = self.steady.series.total_days
        unseen = total_days + self.steady.delay_days - run.infections.shape[1]
        beta, gamma = parameters["beta"][:, None], parameters["gamma"][:, None]
        past = beta * contact_levels(parameters, np.arange(1.0 * run.infections.shape[1]))
        rt = (past / gamma)[:, -1] * State(*run.state.T).susceptible / self.population
        coming = past[:, -1:] * self.coming_contacts(rng, parameters, rt, unseen + 1)
        since = run_agents(rng, parameters, self.population, unseen, run.state, coming)
        r0 = np.hstack([past, coming[:, :unseen]]) / gamma
        infections, infectious = (np.hstack(pair) for pair in zip(run[1:], since[1:], strict=True))
        # The susceptible each morning, counted back. Lost immunity, if any, is spread evenly.
        left = infections[:, ::-1].cumsum(axis=1)[:, ::-1]
        left += State(*since.state.T).susceptible[:, None]
        if "waning" in parameters:
            first = State(*first_state(parameters, self.population).T).susceptible
            regained = (left[:, 0] - first)[:, None]
            left = np.maximum(left - regained * np.linspace(1, 0, left.shape[1]), infections)
        return Part(
            parameters=parameters,
            state=since.state,
            infections=infections,
            infectious=infectious,
            susceptible=left - infections,
            rt=(left - infections / 2) * r0 / self.population,
            transmission=coming[:, unseen:].copy(),
            simulator="agents",
        )

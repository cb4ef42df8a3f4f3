"""The agent model of a real wave: contacts change, and not everybody is at risk."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.fit import Part
from epiwhatif.epidemic.agents.contacts import (
    CHANGES,
    CONTACTS,
    contact_levels,
    contacts_from,
    daily_noise,
    share_at_risk,
)
from epiwhatif.epidemic.agents.filter import Reports
from epiwhatif.epidemic.agents.runs import AgentRun
from epiwhatif.estimators.agent_based.model import AgentModel
from epiwhatif.estimators.tracking.weekday import weekday_multipliers

CHANGING_DAYS, DAYS_TO_NEXT_CHANGE, TURNING = 56, 14, 1.2
"""After the data, contacts that have changed do so once more: within the first of these, after
the second on average, and against the trend by the third, in standard deviations."""
MOST_CHANGE = 0.3
"""In logs: a lockdown in the past does not make another one likely."""


@dataclass(frozen=True, kw_only=True, eq=False)
class WaveModel(AgentModel):
    """The scores of `steady` are followed by those of `CONTACTS`, then that of the share at risk.

    People who meet only each other have the outbreak of the whole population with the rest immune
    and a contact rate that is higher in proportion. `parameters` has that form.
    """

    @property
    def size(self) -> int:
        return len(self.steady.free) + len(CONTACTS) + 1

    @cached_property
    def all_at_risk(self) -> bool:
        """The user has said who can be infected, or the immune rejoin them."""
        immune, waning = (self.steady.used.get(name) for name in ("immune", "waning"))
        return bool((immune and immune.source == "user") or (waning and waning.prior.median))

    @cached_property
    def weekday(self) -> Floats:
        """A multiplier of reports for each day."""
        seen, daily = self.steady.seen, np.full(self.steady.series.total_days, np.nan)
        single = seen.stop - seen.start == 1
        daily[seen.start[single]] = (seen.count / seen.completeness)[single]
        return weekday_multipliers(daily)

    @cached_property
    def reports(self) -> Reports:
        plain, sums = super().reports, np.append(0, self.weekday.cumsum())
        usual = (sums[plain.stop] - sums[plain.start]) / (plain.stop - plain.start)
        return plain._replace(share=plain.share * usual)

    def parameters(self, scores: Floats) -> dict[str, Floats]:
        values = super().parameters(scores[: len(self.steady.free)])
        at_risk = share_at_risk(scores[-1] * (not self.all_at_risk))
        susceptible = at_risk * (1 - values.get("immune", 0.0))
        people = self.population * susceptible
        first_rt = values["r0"] * (1 - values.get("immune", 0.0))
        values |= contacts_from(scores[len(self.steady.free) : -1], self.reports.stop[-1], first_rt)
        return values | {
            "beta": values["beta"] / at_risk,
            "beta_at_risk": values["beta"],
            "immune": 1 - susceptible,
            "initial_infected": np.minimum(values["initial_infected"], people),
            "people_at_risk": self.population * at_risk,
        }

    def coming_contacts(
        self, rng: np.random.Generator, parameters: Mapping[str, Floats], rt: Floats, days: int
    ) -> Floats:
        """The next change is as large as the draw's past ones, so steady contacts stay steady."""
        days += CHANGING_DAYS
        size = np.hypot(*np.log([parameters[name] for name in CHANGES])).clip(max=MOST_CHANGE)
        change = size * (rng.standard_normal(len(rt)) - TURNING * np.sign(rt - 1))
        day = rng.exponential(DAYS_TO_NEXT_CHANGE, (len(rt), 1))
        levels = np.where(np.arange(days) + 1 > day, np.exp(change)[:, None], 1.0)
        levels[:, :-1] *= daily_noise(rng, parameters["contact_noise"], days - 1)
        return levels

    def part(
        self, rng: np.random.Generator, parameters: Mapping[str, Floats], run: AgentRun
    ) -> Part:
        part = super().part(rng, parameters, run)
        pattern = np.tile(self.weekday[-7:], (len(part), 1)) if self.weekday.std() else None
        # What-ifs start from the contacts that the counts show, which nobody then changes.
        last = contact_levels(parameters, np.array([np.inf])) * parameters["beta"][:, None]
        return replace(part, weekday=pattern, unaided_transmission=last)

    def published(self, part: Part, first_day: int) -> Part:
        """With beta that of the people at risk, and the changes on the whole series' clock."""
        values, shift = dict(part.parameters), first_day - self.steady.delay_days
        values["beta"] = values.pop("beta_at_risk")
        values |= {f"{name}_day": values[f"{name}_day"] + shift for name in CHANGES}
        return replace(part, parameters=values)

"""What can be done about an outbreak in one place."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.given import as_day
from epiwhatif.core.series import When
from epiwhatif.core.words import day_text, percent_words, plural
from epiwhatif.epidemic.closed import Enclosure, Records
from epiwhatif.outlook.described import Described, Setting
from epiwhatif.priors.vaccines import usual_vaccine

MOST_PEOPLE = 10_000


class Timing(NamedTuple):
    """The schedule that a control changes, and its days counted from the control's start."""

    schedule: Records
    elapsed: Floats
    place: Enclosure


@dataclass(frozen=True, kw_only=True)
class Control(Described, ABC):
    """It begins on the morning of `start`."""

    kind: ClassVar[str]
    title: ClassVar[str]

    start: When

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("start", as_day(self.start))

    def against(self, pathogen: str) -> Self:
        """With the pathogen's usual values for those that were left out."""
        return self

    @abstractmethod
    def apply(self, timing: Timing) -> None: ...

    @abstractmethod
    def action(self) -> str: ...

    def sentence(self, pathogen: str) -> str:
        return f"From {day_text(self.start)}, {self.against(pathogen).action()}."

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, **super().to_dict()}


@dataclass(frozen=True, kw_only=True)
class IsolateCases(Control):
    """A share of cases stay away from others, from `wait_days` after they fall ill.

    Parameters
    ----------
    compliance
        The share of cases who isolate.
    wait_days
        From falling ill to isolation.
    """

    kind = "isolate-cases"
    title = "Isolate cases"

    compliance: Annotated[float, Setting("Cases who isolate", "share", 1)] = 0.9
    wait_days: Annotated[float, Setting("Days from falling ill to isolation", "days", 60)] = 1

    def apply(self, timing: Timing) -> None:
        timing.schedule["isolated"][timing.elapsed >= 0] = self.compliance
        timing.schedule["isolation_wait"][timing.elapsed >= 0] = self.wait_days

    def action(self) -> str:
        when = f"{plural(self.wait_days, 'day')} after" if self.wait_days else "as soon as"
        return f"{percent_words(self.compliance)} of cases isolate {when} they fall ill"


@dataclass(frozen=True, kw_only=True)
class Quarantine(Control):
    """The unvaccinated, or `everyone`, stay away until `days` after the last case among the rest.

    Whoever gets a catch-up dose counts as vaccinated once it has had time to work.

    Parameters
    ----------
    compliance
        The share of them who stay away.
    """

    kind = "quarantine"
    title = "Quarantine or exclude the unvaccinated"

    days: Annotated[float, Setting("Days after the last case", "days", 120, least=1)] = 21
    compliance: Annotated[float, Setting("Those who stay away", "share", 1)] = 0.9
    everyone: Annotated[bool, "The vaccinated too"] = False

    def apply(self, timing: Timing) -> None:
        timing.schedule["quarantined"][timing.elapsed >= 0] = self.compliance
        vaccinated = self.compliance * self.everyone
        timing.schedule["quarantined_vaccinated"][timing.elapsed >= 0] = vaccinated
        timing.schedule["quarantine_days"][timing.elapsed >= 0] = self.days

    def action(self) -> str:
        return (
            f"{percent_words(self.compliance)} of {_whom(self.everyone)} stay away until "
            f"{plural(self.days, 'day')} after the last case among those present"
        )


@dataclass(frozen=True, kw_only=True)
class CatchUp(Control):
    """Doses for the unvaccinated only, given over `over_days`. They do not help the infected.

    Parameters
    ----------
    efficacy, delay_days
        The share whom a dose protects, and after how long. By default, the pathogen's vaccine's.
    """

    kind = "catch-up"
    title = "Give catch-up doses"

    doses: Annotated[float, Setting("Doses", "number", MOST_PEOPLE, suggested=50)]
    over_days: Annotated[float, Setting("Days to give them", "days", 365, least=1)] = 1
    efficacy: Annotated[float | None, Setting("Protected by a dose", "share", 1)] = None
    delay_days: Annotated[float | None, Setting("Days from dose to protection", "days", 60)] = None

    def against(self, pathogen: str) -> Self:
        usual = usual_vaccine(pathogen)
        return replace(
            self,
            efficacy=usual.one_dose if self.efficacy is None else self.efficacy,
            delay_days=usual.delay_days if self.delay_days is None else self.delay_days,
        )

    def apply(self, timing: Timing) -> None:
        since = timing.elapsed - (self.delay_days or 0)
        given = self.doses * np.clip((since + 1) / self.over_days, 0, 1)
        timing.schedule["dosed"] += given / max(timing.place.unvaccinated, 1)
        timing.schedule["dose_efficacy"][since > -1] = self.efficacy

    def action(self) -> str:
        return (
            f"up to {self.doses:,.0f} of the unvaccinated get a dose within "
            f"{plural(self.over_days, 'day')}, which protects {percent_words(self.efficacy or 0)} "
            f"after {plural(self.delay_days or 0, 'day')}"
        )


@dataclass(frozen=True, kw_only=True)
class Prophylaxis(Control):
    """Antivirals or immune globulin, for the unvaccinated or `everyone`.

    It also stops infections of the `within_days` before, in people not yet infectious.

    Parameters
    ----------
    uptake, efficacy
        The share who take it, and the share of those whom it protects.
    lasting_days
        How long it protects.
    """

    kind = "prophylaxis"
    title = "Give prophylaxis"

    uptake: Annotated[float, Setting("Those who take it", "share", 1)] = 0.8
    efficacy: Annotated[float, Setting("Protected by it", "share", 1)] = 0.7
    lasting_days: Annotated[float, Setting("Days that it protects", "days", 365, least=1)] = 14
    within_days: Annotated[float, Setting("Works this many days after exposure", "days", 21)] = 3
    everyone: Annotated[bool, "The vaccinated too"] = False

    def apply(self, timing: Timing) -> None:
        back = min(self.within_days, timing.place.incubation_days - timing.place.lead_days)
        covered = (timing.elapsed >= -back) & (timing.elapsed < self.lasting_days)
        for name in ("treated", "treated_vaccinated")[: 1 + self.everyone]:
            protected = covered * self.uptake * self.efficacy
            timing.schedule[name] = np.maximum(timing.schedule[name], protected)

    def action(self) -> str:
        return (
            f"{percent_words(self.uptake)} of {_whom(self.everyone)} take prophylaxis, which "
            f"protects {percent_words(self.efficacy)} for {plural(self.lasting_days, 'day')}"
        )


@dataclass(frozen=True, kw_only=True)
class ReduceContact(Control):
    """Masks, hygiene, ventilation or keeping groups apart.

    Parameters
    ----------
    by
        The share by which transmission falls, such as 0.3.
    """

    kind = "reduce-contact"
    title = "Cut contact, as with masks or hygiene"

    by: Annotated[float, Setting("Cut", "share", 1)] = 0.3

    def apply(self, timing: Timing) -> None:
        timing.schedule["contact"][timing.elapsed >= 0] *= 1 - self.by

    def action(self) -> str:
        return f"transmission is cut by {percent_words(self.by)}"


CONTROLS: dict[str, type[Control]] = {
    kind.kind: kind for kind in (IsolateCases, Quarantine, CatchUp, Prophylaxis, ReduceContact)
}


def checked_controls(given: Any) -> tuple[Control, ...]:
    """From controls, or from what their `to_dict` gives."""
    if not isinstance(given, list | tuple) or len(given) > 20:
        raise InputError("List up to 20 measures, in square brackets.")
    return tuple(map(_control, given))


def _control(given: Any) -> Control:
    if isinstance(given, Control):
        return given
    kind = given.get("kind") if isinstance(given, Mapping) else None
    if not (isinstance(kind, str) and kind in CONTROLS):
        raise InputError(f"A measure in a closed setting is one of {', '.join(CONTROLS)}.")
    return CONTROLS[kind].from_dict({key: value for key, value in given.items() if key != "kind"})


def _whom(everyone: bool) -> str:
    return "everybody" if everyone else "the unvaccinated"

"""Named scenarios with their assumptions, and the small file that holds them."""

import json
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from epiwhatif.core.errors import InputError
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.writing import write_file
from epiwhatif.outlook.assumed import Outbreak
from epiwhatif.outlook.care import Hospital
from epiwhatif.outlook.closed.setting import ClosedSetting
from epiwhatif.outlook.described import Described, Setting
from epiwhatif.outlook.groups.groups import Groups
from epiwhatif.outlook.measures import Measure, measure_from_dict
from epiwhatif.outlook.replay.forward import checked_measures

NO_CHANGE, FORECAST, REPORTED = "No change", "Forecast", "Reported"
MAX_SCENARIOS = 6
MAX_NAME_LENGTH = 60
MAX_FILE_BYTES = 1_000_000
FORMAT, FORMAT_VERSION = "epiwhatif_scenarios", 1
_PARTS: dict[str, type[Described]] = {
    "hospital": Hospital,
    "outbreak": Outbreak,
    "groups": Groups,
    "closed": ClosedSetting,
}


@dataclass(frozen=True, kw_only=True)
class Scenario(Described):
    """Measures that are tried together.

    Parameters
    ----------
    name
        As the chart and the table show it.
    measures
        If none of them was taken, they come on top of those that the plan says were.
    counterfactual
        Replay the past with these measures, on their own dates, in place of those that were taken.
    """

    name: str
    measures: tuple[Measure, ...] = ()
    counterfactual: Annotated[bool, "Replay the past with it, in place of what was taken"] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        name = " ".join(self.name.split()) if isinstance(self.name, str) else ""
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise InputError(f"Give each scenario a name of 1 to {MAX_NAME_LENGTH} characters.")
        if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise InputError(f"The name {name!r} holds a control character. Type it again.")
        if name in (NO_CHANGE, FORECAST, REPORTED):
            raise InputError(f"The chart already has a line called {name}. Choose another name.")
        self._set("name", name)
        self._set("measures", checked_measures(self.measures))

    @classmethod
    def from_dict(cls, values: Any) -> Self:
        known = cls.known_keys(values)
        try:
            known["measures"] = [measure_from_dict(item) for item in _listed(known, "measures")]
        except InputError as error:
            raise InputError(f"In the scenario {known['name']!r}: {error}") from error
        return cls(**known)


@dataclass(frozen=True, kw_only=True)
class Plan(Described):
    """Everything besides the fit that a comparison depends on. `save` writes it as a file.

    Parameters
    ----------
    scenarios
        Each is compared with "no change".
    days
        How far past the data to look.
    threshold
        A count in one period, whose chance of being passed is wanted.
    hospital
        For beds, intensive care and deaths.
    outbreak
        What to start from when there is no data.
    size_threshold
        A total count. A small outbreak gets the chance of ending with no more.
    groups
        Who mixes with whom. Defaults stand in where a measure or the counts call for groups.
    closed
        A school, care home, shelter or ship, for `compare_closed`.
    """

    scenarios: tuple[Scenario, ...] = ()
    days: Annotated[float, Setting("Days ahead", "days", 730, least=7)] = 180
    threshold: Annotated[float | None, Setting("Alert threshold", "number", 1e10)] = None
    hospital: Hospital | None = None
    outbreak: Outbreak | None = None
    size_threshold: Annotated[float | None, Setting("Outbreak size", "number", 1e10)] = None
    groups: Groups | None = None
    closed: ClosedSetting | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("days", int(self.days))
        self._set("scenarios", tuple(self.scenarios))
        if not all(isinstance(scenario, Scenario) for scenario in self.scenarios):
            raise InputError("Write each scenario as Scenario(name=..., measures=[...]).")
        for name, kind in _PARTS.items():
            if not isinstance(getattr(self, name), kind | None):
                raise InputError(f"Give {name} as {kind.__name__}(...).")
        names = [scenario.name for scenario in self.scenarios]
        if len(names) > MAX_SCENARIOS:
            raise InputError(f"Up to {MAX_SCENARIOS} scenarios can be compared, got {len(names)}.")
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"Two scenarios are called {name}. Rename one.")

    @classmethod
    def from_dict(cls, values: Any) -> Self:
        known = cls.known_keys(values)
        known["scenarios"] = [Scenario.from_dict(item) for item in _listed(known, "scenarios")]
        for name, kind in _PARTS.items():
            if known.get(name) is not None:
                known[name] = kind.from_dict(known[name])
        return cls(**known)

    def groups_on(self, series: CaseSeries | None) -> Groups | None:
        """The plan's own, or the default ones if a measure is aimed or the counts have ages."""
        is_aimed = any(m.is_aimed for scenario in self.scenarios for m in scenario.measures)
        has_ages = series is not None and series.by_age is not None
        return self.groups or (Groups() if is_aimed or has_ages else None)

    def to_json(self) -> str:
        return json.dumps({FORMAT: FORMAT_VERSION, **self.to_dict()}, indent=2) + "\n"

    def save(self, path: str | Path) -> None:
        write_file(path, self.to_json())


def read_plan(source: str | Path | bytes) -> Plan:
    """Read a file that `Plan.save` or the What if page wrote.

    Parameters
    ----------
    source
        Its path or its content.

    Returns
    -------
    Plan
        With the same scenarios and figures.
    """
    if not isinstance(source, bytes):
        try:
            with Path(source).open("rb") as file:
                source = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read {source!s}: {error.strerror}.") from error
    if len(source) > MAX_FILE_BYTES:
        raise InputError("This is not a file of scenarios: it is larger than 1 MB.")
    try:
        values = json.loads(source, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"This is not a file of scenarios in JSON. Line {error.lineno}: {error.msg}."
        ) from error
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError("This is not a file of scenarios in JSON, saved as UTF-8.") from error
    if isinstance(values, dict) and str(values.pop(FORMAT, FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise InputError("This file of scenarios is from a newer version. Upgrade epiwhatif.")
    return Plan.from_dict(values)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise InputError(f"The setting {key!r} is given twice in one place. Delete one.")
        values[key] = value
    return values


def _listed(values: dict[str, Any], name: str) -> list[Any]:
    items = values.get(name, [])
    if not isinstance(items, list):
        raise InputError(f"{name} must be a list, in square brackets.")
    return items

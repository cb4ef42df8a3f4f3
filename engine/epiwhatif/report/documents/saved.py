"""A scenario as it is saved and shared: results, never a recipe for making them again."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from epiwhatif.api.whatif.admissions import as_planned
from epiwhatif.core.errors import InputError
from epiwhatif.core.outlook import Outlook
from epiwhatif.core.version import __version__
from epiwhatif.outlook.assumed import ASSUMED
from epiwhatif.outlook.forecast import forecast
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.outlook.replay.forward import checked_measures
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.report.headline import Headline, headline, rt_sentence

MAX_TITLE_LENGTH = 200


@dataclass(frozen=True, kw_only=True, eq=False)
class SavedScenario:
    """A forecast with its what-ifs, exactly as they were shown.

    Attributes
    ----------
    outlook
        The forecast. Its fit holds the counts, the settings and the draws.
    whatifs
        The comparison, if there was one.
    made, version
        When it was made, and by which version of epiwhatif.
    """

    title: str
    outlook: Outlook
    whatifs: Comparison | None = None
    headline: Headline | None = None
    """The words that the analyst saw. A what-if without data has none."""
    rt_sentence: str = ""
    source: str = ""
    """The name of the file of counts."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of `read_cases` that the file needed, for next week's."""
    made: dt.datetime = field(default_factory=lambda: dt.datetime.now(dt.UTC))
    version: str = __version__

    @property
    def shows_forecast(self) -> bool:
        return self.headline is not None or self.whatifs is None

    @property
    def plan(self) -> Plan | None:
        """The what-ifs to start a copy from."""
        if self.whatifs is not None:
            return self.whatifs.plan
        measures = checked_measures(self.outlook.interventions)  # type: ignore[arg-type]
        return Plan(scenarios=(Scenario(name="As saved", measures=measures),)) if measures else None

    @property
    def provenance(self) -> str:
        return (
            f"Made on {self.made.day} {self.made:%B %Y at %H:%M} UTC with epiwhatif {self.version}."
        )


def as_scenario(
    outlook: Outlook | SavedScenario, title: str | None = None, whatifs: Comparison | None = None
) -> SavedScenario:
    if (
        isinstance(outlook, Outlook)
        and isinstance(whatifs, Comparison)
        and _is_refit(whatifs, outlook)
    ):
        outlook = forecast(whatifs.fit, outlook.horizon, outlook.interventions)  # type: ignore[arg-type]
    if isinstance(outlook, SavedScenario):
        scenario = outlook
    elif not isinstance(outlook, Outlook):
        raise InputError("A scenario is made from an Outlook: pass your fit to forecast first.")
    elif outlook.fit.settings.estimator == ASSUMED:
        scenario = SavedScenario(title="What if", outlook=outlook)
    else:
        scenario = SavedScenario(
            title=outlook.fit.series.name[:MAX_TITLE_LENGTH],
            outlook=outlook,
            headline=headline(outlook),
            rt_sentence=rt_sentence(outlook.fit),
        )
    if whatifs is not None:
        if not (isinstance(whatifs, Comparison) and whatifs.fit is scenario.outlook.fit):
            raise InputError("The what-ifs must be a comparison made from the outlook's own fit.")
        scenario = replace(scenario, whatifs=whatifs)
    return replace(
        scenario, title=_one_line(title or "") or _one_line(scenario.title) or "Forecast"
    )


def _is_refit(whatifs: Comparison, outlook: Outlook) -> bool:
    """The plan had the outlook's counts fitted again, as admissions. One document has one fit."""
    series = as_planned(outlook.fit.series, whatifs.plan)
    return (
        series is not outlook.fit.series
        and series.digest == whatifs.fit.series.digest
        and outlook.fit.settings == whatifs.fit.settings
    )


def _one_line(title: object) -> str:
    line = "".join(
        c for c in " ".join(str(title).split()) if c >= " " and not "\ud800" <= c <= "\udfff"
    )
    if len(line) > MAX_TITLE_LENGTH:
        raise InputError(
            f"A title has up to {MAX_TITLE_LENGTH} characters, and this has {len(line):,}."
        )
    return line

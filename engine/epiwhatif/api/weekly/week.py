"""One week of a report: every section forecast, added up, and set beside the weeks before."""

import datetime as dt
from dataclasses import dataclass, field, replace
from functools import partial

from epiwhatif.api.fitting.batches import Progress
from epiwhatif.api.hub.hubverse import MOST_WEEKS_LATE, WEEK
from epiwhatif.api.places.batch import Batch, padded, run_places
from epiwhatif.api.places.forecasts import PlaceForecasts
from epiwhatif.api.weekly.beds import BedNeed, bed_need, counts_for_beds
from epiwhatif.api.weekly.record import WEEKS_KEPT
from epiwhatif.api.weekly.report import Report
from epiwhatif.api.weekly.section import Section
from epiwhatif.api.weekly.summary import SectionWeek, details_of, summarise
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice
from epiwhatif.core.version import __version__
from epiwhatif.core.words import day_text
from epiwhatif.scoring.origins import periods_a_week


@dataclass(frozen=True, kw_only=True, eq=False)
class ReportWeek:
    """Results, never a recipe for making them again."""

    title: str
    day: dt.date
    """The last day of the newest counts."""
    sections: tuple[SectionWeek, ...]
    beds: BedNeed | None = None
    notices: tuple[Notice, ...] = ()
    """Files that were missing, changed or not used."""
    link: str = ""
    """Once it is stored, the id of this week's own link."""
    made: dt.datetime = field(default_factory=lambda: dt.datetime.now(dt.UTC))
    version: str = __version__

    def __getitem__(self, name: str) -> SectionWeek:
        return {section.name: section for section in self.sections}[name]


def make_week(report: Report, progress: Progress | None = None) -> tuple[Report, ReportWeek]:
    """The report with this week's forecasts on record, and the week."""
    day, notices, bedded = report.day, list(report.notices), counts_for_beds(report.sections)
    sections, weeks, counted = [], [], []
    for section in report.sections:
        stay = section.stay_days if section in bedded else None
        earlier = tuple(past for past in section.forecasts if past.day < day)
        try:
            result = _forecast(report, section, day, stay, progress)
        except InputError as error:
            text = f"{section.name} is left out. {error}"
            notices.append(Notice(text, "section_failed", "warning", {"section": section.name}))
            sections.append(section)
            continue
        week, made = summarise(section, result, day, earlier)
        if (day - week.last_day).days >= (28 if week.period == "month" else 7):
            notices.append(_stale(week))
        sections.append(replace(section, forecasts=(*earlier, made)[-WEEKS_KEPT:]))
        weeks.append(week)
        counted += [(section, result)] * bool(stay)
    if not weeks:
        raise InputError(notices[-1])
    return replace(report, sections=tuple(sections)), ReportWeek(
        title=report.title,
        day=day,
        sections=tuple(weeks),
        beds=bed_need(counted, day, report.beds),
        notices=tuple(notices),
    )


def _stale(week: SectionWeek) -> Notice:
    text = (
        f"{week.name} has no new counts. Its forecast rests on those to {day_text(week.last_day)}, "
        f"from {week.source}."
    )
    return Notice(text, "section_stale", "warning", {"section": week.name})


def _forecast(
    report: Report,
    section: Section,
    day: dt.date,
    stay_days: float | None,
    progress: Progress | None,
) -> PlaceForecasts:
    """A section whose file is late is forecast for the same weeks as the rest."""
    last = section.last_day.date()
    if day - last > MOST_WEEKS_LATE * WEEK:
        raise InputError(f"Its counts stop on {day_text(last)}, long before the others'.")
    places = {
        label: padded(series, (day - last).days)
        if series.day_of(last) < series.total_days
        else series
        for label, series in section.places.items()
    }
    horizon = report.weeks_ahead * periods_a_week(section.first)
    return run_places(
        places,
        list(section.known),
        Batch(settings=section.analysis.settings, horizon=horizon, pooling=report.pooling),
        also=report.other_signals(section),
        describe=partial(details_of, stay_days=stay_days, day=day),
        progress=progress,
    )

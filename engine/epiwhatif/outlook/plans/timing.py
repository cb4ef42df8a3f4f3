"""What to tell of a measure that does not start within the coming days."""

from collections.abc import Iterator, Sequence

from epiwhatif.core.fit import Fit
from epiwhatif.core.notice import Notice
from epiwhatif.core.words import day_text, plural
from epiwhatif.outlook.assumed import ASSUMED
from epiwhatif.outlook.days import days_between, later
from epiwhatif.outlook.measures import Measure
from epiwhatif.outlook.measures.levers import MULTIPLIERS, Levers
from epiwhatif.outlook.plans.worlds import days_overtaken, shifted, was_taken
from epiwhatif.outlook.replay.forward import levers_of
from epiwhatif.outlook.replay.history import first_day, history

_A_YEAR_ON = 366


def moved_notice(days: int) -> Notice:
    return Notice(
        f"The data has passed the start of this proposal, so it is shown {plural(days, 'day')} "
        "later. If it really happened, mark it as taken.",
        "proposal moved",
        "guess",
        {"days": days},
    )


def timing_notices(fit: Fit, measures: Sequence[Measure], days: int) -> Iterator[Notice]:
    """Of what a comparison cannot show in full."""
    first = fit.series.day_after
    starts = [days_between(first, measure.start) for measure in measures]
    if max(starts, default=0) >= days:
        words = "A measure starts after the last day shown, so it changes nothing here."
        yield Notice(words, "starts too late", "warning")
    if min(starts, default=0) < (reach := first_day(fit, measures)):
        yield Notice(
            f"The fit reaches back to {day_text(later(first, reach))}, so what a measure did "
            "before then is not counted.",
            "starts too early",
            "warning",
        )
    steady = fit.settings.estimator != ASSUMED and not fit.settings.changes
    if steady and min(starts, default=0) < 0 and all(p.forecast_days is None for p in fit.parts):
        yield Notice(
            "This fit holds transmission steady, so it needs the start of a taken measure among "
            "its days of change.",
            "steady fit",
            "warning",
        )


def forecast_notices(fit: Fit, measures: Sequence[Measure], days: int) -> Iterator[Notice]:
    """A forecast shows only the world with its measures, so it says what they add."""
    first = fit.series.day_after
    if moved := days_overtaken(measures, first):
        yield moved_notice(moved)
    for measure in measures:
        start = days_between(first, measure.start)
        if start >= days:
            yield from timing_notices(fit, [measure], days)
        elif start < 0 and was_taken(measure, first) and not _is_null(fit, measure, start):
            yield _what_it_adds(fit, measure, days)


def _what_it_adds(fit: Fit, measure: Measure, days: int) -> Notice:
    predates = fit.series.day_of(measure.start) < 0
    if not _changes_nothing(history(fit, days, [measure], [measure]).levers):
        return Notice(
            "A measure began before the data ends. The fit holds what the counts show of it, so "
            "only what is still to come, such as its lifting, is added.",
            "partly in the counts",
        )
    held = (
        "before the outbreak's start, so it is taken to be in R0"
        if fit.settings.estimator == ASSUMED
        else f"before the data {'begins' if predates else 'ends'}, so its effect is in the counts"
    )
    # Older than all the data, with no end and nothing to come: most likely a mistyped date.
    misdated = predates and measure.end is None
    misdated = misdated and _changes_nothing(history(fit, _A_YEAR_ON, [measure], [measure]).levers)
    return Notice(
        f"A measure began on {day_text(measure.start)}, {held} already and it changes nothing "
        f"here. To try a new measure, start it on {day_text(fit.series.day_after)} or later.",
        "misdated" if misdated else "in the counts",
    )


def _is_null(fit: Fit, measure: Measure, start: int) -> bool:
    """It would do nothing whenever it started."""
    return _changes_nothing(levers_of(fit, _A_YEAR_ON, [shifted(measure, -start)]))


def _changes_nothing(levers: Levers) -> bool:
    return all(abs(getattr(levers, name) - 1).max() < 1e-9 for name in MULTIPLIERS)

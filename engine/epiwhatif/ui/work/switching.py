"""Going from one analysis to another. The one that is left stays in the store."""

from collections.abc import Iterator
from contextlib import suppress

from epiwhatif.api.work.analysis import Analysis
from epiwhatif.core.errors import InputError
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.store.work.analyses import StoredAnalysis, list_analyses, load_analysis
from epiwhatif.store.work.merging import same
from epiwhatif.ui.work.workspace import Workspace

MOST_SEARCHED = 200


def open_by_id(work: Workspace, analysis_id: str) -> None:
    """An id that the visitor has not stored is that of an analysis that is still blank."""
    work.open(load_analysis(work.visitor, analysis_id) or StoredAnalysis(id=analysis_id))


def open_latest(work: Workspace) -> None:
    latest = next((each.id for each in list_analyses(work.visitor) if not each.deleted), None)
    open_by_id(work, latest or StoredAnalysis().id)


def recent_records(work: Workspace) -> Iterator[StoredAnalysis]:
    """The open analysis, and then the others from the latest changed."""
    work.synchronise()
    if not work.record.deleted:
        yield work.record
    with suppress(InputError):  # The sidebar already says when the store is down.
        for each in list_analyses(work.visitor)[:MOST_SEARCHED]:
            is_other = not each.deleted and each.id != work.record.id
            if is_other and (record := load_analysis(work.visitor, each.id)):
                yield record


def switch_to(work: Workspace, series: CaseSeries, source: str, settings: FitSettings) -> None:
    continue_or_start(work, Analysis(source=source, series=series, settings=settings))


def continue_or_start(work: Workspace, new: Analysis) -> None:
    """Go to the analysis that its counts continue, as it was left, or else to `new`."""
    assert new.series is not None
    for record in recent_records(work):
        if record.analysis.match(new.series) == "continues":
            work.open(record)
            return work.become(work.analysis.with_next_week(new.series))
    return work.start(new)


def start_once(work: Workspace, analysis: Analysis) -> None:
    """Asked twice, it makes no second copy while the first is unchanged."""
    twin = next((each for each in recent_records(work) if same(each.analysis, analysis)), None)
    work.start(analysis) if twin is None else work.open(twin)

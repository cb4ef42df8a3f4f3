"""A new file is next week's data of an analysis, or a new analysis. Its name never decides."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from epiwhatif.api.work.analysis import Analysis
from epiwhatif.api.work.other_signals import with_signals_from
from epiwhatif.api.work.updates import obstacle
from epiwhatif.cases.choices import ALLOWED, Choices, Question
from epiwhatif.cases.reading import Reading
from epiwhatif.core.errors import InputError
from epiwhatif.core.series import CaseSeries
from epiwhatif.store.work.analyses import StoredAnalysis, delete_analysis, load_analysis
from epiwhatif.store.work.merging import same
from epiwhatif.ui.data.reading import Upload, ask_about
from epiwhatif.ui.shell.navigation import link_to
from epiwhatif.ui.widgets.text import escape
from epiwhatif.ui.work.switching import recent_records
from epiwhatif.ui.work.workspace import Workspace

TITLE, STARTED_AFRESH = "share.title", "files.afresh"
_HELD = "upload"
_MOST_READINGS = 8
"""How many analyses' ways of reading are tried on one file."""


@dataclass(kw_only=True, eq=False)
class _Held:
    """The open analysis' file, while it is in memory."""

    upload: Upload
    analysis_id: str
    before: Analysis | None = None
    """The analysis as it was, if this file is its next week."""
    candidate: StoredAnalysis | None = None
    """Otherwise, the analysis that the visitor may yet say it belongs to."""
    is_likely: bool = False
    remark: str = ""
    read: CaseSeries | None = None
    digest: str | None = None
    """That of the analysis' series, as this file left it."""


def take_file(work: Workspace, data: bytes, name: str) -> None:
    upload, candidate = Upload.of(data, name), None
    is_asked_new = work.series is None and work.recall(STARTED_AFRESH)
    readings: dict[str, list[tuple[Choices, CaseSeries]]] = {}
    for record in recent_records(work):
        analysis, choices = record.analysis, record.analysis.next_reading
        if analysis.series and repr(choices) not in readings and len(readings) < _MOST_READINGS:
            readings[repr(choices)] = _readings(upload, choices)
        for way, series in readings.get(repr(choices), ()):
            if (verdict := analysis.match(series)) == "continues" and not is_asked_new:
                return _update(work, record, upload, _read(upload, way) or series)
            candidate = candidate or (None if verdict == "other" else record)
        if not is_asked_new and _update_signals(work, record, upload):
            return None
    return _start(work, upload, candidate or work.record, is_likely=candidate is not None)


def current_upload(work: Workspace) -> Upload | None:
    held = _held(work)
    return None if held is None else held.upload


def ask_until_read(work: Workspace, show_answers: bool = True) -> CaseSeries | None:
    """The analysis' series, as its file is now read. None while a question stands in the way."""
    if (held := _held(work)) is None:
        return work.series
    if (series := ask_about(held.upload, show_answers)) is None:
        return None
    if series is not held.read:
        _read_anew(work, held, series)
        if work.record.id != held.analysis_id:
            st.rerun()  # The address must name the analysis that is now open.
    return work.series


def require_settled(work: Workspace) -> None:
    """Ends the page while the file awaits an answer, since other counts would stand for it."""
    if (held := _held(work)) is None:
        return
    if isinstance(outcome := held.upload.outcome, Reading) and outcome.series is held.read:
        return
    st.info(escape(f"{held.upload.name} cannot be used yet, as it is now read."))
    if ask_until_read(work, show_answers=False) is not None:
        st.rerun()
    link_to("data", "Check the data")
    link_to("forecast", "Start another analysis")
    st.stop()


def say_what_became_of_it(work: Workspace) -> None:
    """What the file was taken for, with the way to say otherwise."""
    if (held := _held(work)) is None or (series := held.read) is None:
        return
    if held.remark:
        st.info(escape(held.remark), icon=":material/info:")
    if held.before is not None:
        old, new = (each.plan.hospital for each in (held.before, work.analysis))
        is_cleared = bool(old and new and old.beds_now is not None and new.beds_now is None)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"{escape(held.upload.name)} continues these counts, so the settings and "
                f"what-ifs were kept{', except the beds that were occupied' * is_cleared}.",
                width="content",
            )
            label = "Make it a new analysis instead"
            st.button(label, type="tertiary", on_click=_separate, args=(work, held))
    elif held.candidate and (earlier := held.candidate.analysis).series:
        title = escape(earlier.title)
        if held.is_likely:
            st.info(
                f"This file began a new analysis. It could also be newer data for {title}.",
                icon=":material/help:",
            )
        if held.is_likely or not obstacle(earlier.series, series):
            st.button(
                f"Use this file as newer data for {title}",
                type="secondary" if held.is_likely else "tertiary",
                icon=":material/update:",
                on_click=_attach,
                args=(work, held, held.candidate.id),
            )


def _held(work: Workspace) -> _Held | None:
    """None also if another tab has since given this analysis other counts."""
    held: _Held | None = work.held(_HELD, lambda: None)
    shown = work.record.id, _digest(work)
    return held if held and (held.analysis_id, held.digest) == shown else None


def _digest(work: Workspace) -> str | None:
    return None if (series := work.analysis.series) is None else series.digest


def _hold(work: Workspace, upload: Upload, **facts: Any) -> None:
    digest = _digest(work)
    read = upload.outcome.series if digest and isinstance(upload.outcome, Reading) else None
    held = _Held(upload=upload, analysis_id=work.record.id, read=read, digest=digest, **facts)
    work.hold(_HELD, held)


def _read(upload: Upload, choices: Choices) -> CaseSeries | None:
    if choices != upload.choices:
        upload.choose(choices)
        upload.choices = choices  # Choosing another sheet forgets the rest.
    outcome = upload.read()
    return outcome.series if isinstance(outcome, Reading) else None


def _readings(upload: Upload, choices: Choices) -> list[tuple[Choices, CaseSeries]]:
    """Where this week's file raises a doubt that last week's did not, the counts may settle it."""
    if series := _read(upload, choices):
        return [(choices, series)]
    asked = upload.outcome
    # Counts cannot tell cases from admissions, nor choose among a file's many places.
    if not isinstance(asked, Question) or asked.choice not in ALLOWED.keys() - {"signal"}:
        return []
    ways = [choices.answer(asked, option) for option in asked.options]
    return [(way, series) for way in ways if (series := _read(upload, way))]


def _update_signals(work: Workspace, record: StoredAnalysis, upload: Upload) -> bool:
    """Whether the file was newer data for further signals of that analysis, which is then open."""
    if upload.table is None:
        return False
    analysis, names = with_signals_from(record.analysis, upload.table)
    if names:
        if record.id != work.record.id:
            work.open(record)
        work.edit(also=analysis.also, also_reading=analysis.also_reading)
        st.toast(escape(f"{upload.name} has brought {' and '.join(names)} up to date."))
    return bool(names)


def _start(
    work: Workspace, upload: Upload, candidate: StoredAnalysis | None, is_likely: bool
) -> None:
    _read(upload, Choices())
    work.start(Analysis(source=upload.name))
    _hold(work, upload, candidate=candidate, is_likely=is_likely)


def _update(work: Workspace, record: StoredAnalysis, upload: Upload, series: CaseSeries) -> None:
    work.open(record)
    before = work.analysis
    work.become(before.with_next_week(series, upload.name, upload.choices))
    _update_signals(work, replace(record, analysis=work.analysis), upload)
    _hold(work, upload, before=before)


def _separate(work: Workspace, held: _Held) -> None:
    if (before := held.before) is not None:
        filed = ("name", "series", "source", "reading", "also", "also_reading")
        work.edit(**{name: getattr(before, name) for name in filed})
        old, plan = before.plan.hospital, work.analysis.plan
        if old and plan.hospital == replace(old, beds_now=None, icu_now=None):
            work.edit(plan=replace(plan, hospital=old))
    work.synchronise()
    _start(work, held.upload, work.record, is_likely=False)


def _attach(work: Workspace, held: _Held, analysis_id: str) -> None:
    """It is read as that analysis' files were, or else as it has just been."""
    upload, stray = held.upload, work.record.id
    with suppress(InputError):  # The sidebar says when the store is down.
        record = load_analysis(work.visitor, analysis_id) or StoredAnalysis()
        for choices in (record.analysis.next_reading, upload.choices):
            earlier, series = record.analysis.series, _read(upload, choices)
            if earlier and series and not obstacle(earlier, series):
                work.synchronise()
                delete_analysis(work.visitor, stray)
                return _update(work, record, upload, series)
    return None


def _read_anew(work: Workspace, held: _Held, series: CaseSeries) -> None:
    analysis, upload, before = work.analysis, held.upload, held.before
    old, new = analysis.reading, upload.choices
    is_other_part = (old.where, old.count, old.sheet) != (new.where, new.count, new.sheet)
    if analysis.series and is_other_part and analysis.match(series) != "continues":
        return _move(work, held, series)
    if before and before.series and not obstacle(before.series, series):
        is_alike = before.match(series) != "other" or analysis.match(series) != "other"
        series = (is_alike and before.with_next_week(series, reading=new).series) or series
    work.become(analysis.reread(series, new))
    return _hold(work, upload, before=before, candidate=held.candidate, is_likely=held.is_likely)


def _move(work: Workspace, held: _Held, series: CaseSeries) -> None:
    """To another region or column. What was given for the old one stays with it."""
    left, upload = work.analysis, held.upload
    # Another tab may go on showing the old one, from the same file.
    held.upload = replace(upload, choices=left.reading, outcome=None, table=None, groups=None)
    for record in recent_records(work):
        if record.analysis.match(series) == "continues":
            return _update(work, record, upload, series)
    moved = left.moved_to(series, upload.choices)
    unmoved = replace(moved, series=left.series, reading=left.reading)
    if same(unmoved, left) and held.before is None and not work.recall(TITLE):
        work.become(moved)
        return _hold(work, upload)
    is_namesake = moved.title == left.title
    work.start(replace(moved, name=f"{moved.title}, {series.name}") if is_namesake else moved)
    remark = (
        f"This is a new analysis, and {left.title} is kept as it was. The measures were "
        "copied, but not what holds for one place, virus or signal alone, such as beds."
    )
    return _hold(work, upload, remark=remark)

"""A report's week as a page for the director, and as a workbook."""

import datetime as dt
import os
import re
from pathlib import Path

import pandas as pd

from epiwhatif.api.weekly.week import ReportWeek
from epiwhatif.core.errors import InputError
from epiwhatif.core.words import day_text, significant
from epiwhatif.core.writing import write_file
from epiwhatif.report.documents.first_page import RANGES
from epiwhatif.report.documents.sheets import XLSX, Sheet, to_xlsx
from epiwhatif.report.markup import render
from epiwhatif.report.weekly import tables, words

PLACES_PRINTED = 55
_FOR_READERS = ("section_stale", "section_failed")


def heading(week: ReportWeek) -> str:
    return f"{week.title}, to {day_text(week.day)}"


def provenance(week: ReportWeek) -> str:
    sources = ", ".join(dict.fromkeys(section.source for section in week.sections))
    return f"From {sources}. Made on {day_text(week.made)} with epiwhatif {week.version}."


def report_html(week: ReportWeek) -> bytes:
    """One file that needs nothing else. Its first page stands alone."""
    from epiwhatif.report.weekly.charts import LEGEND, overview_charts

    return (
        render(
            "report.html",
            week=week,
            title=heading(week),
            provenance=provenance(week),
            gaps=[notice for notice in week.notices if notice.code in _FOR_READERS],
            words=words,
            tables=tables,
            charts=overview_charts(week),
            legend=LEGEND,
            ranges=RANGES,
            cells=_cells,
            most=PLACES_PRINTED,
        )
    ).encode()


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    def text(value: object, name: str, is_whole: bool) -> str:
        if not isinstance(value, float):
            return day_text(value) if isinstance(value, dt.date) else str(value)
        if name in tables.PERCENTAGES:
            return f"{value:.0%}"
        return f"{value:,.0f}" if is_whole else significant(value, 3)

    def column(values: pd.Series) -> pd.Series:
        is_whole = values.dtype == float and not (values.dropna() % 1).any()
        return values.map(lambda v: text(v, str(values.name), is_whole), "ignore").fillna("")

    return table.head(PLACES_PRINTED).apply(column)


def report_xlsx(week: ReportWeek) -> bytes:
    summary = {"About": [provenance(week), RANGES, *week.notices]}
    sheets = []
    if need := week.beds:
        summary["Beds"] = [*words.bed_lines(need), basis := words.bed_basis(need)]
        sheets.append(Sheet("Beds", "Beds needed, all together", basis, tables.bed_table(need)))
        if len(need.by_place):
            by_place = tables.beds_by_place(need)
            sheets.append(Sheet("Beds by place", "Beds needed in each place", basis, by_place))
    for each in week.sections:
        name, note = each.name, f"{tables.counted(each)}."
        summary[f"{name}: where it stands"] = words.standing(each)
        summary[f"{name}: what has changed"] = words.changes(each)
        summary[f"{name}: how the forecasts have done"] = words.track_record(each)
        summary[f"{name}: cautions"] = each.cautions
        sheets += [
            Sheet(name, name, note, tables.place_table(each), percentages=tables.PERCENTAGES),
            Sheet(f"{name[:18]} forecast", f"{name}: forecast", note, tables.forecast_table(each)),
        ]
    return to_xlsx(heading(week), summary, sheets)


FORMS = {
    "html": ("Page for a director", "text/html", report_html),
    "xlsx": ("Workbook", XLSX, report_xlsx),
}
"""By the ending of the file's name: its label, its type and what makes it."""


def form_of(path: str | os.PathLike[str]) -> str:
    if (ending := Path(path).suffix.lower().removeprefix(".")) not in FORMS:
        raise InputError(f"{Path(path).name} must end in .html or .xlsx.")
    return ending


def write_week(week: ReportWeek, path: str | os.PathLike[str]) -> None:
    """Write a week as the director's page if `path` ends in .html, or as a workbook if .xlsx."""
    write_file(path, FORMS[form_of(path)][2](week))


def file_name(week: ReportWeek, ending: str) -> str:
    title = "-".join(re.findall(r"\w+", week.title))[:60] or "report"
    return f"{title}-{week.day}.{ending}"

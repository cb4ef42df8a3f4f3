"""Everything that a scenario can be downloaded as, for the app and the command alike."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from epiwhatif.core.errors import InputError
from epiwhatif.report.documents.csv import to_csv
from epiwhatif.report.documents.exports import to_png, to_svg
from epiwhatif.report.documents.readable import counted_words, readable, shortened
from epiwhatif.report.documents.saved import SavedScenario
from epiwhatif.report.documents.sheets import XLSX
from epiwhatif.scoring.scores import LEVELS
from epiwhatif.store.files import export_scenario


@dataclass(frozen=True)
class Export:
    label: str
    mime: str
    make: Callable[[SavedScenario], bytes]


def _brief(saved: SavedScenario) -> bytes:
    from epiwhatif.report.documents.brief import brief

    return brief(saved).encode()


def _charts(saved: SavedScenario) -> list[Any]:
    """The forecast, and under it the what-ifs."""
    from epiwhatif.report.drawing.printed import printed
    from epiwhatif.report.forecast.forecast_chart import forecast_chart
    from epiwhatif.report.whatif.scenario_chart import scenario_chart

    charts = [printed(forecast_chart(saved.outlook))] if saved.shows_forecast else []
    return charts + ([scenario_chart(saved.whatifs)] if saved.whatifs else [])


def _png(saved: SavedScenario) -> bytes:
    return to_png(*_charts(saved), title=saved.title)


def _svg(saved: SavedScenario) -> bytes:
    return to_svg(*_charts(saved), title=saved.title).encode()


def _quantiles(saved: SavedScenario) -> pd.DataFrame:
    return saved.outlook.quantiles(LEVELS.tolist()).rename(columns=str).reset_index()


def _quantiles_in_words(saved: SavedScenario) -> bytes:
    series, table = saved.outlook.fit.series, saved.outlook.quantiles(LEVELS.tolist())
    table = table.apply(shortened, quantity=series.quantity)
    table = table.rename(columns=lambda level: f"{100 * level:g}% chance of at most")
    return to_csv(readable(table, counted_words(series))).encode("utf-8-sig")


def _workbook(saved: SavedScenario) -> bytes:
    from epiwhatif.report.documents.workbook import workbook

    return workbook(saved)


EXPORTS = {
    "html": Export("Brief for a director", "text/html", _brief),
    "png": Export("Chart as PNG", "image/png", _png),
    "svg": Export("Chart as SVG", "image/svg+xml", _svg),
    "csv": Export("Quantiles as CSV", "text/csv", lambda saved: to_csv(_quantiles(saved)).encode()),
    "xlsx": Export("Workbook", XLSX, _workbook),
    "epiwhatif": Export("Scenario file", "application/octet-stream", export_scenario),
}
"""By the ending of the file's name."""
DOWNLOADS = EXPORTS | {"csv": replace(EXPORTS["csv"], make=_quantiles_in_words)}
"""The app's files are for people, where the command's CSV is for programs."""


def export_for(name: str) -> Export:
    ending = name.rpartition(".")[2].lower()
    if ending not in EXPORTS:
        raise InputError(f"{name} must end in one of {', '.join(f'.{e}' for e in EXPORTS)}.")
    return EXPORTS[ending]


def file_name(saved: SavedScenario, ending: str) -> str:
    """Only letters and digits of the title reach a header or a disk."""
    words = re.findall(r"\w+", saved.title)
    return f"{'-'.join(words)[:60] or 'scenario'}.{ending}"

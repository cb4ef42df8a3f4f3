"""A scenario as a workbook: a summary in words, and then a table a page."""

from collections.abc import Iterator

import pandas as pd

from epiwhatif.core.outlook import BANDS, Outlook
from epiwhatif.core.quantity import Quantity
from epiwhatif.core.words import capitalised, subject
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.report.documents.brief import stated_assumptions, stated_cautions
from epiwhatif.report.documents.first_page import NO_SUBTRACTION
from epiwhatif.report.documents.readable import HEADINGS, counted_words, heading, shortened
from epiwhatif.report.documents.saved import SavedScenario
from epiwhatif.report.documents.sheets import Sheet, to_xlsx
from epiwhatif.report.documents.tables import forecast_table, nowcast_table
from epiwhatif.report.forecast.forecast_chart import rt_table
from epiwhatif.report.whatif.findings import findings
from epiwhatif.report.whatif.outcomes import outcome_words
from epiwhatif.report.whatif.scenario_views import is_chance, scenario_numbers, view_title, views

_RANGES = "A 95% range should hold the outcome 19 times in 20, and a 50% range half of the time."
_ORDER = ("median", "low50", "high50", "low95", "high95")
_WEEKLY = f"Daily figures are given for every seventh day. {_RANGES}"


def workbook(saved: SavedScenario) -> bytes:
    fit, whatifs = saved.outlook.fit, saved.whatifs
    source = saved.source and f"From {saved.source}."
    summary = {
        "About": [counted_words(fit.series) + ".", source, saved.provenance],
        "Findings": [str(saved.headline or ""), *(findings(whatifs) if whatifs else [])],
        "Cautions": stated_cautions(saved),
        "Assumptions": stated_assumptions(saved),
    }
    sheets = [_forecast(saved.outlook), _rt(saved)] if saved.shows_forecast else []
    return to_xlsx(saved.title, summary, [*sheets, *(_whatifs(whatifs) if whatifs else [])])


def _in_words(table: pd.DataFrame, quantity: Quantity | None) -> pd.DataFrame:
    bands = {name: shortened(table[name], quantity) for name in BANDS if name in table}
    return table.assign(**bands).dropna(axis="columns", how="all").rename(columns=heading)


def _forecast(outlook: Outlook) -> Sheet:
    series = outlook.fit.series
    late = nowcast_table(outlook.fit)[["end", *BANDS]].assign(kind="still incomplete")
    past = series.table.merge(late, "left", on="end")
    table = pd.concat([past, forecast_table(outlook)], ignore_index=True)
    columns = ["end", *["days"] * (series.period == "irregular"), "count", *_ORDER, "kind"]
    table = _in_words(table[columns].rename(columns={"kind": "note"}), series.quantity)
    note = f"From the column {series.name}. {_RANGES}"
    return Sheet("Counts and forecast", counted_words(series), note, table, latest_last=True)


def _rt(saved: SavedScenario) -> Sheet:
    fit = saved.outlook.fit
    table = _weekly(rt_table(fit))[["end", *_ORDER, "kind"]].rename(
        columns={"end": "day", "kind": "note"}
    )
    note = f"How many people each infected person infects. Above 1, infections grow. {_RANGES}"
    title = f"Rt, from {subject(fit.series)}"
    return Sheet(
        "Rt", title, note, _in_words(table.round(dict.fromkeys(BANDS, 2)), None), latest_last=True
    )


def _weekly(days: pd.DataFrame) -> pd.DataFrame:
    """Every seventh row, ending with the last."""
    return days.iloc[(len(days) - 1) % 7 :: 7]


def _whatifs(comparison: Comparison) -> Iterator[Sheet]:
    series = comparison.fit.series
    where = f" in {series.place}" * bool(series.place)
    note = f"Brackets hold 95% ranges. {NO_SUBTRACTION}"
    outcomes = outcome_words(comparison).reset_index()
    yield Sheet("What-if outcomes", f"What each option buys{where}", note, outcomes)
    shown = views(comparison)
    for view in (view for view in shown if view != "rt" and not is_chance(view)):
        columns = {
            f"{scenario}: {HEADINGS[band].lower()}": rows.set_index("end")[band]
            for scenario, rows in _curves(comparison, view).groupby("scenario", sort=False)
            for band in rows.columns[2:]
        }
        table = pd.concat(columns, axis=1, sort=True).rename_axis(HEADINGS["end"]).reset_index()
        title = capitalised(view_title(comparison, view)) + where
        yield Sheet(f"What-if {shown[view]}", title, _WEEKLY, table)


def _curves(comparison: Comparison, view: str) -> pd.DataFrame:
    """A row for each scenario and week, rounded."""
    series, numbers = comparison.fit.series, scenario_numbers(comparison, view)
    if series.period == "day" or view in ("beds", "icu"):
        days = numbers[["end"]].drop_duplicates().sort_values("end")
        numbers = numbers[numbers["end"].isin(_weekly(days)["end"])]
    quantity = series.quantity if view == "cases" else Quantity()
    bands = [band for band in ("median", "low95", "high95") if band in numbers]
    return numbers[["scenario", "end"]].assign(
        **{b: shortened(numbers[b], quantity) for b in bands}
    )

"""Next week's counts in a saved scenario: how its forecast did, and the same scenario made anew."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from epiwhatif.api.work.analysis import Analysis, choices_of, keywords_of
from epiwhatif.api.work.updates import match, obstacle
from epiwhatif.cases.choices import Choices
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice
from epiwhatif.core.outlook import band_table
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import (
    amount_text,
    day_text,
    number_format,
    period_name,
    plural,
    reported_text,
)
from epiwhatif.outlook.forecast import forecast
from epiwhatif.outlook.plans.plan import Plan
from epiwhatif.outlook.plans.worlds import brought_forward, still_proposed
from epiwhatif.outlook.results.comparison import compare
from epiwhatif.report.documents.saved import MAX_TITLE_LENGTH, SavedScenario, as_scenario
from epiwhatif.report.documents.tables import forecast_table
from epiwhatif.scoring.origins import Origin, outcomes

if TYPE_CHECKING:
    import altair as alt


def analysis_of(saved: SavedScenario) -> Analysis:
    """The work that a scenario shows, to go on from."""
    fit, plan = saved.outlook.fit, saved.plan or Plan()
    if saved.headline is None:
        return Analysis(name=saved.title, plan=plan)
    return Analysis(
        name="" if saved.source else saved.title,
        source=saved.source,
        reading=choices_of(saved.reading),
        series=fit.series,
        also=fit.also,
        settings=fit.settings,
        horizon=saved.outlook.horizon,
        plan=plan,
    )


def update_scenario(saved: SavedScenario, series: CaseSeries) -> SavedScenario:
    """Make a scenario again from newer data, with the same settings, horizon and what-ifs.

    Parameters
    ----------
    saved
        From `load_scenario` or `import_scenario`. It is left as it is.
    series
        Newer data of the same report. The saved counts become one of its revisions.

    Returns
    -------
    SavedScenario
        Not yet in the store: pass it to `save_scenario`.
    """
    return updated(saved, next_week_of(saved, series))


def next_week_of(
    saved: SavedScenario, series: CaseSeries, source: str = "", reading: Choices | None = None
) -> Analysis:
    _periods_seen(saved, series)
    return analysis_of(saved).with_next_week(series, source, reading)


def updated(saved: SavedScenario, analysis: Analysis) -> SavedScenario:
    fit, title = analysis.fit(), saved.title
    before, now = saved.outlook.fit.series.day_after, fit.series.day_after
    measures = still_proposed(saved.outlook.interventions, before, now)  # type: ignore[arg-type]
    outlook = forecast(fit, analysis.horizon, brought_forward(measures, now))
    whatifs = saved.whatifs and compare(fit, analysis.plan)
    title = title.replace(date_in_title(saved.outlook.fit.series), date_in_title(fit.series))
    scenario = as_scenario(outlook, title[:MAX_TITLE_LENGTH], whatifs)
    return replace(scenario, source=analysis.source, reading=keywords_of(analysis.reading))


def date_in_title(series: CaseSeries) -> str:
    """It tells one week's scenario from the next."""
    return f", to {day_text(series.last_end)}"


def hindsight(saved: SavedScenario, series: CaseSeries) -> pd.DataFrame:
    """Set a saved forecast beside what came next.

    Parameters
    ----------
    saved
        From `load_scenario` or `import_scenario`.
    series
        Newer data of the same report.

    Returns
    -------
    DataFrame
        The forecast, with what was then `reported`: NaN until a count is in and complete.
    """
    origin = Origin(periods=_periods_seen(saved, series), horizon=saved.outlook.horizon)
    return forecast_table(saved.outlook).assign(reported=outcomes(series, origin))


def _periods_seen(saved: SavedScenario, series: CaseSeries) -> int:
    """How many of the new file's periods the saved forecast already knew."""
    old = saved.outlook.fit.series
    if not isinstance(series, CaseSeries):
        raise InputError("Give the new counts as a CaseSeries: pass the file to read_cases first.")
    if reason := obstacle(old, series):
        raise InputError(reason)
    last = old.last_end
    if series.last_end <= last:
        raise InputError(f"This file has nothing after {day_text(last)}, where the scenario ends.")
    seen = np.flatnonzero(series.table["end"] == last)
    if not len(seen):
        raise InputError(
            f"This file has no period that ends on {day_text(last)}, as the scenario's last did. "
            "Give the whole series, with the new counts after the old."
        )
    return int(seen[0]) + 1


def verdict(saved: SavedScenario, series: CaseSeries) -> str:
    """How the saved forecast did, in words."""
    table = hindsight(saved, series)
    known = table["reported"].notna().to_numpy()
    if not known.any():
        return (
            "The new counts are missing or still incomplete, so the forecast cannot be judged yet."
        )
    rows, draws = table[known], saved.outlook.draws[:, known]
    span, quantity = plural(len(rows), period_name(series)), series.quantity
    if quantity.adds_over_time:
        expected = draws.sum(axis=1)
        fact = f"Over the {span} since, {rows['reported'].sum():,.0f} were reported."
    else:
        expected, day = draws[:, -1], day_text(rows["end"].iloc[-1])
        latest = reported_text(rows["reported"].iloc[-1], quantity)
        fact = (
            f"On {day}, {latest} people were ill."
            if series.prevalence
            else f"The value reported for {day} was {latest}."
        )
    ends = np.quantile(expected, [0.025, 0.5, 0.975])
    low, middle, high = (amount_text(value, quantity, 3) for value in ends)
    if saved.outlook.fit.is_point_estimate:
        return f"{fact} The saved curve gave {middle}."
    inside = rows["reported"].between(rows["low95"], rows["high95"]).sum()
    return (
        f"{fact} The saved forecast was {middle} (95% range {low} to {high}). "
        f"Its 95% band held the count in {inside} of {span}."
    )


def revisions(saved: SavedScenario, series: CaseSeries) -> list[str]:
    """A warning if the earlier counts differ so much that this may be another place or column."""
    if match(saved.outlook.fit.series, series) == "continues":
        return []
    text = (
        "On the dates that both cover, this file's values are not those of the scenario. "
        "Check the place and the column."
    )
    return [Notice(text, "other-counts", "warning")]


def hindsight_chart(saved: SavedScenario, series: CaseSeries) -> "alt.LayerChart":
    import altair as alt

    from epiwhatif.report import theme
    from epiwhatif.report.forecast import fan
    from epiwhatif.report.forecast.forecast_chart import recent

    old = saved.outlook.fit.series.table["end"]
    first = recent(saved.outlook.fit.series).table["end"].iloc[0]
    bands = band_table(saved.outlook.ends, saved.outlook.draws).assign(label="Saved forecast")
    counts = fan.count_table(series)
    counts = counts[counts["end"].between(first, bands["end"].iloc[-1])]
    counts = counts.assign(
        label=np.where(counts["end"] > old.iloc[-1], "Reported since", "Reported")
    )
    colour = fan.legend_colours(
        {
            "Reported": theme.COUNTS,
            "Saved forecast": theme.FORECAST,
            "Reported since": theme.VERMILION,
        }
    )
    x, title = fan.time_axis(pd.concat([counts[["end"]], bands[["end"]]])), fan.count_title(series)
    kept = [*counts["count"], *bands["high50"]]
    layers = [
        *fan.fan_layers(bands, x, title, colour, number_format(series.quantity)),
        fan.count_layer(counts, x, title, colour),
        *fan.value_axis(series.quantity, kept, bands["high95"].max()),
    ]
    return alt.LayerChart(layer=layers, height=theme.CHART_HEIGHT)

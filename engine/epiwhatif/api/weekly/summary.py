"""A section's week as tables: where each place stands, and what has changed."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from epiwhatif.api.places import joint
from epiwhatif.api.places.batch import Batch, run_places
from epiwhatif.api.places.forecasts import MOST_REMARKS, PlaceForecast, PlaceForecasts
from epiwhatif.api.places.populations import Place
from epiwhatif.api.questions.nowcast import nowcast
from epiwhatif.api.questions.season import Season, season
from epiwhatif.api.questions.trend import LIKELY, NEAR_ZERO, direction_of
from epiwhatif.api.weekly.beds import occupied
from epiwhatif.api.weekly.record import (
    LEVELS,
    PastForecast,
    Score,
    running_score,
    weekly_history,
)
from epiwhatif.api.weekly.section import Section
from epiwhatif.cases.cells.vocabulary import is_country, is_total
from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.outlook import BANDS, Outlook, quantiles
from epiwhatif.core.quantity import Quantity
from epiwhatif.core.series import CaseSeries

TOTAL, TOTAL_NAME = "(all)", "All places together"
WEEKS_SHOWN = 20
_STATES = ["location", "last", "trend", "level", "peak_passed"]


@dataclass(frozen=True, kw_only=True, eq=False)
class SectionWeek:
    """Daily counts are given by the week."""

    name: str
    source: str
    quantity: Quantity
    period: str
    """A week or a month."""
    last_day: dt.date
    table: pd.DataFrame
    """A row a place, in the order of their ranking, after one for TOTAL where they can be added."""
    curves: pd.DataFrame
    """The latest counts and the forecast: `row` of the table, `end`, `count` and the bands."""
    parts: int = 0
    """How many places the total adds up."""
    own_totals: tuple[str, ...] = ()
    """The labels of the file's own totals, such as US."""
    score: Score | None = None
    cautions: list[str]
    reading_notes: list[str]

    @property
    def places(self) -> pd.DataFrame:
        return self.table[~self.table["location"].isin([TOTAL, *self.own_totals])]

    @property
    def whole(self) -> Any:
        """The row that stands for the section, if one does."""
        has_one = self.parts or len(self.own_totals) == 1 or len(self.table) == 1
        return next(self.table.itertuples()) if has_one else None


@dataclass(frozen=True, eq=False)
class Details:
    """What a report needs of a place's fit, which is not kept."""

    level: str
    peak_passed: float
    beds: Floats | None = None
    final: Floats | None = None
    """What the last periods should come to, where reports are still due."""


def details_of(outlook: Outlook, stay_days: float | None, day: dt.date) -> Details:
    beds = None if stay_days is None else occupied(outlook.fit, stay_days, day)
    found = season(outlook.fit)
    is_late = outlook.fit.series.incomplete.any()
    final = np.median(nowcast(outlook.fit).draws, axis=0) if is_late else None
    return Details(_level(found), found.chance_peak_passed, beds, final)


def _level(found: Season) -> str:
    """The latest week against the same week of the earlier seasons, and against their peaks."""
    if not found.weeks_so_far or found.ends[found.weeks_so_far - 1] < found.series.last_end:
        return ""
    latest = np.median(found.draws[:, found.weeks_so_far - 1])
    then = found.earlier.iloc[found.weeks_so_far - 1].dropna()
    if then.empty or np.isnan(latest):
        return ""
    if latest > found.earlier.max().max():
        return "record"
    return "above" if latest > then.max() else "below" if latest < then.min() else "within"


def summarise(
    section: Section, result: PlaceForecasts, day: dt.date, earlier: Sequence[PastForecast]
) -> tuple[SectionWeek, PastForecast]:
    series = {label: _completed(each) for label, each in result.places.items()}
    reported = weekly_history({label: each.series for label, each in result.places.items()})
    expected = weekly_history(series)
    table = result.ranking[["location", "name", "has_been", "trend"]]
    parts, labels = result.parts, list(result.places)
    own_totals = tuple(at for at in labels if (at not in parts if parts else _is_whole(at, labels)))
    table = table.sort_values("location", key=lambda at: ~at.isin(own_totals), kind="stable")
    table = table.reset_index(drop=True)
    places = [result.places[label] for label in table["location"]]
    score = running_score(earlier, expected.drop(columns=list(own_totals)))
    ends = result.coming_weeks
    details = [each.extra for each in places]
    people = [each.place.population or np.nan for each in places]
    levels = list(LEVELS.values())
    bands = [quantiles(each.paths.at(each.paths.ends), levels).T for each in places if each.paths]
    if parts:
        for history in (reported, expected):
            history[TOTAL] = joint.sum_where_known(history[parts].to_numpy().T)
        draws = sum(result.joint_paths(ends, parts), np.zeros(1))
        people = [sum(result.places[label].place.population or np.nan for label in parts), *people]
        has_been, whole = _summed(section, [series[label] for label in parts], people[0], day)
        heading = _heading(draws, expected[TOTAL].iloc[-1])
        row = {"location": TOTAL, "name": TOTAL_NAME, "has_been": has_been, "trend": heading}
        table = pd.concat([pd.DataFrame([row]), table], ignore_index=True)
        details, bands = [whole, *details], [quantiles(draws, levels).T, *bands]
    forecast, labels = np.array(bands), list(table["location"])
    step = 7 if places[0].series.period == "day" else 1
    reported, expected = (_weeks(each, step)[labels] for each in (reported, expected))
    table = table.assign(
        last=reported.iloc[-1].to_numpy(),
        due=(expected - reported).iloc[-1].to_numpy(),
        before=reported.shift().iloc[-1].to_numpy(),
        level=[each.level for each in details],
        peak_passed=[each.peak_passed for each in details],
        population=people,
        **_bands(forecast[:, 0], "next"),
        **_bands(forecast[:, -1], "final"),
    )
    problems = {**section.problems, **result.problems}
    return SectionWeek(
        name=section.name,
        source=section.analysis.source,
        quantity=result.quantity,
        period="month" if places[0].series.period == "month" else "week",
        last_day=reported.index[-1].date(),
        table=table.assign(**_changes(labels, expected.iloc[-1], earlier)),
        curves=_curves(reported, ends, forecast),
        parts=len(parts),
        own_totals=own_totals,
        score=score,
        cautions=[
            *(
                f"{label} has no forecast. {why}"
                for label, why in list(problems.items())[:MOST_REMARKS]
            ),
            *result.notes,
            *result.reading_doubts,
            *result.fit_warnings,
        ],
        reading_notes=result.reading_notes,
    ), PastForecast(day=day, states=table[_STATES], ends=[e.date() for e in ends], bands=forecast)


def _is_whole(label: str, labels: list[str]) -> bool:
    """Among places that cannot be added: a total by its name, or the one country among many."""
    is_national = is_country(label) and len(labels) > 10 and sum(map(is_country, labels)) == 1
    return len(labels) > 1 and (is_total(label) or is_national)


def _completed(each: PlaceForecast) -> CaseSeries:
    """With the nowcast in place of each count that is still incomplete."""
    series, final = each.series, each.extra.final
    if final is None:
        return series
    counts, last = series.counts.copy(), slice(-len(final), None)
    is_due = series.incomplete[last] & np.isfinite(counts[last])
    counts[last] = np.where(is_due, final, counts[last])
    return replace(series, table=series.table.assign(count=counts))


def _weeks(history: pd.DataFrame, step: int) -> pd.DataFrame:
    """The latest weeks that have any count, on the forecast's own days of the week."""
    weeks = history.iloc[::-step].iloc[::-1]
    known = weeks.dropna(how="all")
    return (weeks.loc[: known.index[-1]] if len(known) else weeks).tail(WEEKS_SHOWN)


def _bands(values: Floats, prefix: str) -> dict[str, Floats]:
    names = list(LEVELS)
    return {f"{prefix}_{n}": values[:, names.index(n)] for n in ("median", "low95", "high95")}


def _heading(draws: Floats, latest: float) -> str:
    """Where the total is going, from the joint draws that are shown."""
    path = np.median(draws, axis=0)
    before, after = (draws[:, 0], draws[:, 1]) if np.isnan(latest) else (latest, draws[:, 0])
    if max(np.median(before), np.median(after)) < NEAR_ZERO:
        return "near zero"
    direction = direction_of(np.log((after + NEAR_ZERO) / (before + NEAR_ZERO)) / 7, LIKELY)
    return "peaking" if direction == "rising" and path[-1] < path[0] else direction


def _summed(
    section: Section, parts: list[CaseSeries], people: float, day: dt.date
) -> tuple[str, Details]:
    """The total's past trend and its season, from a fit of the added counts."""
    longest = max(parts, key=len)
    counts = np.full((len(parts), len(longest)), np.nan)
    for row, each in zip(counts, parts, strict=True):
        row[len(row) - len(each) :] = each.counts
    table = longest.table.assign(count=joint.sum_where_known(counts).round())
    whole = CaseSeries(
        table=table, period=longest.period, signal=longest.signal, prevalence=longest.prevalence
    )
    known = [Place(code=TOTAL, name=TOTAL, population=None if np.isnan(people) else people)]
    describe = partial(details_of, stay_days=None, day=day)
    try:
        batch = Batch(settings=section.analysis.settings)
        made = run_places({TOTAL: whole}, known, batch, describe=describe).places[TOTAL]
    except InputError:  # No week has every place.
        return "unclear", Details("", np.nan)
    return made.trend.past, made.extra


def _changes(labels: list[str], seen: pd.Series, earlier: Sequence[PastForecast]) -> dict[str, Any]:
    """Last week's forecast of the newest count, whether that is unusual, and last week's states."""
    newest = pd.Timestamp(str(seen.name)).date()
    made = next((past for past in reversed(earlier) if newest in past.ends), None)
    said = made.at(labels, newest) if made else pd.DataFrame(np.nan, labels, list(LEVELS))
    was = (earlier[-1].states if earlier else pd.DataFrame(columns=_STATES)).set_index("location")
    was = was.reindex(labels)
    # Outside 98%, or among fifty places some would be unusual every week.
    odd = [seen > said["high98"], seen < said["low98"], seen.isna()]
    return {
        **_bands(said.to_numpy(), "said"),
        "held": seen.between(said["low95"], said["high95"])
        .where(seen.notna() & said["median"].notna())
        .to_numpy(float),
        "unusual": np.select(odd, ["high", "low", "missing"], "").tolist(),
        "trend_was": was["trend"].fillna("").tolist(),
        "level_was": was["level"].fillna("").tolist(),
        "peak_passed_was": was["peak_passed"].to_numpy(float),
    }


def _curves(reported: pd.DataFrame, ends: pd.Index, forecast: Floats) -> pd.DataFrame:
    rows, weeks = np.arange(len(forecast)), len(reported)
    past = {"row": rows.repeat(weeks), "end": np.tile(reported.index, len(rows))}
    coming = {"row": rows.repeat(len(ends)), "end": np.tile(ends, len(rows))}
    bands = {name: forecast[..., list(LEVELS).index(name)].ravel() for name in BANDS}
    tables = [past | {"count": reported.to_numpy().T.ravel()}, coming | bands]
    table = pd.concat(map(pd.DataFrame, tables))
    return table.sort_values(["row", "end"], ignore_index=True)

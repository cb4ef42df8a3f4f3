"""The forecasts of many places, and the tables made from them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from epiwhatif.api.hub import hubverse
from epiwhatif.api.places import joint
from epiwhatif.api.places.populations import Place
from epiwhatif.api.questions.season import peak_of
from epiwhatif.api.questions.trend import Trend
from epiwhatif.cases.choices import listed
from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import doubtful
from epiwhatif.core.outlook import BANDS, band_table
from epiwhatif.core.quantity import Quantity
from epiwhatif.core.series import CaseSeries
from epiwhatif.scoring.origins import periods_a_week
from epiwhatif.scoring.scores import LEVELS

MOST_REMARKS = 12
FEW_CASES = 10
"""In the last two weeks."""
_LEVELS = LEVELS.tolist()


@dataclass(frozen=True, kw_only=True, eq=False)
class PlaceForecast:
    place: Place
    series: CaseSeries
    quantiles: pd.DataFrame
    """A row a period, a column for each of the hubs' 23 levels."""
    paths: hubverse.Paths | None = None
    """The draws by week, or by month. A result that an earlier version stored has none."""
    trend: Trend
    warnings: list[str]
    extra: Any = None

    @property
    def bands(self) -> pd.DataFrame:
        table = self.quantiles[list(BANDS.values())].set_axis(list(BANDS), axis="columns")
        return table.rename_axis("end").reset_index()


@dataclass(frozen=True, kw_only=True, eq=False)
class PlaceForecasts:
    places: dict[str, PlaceForecast]
    """By the file's own label for each place."""
    problems: dict[str, str]
    """Why each other place has no forecast."""
    notes: list[str]
    pathogen: str | None
    season: str | None
    reference_date: dt.date | None
    from_horizon: int = 0
    season_weeks: tuple[dt.date, dt.date] | None = None
    seed: int = 1

    @property
    def quantity(self) -> Quantity:
        return next(iter(self.places.values())).series.quantity

    @property
    def table(self) -> pd.DataFrame:
        """A row for each place and period, with the median and the 50% and 95% ranges."""
        bands = {label: each.bands for label, each in self.places.items()}
        return pd.concat(bands, names=["location"]).reset_index(0).reset_index(drop=True)

    @property
    def ranking(self) -> pd.DataFrame:
        """A row a place, the fastest growing first. Changes are shares a week.

        Growth from a handful of cases is no news, so such places come last, the largest first.
        """
        table = pd.DataFrame([_ranking_row(label, each) for label, each in self.places.items()])
        few = np.array([_has_few(each) for each in self.places.values()])
        recent = np.array([_recent_total(each.series) for each in self.places.values()])
        order = np.lexsort((-np.where(few, recent, table["weekly_change"]), few))
        return table.iloc[order].reset_index(drop=True)

    @cached_property
    def parts(self) -> list[str]:
        """The places that add up to a whole. Empty where they cannot be added."""
        ends = [each.paths and tuple(each.paths.ends) for each in self.places.values()]
        if not ends[0] or any(own != ends[0] for own in ends):
            return []
        return joint.parts_of_total({label: each.series for label, each in self.places.items()})

    @property
    def total(self) -> pd.DataFrame:
        """The sum of the places by week, or by month, with ranges from joint draws."""
        if not self.parts:
            raise InputError(
                "These places cannot be added up. That needs counts, for the same weeks, of two "
                "or more places that do not overlap."
            )
        ends = self.coming_weeks
        return band_table(ends, sum(self.joint_paths(ends, self.parts), np.zeros(1)))

    @property
    def coming_weeks(self) -> pd.Index:
        first = next(iter(self.places.values()))
        ends = first.quantiles.index
        return ends[ends.isin(first.paths.ends if first.paths else [])]

    def joint_paths(self, ends: pd.Index, labels: Sequence[str]) -> list[Floats]:
        """Each place's (draws, weeks), in an order such that the same rows may be added."""
        places = [self.places[label] for label in labels]
        draws = [each.paths.at(ends) for each in places if each.paths]
        past = joint.weekly_past([each.series for each in places])
        rows = joint.joint_rows(draws, past, self.seed)
        return [own[order] for own, order in zip(draws, rows, strict=True)]

    @property
    def reading_notes(self) -> list[str]:
        return _said_once({label: each.series.notes for label, each in self.places.items()})

    @property
    def reading_doubts(self) -> list[str]:
        """Those of the notes that are guesses or warnings."""
        return _said_once({at: doubtful(each.series.notes) for at, each in self.places.items()})

    @property
    def fit_warnings(self) -> list[str]:
        return _said_once({label: each.warnings for label, each in self.places.items()})

    def hubverse(self, target: str | None = None) -> pd.DataFrame:
        """Quantiles as a hub takes them. `target` defaults to the pathogen's at the US hubs."""
        if (reference := self.reference_date) is None:
            raise InputError("Hubverse output needs a forecast made with a reference date.")
        codes = [each.place.code for each in self.places.values()]
        if len(set(codes)) < len(codes):
            raise InputError("Two places in the file have one code. Write each place in one way.")
        target, whole = target or hubverse.default_target(self.pathogen), self.quantity.is_count
        rows = partial(hubverse.output_rows, reference, locations=codes)
        values = np.array([each.quantiles.to_numpy() for each in self.places.values()])
        horizons = range(self.from_horizon, self.from_horizon + values.shape[1])
        values = values.round().astype(np.int64) if whole else values
        table = rows(target, "quantile", horizons=horizons, ids=_LEVELS, values=values)
        if self.season_weeks is None:
            return table
        weeks = pd.date_range(*self.season_weeks, freq="7D")
        peaks = [peak_of(e.paths.at(weeks)) for e in self.places.values() if e.paths]
        sizes = hubverse.quantile_values([size[:, None] for size, _ in peaks], _LEVELS, whole)
        chances, days = np.array([[chance] for _, chance in peaks]), weeks.strftime("%Y-%m-%d")
        what = target.removeprefix("wk ")
        size = rows(f"peak {what}", "quantile", horizons=None, ids=_LEVELS, values=sizes)
        week = rows(f"peak week {what}", "pmf", horizons=None, ids=list(days), values=chances)
        return pd.concat([table, size, week], ignore_index=True)


def _said_once(by_place: dict[str, list[str]]) -> list[str]:
    """Each remark with the places that it is about, the most widely shared first."""
    about = defaultdict(list)
    for label, remarks in by_place.items():
        for remark in remarks:
            about[remark].append(label)
    lines = [
        remark if len(labels) == len(by_place) else f"{listed(labels, 5)}: {remark}"
        for remark, labels in sorted(about.items(), key=lambda item: -len(item[1]))
    ]
    more = len(lines) - MOST_REMARKS
    return lines[:MOST_REMARKS] + [f"And {more:,} more, each about fewer places."] * (more > 0)


def _recent_total(series: CaseSeries) -> float:
    return float(np.nansum(series.counts[-2 * periods_a_week(series) :]))


def _has_few(each: PlaceForecast) -> bool:
    few = each.series.quantity.is_count and _recent_total(each.series) < FEW_CASES
    return few or each.trend.direction == "near zero"


def _ranking_row(label: str, each: PlaceForecast) -> dict[str, object]:
    growth, counts = each.trend.growth_per_day, each.series.counts
    ahead = each.quantiles.index > each.series.last_end
    reported, coming = counts[~np.isnan(counts)], each.quantiles.iloc[ahead.argmax()]
    share = each.series.lateness[0]
    final = (counts / np.where(share > 0, share, np.nan))[~np.isnan(counts)]
    return {
        "location": label,
        "name": each.place.name,
        "has_been": each.trend.past,
        "trend": each.trend.direction,
        "chance_rising": each.trend.chance_rising,
        "weekly_change": np.expm1(7 * growth.median),
        "weekly_change_low95": np.expm1(7 * growth.low),
        "weekly_change_high95": np.expm1(7 * growth.high),
        "last_count": reported[-1] if len(reported) else np.nan,
        "last_expected": final[-1] if len(final) else np.nan,
        "next_median": coming[0.5],
        "next_low95": coming[0.025],
        "next_high95": coming[0.975],
        "next_per_100k": 1e5 * coming[0.5] / (each.place.population or np.nan),
    }

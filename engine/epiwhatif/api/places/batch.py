"""Forecast many places at once, each borrowing strength from the others."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from epiwhatif.api.fitting.batches import Progress, run_batch
from epiwhatif.api.fitting.fit import check_population, estimated, fit_with, settings_from
from epiwhatif.api.hub import hubverse
from epiwhatif.api.places.forecasts import PlaceForecast, PlaceForecasts
from epiwhatif.api.places.populations import Place, match_places, place_key, read_populations
from epiwhatif.api.questions.trend import trend
from epiwhatif.cases.cells.tables import Source
from epiwhatif.cases.choices import listed
from epiwhatif.cases.reading import read_groups
from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.given import require_whole
from epiwhatif.core.notice import Notice
from epiwhatif.core.outlook import Outlook, quantiles
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.estimators import adaptive
from epiwhatif.estimators.lateness.completeness import with_completeness
from epiwhatif.outlook.forecast import forecast
from epiwhatif.scoring.origins import periods_a_week
from epiwhatif.scoring.scores import LEVELS

MOST_PLACES = 5000
MOST_SILENT_DAYS = 366
POOLING_ESTIMATOR = "adaptive"
Places = Mapping[str, CaseSeries]
Describe = Callable[[Outlook], Any]
"""Works out what else is wanted of a place, as its `extra`, while its fit is at hand."""


@dataclass(frozen=True, kw_only=True)
class Batch:
    """What to do for every place."""

    settings: FitSettings
    horizon: int | None = None
    pooling: bool = True
    reference_date: dt.date | None = None
    """For a hub: the forecast is then of whole weeks, and horizon 0 ends on this day."""
    from_horizon: int = 0
    season_weeks: tuple[dt.date, dt.date] | None = None
    """The first and last week in which the peak may fall."""

    @property
    def horizons(self) -> range:
        return range(self.from_horizon, self.horizon or hubverse.DEFAULT_WEEKS)

    @property
    def season_horizons(self) -> range | None:
        if self.reference_date is None or self.season_weeks is None:
            return None
        return hubverse.season_horizons(self.reference_date, *self.season_weeks)

    @property
    def span(self) -> range:
        """Every horizon whose draws are kept. A change is measured from the week before 0."""
        wanted = (self.horizons, self.season_horizons or self.horizons, range(-1, 0))
        return range(min(each.start for each in wanted), max(each.stop for each in wanted))


def forecast_places(
    source: Source | Places,
    by: str | None = None,
    *,
    also: Sequence[Source | Places] = (),
    populations: Source | Mapping[str, float] | None = None,
    horizon: int | None = None,
    pooling: bool = True,
    reference_date: dt.date | str | None = None,
    from_horizon: int = 0,
    season_weeks: tuple[dt.date | str, dt.date | str] | None = None,
    reading: Mapping[str, Any] | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> PlaceForecasts:
    """Forecast every place in a file.

    Parameters
    ----------
    source, by
        A file or table and its column of places, or a series for each place.
    also
        More signals of the same outbreaks, by the same places. A place that one lacks goes without.
    populations
        A table of code, name and population, or a mapping from place to people.
    horizon
        Periods ahead; with a reference date, weeks.
    pooling
        Whether each place learns from what the others are doing.
    reference_date
        For a hub: the last day of horizon 0. Counts from that week on are not used.
    from_horizon
        A negative number adds that many of the last reported weeks.
    season_weeks
        The first and last week of the season, for the size and the week of its peak.
    reading
        Keywords of `read_cases`.
    dask
        A Dask scheduler's address, or "local".
    **settings
        Keywords of `fit`.
    """
    reference = None if reference_date is None else hubverse.as_date(reference_date)
    places = read_places(source, by, reference, reading)
    others = [read_places(other, by, reference) for other in also]
    horizon = None if horizon is None else require_whole("The horizon", horizon, 1)
    batch = Batch(
        settings=settings_from(**settings),
        horizon=horizon,
        pooling=pooling,
        reference_date=reference,
        from_horizon=from_horizon,
        season_weeks=hubverse.as_season(season_weeks),
    )
    known = [] if populations is None else read_populations(populations)
    return run_places(places, known, batch, also=others, dask=dask, progress=progress)


def read_places(
    source: Source | Places,
    by: str | None,
    reference: dt.date | None,
    reading: Mapping[str, Any] | None = None,
) -> Places:
    if not isinstance(source, Mapping):
        return read_groups(source, by, **hubverse.reading_before(reference, reading or {}))
    if not all(isinstance(series, CaseSeries) for series in source.values()):
        raise InputError("Give a CaseSeries for each place: pass each table to read_cases first.")
    return source


def run_places(
    places: Places,
    known: list[Place],
    batch: Batch,
    *,
    also: Sequence[Places] = (),
    describe: Describe | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
) -> PlaceForecasts:
    _check_batch(len(places), batch)
    ready, problems = _aligned(places, batch.reference_date)
    problems = {**getattr(places, "problems", {}), **problems}
    if batch.pooling:
        ready = dict(zip(ready, with_completeness(list(ready.values())), strict=True))
    identities = match_places(ready, known)
    pooled = batch.pooling and batch.settings.estimator == POOLING_ESTIMATOR and len(ready) > 1
    neighbours = adaptive.neighbours(list(ready.values())) if pooled else [None] * len(ready)
    signals = [_by_place(other, identities, known, batch.reference_date) for other in also]
    tasks = [
        (
            identities[label],
            series,
            others,
            [s[label] for s in signals if label in s],
            batch,
            describe,
        )
        for (label, series), others in zip(ready.items(), neighbours, strict=True)
    ]
    results = dict(
        zip(ready, run_batch(_attempt, tasks, dask=dask, progress=progress), strict=True)
    )
    problems |= {label: result for label, result in results.items() if isinstance(result, str)}
    done = {label: result for label, result in results.items() if not isinstance(result, str)}
    if not done:
        label, reason = next(iter(problems.items()), ("The file", "it has no places."))
        raise InputError(f"No place could be forecast. {label}: {reason}")
    unknown = [label for label in done if known and identities[label].population is None]
    alone = [label for label in done if any(label not in signal for signal in signals)]
    lacks = (
        (unknown, "No population was found for {}.", "no_population"),
        (alone, "The other signal has nothing for {}, so it was not used there.", "no_signal"),
    )
    return PlaceForecasts(
        places=done,
        problems=problems,
        notes=[
            Notice(text.format(listed(who)), code, "warning") for who, text, code in lacks if who
        ],
        pathogen=batch.settings.pathogen,
        season=batch.settings.season,
        reference_date=batch.reference_date,
        from_horizon=batch.from_horizon,
        season_weeks=batch.season_weeks,
        seed=batch.settings.seed,
    )


def _by_place(
    signal: Places, places: Mapping[str, Place], known: list[Place], reference: dt.date | None
) -> dict[str, CaseSeries]:
    """Another file's series, under the main file's labels. One may have codes and one names."""
    labels = {place_key(place.code): label for label, place in places.items()}
    found = {}
    for own, place in match_places(signal, known).items():
        with suppress(InputError, KeyError):
            found[labels[place_key(place.code)]] = _usable(signal[own], reference)
    return found


def _check_batch(places: int, batch: Batch) -> None:
    """Mistakes that would spoil every place are refused once, before any work."""
    if places > MOST_PLACES:
        raise InputError(
            f"That is {places:,} places, and the limit is {MOST_PLACES:,}. Split them."
        )
    if places > 1 and batch.settings.population is not None:
        raise InputError("One population cannot suit many places: give a table of populations.")
    if batch.horizon is not None:
        require_whole("The horizon", batch.horizon, 1)
    if require_whole("The first horizon", batch.from_horizon, -hubverse.MOST_WEEKS_LATE) > 0:
        raise InputError("The first horizon is 0, or below 0 for weeks already reported.")
    if batch.reference_date is None and (batch.from_horizon or batch.season_weeks):
        raise InputError("Earlier horizons and the season's peak need a reference date.")
    if batch.reference_date and batch.season_weeks:
        hubverse.season_horizons(batch.reference_date, *batch.season_weeks)


def _aligned(
    places: Places, reference: dt.date | None
) -> tuple[dict[str, CaseSeries], dict[str, str]]:
    """Every series ends on the same day, so that a silent place is forecast for the same dates."""
    usable, problems = {}, {}
    for label, series in places.items():
        try:
            usable[label] = _usable(series, reference)
        except InputError as error:
            problems[label] = str(error)
    if len({series.dated for series in usable.values()}) > 1:
        raise InputError("Some places have dates and some have day numbers. Use one or the other.")
    last = max((series.last_end for series in usable.values()), default=0)
    aligned = {}
    for label, series in usable.items():
        silent_days = series.day_of(last) - (series.total_days - 1)
        if silent_days > MOST_SILENT_DAYS:
            problems[label] = "Its last count is over a year older than the file's last."
        else:
            aligned[label] = padded(series, silent_days)
    return aligned, problems


def _usable(series: CaseSeries, reference: dt.date | None) -> CaseSeries:
    if reference is not None:
        series = hubverse.known_before(reference, series)
    if np.isnan(series.counts).all() and series.bounds is None:
        raise InputError("It has no counts.")
    return series


def padded(series: CaseSeries, days: int) -> CaseSeries:
    """With missing periods added for as much of `days` as whole periods fill."""
    if days == 0:
        return series
    edges = np.array([0, days]) if series.period == "irregular" else series.future_edges(days)
    edges = edges[edges <= days]
    if not (extra := len(edges) - 1):
        return series
    ends = series.labels(series.total_days - 1 + edges[1:])
    missing = pd.DataFrame({"end": ends, "days": np.diff(edges), "count": np.nan})

    def longer(values: Floats | None, filler: float) -> Any:
        if values is None:
            return None
        return np.concatenate([values, np.full((extra, *values.shape[1:]), filler)])

    archive = series.revisions
    return replace(
        series,
        table=pd.concat([series.table, missing], ignore_index=True),
        bounds=longer(series.bounds, np.nan),
        completeness=longer(series.completeness, 1),
        imported=longer(series.imported, 0),
        completeness_sd=longer(series.completeness_sd, 0),
        revisions=archive and replace(archive, values=longer(archive.values, np.nan)),
    )


def _attempt(*task: Any) -> PlaceForecast | str:
    try:
        return _forecast_place(*task)
    except InputError as error:
        return str(error)
    except Exception as error:  # Whatever went wrong in one place, the rest are still wanted.
        return f"The fit failed ({type(error).__name__}: {error})."


def _forecast_place(
    place: Place,
    series: CaseSeries,
    others: Any,
    also: list[CaseSeries],
    batch: Batch,
    describe: Describe | None,
) -> PlaceForecast:
    """Keeps summaries only: thousands of whole fits would not fit in memory."""
    population = batch.settings.population if place.population is None else place.population
    fit = _fit(series, replace(batch.settings, population=population), others, tuple(also))
    if batch.reference_date is None:
        outlook = forecast(fit, batch.horizon)
        ends, draws, week = outlook.ends, outlook.draws, periods_a_week(series)
        paths = hubverse.Paths(ends[week - 1 :: week], hubverse.by_week(series, draws))
    else:
        outlook, paths = hubverse.weekly_paths(fit, batch.reference_date, batch.span)
        ends = hubverse.week_ends(batch.reference_date, batch.horizons)
        draws = paths.at(ends)
    return PlaceForecast(
        place=replace(place, population=population),
        series=series,
        quantiles=pd.DataFrame(quantiles(draws, LEVELS.tolist()).T, ends, LEVELS),
        paths=paths,
        trend=trend(outlook),
        warnings=fit.warnings,
        extra=describe and describe(outlook),
    )


def _fit(
    series: CaseSeries, settings: FitSettings, others: Any, also: tuple[CaseSeries, ...]
) -> Fit:
    if settings.estimator != POOLING_ESTIMATOR:
        return fit_with(series, settings, also)
    # Alone, a series of zeros or of two weeks is refused. Among many, it still needs its row.
    check_population(series, settings.population)
    return estimated(series, settings, also, neighbours=others)

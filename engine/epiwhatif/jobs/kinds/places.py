"""A batch of places that an earlier version queued, and how a place's forecast is kept."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from epiwhatif.api.places.batch import Batch, run_places
from epiwhatif.api.places.forecasts import PlaceForecast, PlaceForecasts
from epiwhatif.api.places.populations import Place
from epiwhatif.api.questions.trend import Range, Trend
from epiwhatif.cases.reading import Groups
from epiwhatif.jobs.checkpoints import BatchProgress
from epiwhatif.jobs.running import RunningJob
from epiwhatif.scoring.scores import LEVELS
from epiwhatif.store.archive import pack, unpack

REQUEST, RESULT = "request", "result"


def run(job: RunningJob) -> None:
    series, problems, known, batch = unpack(REQUEST, job.load(REQUEST) or b"")
    places = Groups()
    places.update(series)
    places.problems.update(problems)
    result = run_places(
        places,
        [Place(**place) for place in known],
        Batch(**batch),
        progress=BatchProgress(job, "Place", plain_place, place_from),
    )
    plain = {label: plain_place(each) for label, each in result.places.items()}
    job.save(RESULT, pack(RESULT, vars(result) | {"places": plain}))


def load_result(content: bytes) -> PlaceForecasts:
    plain = unpack(RESULT, content)
    places = {label: place_from(each) for label, each in plain["places"].items()}
    return PlaceForecasts(**{**plain, "places": places})


def plain_place(each: PlaceForecast | str) -> dict[str, Any] | str:
    """Text is why the place has no forecast."""
    if isinstance(each, str):
        return each
    return {
        **vars(each),
        "place": asdict(each.place),
        "paths": None,
        "trend": asdict(each.trend),
        "quantiles": [np.asarray(each.quantiles.index), each.quantiles.to_numpy()],
    }


def place_from(each: dict[str, Any] | str) -> PlaceForecast | str:
    if isinstance(each, str):
        return each
    (ends, values), trend = each["quantiles"], each["trend"]
    ranges = {name: Range(**value) for name, value in trend.items() if isinstance(value, dict)}
    return PlaceForecast(
        place=Place(**each["place"]),
        series=each["series"],
        quantiles=pd.DataFrame(values, pd.Index(ends, name="end"), LEVELS),
        trend=Trend(**trend | ranges),
        warnings=each["warnings"],
        extra=each.get("extra"),
    )

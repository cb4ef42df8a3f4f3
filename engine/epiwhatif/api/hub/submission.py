"""Forecast all that a hub asks for and we can give, and check it before offering it."""

import datetime as dt
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from epiwhatif.api.fitting.fit import settings_from
from epiwhatif.api.hub import hubverse
from epiwhatif.api.hub.answers import HubAnswer
from epiwhatif.api.hub.checks import faults
from epiwhatif.api.hub.config import Hub, Round, read_hub
from epiwhatif.api.hub.targets import answerable, batch_for, questions
from epiwhatif.api.places.batch import Batch, Places, read_places, run_places
from epiwhatif.api.places.forecasts import PlaceForecasts
from epiwhatif.api.places.populations import read_populations
from epiwhatif.cases.cells.tables import Source
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice

USUAL_MODEL_ID = "team-epiwhatif"
Run = Callable[[Places, Sequence[Places], Batch], PlaceForecasts]
"""Forecasts the first places, with the others as more signals."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Submission:
    """A table that has passed the hub's own configuration."""

    table: pd.DataFrame
    reference_date: dt.date
    model_id: str
    notices: list[Notice]
    """What is in the file, and what was left out and why."""
    forecasts: PlaceForecasts

    @property
    def file_name(self) -> str:
        return file_name(self.reference_date, self.model_id)


def file_name(reference: dt.date, model_id: str) -> str:
    if not re.fullmatch(r"\w{1,25}-\w{1,25}", model_id.strip(), re.ASCII):
        raise InputError(
            f"Write the team and model as team-model, in letters, digits and _, not {model_id!r}."
        )
    return f"{reference}-{model_id.strip()}.csv"


def hub_submission(
    source: Source | Places,
    hub: Any,
    reference_date: dt.date | str,
    by: str | None = None,
    *,
    also: Sequence[Source | Places] = (),
    model_id: str = USUAL_MODEL_ID,
    target: str | None = None,
    populations: Source | Mapping[str, float] | None = None,
    season_weeks: tuple[dt.date | str, dt.date | str] | None = None,
    reading: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Submission:
    """Answer every target of a hub that these files can.

    Parameters
    ----------
    source, by, populations, season_weeks, reading, **settings
        As for `forecast_places`.
    hub
        The hub's tasks.json: a path, bytes or an open file.
    reference_date
        One of the hub's rounds.
    also
        More signals, by the same places. Each informs the others, and answers its own targets.
    model_id
        The team and the model, as "team-model".
    target
        Which weekly target the source answers, where several could.
    """
    config, reference = read_hub(hub), hubverse.as_date(reference_date)
    batch = Batch(
        settings=settings_from(**settings),
        reference_date=reference,
        season_weeks=hubverse.as_season(season_weeks),
    )
    known = [] if populations is None else read_populations(populations)
    return submit(
        config,
        read_places(source, by, reference, reading),
        [read_places(other, by, reference) for other in also],
        batch,
        lambda places, others, asked: run_places(places, known, asked, also=others),
        model_id,
        target,
    )


def submit(
    hub: Hub,
    places: Places,
    also: Sequence[Places],
    batch: Batch,
    run: Run,
    model_id: str = USUAL_MODEL_ID,
    target: str | None = None,
) -> Submission:
    if (reference := batch.reference_date) is None:
        raise InputError("A hub's file needs the reference date.")
    file_name(reference, model_id)
    asked, signals, answers = hub.round_of(reference), [places, *also], list[HubAnswer]()
    for signal in filter(None, signals):
        is_main, series = signal is places, next(iter(signal.values()))
        asking = answerable(asked, series, batch.settings.pathogen, target if is_main else None)
        asking = [q for q in asking if all(q != answer.question for answer in answers)]
        if is_main and not asking:
            raise InputError(
                f"The hub asks for {', '.join(dict.fromkeys(q.name for q in questions(asked)))}, "
                f"and none suits the file's {series.quantity.noun}. Check the pathogen, the "
                "signal and the target."
            )
        if asking:
            others = [other for other in signals if other is not signal]
            result = run(signal, others, batch_for(batch, asking, reference))
            answers += [HubAnswer(question, result, asked, reference) for question in asking]
    if not answers:
        raise InputError("No place could be read.")
    table = _joined([table for answer in answers for table in answer.tables() if len(table)])
    if found := faults(table, asked):
        raise InputError(f"The hub would refuse this file. {' '.join(found)}")
    notices = [notice for answer in answers for notice in answer.notices()]
    return Submission(
        table=table,
        reference_date=reference,
        model_id=model_id,
        notices=[*_contents(table, answers, asked), *dict.fromkeys(notices)],
        forecasts=answers[0].result,
    )


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """A sample's id is its own throughout the file, or the hub would take two as joint."""
    used = 0
    for table in tables:
        if table["output_type"].iloc[0] == "sample":
            table["output_type_id"] += used
            used = int(table["output_type_id"].max())
    joined = pd.concat([t.astype({"output_type_id": object}) for t in tables], ignore_index=True)
    return joined.astype({"horizon": "Int64"}) if "horizon" in joined else joined


def _contents(table: pd.DataFrame, answers: list[HubAnswer], asked: Round) -> list[Notice]:
    names = list(dict.fromkeys(question.name for question in questions(asked)))
    tried = [name for name in names if any(name == a.question.name for a in answers)]
    given = list(table["target"].unique()) if "target" in table else tried
    text = f"Checked against the hub's configuration: {len(table):,} rows, for {', '.join(given)}."
    notices = [Notice(text, "hub_checked", facts={"rows": len(table)})]
    if others := [name for name in names if name not in tried]:
        text = f"No file was given that answers {', '.join(others)}."
        notices.append(Notice(text, "hub_unanswered"))
    return notices

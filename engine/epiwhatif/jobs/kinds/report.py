"""A week of a report with too many places to wait for."""

from dataclasses import astuple, replace
from typing import Any

import numpy as np
import pandas as pd

from epiwhatif.api.hub.hubverse import Paths
from epiwhatif.api.places.forecasts import PlaceForecast
from epiwhatif.api.weekly.report import Report
from epiwhatif.jobs.checkpoints import BatchProgress
from epiwhatif.jobs.kinds.places import place_from, plain_place
from epiwhatif.jobs.running import RunningJob
from epiwhatif.store.archive import pack, unpack
from epiwhatif.store.people.visitors import Visitor
from epiwhatif.store.work.reports import publish_report

REQUEST = "request"


def request(report: Report, visitor: Visitor) -> bytes:
    return pack(REQUEST, [report, astuple(visitor)])


def run(job: RunningJob) -> None:
    report, visitor = unpack(REQUEST, job.load(REQUEST) or b"")
    progress = BatchProgress(job, "Place", _plain, _whole)
    publish_report(report, visitor=Visitor(*visitor), progress=progress)


def _plain(each: PlaceForecast | str) -> list[Any]:
    """With its paths, which totals need."""
    if isinstance(each, str) or each.paths is None:
        return [plain_place(each)]
    return [plain_place(each), np.asarray(each.paths.ends), each.paths.draws]


def _whole(plain: list[Any]) -> PlaceForecast | str:
    if isinstance(each := place_from(plain[0]), str) or len(plain) == 1:
        return each
    return replace(each, paths=Paths(pd.Index(plain[1], name="end"), plain[2]))

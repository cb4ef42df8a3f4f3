"""A backtest too long to wait for."""

from dataclasses import astuple

from epiwhatif.api.fitting.backtesting import backtest_with
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.jobs.checkpoints import BatchProgress
from epiwhatif.jobs.running import RunningJob
from epiwhatif.scoring.backtest import Backtest
from epiwhatif.scoring.origins import Origin
from epiwhatif.store.archive import pack, unpack

REQUEST, RESULT = "request", "result"


def request(
    series: CaseSeries, settings: FitSettings, estimators: list[str], origins: list[Origin]
) -> bytes:
    return pack(REQUEST, [series, settings, estimators, [astuple(each) for each in origins]])


def run(job: RunningJob) -> None:
    series, settings, estimators, origins = unpack(REQUEST, job.load(REQUEST) or b"")
    result = backtest_with(
        series,
        settings,
        estimators,
        [Origin(*origin) for origin in origins],
        progress=BatchProgress(job, "Forecast"),
    )
    job.save(RESULT, pack(RESULT, vars(result)))


def load_result(content: bytes) -> Backtest:
    return Backtest(**unpack(RESULT, content))

"""`epiwhatif backtest`: how well estimators would have forecast a file's own past."""

from pathlib import Path
from typing import Annotated, Any

import typer

from epiwhatif.cli.fit_options import Dask, fit_settings, with_fit_options
from epiwhatif.cli.output import File, Out, progress_bar, refuse_overwrite, tell, write_table
from epiwhatif.cli.reading_options import with_reading_options
from epiwhatif.core.errors import InputError


@with_reading_options
@with_fit_options
def backtest(
    file: File,
    reading: dict[str, Any],
    fitting: dict[str, Any],
    estimator: Annotated[
        list[str] | None,
        typer.Option(help="An estimator to test; adaptive by default. May be repeated."),
    ] = None,
    horizon: Annotated[
        int | None, typer.Option(help="Periods ahead; four weeks by default.", metavar="N")
    ] = None,
    origins: Annotated[int, typer.Option(help="How many past forecasts.", metavar="N")] = 12,
    split: Annotated[
        str | None,
        typer.Option(
            help="One chronological split instead: the shares for training and validation, such "
            "as 0.36,0.30.",
            metavar="TRAIN,VALIDATION",
        ),
    ] = None,
    forecasts: Annotated[
        Path | None, typer.Option(help="Also write every past forecast here.", metavar="FILE")
    ] = None,
    dask: Dask = None,
    out: Out = None,
) -> None:
    """Score estimators on a file's past, against "same as last week", and print the scores."""
    from epiwhatif.api.fitting.backtesting import backtest_with, plan
    from epiwhatif.cases.reading import read_cases

    refuse_overwrite(out, file)
    refuse_overwrite(forecasts, file, out)
    settings, series = fit_settings(**fitting), read_cases(file, **reading)
    tell(series.notes, "note: ")
    names = [name.strip() for names in estimator or ["adaptive"] for name in names.split(",")]
    cuts = plan(series, horizon, origins, _shares(split) if split else None)
    with progress_bar("Past forecasts") as progress:
        result = backtest_with(series, settings, names, cuts, dask=dask, progress=progress)
    tell(result.notes, "warning: ")
    tell([result.verdict, result.revisions])
    if forecasts is not None:
        write_table(result.forecasts, forecasts)
    write_table(result.by_block if split else result.by_horizon, out)


def _shares(text: str) -> tuple[float, float]:
    try:
        train, validation = map(float, text.split(","))
    except ValueError as error:
        raise InputError(f"Write --split as two shares, such as 0.36,0.30, not {text}.") from error
    return train, validation

"""`epiwhatif forecast`: the counts to expect, in one place or in many."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from epiwhatif.cli.commands.fit import fit_file
from epiwhatif.cli.fit_options import Also, Dask, fit_settings, with_fit_options
from epiwhatif.cli.output import File, Out, progress_bar, refuse_overwrite, tell, write_table
from epiwhatif.cli.reading_options import with_reading_options
from epiwhatif.core.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from epiwhatif.api.hub.submission import Submission
    from epiwhatif.api.places.batch import Places
    from epiwhatif.api.places.forecasts import PlaceForecasts
    from epiwhatif.core.fit import Fit

COLUMNS = "(columns)"


def _text(help_text: str, metavar: str) -> Any:
    return typer.Option(help=help_text, metavar=metavar)


@with_reading_options
@with_fit_options
def forecast(
    file: File,
    reading: dict[str, Any],
    fitting: dict[str, Any],
    horizon: Annotated[int | None, _text("Periods ahead; four weeks by default.", "N")] = None,
    by: Annotated[
        str | None, _text(f"Forecast each place in this column, or '{COLUMNS}'.", "COLUMN")
    ] = None,
    populations: Annotated[
        Path | None, _text("For --by: a table of code, name and population.", "FILE")
    ] = None,
    pooling: Annotated[bool, typer.Option(help="Let places borrow strength.")] = True,
    rank: Annotated[bool, typer.Option("--rank", help="Print the places by growth.")] = False,
    hubverse: Annotated[
        str | None, _text("Write hubverse quantiles for this reference date.", "DATE")
    ] = None,
    from_horizon: Annotated[
        int, _text("For --hubverse: -4 adds the last four reported weeks.", "N")
    ] = 0,
    season_weeks: Annotated[
        tuple[str, str] | None,
        _text("For --hubverse: add the peak's size and week within these weeks.", "FIRST LAST"),
    ] = None,
    hub: Annotated[
        Path | None, _text("For --hubverse: write and check all that this hub asks.", "tasks.json")
    ] = None,
    model_id: Annotated[
        str, _text("For --hub: names the file when --out is a folder.", "TEAM-MODEL")
    ] = "team-epiwhatif",
    also: Also = None,
    total: Annotated[bool, typer.Option("--total", help="Print the sum of the places.")] = False,
    target: Annotated[str | None, _text("The hub's name for the target.", "NAME")] = None,
    location: Annotated[
        str | None, _text("For --hubverse without --by: the place's code.", "CODE")
    ] = None,
    dask: Dask = None,
    out: Out = None,
) -> None:
    """Forecast a file's counts, and print the median and the 50% and 95% ranges as CSV."""
    if hub and hubverse and out and out.is_dir():
        from epiwhatif.api.hub.hubverse import as_date
        from epiwhatif.api.hub.submission import file_name

        out /= file_name(as_date(hubverse), model_id)
    refuse_overwrite(out, file, populations, hub, *also or [])
    if by is None and (rank or total or (populations and not hubverse)):
        raise InputError(
            "--populations, --rank and --total are for many places: name the column with --by."
        )
    if rank + total + bool(hub) > 1:
        raise InputError("Choose one of --rank, --total and --hub.")
    if hubverse is None and (hub or target or location or from_horizon or season_weeks):
        raise InputError("These options are for a hub's file: give --hubverse DATE too.")
    if by is None and hubverse is None:
        return _forecast_one(fit_file(file, reading, fitting, also or []), horizon, out)
    if by is None and location is None:
        raise InputError("--hubverse needs the places: give --by COLUMN, or --location CODE.")
    from epiwhatif.api.hub.hubverse import as_date, as_season, reading_before
    from epiwhatif.api.places.batch import Batch, run_places
    from epiwhatif.api.places.populations import read_populations
    from epiwhatif.cases.reading import read_cases, read_groups

    reference = None if hubverse is None else as_date(hubverse)
    batch = Batch(
        settings=fit_settings(**fitting),
        horizon=horizon,
        pooling=pooling,
        reference_date=reference,
        from_horizon=from_horizon,
        season_weeks=as_season(season_weeks),
    )
    known = [] if populations is None else read_populations(populations)

    def read(path: Path, choices: dict[str, Any]) -> "Places":
        choices = reading_before(reference, choices)
        if by is None:
            return {str(location): read_cases(path, **choices)}
        return read_groups(path, None if by == COLUMNS else by, **choices)

    def run(places: "Places", others: "Sequence[Places]", asked: Batch) -> "PlaceForecasts":
        with progress_bar("Places") as progress:
            result = run_places(places, known, asked, also=others, dask=dask, progress=progress)
        _tell_about(result)
        return result

    places, others = read(file, reading), [read(path, {}) for path in also or []]
    if hub:
        from epiwhatif.api.hub.config import read_hub
        from epiwhatif.api.hub.submission import submit

        submission = submit(read_hub(hub), places, others, batch, run, model_id, target)
        return _write_submission(submission, out)
    result = run(places, others, batch)
    if rank or total or not reference:
        return write_table(result.ranking if rank else result.total if total else result.table, out)
    tell(["No hub's rules were checked. Give its tasks.json with --hub to have that."], "warning: ")
    return write_table(result.hubverse(target), out)


def _write_submission(submission: "Submission", out: Path | None) -> None:
    for notice in submission.notices:
        tell([notice], "note: " if notice.severity == "note" else "warning: ")
    named = out and re.fullmatch(rf"{submission.reference_date}-\w+-\w+\.csv", out.name)
    if not named:
        tell([f"The hub needs a name such as {submission.file_name}."], "note: ")
    write_table(submission.table, out)


def _forecast_one(fit: "Fit", horizon: int | None, out: Path | None) -> None:
    from epiwhatif.outlook.forecast import forecast
    from epiwhatif.report.documents.tables import forecast_table
    from epiwhatif.report.headline import headline, rt_sentence

    outlook = forecast(fit, horizon)
    tell([str(headline(outlook)), rt_sentence(outlook.fit)])
    write_table(forecast_table(outlook), out)


def _tell_about(result: "PlaceForecasts") -> None:
    tell(result.reading_notes, "note: ")
    tell(result.fit_warnings, "warning: ")
    tell(result.notes, "warning: ")
    tell((f"{label} has no forecast. {why}" for label, why in result.problems.items()), "warning: ")
    tell([f"Forecast {len(result.places)} of {len(result.places) + len(result.problems)} places."])

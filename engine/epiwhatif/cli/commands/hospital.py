"""`epiwhatif hospital`."""

from pathlib import Path
from typing import Annotated

import typer

from epiwhatif.cli.output import Out, refuse_overwrite, tell, write_table
from epiwhatif.core.errors import InputError
from epiwhatif.core.writing import write_file
from epiwhatif.hospital.settings import HospitalSettings

_USUAL = HospitalSettings()
_FILE = "FILE"


def hospital(
    folder: Annotated[
        Path,
        typer.Argument(help="A folder or workbook of patients, stays, tests, and perhaps visits."),
    ],
    tasks: Annotated[
        Path | None,
        typer.Option(help="Rows of as_of, patient_id and task to predict.", metavar=_FILE),
    ] = None,
    out: Out = None,
    swabs: Annotated[
        int | None,
        typer.Option(min=0, help="List only this many to swab, by ward. --out may end in .html."),
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(help="The list's date. Default: when the records end.")
    ] = None,
    validation: Annotated[
        Path | None, typer.Option(help="Validate on earlier weeks, and write here.", metavar=_FILE)
    ] = None,
    weeks: Annotated[int, typer.Option(help="Weeks to validate.")] = _USUAL.validation_weeks,
    method: Annotated[str, typer.Option(help="informed or paper.")] = _USUAL.method,
    schedule: Annotated[str, typer.Option(help="alternating or joint.")] = _USUAL.schedule,
    epochs: int = _USUAL.epochs,
    seed: int = _USUAL.seed,
    column: Annotated[
        list[str] | None, typer.Option(help="FILE.FIELD=HEADING, as stays.room=Bay. Repeatable.")
    ] = None,
    result: Annotated[
        list[str] | None,
        typer.Option(help="WORDS=positive, negative, pending or void. Repeatable."),
    ] = None,
    risk_factor: Annotated[
        list[str] | None, typer.Option(help="Use only this risk factor. Repeatable.")
    ] = None,
    date_order: Annotated[str | None, typer.Option(help="day-first or month-first.")] = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Leave out faulty rows, and list them.")
    ] = False,
) -> None:
    """Rank a hospital's patients for screening, or predict the rows of --tasks."""
    from epiwhatif.core.words import day_text
    from epiwhatif.hospital.records.formats import FORMATS
    from epiwhatif.hospital.records.reading import read_hospital
    from epiwhatif.hospital.results.screening import NOT_A_DIAGNOSIS

    settings = HospitalSettings(
        method=method,
        schedule=schedule,
        epochs=epochs,
        seed=seed,
        validation_weeks=weeks if validation else 0,
    )
    if tasks and (as_of or validation or swabs is not None):
        raise InputError("--tasks has its own rows: leave out --as-of, --validation and --swabs.")
    to_print = out is not None and out.suffix.lower() == ".html"
    if to_print and swabs is None:
        raise InputError("Say with --swabs how many patients the sheets are to list.")
    inputs = [tasks, folder, *(path for name in FORMATS for path in folder.glob(f"{name}.*"))]
    refuse_overwrite(out, *inputs)
    refuse_overwrite(validation, out, *inputs)
    exports = read_hospital(
        folder,
        columns=_columns(column or []),
        results=dict(choice.rpartition("=")[::2] for choice in result or []),
        risk_factors=risk_factor,
        date_order=date_order,
        skip_bad_rows=skip_bad_rows,
    )
    tell(exports.notes, "note: ")
    from epiwhatif.hospital.neurabm.training import use_one_thread

    use_one_thread()
    if tasks:
        from epiwhatif.hospital.tasks import predict_tasks

        table = predict_tasks(
            exports, tasks, settings, date_order=date_order, tell=lambda line: tell([line])
        )
    else:
        from epiwhatif.hospital.analysis import screen_hospital
        from epiwhatif.hospital.results.metrics import summary_table
        from epiwhatif.report.swab_list import swab_list, swab_sheets, with_reasons

        screening = screen_hospital(exports, settings, as_of=as_of)
        table = with_reasons(screening) if swabs is None else swab_list(screening, swabs)
        waiting = f"{len(screening.awaiting)} await a result, and need no new swab."
        tell([f"Patients in hospital on {day_text(screening.as_of)}. {waiting}"])
        tell(screening.warnings, "warning: ")
        if validation:
            write_table(summary_table(screening.validation), validation)
    if out and to_print:
        write_file(out, swab_sheets(screening, swabs or 0))
    else:
        write_table(table, out)
    tell([NOT_A_DIAGNOSIS])


def _columns(choices: list[str]) -> dict[str, dict[str, str | None]]:
    columns: dict[str, dict[str, str | None]] = {}
    for choice in choices:
        target, equals, heading = choice.partition("=")
        file, dot, field = target.partition(".")
        if not (equals and dot):
            raise InputError(f"--column takes FILE.FIELD=HEADING, as stays.room=Bay; got {choice}.")
        columns.setdefault(file, {})[field] = heading or None
    return columns

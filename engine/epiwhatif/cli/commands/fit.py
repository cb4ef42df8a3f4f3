"""`epiwhatif fit`: a model's parameters, or the whole fit as a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from epiwhatif.cli.fit_options import Also, with_fit_options
from epiwhatif.cli.output import File, Out, refuse_overwrite, tell, write_table
from epiwhatif.cli.reading_options import with_reading_options

if TYPE_CHECKING:
    from epiwhatif.core.fit import Fit


@with_reading_options
@with_fit_options
def fit(
    file: File,
    reading: dict[str, Any],
    fitting: dict[str, Any],
    also: Also = None,
    draws: Annotated[bool, typer.Option("--draws", help="Print every draw.")] = False,
    export: Annotated[
        Path | None, typer.Option(help="Also save the fit, for a colleague.", metavar="FILE")
    ] = None,
    out: Out = None,
) -> None:
    """Fit a model to a file, and print each parameter's median and ranges as CSV."""
    from epiwhatif.report.documents.tables import parameter_table
    from epiwhatif.report.forecast.agent_model import agent_model_lines
    from epiwhatif.report.headline import rt_sentence

    refuse_overwrite(out, file, *also or [])
    refuse_overwrite(export, file, out, *also or [])
    fitted = fit_file(file, reading, fitting, also or [])
    tell(agent_model_lines(fitted))
    tell([rt_sentence(fitted), f"Effective sample size: {fitted.ess:,.0f}."])
    if export is not None:
        from epiwhatif.store.files import export_fit

        export_fit(fitted, export)
    write_table(fitted.draws if draws else parameter_table(fitted), out)


def fit_file(
    file: Path, reading: dict[str, Any], fitting: dict[str, Any], also: Sequence[Path] = ()
) -> "Fit":
    from epiwhatif.api.fitting.fit import fit_with
    from epiwhatif.cases.reading import read_cases
    from epiwhatif.cli.fit_options import fit_settings

    settings, series = fit_settings(**fitting), read_cases(file, **reading)
    others = [read_cases(path, end=reading.get("end")) for path in also]
    tell([note for each in (series, *others) for note in each.notes], "note: ")
    fitted = fit_with(series, settings, others)
    tell(fitted.warnings, "warning: ")
    return fitted

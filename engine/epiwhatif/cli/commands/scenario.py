"""`epiwhatif scenario`: saved scenarios and scenario files, as the installation's owner."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from epiwhatif.cli.commands.fit import fit_file
from epiwhatif.cli.fit_options import with_fit_options
from epiwhatif.cli.output import File, Out, refuse_overwrite, tell, write_table
from epiwhatif.cli.reading_options import with_reading_options
from epiwhatif.core.writing import write_file

if TYPE_CHECKING:
    from epiwhatif.report.documents.saved import SavedScenario

Which = Annotated[
    str, typer.Argument(help="An id, a link, or a scenario file.", metavar="SCENARIO")
]
Id = Annotated[str, typer.Argument(help="An id or a link.", metavar="ID")]
Title = Annotated[str | None, typer.Option(metavar="TEXT")]
Days = Annotated[float | None, typer.Option(help="Days until its link expires.", metavar="N")]

commands = typer.Typer(help="Save, open, export and update scenarios.", no_args_is_help=True)


@commands.command()
@with_reading_options
@with_fit_options
def save(
    file: File,
    reading: dict[str, Any],
    fitting: dict[str, Any],
    title: Title = None,
    horizon: Annotated[int | None, typer.Option(help="Periods ahead.", metavar="N")] = None,
    scenarios: Annotated[
        Path | None, typer.Option(help="What-ifs, as `epiwhatif whatif` takes.", metavar="FILE")
    ] = None,
    days: Days = None,
) -> None:
    """Forecast a file of counts, save the result, and print its id."""
    from epiwhatif.api.whatif.admissions import compare
    from epiwhatif.outlook.forecast import forecast
    from epiwhatif.outlook.plans.plan import read_plan
    from epiwhatif.report.documents.saved import as_scenario

    plan = read_plan(scenarios) if scenarios else None
    fit = fit_file(file, reading, fitting)
    saved = as_scenario(
        forecast(fit, horizon), title or file.stem, compare(fit, plan) if plan else None
    )
    _save(replace(saved, source=file.name, reading=_given(reading)), days)


@commands.command()
def show(scenario: Which, out: Out = None) -> None:
    """Print a scenario's forecast as CSV, and its findings."""
    from epiwhatif.report.documents.tables import forecast_table
    from epiwhatif.report.whatif.findings import findings

    refuse_overwrite(out, Path(scenario))
    saved = _open(scenario)
    tell(
        filter(None, [saved.title, saved.provenance, str(saved.headline or ""), saved.rt_sentence])
    )
    tell(findings(saved.whatifs) if saved.whatifs else [])
    tell(saved.outlook.fit.warnings, "warning: ")
    write_table(forecast_table(saved.outlook), out)


@commands.command()
def export(
    scenario: Which,
    out: Annotated[
        list[Path],
        typer.Option(help="Ends in .html, .png, .svg, .csv, .xlsx or .epiwhatif.", metavar="FILE"),
    ],
) -> None:
    """Write the brief, the chart, the quantiles or the scenario file. Repeat --out for several."""
    from epiwhatif.store.exports import export_for

    for path in out:
        refuse_overwrite(path, Path(scenario))
    exports, saved = [export_for(path.name) for path in out], _open(scenario)
    for path, kind in zip(out, exports, strict=True):
        write_file(path, kind.make(saved))


@commands.command("import")
def import_(scenario: Which, days: Days = None) -> None:
    """Save a scenario file here, and print its id."""
    _save(_open(scenario), days)


@commands.command()
@with_reading_options
def update(scenario: Which, file: File, reading: dict[str, Any], days: Days = None) -> None:
    """Save a new scenario from newer counts with the same settings, and print its id."""
    from epiwhatif.api.work.analysis import choices_of, keywords_of
    from epiwhatif.cases.reading import read_cases
    from epiwhatif.report.documents import hindsight

    saved = _open(scenario)
    reading = keywords_of(hindsight.analysis_of(saved).next_reading) | _given(reading)
    series = read_cases(file, **reading)
    tell(series.notes, "note: ")
    tell([hindsight.verdict(saved, series)])
    tell(hindsight.revisions(saved, series), "warning: ")
    analysis = hindsight.next_week_of(saved, series, file.name, choices_of(reading))
    updated = hindsight.updated(saved, analysis)
    tell([str(updated.headline)])
    tell(updated.outlook.fit.warnings, "warning: ")
    _save(updated, days)


@commands.command("list")
def list_(out: Out = None) -> None:
    """Print the owner's saved scenarios as CSV."""
    import pandas as pd

    from epiwhatif.store.work.scenarios import Entry, list_scenarios

    rows = [vars(entry) for entry in list_scenarios()]
    write_table(pd.DataFrame(rows, columns=list(Entry.__annotations__)), out)


@commands.command()
def delete(scenario: Id) -> None:
    """Delete one of the owner's scenarios for good."""
    from epiwhatif.store.work.scenarios import delete_scenario

    delete_scenario(_id(scenario))


@commands.command()
def expire(scenario: Id, days: Days = None) -> None:
    """Set when a scenario's link expires. Without --days, it never does. Nothing is deleted."""
    from epiwhatif.store.work.scenarios import expire_scenario

    expire_scenario(_id(scenario), days)


@commands.command()
def clear_guests(
    older_than: Annotated[float, typer.Option(min=0, help="In days.", metavar="N")],
) -> None:
    """Delete the scenarios that guests saved some time ago, to give new guests room."""
    from epiwhatif.store.work import scenarios

    tell([f"Deleted {scenarios.clear_guests(older_than)}."])


def _id(text: str) -> str:
    return text.rpartition("?scenario=")[2]


def _open(text: str) -> "SavedScenario":
    from epiwhatif.store.files import import_scenario
    from epiwhatif.store.people.visitors import OWNER
    from epiwhatif.store.work.scenarios import load_scenario

    is_id = "?scenario=" in text or re.fullmatch("[0-9a-f]{32}", text)
    return load_scenario(_id(text), visitor=OWNER) if is_id else import_scenario(text)


def _given(reading: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in reading.items() if value not in (None, {})}


def _save(saved: "SavedScenario", days: float | None) -> None:
    from epiwhatif.store.hosting import Hosting
    from epiwhatif.store.work.scenarios import save_scenario

    address = Hosting.from_environment().public_url
    scenario_id = save_scenario(saved, expires_in_days=days)
    tell([f"Its link is {address}/?scenario={scenario_id}"])
    print(scenario_id)

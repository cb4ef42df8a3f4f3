"""`epiwhatif report`: the weekly report, as the installation's owner."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from epiwhatif.cli.fit_options import fit_settings, with_fit_options
from epiwhatif.cli.output import File, Out, progress_bar, refuse_overwrite, tell, write_table
from epiwhatif.cli.reading_options import with_reading_options
from epiwhatif.core.errors import InputError

if TYPE_CHECKING:
    from epiwhatif.api.weekly.report import Report
    from epiwhatif.api.weekly.week import ReportWeek

INCOMPLETE = 3
Which = Annotated[str, typer.Argument(help="The report's title, id or link.", metavar="REPORT")]
Documents = Annotated[
    list[Path] | None,
    typer.Option("--out", help="Ends in .html or .xlsx. May be repeated.", metavar="FILE"),
]

commands = typer.Typer(help="Keep a weekly report of viruses and places.", no_args_is_help=True)


@commands.command()
@with_reading_options
@with_fit_options
def add(
    report: Which,
    file: File,
    reading: dict[str, Any],
    fitting: dict[str, Any],
    name: Annotated[str | None, typer.Option(help="The section's.", metavar="TEXT")] = None,
    by: Annotated[str | None, typer.Option(help="Places or ages.", metavar="COLUMN")] = None,
    populations: Annotated[Path | None, typer.Option(metavar="FILE")] = None,
    stay_days: Annotated[
        float, typer.Option(help="The mean stay, for beds; 0 leaves it out.", metavar="N")
    ] = 5,
    beds: Annotated[float | None, typer.Option(help="Beds available.", metavar="N")] = None,
    out: Documents = None,
) -> None:
    """Add a file as a section, starting the report if its title is new, and print its id."""
    from epiwhatif.api.weekly.report import Report
    from epiwhatif.store.work.reports import load_report, reports_called

    _check(out, file, populations)
    current = load_report(report) if reports_called(report) else Report(title=report)
    settings = vars(fit_settings(**fitting))
    changed = replace(current, beds=current.beds if beds is None else beds, notices=()).add(
        name or file.stem,
        file,
        by,
        populations=populations,
        stay_days=stay_days or None,
        reading=reading,
        **settings,
    )
    _publish(changed, out)
    print(changed.id)


@commands.command()
def update(
    report: Which,
    files: Annotated[list[Path] | None, typer.Argument(help="This week's files.")] = None,
    assign: Annotated[
        list[str] | None,
        typer.Option(help="Give a section its file by hand.", metavar="SECTION=FILE"),
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(help="Drop a section.", metavar="SECTION")
    ] = None,
    beds: Annotated[float | None, typer.Option(help="Beds available.", metavar="N")] = None,
    out: Documents = None,
) -> None:
    """Make this week from its files, and print the id of the week's link.

    Exits with 3 if a file was missing or not used. The rest of the report is still made.
    """
    from epiwhatif.store.work.reports import load_report

    pairs = [text.partition("=") for text in assign or []]
    assigned = {name: Path(path) for name, _, path in pairs}
    _check(out, *files or [], *assigned.values())
    current = load_report(report)
    for name in remove or []:
        current = current.with_section(name, None)
    current = replace(current, beds=current.beds if beds is None else beds)
    week = _publish(current.with_files(files or [], assigned), out)
    print(week.link)
    if any(notice.code != "places_changed" for notice in week.notices):
        raise typer.Exit(INCOMPLETE)


@commands.command()
def show(report: Which, out: Documents = None) -> None:
    """Print the latest week in words, or the week of a link, and write its documents."""
    from epiwhatif.store.work.reports import load_report, load_week, weeks_at

    _check(out)
    _present(load_week(report if weeks_at(report) else load_report(report).id), out)


@commands.command()
def hub(
    report: Which,
    config: Annotated[
        Path | None, typer.Option("--hub", help="Needed once.", metavar="tasks.json")
    ] = None,
    model_id: Annotated[str | None, typer.Option(help="Needed once.", metavar="TEAM-MODEL")] = None,
    section: Annotated[
        str | None, typer.Option(help="Whose hub, where there are several.", metavar="NAME")
    ] = None,
    out: Annotated[Path, typer.Option(help="Where to write it.", metavar="FOLDER")] = Path(),
) -> None:
    """Write the checked hub submission of the latest week, and print its path."""
    from epiwhatif.api.weekly.hubs import report_submission, with_hub
    from epiwhatif.store.work.reports import load_report, save_report

    if not out.is_dir():
        raise InputError(f"There is no folder {out} to write the submission in.")
    current = load_report(report)
    current = replace(current, model_id=model_id or current.model_id)
    if config:
        current, section = with_hub(current, config, section)
    with progress_bar("Places") as progress:
        submission = report_submission(current, section, progress)
    if config or model_id:
        save_report(current)
    tell(submission.notices, "note: ")
    write_table(submission.table, out / submission.file_name)
    print(out / submission.file_name)


@commands.command("list")
def list_(out: Out = None) -> None:
    """Print every report's weeks and their links as CSV."""
    import pandas as pd

    from epiwhatif.store.work.reports import list_reports, weeks_at

    rows = [(r.id, r.title, week.day, week.link) for r in list_reports() for week in weeks_at(r.id)]
    write_table(pd.DataFrame(rows, columns=["id", "title", "day", "link"]), out)


@commands.command()
def delete(report: Which) -> None:
    """Delete a report and all its weeks for good."""
    from epiwhatif.store.work.reports import delete_report

    delete_report(report)


def _check(out: list[Path] | None, *read: Path | None) -> None:
    from epiwhatif.report.weekly.documents import form_of

    for path in out or []:
        refuse_overwrite(path, *read)
        form_of(path)


def _publish(report: "Report", out: list[Path] | None) -> "ReportWeek":
    from epiwhatif.store.work.reports import publish_report

    with progress_bar("Places") as progress:
        week = publish_report(report, progress=progress)
    _present(week, out)
    return week


def _present(week: "ReportWeek", out: list[Path] | None) -> None:
    from epiwhatif.report.weekly import documents, words

    tell([documents.heading(week)])
    tell(week.notices, "warning: ")
    for each in week.sections:
        lines = [*words.standing(each), *words.changes(each), *words.track_record(each)]
        tell(lines, f"{each.name}: ")
        tell(each.cautions, f"warning: {each.name}: ")
    tell([*words.bed_lines(week.beds), words.bed_basis(week.beds)] if week.beds else [], "Beds: ")
    for path in out or []:
        documents.write_week(week, path)

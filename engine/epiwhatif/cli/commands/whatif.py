"""`epiwhatif whatif`: compare the scenarios in a file, with or without case counts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from epiwhatif.cli.commands.fit import fit_file
from epiwhatif.cli.fit_options import with_fit_options
from epiwhatif.cli.output import Out, refuse_overwrite, tell, write_table
from epiwhatif.cli.reading_options import with_reading_options
from epiwhatif.core.errors import InputError

if TYPE_CHECKING:
    from epiwhatif.core.fit import Fit
    from epiwhatif.outlook.plans.plan import Plan

Counts = Annotated[
    Path | None, typer.Argument(help="Case counts. Without them, the scenarios' own outbreak.")
]
Scenarios = Annotated[
    Path, typer.Option(help="The scenarios, as the What if page saves them.", metavar="FILE.json")
]


@with_reading_options
@with_fit_options
def whatif(
    reading: dict[str, Any],
    fitting: dict[str, Any],
    scenarios: Scenarios,
    file: Counts = None,
    curves: Annotated[
        str | None,
        typer.Option(help="Print cases, rt, admissions, beds, icu or deaths over time instead."),
    ] = None,
    by_group: Annotated[
        bool, typer.Option("--by-group", help="Print each age group's outcomes instead.")
    ] = False,
    out: Out = None,
) -> None:
    """Compare scenarios with no change, and print their outcomes as CSV."""
    from epiwhatif.outlook.results.comparison import compare
    from epiwhatif.report.whatif.assumptions import cautions
    from epiwhatif.report.whatif.findings import findings
    from epiwhatif.report.whatif.groups import group_table
    from epiwhatif.report.whatif.outcomes import outcome_table
    from epiwhatif.report.whatif.scenario_views import scenario_numbers

    if by_group and curves is not None:
        raise InputError("Give either --by-group or --curves.")
    comparison = compare(*inputs(file, scenarios, out, reading, fitting), by_group=by_group)
    totals = group_table if by_group else outcome_table
    table = totals(comparison) if curves is None else scenario_numbers(comparison, curves)
    tell(cautions(comparison), "warning: ")
    tell(findings(comparison))
    write_table(table, out)


@with_reading_options
@with_fit_options
def capacity(
    reading: dict[str, Any],
    fitting: dict[str, Any],
    scenarios: Scenarios,
    file: Counts = None,
    icu: Annotated[bool, typer.Option("--icu", help="Intensive care, not all beds.")] = False,
    probability: Annotated[float, typer.Option(help="Of staying within capacity.")] = 0.9,
    cut: Annotated[
        float | None, typer.Option(help="Find the latest start for this cut, such as 0.3.")
    ] = None,
    cut_from: Annotated[
        str | None, typer.Option(help="Find the smallest cut from this day.", metavar="DATE")
    ] = None,
    lasting_days: Annotated[int | None, typer.Option(help="Else the cut never ends.")] = None,
    out: Out = None,
) -> None:
    """Find what keeps beds within capacity, and print start against strength as CSV."""
    from epiwhatif.outlook.results.capacity import CutSearch
    from epiwhatif.report.whatif.findings import cut_sentence, start_sentence

    search = CutSearch(
        *inputs(file, scenarios, out, reading, fitting),
        ward="icu" if icu else "beds",
        probability=probability,
        lasting_days=lasting_days,
    )
    tell([cut_sentence(search, search.smallest_cut(cut_from))])
    if cut is not None:
        tell([start_sentence(search, search.latest_start(cut), cut)])
    write_table(search.grid(), out)


def inputs(
    file: Path | None,
    scenarios: Path,
    out: Path | None,
    reading: dict[str, Any],
    fitting: dict[str, Any],
) -> tuple["Fit | None", "Plan"]:
    from epiwhatif.api.whatif.admissions import fit_for
    from epiwhatif.cli.fit_options import fit_settings
    from epiwhatif.outlook.plans.plan import read_plan

    refuse_overwrite(out, scenarios)
    plan = read_plan(scenarios)
    if file is not None:
        refuse_overwrite(out, file)
        return fit_for(fit_file(file, reading, fitting), plan), plan
    if fit_settings(**fitting) != fit_settings():
        raise InputError(
            "With no case file nothing is fitted: edit the scenarios' outbreak instead."
        )
    return None, plan

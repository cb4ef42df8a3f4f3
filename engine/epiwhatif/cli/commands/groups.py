"""`epiwhatif order`, `closed` and `contacts`: what-ifs by age, and in one place."""

from pathlib import Path
from typing import Annotated, Any

import typer

from epiwhatif.cli.commands.whatif import Counts, Scenarios, inputs
from epiwhatif.cli.fit_options import with_fit_options
from epiwhatif.cli.output import Out, refuse_overwrite, tell, write_table
from epiwhatif.cli.reading_options import with_reading_options
from epiwhatif.core.errors import InputError


@with_reading_options
@with_fit_options
def order(
    reading: dict[str, Any],
    fitting: dict[str, Any],
    scenarios: Scenarios,
    file: Counts = None,
    out: Out = None,
) -> None:
    """Find the order of groups in which the first campaign's doses avert the most admissions."""
    from epiwhatif.api.whatif.doses import best_order
    from epiwhatif.outlook.measures import Vaccinate
    from epiwhatif.report.whatif.groups import order_finding

    fit, plan = inputs(file, scenarios, out, reading, fitting)
    for scenario in plan.scenarios:
        for measure in scenario.measures:
            if isinstance(measure, Vaccinate) and not (measure.taken or scenario.counterfactual):
                others = [other for other in scenario.measures if other is not measure]
                ranking = best_order(fit, plan, measure, others)
                tell([f"{scenario.name}: {order_finding(ranking)}"])
                write_table(ranking.table(), out)
                return
    raise InputError("No scenario proposes to vaccinate. Add a measure of the kind vaccinate.")


@with_reading_options
def closed(
    reading: dict[str, Any],
    scenarios: Scenarios,
    file: Annotated[Path | None, typer.Argument(help="Every case in that place so far.")] = None,
    out: Out = None,
) -> None:
    """Compare responses in a school, care home, shelter or ship, and print the outcomes as CSV."""
    from epiwhatif.cases.reading import read_cases
    from epiwhatif.outlook.closed.comparison import compare_closed
    from epiwhatif.outlook.plans.plan import read_plan
    from epiwhatif.report.whatif.closed import closed_finding

    refuse_overwrite(out, scenarios)
    if (setting := read_plan(scenarios).closed) is None:
        raise InputError("The scenarios have no closed setting. Add one under the key closed.")
    if file is not None:
        refuse_overwrite(out, file)
    comparison = compare_closed(setting, None if file is None else read_cases(file, **reading))
    tell(comparison.notices, "warning: ")
    tell(closed_finding(comparison, outcome) for outcome in comparison.outcomes)
    write_table(comparison.table(), out)


def contacts(
    files: Annotated[list[Path], typer.Argument(help="Contact matrices, and an age pyramid.")],
    names: Annotated[str, typer.Option(help="The age bands wanted: 0-17,18-64,65+.")] = "",
) -> None:
    """Read contact matrices, and print them as the groups of a file of scenarios."""
    import json

    from epiwhatif.outlook.groups.uploads import read_contacts

    sources = files[0] if len(files) == 1 else {str(file): file for file in files}
    groups = read_contacts(sources, names.split(",") if names else ())
    typer.echo(json.dumps({"groups": groups.to_dict()}))

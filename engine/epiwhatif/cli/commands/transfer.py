"""`epiwhatif transfer`: priors for a new outbreak from exported fits."""

from pathlib import Path
from typing import Annotated

import typer

from epiwhatif.cli.fit_options import prior_options
from epiwhatif.cli.output import tell


def transfer(
    fits: Annotated[list[Path], typer.Argument(help="Files written by `fit --export`.")],
    carry: Annotated[
        list[str] | None,
        typer.Option(
            help="A parameter to carry over, or earlier for the curve. May be repeated.",
            metavar="NAME",
        ),
    ] = None,
    widen: Annotated[float | None, typer.Option(help="A factor on each prior's spread.")] = None,
    model: Annotated[
        str, typer.Option(help="The next fit's: sir or seir.", metavar="NAME")
    ] = "sir",
) -> None:
    """Print the --prior options that carry earlier outbreaks over to the next fit."""
    from epiwhatif.api.fitting.fit import settings_from
    from epiwhatif.core.words import describe_series
    from epiwhatif.priors import transfer as engine
    from epiwhatif.priors.wording import prior_ends, term
    from epiwhatif.report.forecast.earlier import learnt_lines
    from epiwhatif.store.files import import_fit

    earlier = [import_fit(path) for path in fits]
    carried = engine.transfer(earlier, carry or None, engine.WIDEN if widen is None else widen)
    settings = settings_from(model=model, priors=carried)
    priors = settings.transferred
    for path, fit in zip(fits, earlier, strict=True):
        tell([describe_series(fit.series), *learnt_lines(fit)], f"{path.name}: ")
        tell(fit.series.notes, f"note, {path.name}: ")
        tell(fit.warnings, f"warning, {path.name}: ")
    tell(f"{term(n).label}: {term(n).span(prior_ends(prior))}" for n, prior in priors.items())
    print(*(f"--prior {option}" for option in prior_options(settings)))

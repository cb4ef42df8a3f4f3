"""`epiwhatif train-deepimc` and `train-forecaster`: make the networks' weights again."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from epiwhatif.cli.output import tell
from epiwhatif.core.optional import require_torch
from epiwhatif.networks.deepimc.recipe import FOLDER_VARIABLE, SIZES, shipped_recipe

Ends = Annotated[tuple[float, float] | None, typer.Option(metavar="LOW HIGH")]


def train_deepimc(
    out: Annotated[Path, typer.Option(help="The folder for the weights and the checkpoint.")],
    task: Annotated[
        str, typer.Option(help="reported (for the deepimc estimator) or exact (for calibrate_abm).")
    ] = "reported",
    size: Annotated[str | None, typer.Option(help=f"One of {', '.join(SIZES)}.")] = None,
    steps: int | None = None,
    batch: int | None = None,
    seed: int | None = None,
    population: Ends = None,
    recovery_rate: Ends = None,
    r0: Ends = None,
    contact_rate: Ends = None,
    prevalence: Ends = None,
    days: Ends = None,
    reporting: Ends = None,
) -> None:
    """Train a DeepIMC network on simulated outbreaks, on a GPU if there is one.

    What you leave out is as for the shipped network. Repeat the command to resume it.
    """
    require_torch("Training")
    shipped = shipped_recipe(task, size)
    ranges = _given(
        population=population,
        recovery_rate=recovery_rate,
        r0=r0,
        contact_rate=contact_rate,
        prevalence=prevalence,
        days=days,
        reporting=reporting,
    )
    recipe = replace(
        shipped,
        ranges=replace(shipped.ranges, **ranges),
        **_given(steps=steps, batch=batch, seed=seed),
    )
    from epiwhatif.networks.deepimc.training import train

    print(train(recipe, out))
    tell([f"To use these weights, set {FOLDER_VARIABLE} to {out.resolve()}"])


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def train_forecaster(
    out: Annotated[Path, typer.Option(help="The weights file to write, ending in .safetensors.")],
    seed: int = 1,
    rounds: Annotated[
        int | None,
        typer.Option(min=1, help="Of 262,144 examples. 110 by default."),
    ] = None,
) -> None:
    """Train the default estimator's network on simulated epidemics, on a GPU if there is one.

    Repeat the command to resume it.
    """
    require_torch("Training")
    from epiwhatif.networks.forecaster.predict import WEIGHTS_VARIABLE
    from epiwhatif.networks.forecaster.training import Recipe, train

    out.parent.mkdir(parents=True, exist_ok=True)
    shipped = Recipe(seed=seed)
    train(replace(shipped, rounds=rounds or shipped.rounds), out)
    tell([f"To use these weights, set {WEIGHTS_VARIABLE} to {out.resolve()}"])

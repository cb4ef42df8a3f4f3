"""The `epiwhatif` command. Commands import the engine inside their bodies, to start quickly."""

import atexit
import gc
import io
import sys

import typer

from epiwhatif.cli.commands import (
    backtest,
    fit,
    forecast,
    groups,
    hospital,
    read,
    report,
    scenario,
    serve,
    training,
    transfer,
    whatif,
)
from epiwhatif.cli.option_groups import Command
from epiwhatif.cli.output import tell
from epiwhatif.core.errors import InputError
from epiwhatif.core.version import __version__

BAD_INPUT = 2
YOUNG_OBJECTS = 50_000
HELP = ("-h", "--help")
COMMANDS: tuple[Command, ...] = (
    *(serve.serve, read.read, fit.fit, forecast.forecast, backtest.backtest, transfer.transfer),
    *(whatif.whatif, whatif.capacity, groups.order, groups.closed, groups.contacts),
    *(hospital.hospital, serve.worker, serve.health, serve.warm_up),
    *(training.train_deepimc, training.train_forecaster),
)


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Outbreak forecasts and what-ifs from case counts. With no command, starts the app.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": HELP},
    )
    for command in COMMANDS:
        app.command()(command)
    app.add_typer(report.commands, name="report")
    app.add_typer(scenario.commands, name="scenario")
    return app


def main() -> None:
    arguments = sys.argv[1:]
    for stream in (sys.stdout, sys.stderr):
        # Windows would write redirected output in a code page that lacks most letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if arguments == ["--version"]:
        print(f"epiwhatif {__version__}")
        sys.exit(0)
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in HELP):
        arguments = ["serve", *arguments]
    # Walking the libraries' objects again and again, and once more at exit, took a third of a run.
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    try:
        build_app()(arguments, prog_name="epiwhatif")
    except (InputError, OSError) as error:
        tell(f"error: {error}".split("\n"))
        sys.exit(BAD_INPUT)

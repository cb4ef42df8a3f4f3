"""The options of every command that fits a series."""

from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from epiwhatif.api.registry import ESTIMATORS
from epiwhatif.cli.option_groups import Command, with_options
from epiwhatif.core.errors import InputError

if TYPE_CHECKING:
    from epiwhatif.core.distributions import Prior
    from epiwhatif.core.priors import EarlierOutbreak
    from epiwhatif.core.settings import FitSettings

_EARLIER, _CARRIED = "earlier=", "earlier."
_PRIOR = (
    "gamma=0.1 fixes a parameter; gamma=0.1,0.2 gives its median and its spread on the log scale "
    "(log odds for a share). May be repeated."
)
_OPTIONS: dict[str, tuple[Any, Any, str, str]] = {
    "population": (float | None, None, "N", "How many people the counts come from."),
    "pathogen": (str | None, None, "NAME", "A preset, such as influenza, covid-19 or rsv."),
    "serial_interval": (float | None, None, "DAYS", "Mean days from one case to the next."),
    "season": (str | None, None, "HEMISPHERE", "north or south, for a seasonal disease."),
    "estimator": (str, "adaptive", "NAME", f"One of {', '.join(ESTIMATORS)}."),
    "model": (str | None, None, "NAME", "sir, or seir for a latent period."),
    "prior": (list[str] | None, None, "NAME=MEDIAN[,SD]", _PRIOR),
    "change": (
        list[str] | None,
        None,
        "DATE",
        "A day on which transmission changed. May be repeated.",
    ),
    "seed": (int, 1, "N", "The same seed gives the same numbers."),
}
"""Each option's type, default, placeholder and help."""
Dask = Annotated[
    str | None,
    typer.Option(help="Run the fits on this Dask scheduler, or on 'local'.", metavar="ADDRESS"),
]
Also = Annotated[
    list[Path] | None,
    typer.Option(help="Another signal of the same outbreak. May be repeated.", metavar="FILE"),
]


def with_fit_options(command: Command) -> Command:
    """The command's parameter `fitting` gets these options, as keywords for `fit_settings`."""
    options = {
        name: (Annotated[kind, typer.Option(help=text, metavar=metavar)], default)
        for name, (kind, default, metavar, text) in _OPTIONS.items()
    }
    return with_options(command, "fitting", options)


def fit_settings(
    *,
    serial_interval: float | None = None,
    prior: list[str] | None = None,
    change: list[str] | None = None,
    **settings: Any,
) -> "FitSettings":
    from epiwhatif.api.fitting.fit import settings_from
    from epiwhatif.api.fitting.serial_interval import with_serial_interval
    from epiwhatif.core.priors import EarlierOutbreaks

    curves = [text for text in prior or [] if text.startswith(_EARLIER)]
    others = dict(_prior(text) for text in prior or [] if text not in curves)
    carried = {n.removeprefix(_CARRIED): others.pop(n) for n in [*others] if n.startswith(_CARRIED)}
    given = with_serial_interval(others, serial_interval)
    earlier = EarlierOutbreaks(tuple(map(_curve, curves))) if curves else None
    return settings_from(
        priors=given, transferred=carried, earlier=earlier, changes=change, **settings
    )


def prior_options(settings: "FitSettings") -> list[str]:
    """The values of --prior that give what these settings hold from earlier outbreaks."""
    options = [
        f"{_CARRIED}{name}={','.join(f'{number:.6g}' for number in astuple(prior))}"
        for name, prior in settings.transferred.items()
    ]
    for curve in settings.earlier.outbreaks if settings.earlier else ():
        numbers = (curve.population, curve.day_of_year, *curve.totals)
        texts = ("" if number is None else f"{number:.12g}" for number in numbers)
        options.append(f"{_EARLIER}{curve.signal},{','.join(texts)}")
    return options


def _curve(text: str) -> "EarlierOutbreak":
    from epiwhatif.core.priors import EarlierOutbreak

    signal: Any
    signal, *texts = text.removeprefix(_EARLIER).split(",")
    try:
        population, day, *totals = (float(each) if each else None for each in texts)
        day_of_year = None if day is None else int(day)
    except (ValueError, OverflowError) as error:
        raise InputError("Give --prior earlier= as the transfer command printed it.") from error
    return EarlierOutbreak(
        totals=tuple(totals), signal=signal, population=population, day_of_year=day_of_year
    )


def _prior(text: str) -> tuple[str, "Prior"]:
    from epiwhatif.core.distributions import Fixed, LogitNormal, LogNormal
    from epiwhatif.core.settings import SHARES

    name, _, numbers = (part.strip() for part in text.partition("="))
    try:
        median, *spread = (float(number) for number in numbers.split(",", 1))
    except ValueError as error:
        raise InputError(f"Write a prior as gamma=0.1 or gamma=0.1,0.2, not {text!r}.") from error
    if not spread:
        return name, Fixed(median)
    is_share = name.removeprefix(_CARRIED) in SHARES
    return name, (LogitNormal if is_share else LogNormal)(median, spread[0])

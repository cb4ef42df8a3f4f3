"""Assumptions that describe their own numbers: the checks, the file and the page all use that."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, Literal, Self

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.given import is_number
from epiwhatif.core.words import percent_words as percent_words
from epiwhatif.outlook.replay.chance import stratified

Effect = float | tuple[float, float]
"""A value, or the least and most that it may be. A range is spread evenly over the draws."""


@dataclass(frozen=True)
class Setting:
    """Annotates a numeric field. One whose default is None may be left out."""

    label: str
    unit: Literal["share", "days", "number", "ratio"]
    most: float
    least: float = 0
    suggested: float | None = None
    """Where the page starts, if not at the field's default."""
    slider_most: float | None = None

    def checked(self, name: str, value: Any, may_be_range: bool = False) -> Effect:
        is_range = may_be_range and isinstance(value, tuple | list) and len(value) == 2
        for number in value if is_range else [value]:
            if not (is_number(number) and self.least <= number <= self.most):
                hint = " (write 30% as 0.3)" if self.unit == "share" else ""
                raise InputError(
                    f"{name} must be a number from {self.least:g} to {self.most:,.11g}{hint}, "
                    f"got {value!r}."
                )
        low, high = sorted(map(float, value)) if is_range else (float(value), float(value))
        return low if low == high else (low, high)


@dataclass(frozen=True, kw_only=True)
class Described:
    def __post_init__(self) -> None:
        for name, setting in self.settings().items():
            value = getattr(self, name)
            if not (value is None and self.default(name) is None):
                self._set(name, setting.checked(name, value, self.may_be_range(name)))
        for name in self.switches():
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} must be true or false.")

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        return {name: note for name, note in cls._notes().items() if isinstance(note, Setting)}

    @classmethod
    def switches(cls) -> dict[str, str]:
        """The label of each field that is true or false, and is annotated with one."""
        return {name: note for name, note in cls._notes().items() if isinstance(note, str)}

    @classmethod
    def _notes(cls) -> dict[str, Any]:
        return {item.name: getattr(item.type, "__metadata__", [None])[0] for item in fields(cls)}

    @classmethod
    def default(cls, name: str) -> Any:
        return cls.__dataclass_fields__[name].default

    @classmethod
    def may_be_range(cls, name: str) -> bool:
        plain = cls.__dataclass_fields__[name].type.__origin__  # type: ignore[union-attr]
        return tuple[float, float] in getattr(plain, "__args__", ())

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        return {name: _plain(value) for name, value in values.items() if value is not None}

    @classmethod
    def from_dict(cls, values: Any) -> Self:
        return cls(**cls.known_keys(values))

    @classmethod
    def known_keys(cls, values: Any) -> dict[str, Any]:
        """`values`, after naming any key that is unknown or missing."""
        name, known = cls.__name__, [item.name for item in fields(cls)]
        if not isinstance(values, Mapping):
            raise InputError(f"{name} must hold named settings: {', '.join(known)}.")
        for key in values:
            if key not in known:
                raise InputError(f"{name} has no setting {key!r}. Choose from {', '.join(known)}.")
        for key in known:
            if key not in values and cls.default(key) is MISSING:
                raise InputError(f"{name} needs a value for {key}.")
        return dict(values)


def spread(value: Effect, seed: int, purpose: str, draws: int) -> Floats:
    """A column of values, or a single one. One purpose always orders the draws alike."""
    if not isinstance(value, tuple):
        return np.array([[value]])
    return value[0] + (value[1] - value[0]) * stratified(seed, purpose, draws)[:, None]


def _plain(value: Any) -> Any:
    match value:
        case Described():
            return value.to_dict()
        case dt.date():
            return value.isoformat()
        case tuple():
            return [_plain(item) for item in value]
    return value

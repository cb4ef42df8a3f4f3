"""Value objects to and from JSON, field by field. Only the listed modules' classes are built."""

import datetime as dt
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from typing import Any, get_type_hints

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from epiwhatif.core.notice import Notice
from epiwhatif.store.upgrades import upgraded

PutArray = Callable[[NDArray[Any]], dict[str, Any]]
GetArray = Callable[[dict[str, Any]], NDArray[Any]]

_MODULES = (
    "api.work.analysis",
    "api.places.populations",
    "api.weekly.beds",
    "api.weekly.record",
    "api.weekly.report",
    "api.weekly.section",
    "api.weekly.summary",
    "api.weekly.week",
    "cases.choices",
    "core.distributions",
    "core.fit",
    "core.outlook",
    "core.priors",
    "core.quantity",
    "core.revisions",
    "core.series",
    "core.settings",
    "outlook.assumed",
    "outlook.care",
    "outlook.closed.controls",
    "outlook.closed.setting",
    "outlook.results.comparison",
    "outlook.results.figures",
    "outlook.groups.groups",
    "outlook.measures",
    "outlook.plans.plan",
    "report.headline",
    "report.documents.saved",
)


@cache
def _classes() -> dict[str, type]:
    modules = [import_module(f"epiwhatif.{name}") for name in _MODULES]
    return {
        name: value
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, type)
        and is_dataclass(value)
        and value.__module__.startswith(module.__name__)
    }


def encode(value: Any, put_array: PutArray) -> Any:
    """Anything but a scalar or a list becomes {what it is: its content}."""

    def each(items: Any) -> dict[str, Any]:
        return {name: encode(item, put_array) for name, item in items}

    match value:
        case np.datetime64():
            return encode(pd.Timestamp(value), put_array)
        case np.generic():
            return value.item()
        case Notice():
            facts = {name: encode(fact, put_array) for name, fact in value.facts.items()}
            return {"notice": [str(value), value.code, value.severity, facts]}
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [encode(item, put_array) for item in value]
        case tuple():
            return {"tuple": encode(list(value), put_array)}
        case Mapping():
            return {"mapping": [encode(list(item), put_array) for item in value.items()]}
        case dt.datetime():
            return {"time": value.isoformat()}
        case dt.date():
            return {"date": value.isoformat()}
        case np.ndarray():
            return {"array": put_array(value)}
        case pd.DataFrame():
            return {"table": each((name, _column(value[name])) for name in value.columns)}
        case _ if is_dataclass(value) and _classes().get(name := type(value).__name__) is type(
            value
        ):
            return {name: each((f.name, getattr(value, f.name)) for f in fields(value) if f.init)}
    raise TypeError(f"A {type(value).__name__} cannot be saved.")


def _column(column: pd.Series) -> Any:
    values = column.to_numpy()
    return values.tolist() if values.dtype == object else values


def decode(value: Any, get_array: GetArray, saved_format: int, check_types: bool) -> Any:
    def inner(item: Any) -> Any:
        return decode(item, get_array, saved_format, check_types)

    if isinstance(value, list):
        return [inner(item) for item in value]
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    match tag:
        case "tuple":
            return tuple(inner(content))
        case "mapping":
            return dict(inner(content))
        case "notice":
            text, code, severity, facts = content
            return Notice(text, code, severity, {name: inner(fact) for name, fact in facts.items()})
        case "time":
            return dt.datetime.fromisoformat(content)
        case "date":
            return dt.date.fromisoformat(content)
        case "array":
            return get_array(content)
    members = {name: inner(item) for name, item in content.items()}
    if tag == "table":
        return pd.DataFrame(members)
    tag, members = upgraded(tag, members, saved_format)
    if check_types:
        for name, member in members.items():
            _field_check(tag, name)(member, strict=True)
    return _classes()[tag](**members)


@cache
def _field_check(class_name: str, field_name: str) -> Callable[..., object]:
    from pydantic import ConfigDict, TypeAdapter

    hint = get_type_hints(_classes()[class_name])[field_name]
    # Inside a list, so that the configuration also reaches a field that is itself a dataclass.
    adapter = TypeAdapter(list[hint], config=ConfigDict(arbitrary_types_allowed=True))  # type: ignore[valid-type]
    return lambda value, strict: adapter.validate_python([value], strict=strict)

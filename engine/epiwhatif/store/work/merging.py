"""Joins the edits that two browser tabs made to one analysis."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from epiwhatif.api.work.analysis import Analysis
from epiwhatif.core.errors import InputError
from epiwhatif.core.settings import FitSettings
from epiwhatif.outlook.care import Hospital
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.store.values import encode


class ConflictError(InputError):
    """Both sides changed the same thing, in different ways."""


def same(first: object, second: object) -> bool:
    """Whether two values would be saved alike."""
    return first is second or _saved(first) == _saved(second)


def merged(base: Analysis, ours: Analysis, theirs: Analysis) -> Analysis:
    """`base` with both sides' changes. Raises InputError if they do not go together."""
    if same(ours, base) or same(theirs, base):
        return theirs if same(ours, base) else ours
    if not same(ours.next_reading, theirs.next_reading):
        raise ConflictError("What was given for one region or column need not suit another.")
    analysis: Analysis = _merged(base, ours, theirs)
    return analysis


def _merged(base: Any, ours: Any, theirs: Any) -> Any:
    if same(ours, base) or same(ours, theirs):
        return theirs
    if same(theirs, base):
        return ours
    sides = base, ours, theirs
    if all(isinstance(side, Analysis | FitSettings | Plan | Hospital) for side in sides):
        parts = ({item.name: getattr(side, item.name) for item in fields(side)} for side in sides)
        return replace(theirs, **_merged_by_name(*parts))
    if all(isinstance(side, Mapping) for side in sides):
        return {name: item for name, item in _merged_by_name(*sides).items() if item is not None}
    if all(map(_are_scenarios, sides)):
        return tuple(_merged(*({s.name: s for s in side} for side in sides)).values())
    raise ConflictError("Both changed the same thing.")


def _are_scenarios(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(each, Scenario) for each in value)


def _merged_by_name(
    base: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]
) -> dict[str, Any]:
    names = {**theirs, **ours}
    return {name: _merged(base.get(name), ours.get(name), theirs.get(name)) for name in names}


def _saved(value: object) -> Any:
    return encode(value, lambda array: {"sha256": hashlib.sha256(array.tobytes()).digest()})

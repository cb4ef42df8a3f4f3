"""A choice that cannot apply to a file is an error, since ignoring it would mislead."""

from collections.abc import Mapping

from epiwhatif.cases.choices import Choices
from epiwhatif.cases.meaning.entries import Entries
from epiwhatif.core.errors import InputError
from epiwhatif.core.series import CaseSeries

_UNLESS_USED = {
    "out_of": "the values are not shares",
    "year": "the file's dates have their own years, or it has no dates",
    "date_order": "the file's dates can be read in only one way",
    "trailing": "the values are not new counts or rates by day or week",
    "weeks": "the file has no such weeks. To see days by week, set period to week as well",
}


def _refuse(choices: Choices, name: str, why: str) -> InputError:
    flag = f"--{name.replace('_', '-')}"
    return InputError(f"{name} ({flag}) cannot be {getattr(choices, name)} here: {why}.")


def require_suited(choices: Choices, entries: Entries) -> None:
    """Refuse what contradicts the sort of table, before any of it is added up."""
    quantity, refused = entries.quantity, dict[str, tuple[str, ...]]()
    why = f"the file gives {quantity.noun}, not counts"
    if entries.line_list:
        why = "each row of a line list is one new case"
        refused = {
            "signal": ("rate", "share", "wastewater"),
            "kind": ("cumulative", "prevalence"),
            "decimal": ("point", "comma"),
            "absent": ("irregular",),
        }
    elif not quantity.is_count:
        refused = {"absent": ("zero",), "repeats": ("add",), "kind": ("prevalence",)}
        refused["kind"] += ("cumulative",) * (quantity.signal != "rate")
    for name, values in refused.items():
        if getattr(choices, name) in values:
            raise _refuse(choices, name, why)
    if choices.dated_by and entries.timeline.unit in ("week", "month"):
        raise _refuse(choices, "dated_by", "the file names whole weeks or months, not days")


def require_used(choices: Choices, used: Mapping[str, str], series: CaseSeries) -> None:
    """Refuse a choice that no step had a use for, unless the result agrees with it anyway."""
    agreed = {"date_order": "year-first", "trailing": "no"}
    if series.dated:
        agreed["year"] = str(series.table["end"].iloc[0].year)
    for name, why in _UNLESS_USED.items():
        given = getattr(choices, name)
        if given is not None and name not in used and str(given) != agreed.get(name):
            raise _refuse(choices, name, why)
    if choices.absent == "zero" and used.get("kind") == "cumulative":
        raise _refuse(choices, "absent", "a running total's next figure covers a date with no row")

"""Each group's outcomes, with their intervals."""

from epiwhatif.outlook.results.figures import Figure, interval
from epiwhatif.outlook.results.outcomes import Summary

_TOTALS = ("infections", "cases", "admissions", "deaths")


def group_figures(summary: Summary, other: Summary | None = None) -> dict[str, dict[str, Figure]]:
    """In the coming days, with what is averted beside the `other` world."""
    found: dict[str, dict[str, Figure]] = {}
    for group, values in summary.groups.items():
        found[group] = own = {}
        for name in (name for name in values if not name.endswith("_counted")):
            shown = values.get(f"{name}_counted", values[name])
            own[name] = interval(shown, "share" if name == "attack_rate" else "count")
            if other is not None and name in _TOTALS:
                own[f"{name}_averted"] = interval(other.groups[group][name] - values[name])
    return found

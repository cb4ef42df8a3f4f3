"""A serial interval, as a prior on the generation time: the two have the same mean."""

from collections.abc import Mapping

from epiwhatif.core.distributions import LogNormal, Prior
from epiwhatif.core.errors import InputError

LEAST_DAYS, MOST_DAYS = 1.0, 60.0
LOG_SD = 0.15
"""A published mean is itself an estimate, and differs from place to place."""


def with_serial_interval(priors: Mapping[str, Prior], days: float | None) -> dict[str, Prior]:
    if days is None:
        return dict(priors)
    if not LEAST_DAYS <= days <= MOST_DAYS:
        raise InputError(
            f"The serial interval must be from {LEAST_DAYS:g} to {MOST_DAYS:g} days, got {days:g}."
        )
    return {**priors, "generation_days": LogNormal(days, LOG_SD)}

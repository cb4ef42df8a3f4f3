"""What a series' signal says of its delay, and of the share of infections that it counts."""

import math

from epiwhatif.core.distributions import Fixed, LogNormal, Prior
from epiwhatif.core.quantity import Signal
from epiwhatif.priors.presets import (
    USUAL_ADMISSION,
    USUAL_DEATH,
    USUAL_SHEDDING,
    Complication,
    Shedding,
    preset,
)

USUAL_INCUBATION_DAYS, USUAL_INCUBATION_SD = 3.0, 2.0
KNOWN_SPREAD, UNKNOWN_SPREAD = 0.15, 0.3
"""How uncertain the mean delay is, in logs, with a pathogen and without."""


def signal_priors(signal: Signal, pathogen: str | None) -> dict[str, Prior]:
    """Incubation and then the days ill. Cases, rates and shares follow the onset of illness."""
    known = preset(pathogen) if pathogen else None
    after_onset: dict[Signal, Complication | Shedding] = {
        "admissions": known.admission if known else USUAL_ADMISSION,
        "deaths": known.death if known else USUAL_DEATH,
        "wastewater": known.shedding if known else USUAL_SHEDDING,
    }
    if (later := after_onset.get(signal)) is None:
        return {}
    mean, sd, spread = USUAL_INCUBATION_DAYS, USUAL_INCUBATION_SD, UNKNOWN_SPREAD
    if known:
        mean, sd, spread = known.delay_days.median, known.delay_sd_days.value, KNOWN_SPREAD
    delay: dict[str, Prior] = {
        "delay_days": LogNormal(mean + later.mean_days, spread),
        "delay_sd_days": Fixed(round(math.hypot(sd, later.sd_days), 1)),
    }
    return delay | {"reporting": later.share} if isinstance(later, Complication) else delay

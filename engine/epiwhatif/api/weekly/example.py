"""A report to try, on simulated admissions."""

from dataclasses import replace

import numpy as np

from epiwhatif.api.places.populations import Place
from epiwhatif.api.weekly.report import Report
from epiwhatif.api.weekly.section import Section
from epiwhatif.api.work.analysis import Analysis
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.core.settings import FitSettings

REGIONS = ("North", "North-east", "East", "South-east", "South", "South-west", "West", "Central")
# The virus, and how its transmission and its first cases compare with the flu example's.
_VIRUSES = {"Flu": ("influenza", 1.0, 3e-4), "RSV": ("rsv", 0.98, 9e-4)}


def example_report(empty: Report) -> Report:
    """Two viruses in eight regions, each at its own stage of the season."""
    flu, rng, sections = EXAMPLES["flu"], np.random.default_rng(4), []
    people = {name: float(rng.integers(5, 60) * 100_000) for name in REGIONS}
    for title, (pathogen, strength, first_share) in _VIRUSES.items():
        places = {}
        for seed, name in enumerate(REGIONS):
            own = strength * rng.uniform(0.94, 1.06)
            series = replace(
                flu,
                settings=FitSettings(population=people[name], seed=seed),
                last_day="2026-01-31",
                periods=25,
                r0_by_day={day: r0 * own for day, r0 in flu.r0_by_day.items()},
                first_cases=people[name] * first_share,
            ).series()
            places[name] = replace(series, place=name)
        settings = FitSettings(pathogen=pathogen, season="north")
        analysis = Analysis(name=title, source="Simulated admissions", settings=settings)
        known = tuple(Place(code=name, name=name, population=n) for name, n in people.items())
        sections.append(Section(analysis=analysis, by="", places=places, known=known))
    return replace(empty, title="Flu and RSV (simulated)", sections=tuple(sections))

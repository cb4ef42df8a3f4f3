"""How many people were susceptible, infectious and recovered on each day of the data."""

import altair as alt
import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.outlook import band_table
from epiwhatif.epidemic.past import past_states
from epiwhatif.report.theme import FORECAST

LABELS = ("Susceptible", "Exposed", "Infectious", "Recovered or immune")
_MOST_POINTS = 150


def compartment_bands(fit: Fit) -> dict[str, pd.DataFrame]:
    """A `band_table` for each compartment, at the end of each day."""
    if fit.settings.population is None:
        raise InputError("Give the population to see how many are susceptible and recovered.")
    total_days = fit.series.total_days
    days = min(total_days, fit.past_days)
    ago = np.arange(0, days, -(-days // _MOST_POINTS))[::-1]
    people = np.hstack([_people(p, fit.settings.population)[..., -1 - ago] for p in fit.parts])
    ends = fit.series.labels(total_days - 1 - ago)
    return {
        label: band_table(ends, draws)
        for label, draws in zip(LABELS, people, strict=True)
        if label != "Exposed" or draws.any()
    }


def contact_ridge(fit: Fit) -> pd.DataFrame | None:
    """Draws of the two parameters of which only the product is known, if the fit has them."""
    names = ["contact_rate", "transmission_probability", "beta"]
    return fit.draws[names] if set(names) <= set(fit.draws) else None


def ridge_chart(ridge: pd.DataFrame) -> alt.Chart:
    chart: alt.Chart = (
        alt.Chart(ridge[:500], height=260)
        .mark_circle(size=24, opacity=0.4, color=FORECAST)
        .encode(
            alt.X("contact_rate:Q", title="Contacts a day"),
            alt.Y("transmission_probability:Q", title="Transmission probability").axis(format="%"),
        )
    )
    return chart


def _people(part: Part, population: float) -> Floats:
    """(LABELS, draws, days)."""
    states = past_states(part, population)
    return np.stack([*states, states.immune(population)])

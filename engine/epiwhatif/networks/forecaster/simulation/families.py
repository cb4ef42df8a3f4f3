"""The mix of epidemics that the network learns from."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from epiwhatif.networks.forecaster.simulation import endemic, outbreaks, pandemics, trends, winters
from epiwhatif.networks.forecaster.simulation.worlds import World


class Family(NamedTuple):
    draw: Callable[[Generator], World]
    weight: float  # its share of the examples
    examples: int  # taken from each world
    daily_share: float


FAMILIES = (
    Family(winters.influenza, 23, 200, 0.05),
    Family(winters.rsv, 6, 200, 0.05),
    Family(winters.syndrome, 13, 200, 0.03),
    Family(endemic.settled_covid, 10, 160, 0.05),
    Family(endemic.covid, 4.5, 160, 0.35),
    Family(winters.other_seasonal, 7, 140, 0.15),
    Family(endemic.other_endemic, 7, 90, 0.15),
    Family(endemic.vector_borne, 4.5, 100, 0.15),
    Family(endemic.routine, 5, 100, 0.15),
    Family(pandemics.pandemic, 8, 130, 0.8),
    Family(pandemics.first_wave, 4, 36, 0.8),
    Family(pandemics.stop_and_go, 5.5, 48, 0.8),
    Family(pandemics.slow_burn, 8, 36, 0.8),
    Family(outbreaks.textbook, 2.2, 22, 0.6),
    Family(outbreaks.seasonal_wave, 1.3, 22, 0.5),
    Family(outbreaks.outbreak, 5.5, 36, 0.6),
    Family(outbreaks.town_outbreak, 4.5, 28, 0.6),
    Family(outbreaks.lingering, 3, 28, 0.6),
    Family(outbreaks.sporadic, 1.6, 48, 0.3),
    Family(outbreaks.clusters, 2, 48, 0.5),
    Family(trends.drifting, 2, 40, 0.5),
    Family(trends.trending, 0.6, 24, 0.5),
    Family(trends.levelling, 0.5, 28, 0.65),
)

"""Everything that was known of a hospital at one midnight, ready for a model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.hospital.records.census import Census, take_census
from epiwhatif.hospital.records.contacts import ContactNetwork, build_network, place_visits
from epiwhatif.hospital.records.exports import Exports
from epiwhatif.hospital.records.features import Encoder


@dataclass(frozen=True)
class Span:
    """The days that a model is to run through, and the rows of `Census.days` that they hold."""

    days: Ints
    rows: Tensor
    frozen: bool = False


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """`features` has a row for each admission. The other tensors follow `census.days`."""

    census: Census
    visits: pd.DataFrame
    network: ContactNetwork
    encoder: Encoder
    features: Tensor
    admission: Tensor
    ward: Tensor
    presence: Tensor
    day_start: Ints

    def span(self, first_day: int, past_last_day: int) -> Span:
        rows = torch.arange(int(self.day_start[first_day]), int(self.day_start[past_last_day]))
        return Span(np.arange(first_day, past_last_day), rows)

    def frozen_span(self, origin: int, days: int) -> Span:
        """The network of the day before `origin`, again and again."""
        last = self.span(origin - 1, origin)
        return Span(np.repeat(last.days, days), last.rows.repeat(days), frozen=True)

    def by_row(self, admission_column: str) -> Floats:
        return np.asarray(self.census.admissions[admission_column], float).take(
            self.admission.numpy()
        )


def take_snapshot(exports: Exports, as_of: pd.Timestamp) -> Snapshot:
    known = exports.known_at(as_of)
    census = take_census(known, as_of)
    visits = place_visits(census, known.visits)
    encoder = Encoder.learn(census.risk_factors)
    return Snapshot(
        census=census,
        visits=visits,
        network=build_network(census, visits),
        encoder=encoder,
        features=torch.tensor(encoder.encode(census.risk_factors)),
        admission=tensor(census.days["admission"]),
        ward=tensor(census.days["ward"]),
        presence=tensor(census.days["presence"]),
        day_start=np.searchsorted(census.days["day"], np.arange(census.day_count + 1)),
    )


def tensor(column: pd.Series) -> Tensor:
    return torch.tensor(column.to_numpy())

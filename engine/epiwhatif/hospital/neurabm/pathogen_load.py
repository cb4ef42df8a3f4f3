"""The paper's SIS pathogen-load model, as an agent model that torch can train."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from epiwhatif.hospital.agents import AgentModel, Course, State
from epiwhatif.hospital.neurabm import load_kernel
from epiwhatif.hospital.neurabm.channels import CHANNELS, assign_channels
from epiwhatif.hospital.neurabm.load_kernel import Rates, Schedule, Tape
from epiwhatif.hospital.neurabm.neural import Effect, penalty_of
from epiwhatif.hospital.records.contacts import NODE_KINDS, ContactNetwork
from epiwhatif.hospital.records.snapshot import Snapshot, Span, tensor

KINDS = ("patient", "room", "staff")
# From giver to taker, per visit or per day together. Rooms do not touch rooms.
USUAL_TRANSFER = {
    ("patient", "patient"): 0.05,
    ("patient", "room"): 0.5,
    ("patient", "staff"): 0.05,
    ("room", "patient"): 0.1,
    ("room", "staff"): 0.005,
    ("staff", "patient"): 0.1,
    ("staff", "room"): 0.02,
    ("staff", "staff"): 0.01,
}
USUAL_DECAY_PER_DAY = (2.0, 0.2, 2.0)
_GIVERS, _TAKERS = ([KINDS.index(pair[end]) for pair in USUAL_TRANSFER] for end in (0, 1))


class PathogenLoad(AgentModel):
    """Informed, it adds wards, risk factors and precautions to the paper's shared rates."""

    def __init__(self, snapshot: Snapshot, informed: bool) -> None:
        super().__init__(snapshot, informed)
        census = snapshot.census
        self.transfer = Effect(torch.tensor([*USUAL_TRANSFER.values()]).log(), 1.5)
        self.decay = Effect(torch.tensor(USUAL_DECAY_PER_DAY).log(), 1.0)
        self.shedding = Effect(0.0, 1.0)
        self.infectivity = Effect(math.log(0.1), 1.5)
        self.recovery = Effect(math.log(0.005), 1.0)
        self.background = Effect(torch.tensor([0.001, 0.005]).log(), 1.5)
        self.precautions = Effect(math.log(0.7), 0.7)
        self.treatment = Effect(0.0, 1.0)
        self.frailty = Effect(0.0, 0.2)  # The most susceptible acquire first.
        self.ward = Effect(0.0, 0.25, (len(census.wards),))
        self.susceptibility = Effect(0.0, 0.2, (snapshot.features.shape[1],))
        self.spreading = Effect(0.0, 0.2, (snapshot.features.shape[1],))
        day = census.days["day"].to_numpy()
        self._channel = assign_channels(
            snapshot.admission.numpy(), snapshot.ward.numpy(), day.copy(), len(census.admissions)
        )
        self._isolated = torch.tensor((day + 1 - snapshot.by_row("known_from")).clip(0, 1))
        stayed = (day + 0.5 - snapshot.by_row("admitted")).clip(min=0)
        self._log_stay = torch.tensor(np.log((1 + stayed) / 5))
        # Exports often begin with only the few who stayed long, whose neighbours are missing.
        occupancy = census.days.groupby("day")["presence"].transform("sum")
        self._unseen = tensor((1 - occupancy / occupancy.median()).clip(lower=0))

    def start(self, importation: Tensor) -> State:
        nodes = self.snapshot.network.node_count
        return State(importation, torch.zeros(nodes, CHANNELS, dtype=torch.float64))

    def run(self, state: State, span: Span, ratio: Tensor, hindsight: Tensor) -> Course:
        transfer = torch.zeros(NODE_KINDS, NODE_KINDS, dtype=torch.float64)
        transfer[_GIVERS, _TAKERS] = self.transfer.value.exp()
        presence = self.snapshot.presence[span.rows]
        treated = self.informed * self.treatment.value * self._isolated[span.rows]
        cleared = -torch.expm1(-(self.recovery.value + treated).exp() * presence)
        shedding, infectivity, background = self._patient_rates(span.rows)
        gap = self.snapshot.network.gap
        gap = np.ones_like(gap) if span.frozen else gap
        counted = 1 - self.informed * np.eye(CHANNELS)
        schedule = Schedule(span.days, gap, self._channel, counted, hindsight.numpy())
        rates = (
            transfer,
            self.decay.value.exp(),
            shedding,
            infectivity,
            background,
            cleared,
            ratio,
        )
        before, hazard, carriage, load = _Simulation.apply(  # type: ignore[no-untyped-call]
            self.snapshot.network, schedule, state.carriage, state.hidden, *rates
        )
        return Course(before, hazard, cleared, State(carriage, load))

    def _patient_rates(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        snapshot = self.snapshot
        presence = snapshot.presence[rows]
        shedding = self.shedding.value.exp() * presence
        infectivity = self.infectivity.value.exp().expand(len(rows))
        if not self.informed:
            return shedding, infectivity, torch.zeros_like(presence)
        who = snapshot.admission[rows]
        spreading = (snapshot.features @ self.spreading.value)[who]
        shedding = shedding * torch.exp(spreading + self.precautions.value * self._isolated[rows])
        susceptibility = (snapshot.features @ self.susceptibility.value)[who]
        susceptibility = susceptibility + self.frailty.value * self._log_stay[rows]
        susceptibility = torch.exp(susceptibility + self.ward.value[snapshot.ward[rows]])
        steady, unseen = self.background.value.exp()
        background = (steady + unseen * self._unseen[rows]) * presence
        return shedding, infectivity * susceptibility, background * susceptibility

    def penalty(self) -> Tensor:
        return penalty_of(self)

    def describe(self) -> dict[str, float]:
        names = [f"Transfer ratio, {giver} to {taker}" for giver, taker in USUAL_TRANSFER]
        names += [f"Decay a day, {kind}" for kind in KINDS]
        names += ["Shedding a day", "Infectivity", "Recovery a day"]
        effects = [self.transfer, self.decay, self.shedding, self.infectivity, self.recovery]
        if self.informed:
            names.append("Shedding once known positive, as a share")
            effects.append(self.precautions)
        values = torch.cat([effect.value.exp().reshape(-1) for effect in effects])
        return dict(zip(names, values.tolist(), strict=True))


class _Simulation(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        network: ContactNetwork,
        schedule: Schedule,
        carriage: Tensor,
        load: Tensor,
        *rates: Tensor,
    ) -> tuple[Tensor, ...]:
        arrays = Rates(*map(_copy, rates))
        slots = int(np.diff(network.slot_start[::NODE_KINDS])[schedule.days].sum())
        before, hazard, dose = np.empty((3, len(arrays.ratio)))
        tape = Tape(before, hazard, dose, *np.empty((2, slots, CHANNELS), dtype=np.float32))
        chance, loads = _copy(carriage), _copy(load)
        load_kernel.forward(network, schedule, arrays, loads, chance, tape)
        context.record = (network, schedule, arrays, tape)
        return tuple(map(torch.from_numpy, (before, hazard, chance, loads)))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        network, schedule, rates, tape = context.record
        d_before, d_hazard, d_chance, d_load = map(_copy, gradients)
        d_rates = Rates(*map(np.zeros_like, rates))
        load_kernel.backward(
            network, schedule, rates, tape, d_before, d_hazard, d_load, d_chance, d_rates
        )
        return None, None, *map(torch.from_numpy, (d_chance, d_load, *d_rates))


def _copy(values: Tensor) -> Any:
    return np.array(values.detach().numpy(), dtype=np.float64, order="C")

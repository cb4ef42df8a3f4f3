"""The SIS pathogen-load model, day by day, and its exact gradient."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.epidemic.compiled import kernel
from epiwhatif.hospital.neurabm.carriage import advance, weigh
from epiwhatif.hospital.neurabm.channels import CHANNELS, add_row, dot_rows, set_row
from epiwhatif.hospital.records.contacts import NODE_KINDS, PATIENT, ContactNetwork

Floats32 = NDArray[np.float32]


class Rates(NamedTuple):
    """The same shapes hold the gradient. A row is a patient on one day of the run."""

    transfer: Floats  # (giver's kind, taker's kind)
    decay: Floats  # (kind), per day
    shedding: Floats  # (rows)
    infectivity: Floats  # (rows)
    background: Floats  # (rows): hazard from outside the network
    cleared: Floats  # (rows)
    ratio: Floats  # (rows): that day's tests


class Schedule(NamedTuple):
    days: Ints  # The network to use at each step.
    gap: Ints  # (slots of the network): days of decay before each; 1 where a day is repeated
    channel: Ints  # (admissions)
    counted: Floats  # (own channel, channel): 1 where it counts towards the patient's dose
    hindsight: Floats  # (rows): later tests, which inform shedding alone


class Tape(NamedTuple):
    """What a run records, for its caller and for the gradient."""

    before: Floats  # (rows): the chance of carriage before that day's tests
    hazard: Floats  # (rows)
    dose: Floats  # (rows)
    decayed: Floats32  # (slots of the run, CHANNELS)
    kept: Floats32  # (slots of the run, CHANNELS)


@kernel
def _kept_shares(degree: Floats, transfer: Floats) -> Floats:
    """Each contact takes `transfer × weight` times what the giver keeps, so the shares sum to 1."""
    shares = np.empty(len(degree))
    for slot in range(len(degree)):
        given = 0.0
        for to in range(NODE_KINDS):
            given += transfer[to] * degree[slot, to]
        shares[slot] = 1.0 / (1.0 + given)
    return shares


@kernel
def _give(
    network: ContactNetwork, first: int, last: int, transfer: Floats, load: Floats, kept: Floats32
) -> None:
    """All the nodes of one kind pass load to their contacts, at once."""
    nodes, neighbour, weight = network.node[first:last], network.neighbour, network.weight
    edge_start = network.edge_start[first * NODE_KINDS :]
    shares, keeps = (
        _kept_shares(network.degree[first:last], transfer),
        np.empty((last - first, CHANNELS)),
    )
    for at in range(len(nodes)):
        set_row(keeps, at, load, nodes[at], shares[at])
        set_row(load, nodes[at], keeps, at, 1.0)
        set_row(kept, at, keeps, at, 1.0)
    for at in range(len(nodes)):
        for to in range(NODE_KINDS):
            group, ratio = at * NODE_KINDS + to, transfer[to]
            for edge in range(edge_start[group], edge_start[group + 1]):
                add_row(load, neighbour[edge], keeps, at, ratio * weight[edge])


@kernel
def _give_back(
    network: ContactNetwork,
    first: int,
    last: int,
    transfer: Floats,
    d_load: Floats,
    kept: Floats32,
    d_transfer: Floats,
) -> None:
    nodes, neighbour, weight = network.node[first:last], network.neighbour, network.weight
    edge_start, degree = network.edge_start[first * NODE_KINDS :], network.degree[first:last]
    shares = _kept_shares(degree, transfer)
    d_before, gathered = np.empty((len(nodes), CHANNELS)), np.zeros((1, CHANNELS))
    for at in range(len(nodes)):
        set_row(d_before, at, d_load, nodes[at], shares[at])
        for to in range(NODE_KINDS):
            group = at * NODE_KINDS + to
            set_row(gathered, 0, d_before, at, 0.0)
            for edge in range(edge_start[group], edge_start[group + 1]):
                add_row(gathered, 0, d_load, neighbour[edge], weight[edge])
            d_transfer[to] += dot_rows(gathered, 0, kept, at)
            add_row(d_before, at, gathered, 0, transfer[to] * shares[at])
        through_share = dot_rows(d_before, at, kept, at)
        for to in range(NODE_KINDS):
            d_transfer[to] -= through_share * degree[at, to]
    for at in range(len(nodes)):
        set_row(d_load, nodes[at], d_before, at, 1.0)


@kernel
def _decay(nodes: Ints, gaps: Ints, rate: float, load: Floats) -> None:
    overnight = np.exp(-rate)
    for at in range(len(nodes)):
        left = overnight if gaps[at] == 1 else np.exp(-rate * gaps[at])
        set_row(load, nodes[at], load, nodes[at], left)


@kernel
def forward(
    network: ContactNetwork,
    schedule: Schedule,
    rates: Rates,
    load: Floats,
    chance: Floats,
    tape: Tape,
) -> None:
    """Move `load` and each admission's `chance` through the schedule's days, in place.

    Patients give first, then rooms, then staff, so hands carry load between beds within a day.
    """
    row = taped = 0
    for day in schedule.days:
        starts = network.slot_start[day * NODE_KINDS : (day + 1) * NODE_KINDS + 1]
        patients = network.node[starts[PATIENT] : starts[PATIENT + 1]]
        shift = taped - starts[0]
        for kind in range(NODE_KINDS):
            first, last = starts[kind], starts[kind + 1]
            nodes, decayed = network.node[first:last], tape.decayed[first + shift :]
            _decay(nodes, schedule.gap[first:last], rates.decay[kind], load)
            for at in range(len(nodes)):
                set_row(decayed, at, load, nodes[at], 1.0)
        for at, who in enumerate(patients, row):
            tape.before[at] = chance[who]
            chance[who] = weigh(chance[who], rates.ratio[at])
            source = weigh(chance[who], schedule.hindsight[at])
            load[who, schedule.channel[who]] += rates.shedding[at] * source
        for kind in range(NODE_KINDS):
            first, last = starts[kind], starts[kind + 1]
            _give(network, first, last, rates.transfer[kind], load, tape.kept[first + shift :])
        for at, who in enumerate(patients, row):
            dose = dot_rows(load, who, schedule.counted, schedule.channel[who])
            tape.dose[at] = dose
            tape.hazard[at] = rates.infectivity[at] * dose + rates.background[at]
            chance[who] = advance(chance[who], -np.expm1(-tape.hazard[at]), rates.cleared[at])
        row += len(patients)
        taped += starts[-1] - starts[0]


@kernel
def backward(
    network: ContactNetwork,
    schedule: Schedule,
    rates: Rates,
    tape: Tape,
    d_before: Floats,
    d_hazard: Floats,
    d_load: Floats,
    d_chance: Floats,
    d_rates: Rates,
) -> None:
    """`forward` in reverse. `d_load` and `d_chance` go in for its end, and leave for its start."""
    row, taped = len(tape.before), len(tape.kept)
    for day in schedule.days[::-1]:
        starts = network.slot_start[day * NODE_KINDS : (day + 1) * NODE_KINDS + 1]
        patients = network.node[starts[PATIENT] : starts[PATIENT + 1]]
        row -= len(patients)
        taped -= starts[-1] - starts[0]
        shift = taped - starts[0]
        for at, who in enumerate(patients, row):
            tested, escaped = weigh(tape.before[at], rates.ratio[at]), np.exp(-tape.hazard[at])
            d_rates.background[at] = d_hazard[at] + d_chance[who] * (1.0 - tested) * escaped
            d_rates.infectivity[at] = d_rates.background[at] * tape.dose[at]
            d_rates.cleared[at] = -d_chance[who] * tested
            d_chance[who] *= escaped - rates.cleared[at]
            d_dose = d_rates.background[at] * rates.infectivity[at]
            add_row(d_load, who, schedule.counted, schedule.channel[who], d_dose)
        for kind in range(NODE_KINDS - 1, -1, -1):
            first, last = starts[kind], starts[kind + 1]
            kept = tape.kept[first + shift :]
            _give_back(
                network, first, last, rates.transfer[kind], d_load, kept, d_rates.transfer[kind]
            )
        for at, who in enumerate(patients, row):
            before, ratio, hindsight = tape.before[at], rates.ratio[at], schedule.hindsight[at]
            tested, d_shed = weigh(before, ratio), d_load[who, schedule.channel[who]]
            d_rates.shedding[at] = d_shed * weigh(tested, hindsight)
            d_source = d_shed * rates.shedding[at]
            d_tested = d_chance[who] + d_source * hindsight / (tested * hindsight + 1 - tested) ** 2
            d_tested /= (before * ratio + 1.0 - before) ** 2
            d_rates.ratio[at] = d_tested * before * (1.0 - before)
            d_chance[who] = d_tested * ratio + d_before[at]
        for kind in range(NODE_KINDS):
            first, last = starts[kind], starts[kind + 1]
            nodes, gaps = network.node[first:last], schedule.gap[first:last]
            decayed = tape.decayed[first + shift :]
            for at in range(len(nodes)):
                d_rates.decay[kind] -= gaps[at] * dot_rows(d_load, nodes[at], decayed, at)
            _decay(nodes, gaps, rates.decay[kind], d_load)

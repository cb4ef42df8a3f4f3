"""The daily contact networks of patients, rooms and staff, stored sparsely."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.hospital.records.census import Census, admission_at

PATIENT, ROOM, STAFF = 0, 1, 2
NODE_KINDS = 3
_MEETING_DAYS = 15 / (24 * 60)  # Staff who enter a room this close together have met.
_LARGEST_ROOM = 40  # Patients a day. More is a hall, whose patients meet only through the room.
# Each ward has one more member of staff, who stands for all the visits that nobody recorded.
_UNRECORDED_VISITS_A_DAY = 1.0
_ALL_VISITS_A_DAY = 10.0


class ContactNetwork(NamedTuple):
    """Nodes are admissions, then rooms, then staff. A slot is one node on one day.

    Slots are in order of day and node, so a day's patient slots follow `Census.days`.
    """

    slot_start: Ints  # (days * NODE_KINDS + 1): the first slot of each day and kind of node
    node: Ints  # (slots)
    gap: Ints  # (slots): days since the node's last slot
    edge_start: NDArray[
        np.uint64
    ]  # (slots * NODE_KINDS + 1): the first edge to each kind of neighbour
    neighbour: NDArray[np.int32]  # (edges)
    weight: NDArray[np.float32]  # (edges): visits, or the share of the day spent together
    degree: Floats  # (slots, NODE_KINDS): total weight to each kind of neighbour
    node_count: int


def place_visits(census: Census, visits: pd.DataFrame) -> pd.DataFrame:
    """Columns: time, day, staff, row (of `census.days`) and room, each -1 where there is none."""
    time = census.in_days(visits["time"])
    within = (time >= 0) & (time < census.day_count)
    visits, time = visits[within], time[within]
    day = time.astype(np.int64)
    row = census.rows_of(admission_at(census.admissions, visits["patient_id"], day + 1.0), day)
    named = census.rooms["room"].drop_duplicates(keep=False)
    numbers = pd.Series(named.index, index=named).reindex(visits["room"].cat.categories)
    room = np.append(numbers.fillna(-1).to_numpy(np.int64), -1)[visits["room"].cat.codes]
    room = np.where((room < 0) & (row >= 0), census.days["room"].to_numpy()[row], room)
    staff = pd.factorize(visits["staff_id"].cat.codes, sort=True)[0]
    return pd.DataFrame({"time": time, "day": day, "staff": staff, "row": row, "room": room})


def build_network(census: Census, visits: pd.DataFrame) -> ContactNetwork:
    """`visits` comes from `place_visits`."""
    first_room = len(census.admissions)
    first_team = first_room + len(census.rooms)
    first_staff = first_team + len(census.wards)
    node_count = first_staff + int(visits["staff"].to_numpy().max(initial=-1)) + 1
    admission = census.days["admission"].to_numpy()
    in_room = census.spells[census.spells["room"] >= 0]
    shared = roommates(census)
    bedside, entered = visits[visits["row"] >= 0], visits[visits["room"] >= 0]
    met = _meetings(entered)
    days, team = census.days, _unrecorded_visits(census, bedside)
    contacts = [
        (in_room.day, in_room.admission, in_room.room + first_room, in_room.end - in_room.start),
        (shared.day, shared.admission, shared.other, shared.together),
        (days.day, days.admission, days.ward + first_team, team),
        (bedside.day, admission[bedside.row], bedside.staff + first_staff, np.ones(len(bedside))),
        (
            entered.day,
            entered.room + first_room,
            entered.staff + first_staff,
            np.ones(len(entered)),
        ),
        (met.day, met.staff + first_staff, met.other + first_staff, np.ones(len(met))),
    ]
    day, one, other, weight = (np.concatenate(column) for column in zip(*contacts, strict=True))
    kind_starts = np.array([0, first_room, first_team, node_count])
    return _compress(day, one, other, weight, kind_starts, census.day_count)


def roommates(census: Census) -> pd.DataFrame:
    """Each pair once a day and room: day, admission, other, together (share of the day)."""
    spells = census.spells[census.spells["room"] >= 0]
    spells = spells[spells.groupby(["day", "room"])["day"].transform("size") <= _LARGEST_ROOM]
    pairs = spells.merge(spells.rename(columns={"admission": "other"}), on=["day", "room"])
    together = np.minimum(pairs.end_x, pairs.end_y) - np.maximum(pairs.start_x, pairs.start_y)
    pairs = pairs[["day", "admission", "other"]].assign(together=together)
    return pairs[(pairs["admission"] < pairs["other"]) & (pairs["together"] > 0)]


def _meetings(entered: pd.DataFrame) -> pd.DataFrame:
    order = np.lexsort((entered["staff"], entered["time"], entered["room"]))
    room, time, staff, day = (
        entered[c].to_numpy()[order] for c in ("room", "time", "staff", "day")
    )
    met = (np.diff(room) == 0) & (np.diff(time) <= _MEETING_DAYS) & (np.diff(staff) != 0)
    return pd.DataFrame({"day": day[1:][met], "staff": staff[1:][met], "other": staff[:-1][met]})


def _unrecorded_visits(census: Census, bedside: pd.DataFrame) -> Floats:
    ward_day = (census.days["day"] * len(census.wards) + census.days["ward"]).to_numpy()
    recorded = np.isin(ward_day, ward_day[bedside["row"]])
    per_day = np.where(recorded, _UNRECORDED_VISITS_A_DAY, _ALL_VISITS_A_DAY)
    return np.asarray(per_day * census.days["presence"].to_numpy())


def _compress(
    day: Ints, one: Ints, other: Ints, weight: Floats, kind_starts: Ints, day_count: int
) -> ContactNetwork:
    """Sum repeated contacts, and list each from both of its ends."""
    from scipy import sparse

    nodes = int(kind_starts[-1])
    slot, slot_key = pd.factorize(np.append(day * nodes + one, day * nodes + other), sort=True)
    neighbour = np.append(other, one)
    kind = (neighbour >= kind_starts[ROOM]).astype(np.int64) + (neighbour >= kind_starts[STAFF])
    edges = sparse.csr_array(
        (np.tile(weight, 2).astype(np.float32), (slot * NODE_KINDS + kind, neighbour)),
        shape=(len(slot_key) * NODE_KINDS, nodes),
    )
    slot_day, node = np.divmod(slot_key, nodes)
    boundaries = (np.arange(day_count)[:, None] * nodes + kind_starts[:-1]).ravel()
    return ContactNetwork(
        slot_start=np.append(np.searchsorted(slot_key, boundaries), len(slot_key)),
        node=node,
        gap=np.array(pd.Series(slot_day).groupby(node).diff().fillna(1), dtype=np.int64),
        edge_start=edges.indptr.astype(np.uint64),
        neighbour=edges.indices.astype(np.int32),
        weight=edges.data,
        # Summed from the stored weights, so that what a node gives is exactly what others get.
        degree=edges.astype(np.float64).sum(axis=1).reshape(-1, NODE_KINDS),
        node_count=nodes,
    )

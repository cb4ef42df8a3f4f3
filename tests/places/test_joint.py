import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.api.places import joint


def world(shared, rng, places=20, weeks=160):
    """Log counts that walk at random, with this share of each step in common."""
    steps = np.sqrt(shared) * rng.normal(size=weeks)
    steps = steps + np.sqrt(1 - shared) * rng.normal(size=(places, weeks))
    return 1000 * np.exp(0.05 * steps.cumsum(axis=1))


@pytest.mark.parametrize("shared", [0.0, 0.3, 0.7])
def test_a_sums_range_covers_as_it_should_however_closely_places_move(shared):
    rng, inside = np.random.default_rng(1), []
    walks = np.exp(0.05 * rng.normal(size=(20, 1000, 4)).cumsum(axis=2))
    for seed in range(100):
        counts = world(shared, rng)
        total = joint.joint_sum(list(walks * counts[:, -5, None, None]), counts[:, :-4], seed)
        ranks = (total < counts[:, -4:].sum(axis=0)).mean(axis=0)
        inside.append([abs(ranks - 0.5) < 0.475, abs(ranks - 0.5) < 0.25])
    wide, middle = np.mean(inside, axis=(0, 2))
    assert wide > 0.88
    assert 0.38 < middle < 0.72


def test_joining_reorders_each_places_paths_and_changes_none():
    rng = np.random.default_rng(1)
    paths = list(rng.poisson(30, (3, 1000, 4)).astype(float))
    for rows in joint.joint_rows(paths, world(0.5, rng, 3), seed=1):
        assert sorted(rows) == list(range(1000))


def test_a_total_in_the_file_is_not_added_to_its_parts(series_of):
    counts = {"a": [9, 20, 31, 52], "b": [50, 41, 44, 30], "c": [20, 28, 20, 25]}
    places = {name: series_of(values) for name, values in counts.items()}
    places["Ruritania"] = series_of(np.sum(list(counts.values()), axis=0))
    result = ew.forecast_places(places)
    assert result.parts == ["a", "b", "c"]
    assert result.total["median"][0] == pytest.approx(110, rel=0.3)
    nested = places | {"a and b": series_of(np.add(counts["a"], counts["b"])), "c2": places["c"]}
    assert joint.parts_of_total(nested) == []
    assert joint.parts_of_total({n: series_of(v, signal="rate") for n, v in counts.items()}) == []

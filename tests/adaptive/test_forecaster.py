import numpy as np
import pytest
from safetensors.numpy import load_file

from epiwhatif.networks.forecaster import network, predict, training
from epiwhatif.networks.forecaster.examples import simulate_examples
from epiwhatif.networks.forecaster.network import NORMAL_SCORES, WEEKS
from epiwhatif.networks.forecaster.simulation.winters import influenza
from epiwhatif.networks.forecaster.simulation.worlds import Forces, World, live
from epiwhatif.networks.forecaster.simulation.years import MIDSUMMER, YEARS


def textbook_world(days=2000, r0=2.0):
    return World(
        forces=Forces(generation_days=20, latent_share=0.5),
        log_r=np.full((1, days), np.log(r0)),
        importation=np.zeros((1, days)),
        waning=np.zeros((1, days)),
        pools=np.array([1e9]),
        pool_share=1,
        start_incidence=1e-6,
        reporting=1,
    )


def test_a_world_obeys_the_final_size_equation():
    left = live(textbook_world(r0=2.5), np.random.default_rng(0)).susceptible[0, -1]
    assert -np.log(left) == pytest.approx(2.5 * (1 - left), rel=0.01)


def test_depletion_adds_up_to_the_fall_in_rt():
    history = live(textbook_world(), np.random.default_rng(0))
    fall = history.log_rt[0, 0] - history.log_rt[0, -1]
    assert history.depletion.sum() == pytest.approx(fall, rel=0.01)
    assert history.log_r == pytest.approx(np.log(2))


@pytest.fixture(scope="module")
def fresh():
    """Examples that training never saw, and what each member makes of them."""
    examples = simulate_examples(np.random.default_rng(987_654), 24_000)
    inputs = examples.inputs[::4].astype(np.float32)
    seen = np.nan_to_num(inputs), np.isnan(inputs).astype(np.float32)
    members = [(weights, network.trunk(weights, *seen)) for weights in predict.members()]
    return members, examples.curves[::4].astype(float)


def test_the_shipped_quantiles_are_calibrated_on_fresh_worlds(fresh):
    members, curves = fresh
    quantiles = np.mean([network.ordered(network.quantiles(*each)) for each in members], axis=0)
    assert (np.diff(quantiles) > 0).all()
    low, high = (quantiles[:, :WEEKS, list(NORMAL_SCORES).index(z)] for z in (-2, 2))
    assert ((low <= curves) & (curves <= high)).mean() == pytest.approx(0.954, abs=0.02)


def test_the_shipped_paths_are_calibrated_for_the_highest_week(fresh):
    ((weights, hidden), *_), curves = fresh
    normals = np.random.default_rng(0).standard_normal((59, 1500, network.NOISE + WEEKS), "f4")
    drawn = network.paths(weights, hidden[::4][:1500], *np.split(normals, [network.NOISE], -1))
    ranks = (drawn[..., 1:27].max(-1) < curves[::4][:1500, 1:27].max(-1)).sum(axis=0)
    assert ((ranks >= 6) & (ranks < 54)).mean() == pytest.approx(0.8, abs=0.06)


def test_stopped_training_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "ROUND_EXAMPLES", 512)
    recipe = training.Recipe(rounds=4, batch=256, members=1, width=16)
    training.train(recipe, tmp_path / "whole")
    train_round, rounds_run = training._train_round, []

    def interrupted(recipe, number, *rest):
        rounds_run.append(number)
        if len(rounds_run) == 3:
            raise KeyboardInterrupt
        return train_round(recipe, number, *rest)

    monkeypatch.setattr(training, "_train_round", interrupted)
    with pytest.raises(KeyboardInterrupt):
        training.train(recipe, tmp_path / "resumed")
    training.train(recipe, tmp_path / "resumed")
    assert rounds_run == [0, 1, 2, 2, 3]
    whole, resumed = load_file(tmp_path / "whole"), load_file(tmp_path / "resumed")
    assert all(np.array_equal(whole[name], resumed[name]) for name in whole)


def test_simulated_flu_peaks_between_december_and_march():
    """So did 34 of the CDC's 36 seasons from 1982 to 2018, of which 6 peaked in March."""
    rng = np.random.default_rng(3)
    worlds = (influenza(rng) for _ in range(60))
    years = [live(world, rng).infections[0].reshape(YEARS, -1)[3:] for world in worlds]
    days_into_year = np.concatenate(years).argmax(axis=1) + MIDSUMMER - 365
    assert np.mean((days_into_year >= -31) & (days_into_year < 90)) > 0.9
    assert np.mean(days_into_year >= 59) < 0.25

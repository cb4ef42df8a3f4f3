import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api.fitting import backtesting
from epiwhatif.core.settings import FitSettings
from epiwhatif.jobs import queue
from epiwhatif.jobs.kinds import backtest as backtest_job
from epiwhatif.jobs.running import execute
from epiwhatif.scoring.backtest import Backtest, score_forecast
from epiwhatif.scoring.baseline import BASELINE
from epiwhatif.scoring.origins import Origin, outcomes, rolling_origins, split_origins

WAVE = [4, 7, 11, 22, 35, 66, 110, 170, 240, 280, 265, 210, 140, 95, 55, 33]


def test_no_forecast_depends_on_what_came_after_it(series_of):
    def first_forecasts(counts):
        made = ew.backtest(series_of(counts), origins=2).forecasts
        return made.loc[made["origin"] == made["origin"].min(), ["estimator", "median", "high95"]]

    pd.testing.assert_frame_equal(first_forecasts(WAVE), first_forecasts(WAVE[:5] + [900] * 11))


def test_a_later_change_in_transmission_is_kept_from_earlier_fits(series_of, monkeypatch):
    told, real = {}, backtesting.fit_with

    def spy(series, settings):
        told[len(series)] = settings.changes
        return real(series, replace(settings, changes=()))

    monkeypatch.setattr(backtesting, "fit_with", spy)
    ew.backtest(series_of(WAVE), origins=2, changes=("2025-01-11",))
    assert [told[length] for length in sorted(told)] == [(), ("2025-01-11",)]


def test_a_past_forecast_is_the_one_that_the_user_would_have_had(series_of):
    series = series_of(WAVE)
    made = ew.backtest(series, origins=1, seed=3).forecasts.query("estimator == 'adaptive'")
    then = series.head(int((series.table["end"] <= made["origin"].iloc[0]).sum()))
    quantiles = ew.forecast(ew.fit(then, seed=3), len(made)).quantiles([0.5])
    assert made["end"].tolist() == quantiles.index.tolist()
    assert made["observed"].tolist() == WAVE[len(then) :]
    assert made["median"].to_numpy() == pytest.approx(quantiles[0.5].to_numpy(), rel=0.05)


def test_the_default_split_is_the_guides(series_of):
    origins = split_origins(series_of(np.ones(101), days=1))
    assert origins == [Origin(36, 30, "validation"), Origin(66, 35, "test")]


@pytest.mark.parametrize(("days", "length"), [(7, 4), (7, 9), (7, 200), (1, 8), (1, 30), (1, 999)])
def test_every_origin_has_a_past_and_a_future(series_of, days, length):
    cuts = [o.periods for o in rolling_origins(series_of(np.ones(length), days), 28 // days, 12)]
    assert 1 <= len(cuts) <= 12
    assert min(cuts) >= 3
    assert max(cuts) < length


def test_corrections_blanks_and_incomplete_counts_are_not_scored(series_of):
    series = series_of([1, 2, 3, 4, -2, np.nan, 7, 3], completeness=np.array([1] * 7 + [0.5]))
    np.testing.assert_equal(outcomes(series, Origin(3, 6)), [4, np.nan, np.nan, 7, np.nan, np.nan])


def test_irregular_reports_are_scored_by_the_week(series_of):
    days = np.array([7, 3, 4, 2, 9, 5])
    np.testing.assert_allclose(outcomes(series_of(10 * days, days), Origin(3, 3)), [70, 70, np.nan])


@pytest.mark.parametrize(("bias", "words"), [(2.0, "is more than noise"), (1.0, "could be noise")])
def test_the_verdict_tells_a_real_gap_from_noise(series_of, bias, words):
    rng, series = np.random.default_rng(2), series_of(np.full(60, 100))
    rows = [
        score_forecast(series, origin, name, rng.poisson(mean, (200, 2)).astype(float))
        for origin in rolling_origins(series, 2, 20)
        for name, mean in (("good", 100), (BASELINE, 100 * bias))
    ]
    result = Backtest(series=series, forecasts=pd.concat(rows, ignore_index=True))
    assert words in result.verdict
    assert result.verdict.startswith(f"“{result.scores['estimator'][0]}”")
    ratios = result.by_horizon.query("estimator == @BASELINE")["relative_wis"]
    assert ratios.tolist() == [1, 1]


def test_an_estimator_that_cannot_run_is_named_and_the_rest_go_on(series_of):
    result = ew.backtest(series_of(WAVE), ["bayesian", "adaptive"], origins=2)
    assert set(result.scores["estimator"]) == {"adaptive", BASELINE}
    assert "needs the population" in result.notes[0]


def test_too_short_a_series_is_told_so(series_of):
    with pytest.raises(ew.InputError, match="at least 4 counts"):
        ew.backtest(series_of([3, 5, 9]))


def test_command_job_and_api_agree(series_of, command, tmp_path):
    series, file = series_of(WAVE), tmp_path / "wave.csv"
    series.table[["end", "count"]].to_csv(file, index=False)
    expected = ew.backtest(series, origins=2)
    status, out, err = command("backtest", file, "--origins", 2)
    assert (status, expected.verdict in err) == (0, True)
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(out)), expected.by_horizon, check_dtype=False
    )

    request = backtest_job.request(
        series, FitSettings(), ["adaptive"], rolling_origins(series, 4, 2)
    )
    job = queue.submit("backtest", owner="owner", title="wave", files={"request": request})
    execute(job)
    from_job = backtest_job.load_result(queue.read_file(job, "owner", "result"))
    pd.testing.assert_frame_equal(from_job.scores, expected.scores)


def test_the_ensemble_drops_steady_models_on_a_series_of_many_waves(series_of, monkeypatch):
    monkeypatch.setattr("epiwhatif.api.fitting.ensemble.MEMBERS", ("adaptive", "likelihood"))
    counts = np.round(150 * np.exp(1.5 * np.sin(np.arange(70) / 4)))
    fit = ew.fit(series_of(counts), population=1e6, estimator="ensemble")
    assert fit.diagnostics["weight_adaptive"] > 0.7
    assert len(fit.parts[0]) == round(1000 * fit.diagnostics["weight_adaptive"])


def test_the_ensemble_leans_on_a_steady_model_where_it_is_the_truth(series_of, monkeypatch):
    from epiwhatif.core.state import State
    from epiwhatif.epidemic.simulate import simulate

    monkeypatch.setattr("epiwhatif.api.fitting.ensemble.MEMBERS", ("adaptive", "bayesian"))
    run = simulate(State.of(99_980, 0, 20), np.array([[0.3]]), {"gamma": np.array([0.2])}, 1e5, 126)
    counts = np.random.default_rng(0).poisson(0.5 * run.infections.reshape(-1, 7).sum(axis=1))
    priors = {"gamma": ew.Fixed(0.2), "reporting": ew.Fixed(0.5)}
    fit = ew.fit(series_of(counts), population=1e5, estimator="ensemble", priors=priors)
    assert fit.diagnostics["weight_bayesian"] > 0.5
    assert ew.forecast(fit, 4).draws.shape == (len(fit.draws), 4)


def test_with_no_population_the_ensemble_says_that_it_is_one_estimator(series_of):
    assert "need the population" in ew.fit(series_of(WAVE), estimator="ensemble").warnings[0]

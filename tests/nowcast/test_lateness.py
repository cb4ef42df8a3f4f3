import numpy as np
import pandas as pd
import pytest
from scipy import stats

import epiwhatif as ew
from epiwhatif.estimators.lateness.completeness import with_completeness
from epiwhatif.report.forecast.forecast_chart import chart_numbers, forecast_chart
from epiwhatif.report.headline import headline
from tests.nowcast.delayed import published, usual

FLAT = np.full(30, 2000)


def learned(series):
    return with_completeness([series])[0]


@pytest.mark.parametrize("shares", [(0.6, 0.9, 0.97), (1.2, 1.05, 1.0)])
@pytest.mark.parametrize("growth", [-0.15, 0.15])
def test_the_share_reported_is_recovered_whichever_way_things_move(shares, growth):
    final = (3000 * np.exp(growth * (np.arange(20) - 10))).round()
    found = learned(published(final, usual(*shares))).completeness
    np.testing.assert_allclose(found[::-1][:5], [*shares, 1, 1], atol=0.02)


@pytest.mark.parametrize("every", [1, 7])
def test_daily_counts_are_corrected_whether_published_daily_or_weekly(every):
    shares = 1 - 0.8 ** np.arange(1, 30)
    series = published(np.full(91, 400), usual(*shares), days=1, lag=0, every=every)
    np.testing.assert_allclose(learned(series).completeness[::-1][:14], shares[:14], atol=0.04)


def test_a_slow_weekend_is_learned_as_the_weekends_own():
    def shares(day, age):
        return 1.0 if age > 2 else 0.3 if day % 7 >= 5 else 0.8

    found = learned(published(np.full(84, 500), shares, days=1, lag=0)).completeness
    np.testing.assert_allclose(found[-4:], [1, 0.8, 0.3, 0.3], atol=0.07)


def test_delays_that_drift_are_followed():
    series = published(np.full(60, 2000), lambda week, age: 1 if age else 0.9 - 0.3 * (week > 35))
    assert learned(series).completeness[-1] == pytest.approx(0.6, abs=0.05)


def test_one_backlog_does_not_become_the_usual_delay():
    series = published(FLAT, lambda week, age: 1 if age else 0.2 if week == 27 else 0.9)
    assert learned(series).completeness[-1] == pytest.approx(0.9, abs=0.02)


def test_one_restated_history_is_not_taken_for_the_usual_revision():
    series = published(FLAT[:6], lambda t, age: (1 if age else 0.95) * (15 if t + age <= 2 else 1))
    assert learned(series).completeness[-1] == pytest.approx(0.95, abs=0.02)


def test_a_drop_may_be_a_batch_held_back_though_a_short_archive_has_seen_none():
    def highest(final):
        fit = ew.fit(published(np.array(final), usual(0.97)))
        return ew.nowcast(fit, 1).quantiles(0.975).iloc[0, 0] / fit.series.counts[-1]

    wave = [140, 160, 250, 420, 590, 600, 460, 490]
    assert highest([*wave, 330]) > 1.4 > 1.3 > highest([*wave, 900])


def test_a_sudden_drop_is_doubted_only_where_reports_have_been_erratic():
    first = np.append(np.random.default_rng(0).choice([0.95, 0.9, 0.6], 29), 0.5)
    erratic = learned(published(FLAT, lambda week, age: 1 if age else first[week]))
    punctual = learned(published(np.append(FLAT[1:], 1000), usual(0.95)))
    assert erratic.completeness[-1] < 0.65
    assert punctual.completeness[-1] == pytest.approx(0.95, abs=0.01)


def test_a_small_place_borrows_its_delay_from_the_others():
    places = [published(np.full(8, 6), usual(0.6), seed=seed) for seed in range(30)]
    alone = [learned(each).completeness[-1] for each in places]
    together = [each.completeness[-1] for each in with_completeness(places)]
    assert np.abs(np.subtract(together, 0.6)).mean() < 0.6 * np.abs(np.subtract(alone, 0.6)).mean()


def test_a_change_of_unit_changes_nothing():
    rng = np.random.default_rng(1)
    final, first = rng.uniform(0.02, 0.03, 20), rng.uniform(0.7, 0.9, 20)
    found = [
        learned(published(scale * final, lambda t, age: 1 if age else first[t], signal="share"))
        for scale in (1, 100)
    ]
    np.testing.assert_allclose(found[0].lateness, found[1].lateness, atol=1e-6)


def test_lateness_is_corrected_once_and_leaves_the_same_series():
    series = published(FLAT, usual(0.6, 0.9))
    once = learned(series)
    assert learned(once) is once
    assert once.digest == series.digest


def test_a_short_last_week_is_not_read_as_a_fall():
    outlook = ew.forecast(ew.fit(published(FLAT, usual(0.6, 0.9))))
    late = ew.nowcast(outlook.fit).quantiles([0.025, 0.5, 0.975])
    assert late.index[-1] == outlook.fit.series.table["end"].iloc[-1]
    assert (late.iloc[:2] == 2000).all(axis=None)
    assert 1850 < late.iloc[-1, 0] < 2000 < late.iloc[-1, 2] < 2200
    assert np.median(outlook.draws[:, 0]) == pytest.approx(2000, rel=0.1)
    words = str(headline(outlook))
    assert "have been about level" in words and "once all reports are in" in words
    assert chart_numbers(outlook)["kind"].tolist()[27:31] == [
        "reported",
        "incomplete",
        "incomplete",
        "forecast",
    ]
    assert "Once all reports are in" in forecast_chart(outlook).to_json()


@pytest.mark.parametrize("mean", [3, 300])
def test_nowcasts_of_a_line_list_cover_the_truth_and_come_near_one_who_knows_the_law(mean):
    covered, errors = [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        final = rng.poisson(mean * np.exp(0.03 * np.arange(-49, 1)))
        onsets = np.repeat(np.arange(50), final)
        reports = onsets + rng.gamma(2, 2.5, len(onsets)).astype(int)
        days = pd.DataFrame({"onset_date": onsets, "report_date": reports})[reports < 50]
        days = days.astype("timedelta64[s]") * 86400 + pd.Timestamp("2024-03-01")
        late = ew.nowcast(ew.fit(ew.read_cases(days, date="onset_date")), 10)
        truth = final[(late.ends - pd.Timestamp("2024-03-01")).days]
        low, median, high = late.quantiles([0.025, 0.5, 0.975]).to_numpy().T
        age = 49 - (late.ends - pd.Timestamp("2024-03-01")).days.to_numpy()
        to_come = mean * np.exp(-0.03 * age) * stats.gamma(2, scale=2.5).sf(age + 1)
        ideal = late.reported + stats.poisson(to_come).median()
        covered.append((low <= truth) & (truth <= high))
        errors.append([np.abs(median - truth).sum(), np.abs(ideal - truth).sum()])
    assert np.mean(covered) >= 0.9
    assert np.divide(*np.sum(errors, axis=0)) < 1.5


def test_a_backtest_sees_the_data_as_it_stood(monkeypatch):
    from epiwhatif.api.fitting import backtesting

    seen, real = [], backtesting.fit_with
    monkeypatch.setattr(backtesting, "fit_with", lambda s, x: seen.append(s) or real(s, x))
    result = ew.backtest(published(FLAT, usual(0.6, 0.9)), origins=2)
    assert [series.counts[-1] for series in seen] == pytest.approx([1200, 1200], rel=0.06)
    assert (result.forecasts["observed"] == 2000).all()
    assert (result.revisions.code, result.intervals.code) == ("revisions-known", "intervals-held")


def test_a_backtest_says_when_revisions_are_unknown_and_when_ranges_fail(series_of):
    result = ew.backtest(series_of(np.repeat([100, 9000, 50, 7000], 6)), origins=6)
    assert result.revisions.code == "revisions-unknown"
    assert result.intervals.code == "intervals-missed"
    assert result.intervals in result.verdict

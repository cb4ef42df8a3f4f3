import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from benchmarks.rt_coverage import coverage
from epiwhatif.api.places.batch import padded
from epiwhatif.core.settings import FitSettings
from epiwhatif.core.state import State
from epiwhatif.epidemic.simulate import simulate
from epiwhatif.estimators import adaptive
from epiwhatif.outlook.fitted import fitted_counts, fitted_rt


def series_of(counts, days=1, end="2024-11-30", **options):
    dates = pd.date_range(end=end, periods=len(counts), freq=f"{days}D")
    table = pd.DataFrame({"week_ending" if days == 7 else "date": dates, "cases": counts})
    return ew.read_cases(table, **{"kind": "new"} | options)


def medians(series, horizon, **options):
    return np.median(ew.forecast(ew.fit(series, **options), horizon).draws, axis=0)


def wave(days, population=200_000, r0=1.8):
    state, rates = State.of(population - 20, 0, 20), {"gamma": np.array([0.2])}
    run = simulate(state, np.array([[0.2 * r0]]), rates, population, days)
    return np.random.default_rng(0).poisson(0.5 * run.infections[0])


@pytest.mark.parametrize("population", [None, 1e6])
def test_twelve_weeks_of_700_forecast_about_700(population):
    assert medians(series_of([700] * 12, 7), 4, population=population) == pytest.approx(
        700, rel=0.1
    )


@pytest.mark.parametrize("level", [5, 10, 40])
@pytest.mark.parametrize("weeks", [10, 30, 150])
def test_small_counts_that_never_vary_stay_at_their_level(level, weeks):
    assert medians(series_of([level] * weeks, 7), 4) == pytest.approx(level, rel=0.1, abs=2)


def test_blank_saturdays_do_not_bend_a_flat_series():
    counts = np.random.default_rng(1).poisson(100, 70).astype(float)
    counts[6::7] = np.nan
    assert medians(series_of(counts), 14) == pytest.approx(100, rel=0.1)


def test_counts_that_level_off_forecast_from_that_level():
    counts = np.random.default_rng(2).poisson(70 / (1 + np.exp(-(np.arange(70) - 25) / 5)))
    assert medians(series_of(counts), 7, population=1e5) == pytest.approx(70, rel=0.15)


def test_the_forecast_starts_where_the_data_ends_after_many_waves():
    expected = 300 * np.exp(1.5 * np.sin(np.arange(1500) / 25))
    series = series_of(np.random.default_rng(3).poisson(expected))
    assert medians(series, 1, population=1e6)[0] == pytest.approx(expected[-1], rel=0.2)


def test_the_weekday_pattern_goes_on_into_the_forecast():
    pattern = np.array([1.5, 1.3, 1.2, 1.1, 1.0, 0.5, 0.4])
    counts = np.random.default_rng(4).poisson(400 * np.resize(pattern, 59))
    assert medians(series_of(counts), 7) == pytest.approx(400 * np.roll(pattern, -59), rel=0.12)


def test_daily_and_weekly_forms_of_one_outbreak_agree():
    counts = wave(42)
    daily = medians(series_of(counts), 7).sum()
    assert medians(series_of(counts.reshape(-1, 7).sum(1), 7), 1)[0] == pytest.approx(
        daily, rel=0.25
    )


def test_irregular_reports_count_by_the_days_that_they_cover():
    gaps = np.random.default_rng(5).integers(2, 12, 25)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(gaps.cumsum(), "D")
    series = ew.read_cases(pd.DataFrame({"date": dates, "cases": 30 * gaps}), kind="new")
    assert series.period == "irregular"
    assert medians(series, 2) == pytest.approx(210, rel=0.15)


def test_monthly_counts_forecast_months():
    dates = pd.date_range("2022-01-31", periods=24, freq="ME")
    series = ew.read_cases(pd.DataFrame({"date": dates, "cases": 20 * dates.day}), kind="new")
    assert medians(series, 2) == pytest.approx(600, rel=0.15)


def test_prevalence_is_followed_as_a_stock():
    run = simulate(State.of(990, 0, 10), np.array([[0.7]]), {"gamma": np.array([0.3])}, 1e3, 24)
    ill = run.infectious[0]
    fit = ew.fit(series_of(ill[:20].round(), kind="prevalence"), population=1000)
    assert np.median(fitted_counts(fit), axis=0)[4:] == pytest.approx(ill[4:20], rel=0.2)
    low, high = np.quantile(ew.forecast(fit, 4).draws, [0.025, 0.975], axis=0)
    assert (low <= ill[20:]).all() and (ill[20:] <= high).all()


def test_a_short_series_gets_a_wider_forecast_than_a_long_one():
    def width(weeks):
        low, high = (
            ew.forecast(ew.fit(series_of([40] * weeks, 7)), 4).quantiles([0.025, 0.975]).iloc[-1]
        )
        return high - low

    assert width(3) > 1.5 * width(30)


def test_the_interval_for_rt_covers_the_truth():
    days_covered, _, width = coverage(20, told=True, seed=7)
    assert days_covered >= 0.9
    assert width < 0.4


def test_rt_follows_from_growth_and_generation_time():
    series = series_of(np.round(50 * np.exp(0.05 * np.arange(50))))
    fit = ew.fit(series, priors={"gamma": ew.Fixed(0.1)})
    assert np.median(fitted_rt(fit)[:, 25]) == pytest.approx(1 + 0.05 / 0.1, rel=0.03)


def test_a_finished_wave_is_put_down_to_immunity():
    fit = ew.fit(series_of(wave(110)), population=200_000, priors={"gamma": ew.Fixed(0.2)})
    assert np.median(fit.parts[0].today.susceptible) / 200_000 == pytest.approx(0.27, abs=0.12)


def test_nobody_is_infected_twice_without_waning():
    known = {"reporting": ew.Fixed(0.5), "waning": ew.Fixed(0)}
    counts = wave(35, population=20_000)
    outlook = ew.forecast(ew.fit(series_of(counts), population=20_000, priors=known), 200)
    assert outlook.expected.sum(axis=1).max() <= 0.5 * 20_000 - 0.8 * counts.sum()


def test_a_small_population_lowers_the_forecast():
    series, known = series_of(wave(30)), {"reporting": ew.Fixed(0.5)}
    small, large = (medians(series, 28, population=n, priors=known).sum() for n in (2e4, 2e7))
    assert small < 0.6 * large


def test_priors_that_need_more_people_than_there_are_are_refused():
    impossible = {"reporting": ew.Fixed(0.01), "waning": ew.Fixed(0)}
    with pytest.raises(ew.InputError, match="more infections than the population"):
        ew.fit(series_of(wave(100)), population=200_000, priors=impossible)


def test_the_calendar_counts_only_when_a_season_is_named():
    counts = [20, 24, 22, 30, 38, 45]
    winter, summer = (series_of(counts, 7, end) for end in ("2024-11-30", "2024-06-01"))
    assert np.array_equal(medians(winter, 4), medians(summer, 4))
    north = [medians(s, 4, pathogen="influenza", season="north")[-1] for s in (winter, summer)]
    south = [medians(s, 4, pathogen="influenza", season="south")[-1] for s in (winter, summer)]
    assert north[0] > north[1] and south[0] < south[1]


def test_neighbours_lend_their_trend_and_never_their_future():
    own, rising = series_of([9, 11, 10, 9, 12, 10], 7), 100 * 1.4 ** np.arange(6)
    settings = ew.fit(own).settings

    def pooled(*others):
        fit = adaptive.estimate(own, settings, adaptive.neighbours([own, *others])[0])
        return ew.forecast(fit, 3).draws

    up, down = (pooled(*[series_of(c.round(), 7)] * 8) for c in (rising, rising[::-1]))
    assert np.median(up[:, -1]) > 1.2 * np.median(down[:, -1])
    later = [series_of([*rising.round(), last], 7, "2024-12-07") for last in (600, 900)]
    assert np.array_equal(pooled(later[0]), pooled(later[1]))


@pytest.mark.parametrize("silent", [2, 9])
@pytest.mark.parametrize("pooled", [False, True])
def test_weeks_with_no_news_change_no_later_forecast(silent, pooled):
    known = series_of([90, 150, 260, 420, 640, 850, 980, 960], 7)

    def later_weeks(series, skipped):
        beside = adaptive.neighbours([series] * 3)[0] if pooled else None
        fit = adaptive.estimate(series, FitSettings(season="north"), beside)
        return np.quantile(ew.forecast(fit, skipped + 3).draws[:, skipped:], [0.2, 0.5], axis=0)

    expected = later_weeks(known, silent)
    assert later_weeks(padded(known, 7 * silent), 0) == pytest.approx(expected, rel=0.12, abs=3)


def test_the_same_seed_gives_the_same_numbers():
    series = series_of(wave(40))
    first, again, other = (ew.forecast(ew.fit(series, seed=s), 7).draws for s in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("leap", [1e3, 1e5, 1e7])
@pytest.mark.parametrize("weeks", [3, 20, 70, 200])
def test_a_leap_from_nothing_leaves_every_draw_finite(leap, weeks):
    fit = ew.fit(series_of([0] * (weeks - 2) + [1, leap], 7))
    assert np.isfinite(fit.parts[0].state[:, 1:]).all()
    assert np.isfinite(ew.forecast(fit, 8).draws).all()


@pytest.mark.parametrize("seed", range(12))
def test_any_counts_give_a_finite_forecast(seed):
    rng = np.random.default_rng(seed)
    length = int(rng.choice([5, 9, 40, 500]))
    counts = np.floor(np.exp(rng.normal(rng.uniform(-1, 12), rng.uniform(0, 3), length)))
    counts[rng.random(length) < rng.uniform(0, 0.6)] = 0
    counts[-2] += 1
    series = series_of(counts, int(rng.choice([1, 7])))
    population = rng.choice([None, min(50 * counts.sum(), 1e10)])
    fit = ew.fit(series, population, pathogen=rng.choice([None, "measles", "norovirus"]))
    draws = ew.forecast(fit, 60).draws
    assert np.isfinite(draws).all() and (draws >= 0).all()


@pytest.mark.parametrize(
    ("counts", "population", "message"),
    [([1, 2, 3, 4], None, "at least 5"), ([0] * 9, None, "zero"), ([50] * 9, 100, "below the 450")],
)
def test_unusable_counts_get_a_message(counts, population, message):
    with pytest.raises(ew.InputError, match=message):
        ew.fit(series_of(counts), population)


def test_a_part_reported_last_week_is_not_read_as_a_surge():
    counts = [*np.random.default_rng(6).poisson(400, 30), 17]
    fit = ew.fit(series_of(counts, 7), pathogen="influenza")
    assert np.median(fitted_rt(fit)[:, -1]) < 1.15


def test_measles_spreads_among_mostly_immune_people_who_stay_immune():
    draws = ew.fit(series_of([3, 5, 11], 7), population=60_000, pathogen="measles").draws
    assert draws["r0"].median() > 7
    assert not draws["waning"].any()


@pytest.mark.parametrize(("model", "has_latent_period"), [("sir", False), ("seir", True)])
def test_a_named_model_is_the_one_that_is_drawn(model, has_latent_period):
    (part,) = ew.fit(series_of(wave(40)), model=model).parts
    assert ((part.parameter("sigma") > 0) == has_latent_period).all()


def test_reports_never_exceed_the_people_left():
    counts = [2, 5, 11, 24, 47, 75, 98, 110]
    fit = ew.fit(series_of(counts), population=400, priors={"reporting": ew.Fixed(1)})
    assert ew.forecast(fit, 28).draws.sum(axis=1).max() <= 400 - sum(counts)


def test_a_delay_does_not_make_possible_counts_impossible():
    counts, known = [2, 5, 11, 24, 47, 75, 98, 110], {"reporting": ew.Fixed(1)}
    fit = ew.fit(series_of(counts), population=400, priors=known | {"delay_days": ew.Fixed(3)})
    assert ew.forecast(fit, 28).draws.sum(axis=1).max() <= 400 - sum(counts)


def test_a_very_wide_prior_still_follows_counts_that_double():
    series = series_of(np.round(20 * 2 ** (np.arange(40) / 10)))
    draws = ew.forecast(ew.fit(series, priors={"gamma": ew.LogNormal(0.2, 3)}), 7).draws
    assert np.isfinite(draws).all() and np.median(draws[:, -1]) > series.counts[-1]


def test_a_flu_season_ends_in_spring():
    series = series_of([20, 25, 33, 50, 80, 140, 260], 7, "2024-12-14", signal="admissions")
    draws = ew.forecast(ew.fit(series, 1.2e7, pathogen="influenza", season="north"), 26).draws
    assert np.quantile(draws[:, -1] / draws.max(axis=1), 0.95) < 0.25
    assert 2 <= np.median(draws.argmax(axis=1)) <= 9


def test_mild_earlier_seasons_lower_a_flu_forecast_without_capping_it():
    def coming_peak(earlier_peak):
        season = 3 + earlier_peak * np.exp(-(((np.arange(52) - 8) / 6) ** 2))
        counts = np.append(np.tile(season, 3)[:-5].round(), [12, 20, 33, 50, 85])
        fit = ew.fit(
            series_of(counts, 7, signal="admissions"), 5e6, pathogen="influenza", season="north"
        )
        return np.median(ew.forecast(fit, 20).draws.max(axis=1))

    assert 1.5 * 120 < coming_peak(120) < coming_peak(900) / 1.2


def test_imported_cases_are_not_the_result_of_transmission():
    dates = np.repeat(pd.date_range(end="2024-11-30", periods=40), 10)
    origin = np.resize(["imported"] * 6 + ["local"] * 4, 400)
    table = pd.DataFrame({"case_id": range(400), "onset": dates, "origin": origin})
    fit = ew.fit(ew.read_cases(table), priors={"gamma": ew.Fixed(0.2)})
    assert np.median(fitted_rt(fit)[:, 25]) == pytest.approx(0.4, abs=0.12)

import io

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api.places.batch import Batch
from epiwhatif.api.places.populations import match_places, read_populations
from epiwhatif.core.settings import FitSettings
from epiwhatif.jobs import queue
from epiwhatif.jobs.kinds import places as places_job
from epiwhatif.jobs.running import execute
from epiwhatif.store.archive import pack

REFERENCE = "2025-03-08"
RISING = [10, 14, 21, 29, 44, 60, 92, 130]
HUB_LEVELS = (
    "0.01 0.025 0.05 0.1 0.15 0.2 0.25 0.3 0.35 0.4 0.45 0.5 0.55 0.6 0.65 0.7 0.75 0.8 0.85 0.9 "
    "0.95 0.975 0.99"
)


def rows(location, counts, last="2025-03-01"):
    dates = pd.date_range(end=last, periods=len(counts), freq="7D").strftime("%Y-%m-%d")
    return pd.DataFrame({"location": location, "date": dates, "value": counts})


@pytest.fixture
def hub_file(command, tmp_path):
    def run(*tables, reference=REFERENCE):
        pd.concat(tables).to_csv(tmp_path / "counts.csv", index=False)
        (tmp_path / "people.csv").write_text(
            "code,name,population\n01,One,5000000\n02,Two,700000\n05,Tiny,50\nUS,All,330000000\n"
        )
        return command(
            *("forecast", tmp_path / "counts.csv", "--by", "location", "--kind", "new"),
            *("--populations", tmp_path / "people.csv", "--pathogen", "influenza"),
            *("--season", "north", "--horizon", 4, "--hubverse", reference),
        )

    return run


def test_every_usable_place_gets_a_valid_hubverse_forecast(hub_file):
    status, out, err = hub_file(
        rows("01", RISING),
        rows("02", [0] * 8),
        rows("03", [30, 35, 33]),
        rows("04", RISING[:6], last="2025-02-15"),
        rows("05", RISING),
        rows("US", [100 * count for count in RISING]),
    )
    table = pd.read_csv(io.StringIO(out), dtype=str)
    assert status == 0
    assert "05 has no forecast. The population, 50, is below" in err
    assert "No population was found for 03, 04" in err
    assert " ".join(table) == (
        "reference_date target horizon target_end_date location output_type output_type_id value"
    )
    assert table[["reference_date", "target", "output_type"]].drop_duplicates().values.tolist() == [
        [REFERENCE, "wk inc flu hosp", "quantile"]
    ]
    tasks = table.groupby(["location", "horizon", "target_end_date"])
    ends = ["2025-03-08", "2025-03-15", "2025-03-22", "2025-03-29"]
    assert list(tasks.groups) == [
        (place, str(horizon), end)
        for place in ("01", "02", "03", "04", "US")
        for horizon, end in enumerate(ends)
    ]
    for _, task in tasks:
        assert " ".join(task["output_type_id"]) == HUB_LEVELS
        assert task["value"].str.isdecimal().all()
        assert task["value"].astype(int).is_monotonic_increasing
    first = table.query("horizon == '0' and output_type_id == '0.5'").set_index("location")["value"]
    assert int(first["02"]) <= 1
    assert 70 < int(first["US"]) / int(first["01"]) < 140


def test_counts_from_the_reference_week_on_are_never_used(hub_file):
    honest = hub_file(rows("01", RISING), rows("02", RISING[::-1]))
    later = "2025-03-15"
    leaky = hub_file(
        rows("01", [*RISING, 9000, 0], later), rows("02", [*RISING[::-1], 1, 7], later)
    )
    assert honest[0] == 0
    assert leaky[1] == honest[1]


@pytest.mark.parametrize(
    ("reference", "words"),
    [("2025-03-10", "is a Monday"), ("2026-03-07", "Check the date"), ("8 March", "2025-01-18")],
)
def test_a_reference_date_that_cannot_be_meant_is_refused(hub_file, reference, words):
    status, out, err = hub_file(rows("01", RISING), rows("02", RISING), reference=reference)
    assert (status, out) == (2, "")
    assert words in err


def test_daily_counts_are_summed_into_the_hubs_weeks(series_of):
    daily = series_of(np.full(40, 100), days=1, last="2025-02-26")
    table = ew.forecast_places({"01": daily}, reference_date=REFERENCE, horizon=2).hubverse()
    medians = table[table["output_type_id"] == 0.5]
    assert medians["target_end_date"].tolist() == ["2025-03-08", "2025-03-15"]
    assert medians["value"].to_numpy() == pytest.approx(700, rel=0.25)
    with pytest.raises(ew.InputError, match=r"is a Wednesday.*Give 2025-03-08"):
        ew.forecast_places({"01": daily}, reference_date="2025-03-05")


def test_without_pooling_a_place_gets_the_forecast_that_it_would_get_alone(series_of):
    places = {"up": series_of(RISING), "down": series_of(RISING[::-1])}
    result = ew.forecast_places(places, pooling=False, populations={"up": 1e6}, seed=5)
    alone = ew.forecast(ew.fit(places["up"], population=1e6, seed=5))
    assert result.places["up"].bands["median"].tolist() == alone.quantiles([0.5])[0.5].tolist()
    assert result.ranking["location"].tolist() == ["up", "down"]


def test_a_place_learns_from_its_neighbours(series_of):
    def median(others):
        places = {"ours": series_of([4, 6, 3, 5, 4, 6, 5, 5])}
        places |= {str(k): series_of(np.multiply(others, k)) for k in range(3, 7)}
        return ew.forecast_places(places).places["ours"].bands["high50"].sum()

    assert median(RISING) > 1.1 * median(RISING[::-1])


def test_a_dask_cluster_and_the_job_queue_give_the_same_numbers(series_of):
    pytest.importorskip("distributed")
    places = {"up": series_of(RISING), "down": series_of(RISING[::-1])}
    expected = ew.forecast_places(places)
    pd.testing.assert_frame_equal(ew.forecast_places(places, dask="local").table, expected.table)

    request = pack("request", [places, {}, [], vars(Batch(settings=FitSettings()))])
    job = queue.submit("places", owner="owner", title="two", files={"request": request})
    execute(job)
    from_job = places_job.load_result(queue.read_file(job, "owner", "result"))
    pd.testing.assert_frame_equal(from_job.table, expected.table)
    pd.testing.assert_frame_equal(from_job.ranking, expected.ranking)


@pytest.mark.parametrize(
    "figure", ["5063778", '"5,063,778"', "5.063.778", "5 063 778", "5063778.0", "5.063778E+06"]
)
def test_populations_are_read_as_spreadsheets_save_them(figure):
    known = read_populations(f"Code,Name,Population\n1,Alabama,{figure}\n2,Alaska,9\n".encode())
    found = match_places(["01", "ALABAMA", "Atlantis"], known)
    assert [place.population for place in found.values()] == [5063778, 5063778, None]


@pytest.mark.parametrize(
    ("second", "words"), [("02,B,5.1 million", "Row 3"), ("01,A,200", "two figures")]
)
def test_doubtful_populations_are_refused(second, words):
    with pytest.raises(ew.InputError, match=words):
        read_populations(f"code,name,population\n01,A,100\n{second}\n".encode())


def test_reported_weeks_and_the_peak_are_given_when_asked_for(series_of):
    over = series_of([10, 40, 160, 400, 900, 500, 200, 90, 40, 15])
    result = ew.forecast_places(
        {"01": over},
        reference_date=REFERENCE,
        from_horizon=-2,
        season_weeks=("2024-12-14", "2025-03-29"),
        pathogen="influenza",
    )
    table = result.hubverse()
    medians = table[table["output_type_id"] == 0.5].set_index("target")
    weekly = medians.loc["wk inc flu hosp"]
    assert weekly["horizon"].tolist() == [-2, -1, 0, 1, 2, 3]
    assert weekly["value"].iloc[:2].tolist() == pytest.approx([40, 15], rel=0.3)
    assert medians.loc["peak inc flu hosp", "value"] == pytest.approx(900, rel=0.05)
    chances = table[table["output_type"] == "pmf"].set_index("output_type_id")["value"]
    assert len(chances) == 16
    assert chances.sum() == pytest.approx(1)
    assert chances["2025-01-25"] > 0.9


def test_rates_are_neither_rounded_nor_added_up(series_of):
    daily = series_of(np.full(42, 100.5), days=1, signal="rate")
    table = ew.forecast_places({"01": daily}, reference_date=REFERENCE, from_horizon=-1).hubverse()
    medians = table.loc[table["output_type_id"] == 0.5, "value"]
    assert medians.iloc[0] == pytest.approx(100.5, abs=0.4)
    assert medians.to_numpy() == pytest.approx(100, rel=0.3)


def test_the_ranking_puts_outbreaks_first_and_agrees_with_the_forecasts(series_of):
    counts = {
        "one case weeks ago": [0, 0, 0, 0, 0, 1, 0, 0, 0, 0],
        "first cases": [0, 0, 0, 0, 0, 0, 0, 0, 1, 3],
        "largest": [5, 20, 90, 300, 700, 900, 800, 610, 450, 330],
        "rising": [3, 5, 9, 14, 25, 38, 60, 95, 140, 210],
        "spike": [40, 44, 38, 41, 45, 39, 42, 40, 43, 90],
    }
    table = ew.forecast_places({name: series_of(n) for name, n in counts.items()}).ranking
    assert list(table["name"])[-2:] == ["first cases", "one case weeks ago"]
    busy = table.head(3)
    assert (busy["weekly_change"] * (busy["next_median"] - busy["last_count"]) >= 0).all()
    assert table.set_index("name")["has_been"]["largest"] == "falling"

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.report.documents.hindsight import hindsight, revisions, update_scenario, verdict
from epiwhatif.report.documents.saved import as_scenario
from tests.host.scenarios import COUNTS, weekly_table


def test_next_weeks_counts_are_set_against_the_saved_forecast(scenario):
    # A report that keeps a fixed window has lost its first week by now.
    series = ew.read_cases(weekly_table(COUNTS).iloc[1:])
    table = hindsight(scenario, series)
    np.testing.assert_array_equal(table["reported"], [190, 231, np.nan, np.nan])
    np.testing.assert_allclose(table["median"], np.median(scenario.outlook.draws, axis=0))
    assert "421 were reported" in verdict(scenario, series) and not revisions(scenario, series)
    assert "0 of 1 week" in verdict(scenario, ew.read_cases(weekly_table([*COUNTS[:10], 9000])))


def test_shares_are_not_added_up_to_judge_a_forecast():
    table = weekly_table(COUNTS).set_axis(["date", "percent"], axis="columns")
    series = ew.read_cases(table.assign(percent=table["percent"] / 100), signal="share")
    saved = as_scenario(ew.forecast(ew.fit(series.head(len(series) - 2))))
    words = verdict(saved, series)
    median = np.median(saved.outlook.draws[:, 1])
    assert "was 2.31" in words and f"forecast was {median:.2f}" in words


def test_an_update_keeps_the_settings_and_moves_on(scenario):
    updated = update_scenario(scenario, ew.read_cases(weekly_table(COUNTS)))
    assert updated.outlook.fit.settings == scenario.outlook.fit.settings
    assert updated.title == scenario.title
    (was,), (now,) = (each.plan.scenarios[0].measures for each in (scenario, updated))
    later = {name: getattr(was, name) + pd.Timedelta(weeks=2) for name in ("start", "end")}
    assert now == replace(was, **later, taken=False)
    assert replace(updated.plan, scenarios=scenario.plan.scenarios) == scenario.plan
    assert list(updated.outlook.ends) == list(scenario.outlook.ends + pd.Timedelta(weeks=2))


def test_the_wrong_file_is_noticed(scenario, series_of):
    assert revisions(scenario, ew.read_cases(weekly_table(np.multiply(COUNTS, 3))))
    for series, reason in (
        (ew.read_cases(weekly_table(COUNTS[:10])), "nothing after 9 March"),
        (series_of(COUNTS, days=1, last="2025-03-16"), "by day"),
        (series_of(COUNTS, last="2025-03-22"), "no period that ends on 9 March"),
    ):
        with pytest.raises(ew.InputError, match=reason):
            update_scenario(scenario, series)


def test_the_command_reads_the_new_file_as_it_did_the_old(command, scenario, tmp_path):
    north, south = weekly_table(COUNTS).assign(place="North"), weekly_table(COUNTS[::-1])
    pd.concat([north, south.assign(place="South")]).to_csv(tmp_path / "new.csv", index=False)
    reading = {"where": {"place": ["North"]}, "end": "2025-03-09"}
    old = ew.save_scenario(replace(scenario, reading=reading))
    status, new, notes = command("scenario", "update", old, tmp_path / "new.csv")
    assert status == 0 and "421 were reported" in notes
    assert list(ew.load_scenario(new.strip()).outlook.fit.series.counts) == COUNTS
    assert len(ew.load_scenario(old).outlook.fit.series) == 10

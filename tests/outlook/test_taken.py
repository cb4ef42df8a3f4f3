"""Measures that are proposed, under way or in the past."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api.work.analysis import Analysis
from epiwhatif.core.settings import FitSettings
from epiwhatif.outlook.fitted import parameter
from epiwhatif.outlook.plans.starters import alternatives
from epiwhatif.outlook.replay.attribution import with_credit_given
from epiwhatif.report.documents.hindsight import next_week_of, updated
from epiwhatif.report.documents.saved import as_scenario
from epiwhatif.report.whatif.assumptions import cautions
from epiwhatif.report.whatif.scenario_views import scenario_numbers
from tests.outlook.known import day, known_fit, plan_of

PAST = 56


def after_cut(days_ago, **values):
    """The truth, in which transmission fell by 60% so many days before the data ends."""
    change = np.where(np.arange(-PAST, 0) >= -days_ago, 0.4, 1)
    return known_fit(draws=1, past_days=PAST, change=change, delay_days=7, **values)


def total(fit):
    """The expected counts from the data's first day until 180 days after its last."""
    return fit.parts[0].infections[0, :-7].sum() / 2 + ew.forecast(fit, 180).expected.sum()


def cut_from(days_ago, **values):
    return ew.ReduceTransmission(by=0.6, start=day(-days_ago), **values)


@pytest.mark.parametrize("days_ago", [3, 6, 10, 21])
def test_a_taken_cut_averts_what_it_really_did(days_ago):
    """The counts of a cut that began within the last week are those of no cut at all."""
    truth, without = after_cut(days_ago), after_cut(0)
    fit = without if days_ago < 7 else truth
    figures = ew.compare(fit, plan_of(cut_from(days_ago)))["A"].figures
    averted = total(without) - total(truth)
    assert figures["cases_averted"].median == pytest.approx(averted, rel=0.02)
    assert figures["cases"].median == pytest.approx(ew.forecast(truth, 180).expected.sum(), rel=0.1)
    parts = (figures[f"cases_averted_{part}"].median for part in ("so_far", "to_come"))
    assert sum(parts) == pytest.approx(figures["cases_averted"].median)


def test_the_effect_in_the_counts_is_set_beside_the_assumption():
    modest = replace(cut_from(28), by=0.3)
    comparison = ew.compare(after_cut(28), plan_of(modest))
    assert comparison["A"].figures["effect_estimated"].median == pytest.approx(0.6, abs=0.01)
    assert (
        "a cut of 30% in transmission. The counts show a cut of 60%" in ew.findings(comparison)[1]
    )


def test_an_effect_that_the_counts_cannot_show_yet_is_not_estimated():
    assert "effect_estimated" not in ew.compare(after_cut(0), plan_of(cut_from(6)))["A"].figures


@pytest.fixture(scope="module")
def with_alternatives():
    taken = ew.Scenario(name="Cut", measures=[cut_from(21)])
    return ew.compare(after_cut(21), ew.Plan(scenarios=[taken, *alternatives(taken, day(0))]))


@pytest.mark.parametrize(("name", "days_ago"), [("Started a week earlier", 28), ("Never taken", 0)])
def test_a_counterfactual_replays_the_past(with_alternatives, name, days_ago):
    averted = total(after_cut(21)) - total(after_cut(days_ago))
    found = with_alternatives[name].figures["cases_averted"].median
    assert found == pytest.approx(averted, rel=0.03)
    drawn = scenario_numbers(with_alternatives).query("scenario == @name")
    assert drawn["end"].min().date() <= day(-21)


def test_lifting_is_a_scenario_of_its_own(with_alternatives):
    lifted = with_alternatives["Lifted now"]
    assert lifted.bands["rt"][2, 0] == pytest.approx(
        with_alternatives["No change"].bands["rt"][2, 0] / 0.4, rel=0.001
    )
    assert lifted.figures["averted_beside_no_change"].median < 0


def test_a_taken_measure_is_credited_with_the_beds_that_it_keeps_free():
    hospital = ew.Hospital(admitted_share=0.02, stay_days=6, bed_capacity=400)
    fit = known_fit(spread=0.01, delay_days=7)
    words = ew.findings(ew.compare(fit, plan_of(cut_from(3), hospital=hospital)))[1]
    assert "under 1% chance that beds run out" in words and "it would be over 99%" in words


def test_a_proposal_comes_on_top_of_what_was_taken():
    more = ew.Scenario(name="More", measures=[ew.ReduceTransmission(by=0.5, start=day(0))])
    plan = ew.Plan(scenarios=[ew.Scenario(name="Cut", measures=[cut_from(3)]), more])
    comparison = ew.compare(after_cut(0), plan)
    rt = {name: comparison[name].bands["rt"][2, 0] for name in ("No change", "Cut", "More")}
    assert rt["No change"] == rt["Cut"] == pytest.approx(2 * rt["More"], rel=0.001)


def test_a_proposal_that_the_data_overtakes_moves_on_and_keeps_its_length():
    fit, late = known_fit(spread=0.03), cut_from(7, end=day(20), taken=False)
    moved, fresh = (ew.compare(fit, plan_of(m)) for m in (late, cut_from(0, end=day(27))))
    assert moved["A"].figures == fresh["A"].figures
    assert [getattr(note, "code", "") for note in cautions(moved)].count("proposal moved") == 1


def test_a_saved_proposal_is_the_same_proposal_on_next_week_s_counts(series_of):
    series = series_of(np.round(20 * 1.06 ** np.arange(42)), days=1)
    first = series.head(35).day_after
    plan = plan_of(
        ew.ReduceTransmission(by=0.3, start=first, end=first + pd.Timedelta(days=27)),
        hospital=ew.Hospital(admitted_share=0.05, stay_days=6, bed_capacity=500),
    )
    before = Analysis(series=series.head(35), settings=FitSettings(population=1e6), plan=plan)
    outlook = before.forecast()
    saved = as_scenario(outlook, "Flu", ew.compare(outlook.fit, plan))
    after = updated(saved, next_week_of(saved, series)).whatifs
    assert after.plan.scenarios[0].measures[0].start == series.day_after
    assert after["A"].figures["near_cases_averted"].low > 0
    assert after["A"].figures["cases_averted"].median > 0


def test_a_turn_that_a_taken_measure_made_is_not_left_to_immunity():
    """The fit is told nothing of the cut, or of the share counted."""
    truth = known_fit(draws=1, r0=1.8, past_days=PAST, change=np.repeat([1, 0.4], [28, 28]))
    fit = ew.fit(truth.series, 1e6, priors={"gamma": ew.LogNormal(0.2, 0.1)})
    credited = with_credit_given(fit, [cut_from(28)], None)
    before, after = (np.median(parameter(own, "reporting")) for own in (fit, credited))
    assert before < after
    totals = [ew.forecast(own, 90).expected.sum(axis=1) for own in (fit, credited)]
    assert np.median(np.abs(totals[1] / totals[0] - 1)) < 0.01
    assert with_credit_given(fit, [replace(cut_from(28), by=0)], None) is fit


def italy(shared, last_day):
    table = pd.read_csv(shared / "files" / "italy_covid_national_daily.csv")
    table = table.loc[table["data"].str[:10] <= last_day, ["data", "nuovi_positivi"]]
    return ew.fit(ew.read_cases(table, kind="new"), 59_210_972, pathogen="covid-19")


@pytest.mark.shared
def test_italy_s_lockdown_was_mostly_still_to_act_on_15_march(shared):
    fit, lockdown = italy(shared, "2020-03-15"), ew.ReduceTransmission(by=0.7, start="2020-03-10")
    begun, proposed = (
        ew.compare(fit, plan_of(cut))["A"].figures
        for cut in (lockdown, replace(lockdown, start="2020-03-16"))
    )
    assert begun["cases_averted"].median >= proposed["cases_averted"].median > 100_000
    assert begun["cases_averted_so_far"].median < 0.01 * begun["cases_averted_to_come"].median


@pytest.mark.shared
def test_italy_s_lockdown_had_averted_more_than_was_counted_by_3_may(shared):
    fit = italy(shared, "2020-05-03")
    lockdown = ew.ReduceTransmission(by=0.7, start="2020-03-10", end="2020-05-03")
    comparison = ew.compare(fit, plan_of(lockdown))
    so_far = comparison["A"].figures["cases_averted_so_far"]
    assert so_far.low > 0 and so_far.median > fit.series.counts.sum()
    assert "has averted" in ew.findings(comparison)[1] and "adds" not in ew.findings(comparison)[1]

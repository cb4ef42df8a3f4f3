"""One set of priors for every estimator and every way in, each with its source."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api import guide_story
from epiwhatif.api.fitting.fit import fit_with, settings_from
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.cli.fit_options import fit_settings, prior_options
from epiwhatif.priors.resolve import resolve_priors

FLU = replace(EXAMPLES["flu"].series(), signal="cases")
PLAN = ew.Plan(
    scenarios=[
        ew.Scenario(name="Cut", measures=[ew.ReduceTransmission(by=0.25, start="2025-12-14")])
    ],
    hospital=ew.Hospital(counts_are_admissions=True, stay_days=5, bed_capacity=800),
    days=60,
)


def sources(series, **settings):
    return {n: p.source for n, p in resolve_priors(series, settings_from(**settings)).items()}


@pytest.fixture(scope="module")
def mexico():
    return ew.fit(guide_story.mexico_and_colombia()[0], 20_000, "bayesian")


@pytest.mark.parametrize("estimator", ["adaptive", "bayesian", "deepimc"])
def test_each_prior_comes_from_the_first_source_that_has_it(estimator):
    found = sources(
        replace(FLU, signal="admissions"),
        estimator=estimator,
        population=3e6,
        pathogen="influenza",
        priors={"immune": ew.Fixed(0.3)},
    )
    names = ("immune", "reporting", "delay_days", "generation_days")
    assert [found[name] for name in names] == ["user", "signal", "signal", "pathogen"]


def test_the_guides_defaults_are_a_named_source_in_the_fit_and_its_brief():
    colombia = guide_story.mexico_and_colombia()[1].head(23)
    fit = ew.fit(colombia, 15_000, "bayesian", priors={"gamma": ew.LogNormal(0.1, 0.2)})
    assert fit.priors["reporting"].source == "guide"
    assert "from the calibration guide" in ew.brief(ew.forecast(fit))
    assert ew.import_fit(ew.export_fit(fit)).priors == fit.priors


def test_a_typed_serial_interval_outranks_an_earlier_outbreak(mexico):
    carried = settings_from(estimator="bayesian", priors=ew.transfer(mexico))
    assert resolve_priors(FLU, carried)["gamma"].source == "earlier outbreak"
    used = resolve_priors(FLU, replace(carried, priors={"generation_days": ew.Fixed(3)}))
    assert used["generation_days"].source == "user" and "gamma" not in used


def test_a_guessed_generation_time_is_not_carried_over_but_the_curve_is():
    carried = ew.transfer(ew.fit(FLU, 3e6))
    assert list(carried) == ["earlier"]
    (curve,) = carried["earlier"].outbreaks
    np.testing.assert_array_equal(curve.weekly, FLU.counts)
    assert (curve.population, curve.day_of_year) == (3e6, FLU.table["end"][0].day_of_year)


def test_the_earlier_curve_survives_the_command_line_and_a_file(mexico):
    settings = settings_from(priors=ew.transfer(mexico))
    assert fit_settings(prior=prior_options(settings)).earlier == settings.earlier
    assert settings.earlier.outbreaks[0].weekly.sum() == mexico.series.counts[:140].sum()
    assert ew.import_fit(ew.export_fit(fit_with(FLU, settings))).settings == settings


def test_on_the_command_line_too_a_serial_interval_outranks_an_earlier_outbreak(mexico):
    options = prior_options(settings_from(priors=ew.transfer(mexico, ["gamma", "reporting"])))
    used = resolve_priors(FLU, fit_settings(prior=options, serial_interval=3))
    assert used["generation_days"].prior.median == 3 and "gamma" not in used
    assert used["reporting"].source == "earlier outbreak"


@pytest.mark.shared
def test_ohios_beds_are_the_same_by_every_way_to_say_admissions(shared, tmp_path):
    rows = pd.read_csv(shared / "hub/flu-2024-25/vintages.csv.gz", dtype={"location": str})
    rows = rows.query("reference_date == '2024-12-21' and location == '39'")[["date", "value"]]
    cut = ew.Scenario(name="Cut", measures=[ew.ReduceTransmission(by=0.25, start="2024-12-22")])
    plan = replace(PLAN, scenarios=[cut])
    plan.save(tmp_path / "plan.json")
    first, second = (
        ew.compare(ew.fit(ew.read_cases(rows, signal=signal), 11.8e6, pathogen="influenza"), each)
        for signal, each in (("admissions", plan), ("cases", ew.read_plan(tmp_path / "plan.json")))
    )
    assert ew.outcome_table(first).equals(ew.outcome_table(second))
    assert first["No change"].bands["beds"][-1].max() < 20_000


def test_admissions_give_one_answer_whether_the_series_or_the_plan_says_so():
    told, untold = (
        ew.fit(series, 3e6, pathogen="influenza")
        for series in (replace(FLU, signal="admissions"), FLU)
    )
    first, second = ew.compare(told, PLAN), ew.compare(untold, PLAN)
    assert first.fit is told
    assert ew.outcome_table(first).equals(ew.outcome_table(second))
    assert "usual for what is counted" in ew.brief(ew.forecast(untold), whatifs=second)
    assert ew.CapacitySearch(untold, PLAN).smallest_cut() == (
        ew.CapacitySearch(told, PLAN).smallest_cut()
    )


@pytest.mark.parametrize("estimator", ["bayesian", "likelihood", "deepimc"])
def test_every_estimator_knows_that_most_people_are_immune_to_measles(estimator):
    measles = EXAMPLES["measles"]
    fit = fit_with(measles.series(), replace(measles.settings, estimator=estimator))
    low, middle, high = fit.draws["r0"].quantile([0.025, 0.5, 0.975])
    assert middle > 5 and low < 13 < high


def test_a_steady_fit_does_not_claim_to_follow_the_season():
    fit = ew.fit(FLU, 3e6, "bayesian", season="north")
    assert "unused_season" in [getattr(warning, "code", "") for warning in fit.warnings]
    assert "follows the seasons" not in ew.brief(ew.forecast(fit))
    assert "follows the seasons" in ew.brief(ew.forecast(ew.fit(FLU, 3e6, season="north")))


@pytest.mark.parametrize("estimator", ["bayesian", "likelihood", "least-squares", "deepimc", "abc"])
@pytest.mark.parametrize("signal", ["rate", "wastewater"])
def test_estimators_of_people_refuse_what_is_no_count(estimator, signal):
    with pytest.raises(ew.InputError, match="needs counts"):
        ew.fit(replace(FLU, signal=signal), 3e6, estimator)


def test_the_priors_page_lists_what_the_forecast_of_a_rate_takes_as_known(page_test):
    settings = settings_from(pathogen="influenza")
    test = page_test("priors", series=replace(FLU, signal="rate"), settings=settings).run()
    assert not test.exception and not test.error
    assert any("from the pathogen's preset" in text.value for text in test.markdown)


def test_a_steady_fit_says_when_an_earlier_outbreak_gave_it_nothing():
    fit = ew.fit(FLU.head(8), 3e6, "bayesian", priors=ew.transfer(ew.fit(FLU, 3e6)))
    assert "unused_earlier" in [getattr(warning, "code", "") for warning in fit.warnings]

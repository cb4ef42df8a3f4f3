import datetime as dt

import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.api import guide_story as story
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.core.settings import FitSettings
from epiwhatif.ui.priors.guide_example import COMPARE, ESTIMATORS_VIEW, FROM_EARLIER, PRIORS_VIEW
from tests.browser import open_page, settle, wait_for_chart


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def settings_of(test):
    assert not test.exception
    return test.session_state["workspace"].settings


@pytest.fixture
def colombia(page_test):
    return lambda page, **choices: page_test(
        page,
        series=story.mexico_and_colombia()[1].head(23),
        source=story.COLOMBIA.source,
        settings=story.COLOMBIA.settings,
        choices=choices,
    ).run()


def test_a_range_of_days_becomes_a_prior_and_half_a_range_is_refused(colombia):
    test = colombia("priors")
    labelled(test.number_input, "A case is infectious for (days), from").set_value(4)
    labelled(test.button, "Use these priors").click().run()
    assert "both ends" in test.error[0].value
    labelled(test.number_input, "A case is infectious for (days), to").set_value(7)
    labelled(test.button, "Use these priors").click().run()
    assert settings_of(test).priors["gamma"].median == pytest.approx(1 / np.sqrt(28))


def test_the_three_strategies_are_scored_and_the_transplant_s_start_is_named(colombia):
    test = colombia("priors", **{PRIORS_VIEW: FROM_EARLIER})

    def errors():
        return test.table[0].value["Miss on later counts (RMSE)"].astype(float)

    assert errors()["Transplant"] == pytest.approx(45, abs=3)
    assert any("its own 17 first cases" in text.value for text in test.markdown)
    labelled(test.number_input, "First cases").set_value(8).run()
    assert errors()["Transplant"] == pytest.approx(69, abs=3)
    assert errors()["Transferred"] < 45
    assert [box.label for box in test.checkbox if box.value] == ["Infectious period"]
    assert any(
        "came closest, day by day, was Transferred" in text.value.replace("\\", "")
        for text in test.markdown
    )
    labelled(test.button, "Use the transferred").click().run()
    assert list(settings_of(test).transferred) == ["gamma"]

    estimators = colombia("estimators")
    estimators.session_state["workspace"] = test.session_state["workspace"]
    labelled(estimators.run().radio, "Model").set_value("seir").run()
    assert list(settings_of(estimators).transferred) == ["generation_days"]


def test_an_outbreak_cannot_be_its_own_prior(page_test):
    test = page_test(
        "priors",
        series=story.one_wave(),
        source="a.csv",
        settings=story.ONE_WAVE.settings,
        choices={PRIORS_VIEW: FROM_EARLIER},
    ).run()
    labelled(test.button, "Keep all of a").click().run()
    assert not test.exception
    assert "its own prior" in test.info[0].value


def test_the_comparison_shows_that_a_good_fit_can_be_wrong(page_test):
    test = page_test("estimators").run()
    labelled(test.button, "See how a good fit").click().run()
    assert test.session_state["workspace"].recall(ESTIMATORS_VIEW) == COMPARE
    assert any("can be the wrong epidemic" in text.value for text in test.markdown)
    infected = test.table[0].value["Infected by the end"]
    assert int(infected["least-squares"][:2]) < 70 < 90 < int(infected["bayesian"][:2])


def test_a_misfit_offers_the_default_and_a_change_can_be_dated(page_test):
    settings = FitSettings(
        estimator="bayesian", population=8e6, priors={"reporting": ew.Fixed(0.3)}
    )
    test = page_test("estimators", series=EXAMPLES["covid"].series(), settings=settings).run()
    assert any("does not explain" in warning.value for warning in test.warning)
    labelled(test.button, "Use the default").click().run()
    assert settings_of(test).estimator == "adaptive"
    test.multiselect[0].set_value([49]).run()
    assert settings_of(test).changes == (dt.date(2025, 10, 20),)


@pytest.mark.parametrize("page", ["priors", "estimators"])
def test_the_pages_work_with_no_population(page_test, page):
    test = page_test(page, series=EXAMPLES["flu"].series()).run()
    assert not test.exception
    assert not test.error


def test_the_command_prints_priors_that_fit_accepts(command, tmp_path):
    fit = ew.fit(story.one_wave(), 10_000, "bayesian")
    ew.export_fit(fit, tmp_path / "earlier")
    status, options, _ = command("transfer", tmp_path / "earlier", "--widen", 2)
    prior = ew.transfer(fit, widen=2)["gamma"]
    assert status == 0
    assert options.startswith(f"--prior earlier.gamma={prior.median:.6g},{prior.log_sd:.6g} --pr")
    story.one_wave().table[["end", "count"]].head(20).to_csv(tmp_path / "new.csv", index=False)
    assert command("fit", tmp_path / "new.csv", *options.split())[0] == 0


@pytest.mark.browser
def test_mexico_to_colombia_is_one_click_from_the_first_page(app, page, tmp_path):
    page.goto(app.url)
    page.get_by_role("button", name="Mexico to Colombia").click()
    page.get_by_text("It starts from the 8 first cases").wait_for()
    wait_for_chart(page)
    settle(page)

    ew.export_fit(ew.fit(story.one_wave(), 10_000, "bayesian"), tmp_path / "colleague.fit")
    page.get_by_text("Add an earlier outbreak").click()
    page.get_by_role("tab", name="An exported fit").click()
    page.get_by_test_id("stFileUploaderDropzoneInput").last.set_input_files(
        tmp_path / "colleague.fit"
    )
    page.get_by_role("button", name="Add it", exact=True).click()
    page.get_by_text("copies colleague").wait_for()

    open_page(page, "Methods")
    page.get_by_text("Effective draws").wait_for()
    assert page.get_by_test_id("stException").count() == 0

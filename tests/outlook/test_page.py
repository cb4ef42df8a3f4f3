import json
import re

import pytest
from markupsafe import Markup

import epiwhatif as ew
from epiwhatif.ui.whatif.editing import current_plan, has_own_plan, shared_plan
from epiwhatif.ui.work import workspace
from tests.browser import open_page, settle, upload, wait_for_chart
from tests.outlook.known import day, known_fit, plan_of


@pytest.fixture
def opened(page_test, monkeypatch):
    """The page on a known fit, with a record of every fit that it asks for."""

    def open_with(plan=None, **values):
        fit, fits = known_fit(spread=0.03, **values), []

        def fit_with(series, settings, also=()):
            fits.append(settings)
            return known_fit(spread=0.03, population=settings.population, priors=settings.priors)

        monkeypatch.setattr(workspace, "fit_with", fit_with)
        test = page_test(
            "whatif", series=fit.series, settings=fit.settings, plan=plan or ew.Plan()
        ).run()
        assert not test.exception
        return test, fits

    return open_with


def text_of(elements):
    return re.sub(r"[\\\u2060]", "", " ".join(element.value for element in elements))


def answer_of(test):
    """The words of the element that holds the finding, the chart and the table."""
    return Markup(json.loads(test.get("bidi_component")[0].proto.json)["markup"]).striptags()


def stored_plan(test):
    return current_plan(test.session_state["workspace"])


def test_a_slider_changes_the_finding_and_the_sentence_without_a_refit(opened):
    test, fits = opened()
    test.slider[0].set_value(55.0).run()
    expected = ew.findings(ew.compare(known_fit(spread=0.03), stored_plan(test)))[1]
    assert expected in answer_of(test)
    assert any("cut by 55%" in html.proto.body for html in test.get("html"))
    assert len(fits) == 1


def press(test, label):
    next(button for button in test.button if button.label == label).click().run()


def test_the_example_is_shared_only_once_it_is_changed_or_kept(opened):
    def shared(test):
        return [s.name for s in shared_plan(test.session_state["workspace"]).scenarios]

    test, _ = opened()
    assert "An example" in text_of(test.caption)
    assert not has_own_plan(test.session_state["workspace"])
    press(test, "New")
    assert shared(test) == ["Scenario 2"] and has_own_plan(test.session_state["workspace"])
    test.selectbox(key="whatif_scenario").set_value("Distancing").run()
    press(test, "Keep it")
    assert shared(test) == ["Distancing", "Scenario 2"]

    test, _ = opened()
    test.slider[0].set_value(31.0).run()
    test.slider[0].set_value(30.0).run()
    assert shared(test) == ["Distancing"] and "An example" not in text_of(test.caption)


def test_a_first_measure_replaces_the_example_and_a_second_joins_it(opened):
    test, _ = opened()
    for title in ("Raise transmission", "Cut transmission"):
        test.selectbox(key="whatif_add").set_value(title).run()
    (scenario,) = stored_plan(test).scenarios
    assert [m.title for m in scenario.measures] == ["Raise transmission", "Cut transmission"]
    assert scenario.name == "Raise transmission"


def test_a_new_scenario_is_named_after_its_first_measure(opened):
    test, _ = opened()
    press(test, "New")
    test.selectbox(key="whatif_add").set_value("Isolate faster").run()
    assert [each.name for each in stored_plan(test).scenarios] == ["Distancing", "Isolate faster"]


def test_the_people_stay_open_while_they_are_filled_in(opened):
    test, fits = opened(population=None)
    test.number_input(key="whatif_population").set_value(5e5).run()
    test.selectbox(key="whatif_fit_pathogen").set_value("measles").run()
    assert (fits[-1].population, fits[-1].pathogen) == (5e5, "measles")


def test_a_new_scenario_holds_no_measure_of_another(opened):
    test, _ = opened()
    press(test, "New")
    assert [len(scenario.measures) for scenario in stored_plan(test).scenarios] == [1, 0]


def test_vaccination_first_asks_who_is_immune(opened):
    test, _ = opened(plan_of(ew.Vaccinate(doses_per_day=5000, start=day(0))))
    assert "left to vaccinate" in text_of(test.info)
    test.number_input(key="whatif_missing_immune").set_value(10.0).run()
    assert "“A” averts" in answer_of(test)


def test_the_admissions_switch_says_what_it_assumes_and_writes_no_prior(opened):
    test, _ = opened()
    work = test.session_state["workspace"]
    test.segmented_control(key="whatif_tab").set_value("Hospital demand").run()
    test.toggle(key="whatif_admissions").set_value(True).run()
    assert "to be admitted" in text_of(test.caption) and not work.settings.priors
    work.update_settings(priors={"reporting": ew.Fixed(0.05)})
    assert "to be admitted" not in text_of(test.run().caption)


def test_an_edit_that_spoils_the_plan_is_refused_and_nothing_is_lost(opened):
    test, _ = opened()
    before = stored_plan(test)
    test.date_input[1].set_value(day(-9)).run()
    assert "before it starts" in text_of(test.error)
    assert stored_plan(test) == before


def test_measures_made_for_another_series_can_be_moved_to_this_one(opened):
    test, _ = opened(plan_of(ew.ReduceTransmission(by=0.3, start=40, end=46)))
    press(test, "Move their measures to start now")
    measure = stored_plan(test).scenarios[0].measures[0]
    assert (measure.start, measure.end) == (day(0), day(6))


@pytest.mark.browser
def test_from_no_data_to_the_smallest_cut_in_a_browser(app, page, tmp_path):
    from playwright.sync_api import expect

    name = "<img src=x> ![a](b)"
    outbreak = ew.Outbreak(pathogen="covid-19", population=1e6, r0=2.7, start=day(0))
    cut = ew.ReduceTransmission(by=0.69, start=day(0))
    ew.Plan(scenarios=[ew.Scenario(name=name, measures=[cut])], outbreak=outbreak).save(
        tmp_path / "plan.json"
    )
    page.goto(app.url)
    open_page(page, "What if")
    wait_for_chart(page)
    page.get_by_text("Save or open a file").click()
    page.get_by_text("Replace them with a saved file").wait_for()
    upload(page, tmp_path / "plan.json")
    expect(page.locator("th[scope=col]").last).to_have_text(name)
    expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)
    settle(page)
    page.get_by_role("slider").press("ArrowRight")
    page.get_by_text("Transmission is cut by 70%").wait_for()
    page.get_by_role("radio", name="Hospital demand").click()
    for label, value in {
        "Cases admitted, %": 2,
        "Mean stay in days": 6,
        "Beds in all, occupied or free": 200,
    }.items():
        page.get_by_label(label, exact=True).fill(str(value))
        page.get_by_label(label, exact=True).press("Enter")
        settle(page)
    page.get_by_text("Passes bed capacity").wait_for()
    expect(page.locator(".finding")).to_contain_text("that beds run out")
    page.get_by_role("radio", name="What would it take?").click()
    page.get_by_role("button", name="Add as a scenario").first.click()
    expect(page.get_by_role("combobox", name="Scenario")).to_have_value("Cut for beds")
    settle(page)
    page.get_by_role("radio", name="Compare").click()
    expect(page.locator("th[scope=col]").last).to_have_text("Cut for beds")
    page.get_by_role("radio", name="Estimated or assumed").click()
    expect(page.locator(".st-key-whatif_outcomes")).to_contain_text("cut by 70%")
    page.get_by_role("radio", name="Compare").click()
    page.set_viewport_size({"width": 900, "height": 1200})
    page.wait_for_function("document.querySelector('.st-key-whatif_outcomes').clientWidth > 440")


def test_asking_for_a_range_again_keeps_the_range_that_was_set(opened):
    test, _ = opened(plan_of(ew.ReduceTransmission(by=0.3, start=day(0))))
    test.session_state["whatif_0_0_reduce-transmission_more"] = True
    test.run()
    ranged = plan_of(ew.ReduceTransmission(by=(0.1, 0.7), start=day(0)))
    test.session_state["workspace"].edit(plan=ranged)
    test.toggle(key="whatif_0_0_reduce-transmission_by_range").set_value(True).run()
    assert stored_plan(test) == ranged


def test_a_start_in_the_past_makes_a_measure_taken_until_the_user_says_otherwise(opened):
    test, _ = opened()
    test.date_input[0].set_value(day(-10)).run()
    assert "Beside a world without it" in answer_of(test)
    press(test, "Never taken")
    assert "Beside what happened, “Never taken” would have added" in answer_of(test)
    test.selectbox(key="whatif_scenario").set_value("Distancing").run()
    test.toggle(key="whatif_0_0_reduce-transmission_taken").set_value(False).run()
    assert "shown 10 days later" in answer_of(test)


def test_an_emptied_field_is_refused_in_the_page_s_words(opened):
    plan = plan_of(ew.Vaccinate(doses_per_day=5000, start=day(0)))
    test, _ = opened(plan, priors={"immune": ew.Fixed(0)})
    for field in (test.date_input[0], test.number_input[0]):
        test.get_by_key(field.key).set_value(None).run()
        assert text_of(test.error).endswith("This cannot be left empty.")
    assert stored_plan(test) == plan


def test_the_search_keeps_its_base_and_its_start(opened):
    hospital = ew.Hospital(admitted_share=0.02, stay_days=6, bed_capacity=400)
    test, _ = opened(plan_of(ew.FasterIsolation(by=0.1, start=day(0)), hospital=hospital, days=90))
    test.segmented_control(key="whatif_tab").set_value("What would it take?").run()
    test.selectbox(key="capacity_base").set_value("“A”").run()
    test.date_input(key="capacity_start").set_value(day(5)).run()
    press(test, "Add as a scenario")
    for tab in ("Compare", "What would it take?"):
        test.segmented_control(key="whatif_tab").set_value(tab).run()
    assert test.selectbox(key="capacity_base").value == "“A”"
    assert test.date_input(key="capacity_start").value == day(5)

import pytest

from epiwhatif import InputError
from epiwhatif.hospital.settings import HospitalSettings
from epiwhatif.jobs import queue
from epiwhatif.jobs.kinds.hospital import job_files
from epiwhatif.jobs.running import execute
from epiwhatif.store.people.visitors import OWNER
from tests.browser import choose, open_page, settle

TABS = ["Why a patient is flagged", "Wards", "How well it has done", "The fitted model"]


@pytest.fixture
def run_id(small):
    files = job_files(small, HospitalSettings(epochs=4, validation_weeks=1), small.last_midnight)
    return queue.submit("hospital", owner=OWNER.id, title="A run", files=files)


def test_a_guest_sees_nothing_of_the_owners_runs(page_test, run_id):
    screening, jobs = page_test("hospital").run(), page_test("jobs").run()
    assert "for the owner" in screening.info[0].value
    assert "Nothing yet" in jobs.info[0].value
    assert not screening.selectbox


def test_the_owner_can_cancel_resume_read_and_delete_a_run(page_test, run_id, monkeypatch):
    monkeypatch.setattr("epiwhatif.ui.shell.access.holds_token", lambda cookies: True)
    page = page_test("hospital").run()
    page.button(key=f"jobs.cancel.{run_id}").click().run()
    assert queue.find(run_id, OWNER.id).state == "cancelled"
    page.button(key=f"jobs.resume.{run_id}").click().run()
    execute(run_id)

    page.run().number_input(key="swabs").set_value(3).run()
    assert page.dataframe[0].value["screen"].sum() == 3
    assert page.dataframe[0].value["current"].is_monotonic_decreasing
    assert "not a diagnosis" in page.caption[0].value
    for tab in TABS:
        page.button_group(key="view").set_value(tab)
        assert not page.run().exception
        assert page.get("vega_lite_chart")

    page.menu_button(key=f"jobs.delete.{run_id}").click_index(0).run()
    assert queue.list_jobs(OWNER.id) == []
    assert "jobs.result.hospital" not in page.session_state


def test_an_open_tab_cannot_download_a_deleted_run(page_test, run_id, downloads, monkeypatch):
    monkeypatch.setattr("epiwhatif.ui.shell.access.holds_token", lambda cookies: True)
    execute(run_id)
    page_test("hospital").run()
    assert len(downloads) > 2 and "P00" in downloads[0]()
    queue.delete(run_id, OWNER.id)
    for download in downloads:
        with pytest.raises(InputError, match="deleted"):
            download()


@pytest.mark.browser
def test_exports_are_uploaded_mapped_checked_and_run_with_the_tab_closed(app, page, folder):
    from playwright.sync_api import expect

    stays, tests = folder / "stays.csv", folder / "tests.csv"
    stays.write_text(stays.read_text().replace(",ward,", ",Station,", 1))
    tests.write_text(tests.read_text().replace("negative", "maybe", 1))
    page.goto(app.owner_url)
    open_page(page, "Screening")
    for place, name in enumerate(["patients", "stays", "tests"]):
        uploader = page.get_by_test_id("stFileUploader").filter(
            has_text=["Admissions", "Stays", "Tests"][place]
        )
        path = folder / f"{name}.csv"
        uploader.locator("input").set_input_files(path)
        # Streamlit drops a file that is chosen just as the last one's rerun starts.
        read = page.get_by_text("Rows read").nth(place)
        expect(read).to_have_text(f"Rows read: {len(path.read_text().splitlines()) - 1:,}.")
    choose(page, "Ward", "Station")
    page.get_by_text("Leave these rows out").click()
    page.get_by_text("Settings").click()
    page.get_by_label("Earlier weeks to validate on").fill("0")
    page.keyboard.press("Enter")
    settle(page)

    page.reload()
    expect(page.get_by_role("button", name="Using stays.csv")).to_be_visible()
    expect(page.get_by_role("checkbox", name="Leave these rows out")).to_be_checked()
    page.get_by_text("Settings").click()
    expect(page.get_by_label("Earlier weeks to validate on")).to_have_value("0")
    page.get_by_role("button", name="Start").last.click()
    expect(page.get_by_role("combobox", name="Run")).to_be_visible()

    address, later = page.url, page.context.new_page()
    page.close()
    later.goto(address)
    later.get_by_role("button", name="Delete this run").wait_for()
    assert "Resume" not in later.get_by_test_id("stMain").inner_text()
    expect(later.get_by_text("unknown carriers")).to_be_visible()
    later.get_by_label("Swabs to spend").fill("11")
    later.keyboard.press("Enter")
    expect(eleven := later.get_by_role("button", name="Download the 11 to swab")).to_be_visible()
    later.reload()
    expect(eleven).to_be_visible()
    later.get_by_text("New run").click()
    later.get_by_text("Upload your exports").wait_for()
    settle(later)
    assert "Using stays.csv" not in later.get_by_test_id("stMain").inner_text()
    assert "P00" not in later.url + app.log.read_text()

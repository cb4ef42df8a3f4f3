import re
import secrets
from contextlib import ExitStack

import psutil
import pytest
from playwright.sync_api import expect

import epiwhatif as ew
from epiwhatif.store.work.scenarios import list_scenarios
from epiwhatif.ui.shell.navigation import SECTIONS
from tests.browser import (
    free_port,
    new_page,
    open_page,
    running_app,
    settle,
    upload,
    wait_for_chart,
    wait_until,
)
from tests.host.scenarios import COUNTS, weekly_table
from tests.nginx import running_nginx
from tests.services import fresh_database

pytestmark = pytest.mark.browser
NO_WORKER = ["--no-worker"]


@pytest.fixture
def profile(browser):
    """Opens an address in a fresh browser profile."""
    with ExitStack() as stack:

        def visit(url):
            page = new_page(browser, ignore_https_errors=True)
            stack.callback(page.context.close)
            page.goto(url)
            return page

        yield visit


def button(page, name):
    return page.get_by_role("button", name=name).first


def write_counts(folder, name, counts):
    weekly_table(counts).to_csv(folder / name, index=False)
    return folder / name


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return started.value.path()


def forecast_seen(page):
    wait_for_chart(page)
    settle(page)
    words = page.locator(".st-key-headline").inner_text().replace("\u2060", "")
    return words, download(page, "Download the numbers").read_bytes()


def outcomes_seen(page):
    return page.locator("table:has(th[scope=col])").inner_text()


def share(page):
    open_page(page, "Save and share")
    expect(page.get_by_text("Every count, however small")).to_be_visible()
    button(page, "Save and get a link").click()
    return page.get_by_test_id("stCode").inner_text().strip()


def expect_nothing_saved(page):
    open_page(page, "Saved scenarios")
    expect(page.get_by_text("You have not saved a scenario yet")).to_be_visible()


def test_a_link_outlives_the_server_and_leads_on(profile, home, tmp_path):
    port = free_port()
    with running_app(home, port) as app:
        analyst = profile(app.url)
        upload(analyst, write_counts(tmp_path, "flu.csv", COUNTS[:10]))
        forecast = forecast_seen(analyst)
        open_page(analyst, "What if")
        button(analyst, "Keep it").click()
        expect(button(analyst, "Keep it")).to_have_count(0)
        settle(analyst)
        outcomes, link = outcomes_seen(analyst), share(analyst)
        expect(analyst.get_by_text("works only on this computer")).to_be_visible()
        file = download(analyst, "Scenario file").rename(tmp_path / "flu.epiwhatif")
        analyst.goto("about:blank")

        # The launcher restarts a worker that dies, and leaves none behind when it dies itself.
        first = wait_until(app.process.children, "a worker")[0]
        first.kill()
        second = wait_until(lambda: set(app.process.children()) - {first}, "a new worker").pop()
        app.process.kill()
        wait_until(lambda: has_ended(second), "the worker to end")

    with running_app(home, port, arguments=NO_WORKER) as app:
        colleague = profile(link)
        assert (forecast_seen(colleague), outcomes_seen(colleague)) == (forecast, outcomes)
        upload(colleague, write_counts(tmp_path, "flu-2.csv", COUNTS))
        expect(colleague.get_by_text("421 were reported")).to_be_visible()
        expect(colleague.get_by_text("The new forecast, from flu-2.csv")).to_be_visible()
        button(colleague, "Back to the scenario as saved").click()
        button(colleague, "Try your own what-ifs on a copy").click()
        expect(colleague.get_by_text("Measures tried on Flu. Cases, to 9 March")).to_be_visible()
        settle(colleague)
        assert outcomes_seen(colleague) == outcomes
        expect_nothing_saved(colleague)
        assert list_scenarios() == []
        upload(colleague, file)
        assert forecast_seen(colleague) == forecast

        reader = profile(link)
        wait_for_chart(reader)
        expect_nothing_saved(reader)
        open_page(reader, "Forecast")
        expect(reader.get_by_text("Sharpen the forecast", exact=True)).to_be_visible()
        assert forecast_seen(reader) == forecast

        analyst.goto(link)
        wait_for_chart(analyst)
        open_page(analyst, "Forecast")
        expect(analyst.get_by_text("Sharpen the forecast", exact=True)).to_be_visible()
        expect(analyst).to_have_url(re.compile(r"/\?analysis=\w+$"))
        assert forecast_seen(analyst) == forecast
        open_page(analyst, "Saved scenarios")
        button(analyst, "Expiry").click()
        analyst.get_by_role("menuitem", name="In a week").click()
        expect(analyst.get_by_text("UTC. Its link expires")).to_be_visible()
        button(analyst, "Delete").click()
        analyst.get_by_role("menuitem", name="for good").click()
        expect(analyst.get_by_text("You have not saved a scenario yet")).to_be_visible()
        colleague.goto(link)
        expect(colleague.get_by_text("There is no scenario at this link")).to_be_visible()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def sign_in(page, email):
    button(page, "Sign in").click()
    page.get_by_label("E-mail").fill(email)
    button(page, "Continue").click()


@pytest.mark.postgres
@pytest.mark.nginx
def test_sign_in_behind_nginx_with_https_and_one_postgresql(profile, issuer, tmp_path, monkeypatch):
    def server(name, port, public_url, **settings):
        settings |= {
            "PUBLIC_URL": public_url,
            "OIDC_ISSUER": issuer,
            "OIDC_CLIENT_ID": "epiwhatif",
            "OIDC_CLIENT_SECRET": secrets.token_hex(8),
            "ALLOWED_USERS": "@health.example",
        }
        environment = {f"EPIWHATIF_{key}": value for key, value in settings.items()}
        return running_app(tmp_path / name, port, environment, NO_WORKER)

    with ExitStack() as stack:
        monkeypatch.setenv("EPIWHATIF_DATABASE_URL", stack.enter_context(fresh_database()))
        app_port, proxy_port = free_port(), free_port()
        public = f"https://127.0.0.1:{proxy_port}"
        stack.enter_context(server("closed", app_port, public))
        proxy_log = stack.enter_context(running_nginx(tmp_path / "nginx", proxy_port, app_port))
        ana = profile(public)
        for name in (
            name for section in SECTIONS.values() for name in section if name != "forecast"
        ):
            expect(ana.get_by_text("Sign in to use epiwhatif")).to_be_visible()
            expect(ana.get_by_role("heading", level=1)).to_have_text(["Sign in"])
            ana.goto(f"{public}/{name}")
        ana.goto(public)
        sign_in(ana, "ana@health.example")
        weekly_table(COUNTS).assign(note="x" * 100_000).to_csv(tmp_path / "flu.csv", index=False)
        upload(ana, tmp_path / "flu.csv")
        forecast, link = forecast_seen(ana), share(ana)
        assert download(ana, "Scenario file").stat().st_size > 100_000
        assert all(c["secure"] for c in ana.context.cookies(public) if "epiwhatif" in c["name"])

        ben = profile(link)
        expect(ben.get_by_text("Sign in to open this scenario")).to_be_visible()
        sign_in(ben, "ben@health.example")
        assert forecast_seen(ben) == forecast
        expect_nothing_saved(ben)
        with pytest.raises(ew.InputError):
            ew.delete_scenario(link[-32:])

        other_tab, old_cookies = ana.context.new_page(), ana.context.cookies()
        other_tab.goto(f"{public}/saved")
        expect(button(other_tab, "Delete")).to_be_visible()
        button(ana, "Sign out").click()
        for tab in (ana, other_tab):
            expect(tab.get_by_text("Sign in to use epiwhatif")).to_be_visible()
        ana.context.add_cookies(old_cookies)
        ana.goto(f"{public}/saved")
        expect(ana.get_by_text("Sign in to use epiwhatif")).to_be_visible()
        assert not re.search("temporary file|too big header", proxy_log.read_text())

        port = free_port()
        second = f"http://127.0.0.1:{port}"
        stack.enter_context(server("second", port, second, PUBLIC_LINKS="yes"))
        outsider = profile(link.replace(public, second))
        assert forecast_seen(outsider) == forecast
        expect(outsider.get_by_text("Add next week's file")).to_have_count(0)
        expect(outsider.get_by_test_id("stSidebarNav")).to_have_count(0)
        outsider.goto(f"{second}/saved")
        sign_in(outsider, "eve@elsewhere.example")
        expect(outsider.get_by_text("This account has no access here")).to_be_visible()
        expect(outsider.get_by_text("sub:id-of-eve")).to_be_visible()

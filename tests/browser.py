"""Start the real app and drive it in Chromium. Tests and benchmarks share this."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PATIENCE_SECONDS = 180
"""Long enough for kernels to compile on a busy machine."""
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_SETTLED = """() => document.querySelector('[data-testid=stApp]')
    ?.getAttribute('data-test-script-state') === 'notRunning'
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')"""
_SCROLL_INTO_VIEW = """element => {
    element.scrollIntoView({block: 'center', behavior: 'instant'});
    return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""


@dataclass(frozen=True)
class App:
    url: str
    """A guest's address, with no closing slash."""
    owner_url: str
    """The address that the launcher printed."""
    home: Path
    log: Path
    process: psutil.Popen

    @property
    def pid(self):
        return self.process.pid


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.1)
    return result


@contextmanager
def running_app(home, port=None, environment=None, arguments=(), python=sys.executable):
    """`epiwhatif serve` on loopback, with its data in `home`."""
    home, port = Path(home), port or free_port()
    home.mkdir(parents=True, exist_ok=True)
    log, url = home / f"server-{port}.log", f"http://127.0.0.1:{port}"
    variables = {"EPIWHATIF_HOME": str(home), "BROWSER": "true", "PYTHONUNBUFFERED": "1"}
    with log.open("w") as output:
        server = psutil.Popen(
            [python, "-m", "epiwhatif", "serve", "--port", str(port), *arguments],
            env={**os.environ, **variables, **(environment or {})},
            stdout=output,
            stderr=subprocess.STDOUT,
        )

    def printed_query():
        if server.poll() is not None:
            raise RuntimeError(f"The app stopped:\n{log.read_text()}")
        with suppress(OSError), urllib.request.urlopen(f"{url}/_stcore/health", timeout=5):
            return re.search(r"https?://[\w.]+:\d+(\S*token\S+)", log.read_text())
        return None

    try:
        query = wait_until(printed_query, "the app to start").group(1)
        yield App(url, url + query, home, log, server)
    finally:
        _stop(server)


def _stop(server):
    with suppress(psutil.NoSuchProcess):
        family = [server, *server.children(recursive=True)]
        server.terminate()
        for process in psutil.wait_procs(family, timeout=5)[1]:
            process.kill()


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


def new_page(browser, **options):
    """A page in a fresh profile. Close it with `page.context.close()`."""
    context = browser.new_context(**{"viewport": {"width": 1366, "height": 1000}, **options})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    return context.new_page()


def settle(page):
    """Wait for the running script to end. First wait for something that the run draws."""
    page.get_by_test_id("stMain").get_by_test_id("stElementContainer").first.wait_for(
        state="attached"
    )
    page.wait_for_function(_SETTLED)


def open_page(page, title):
    """Go to a page by the menu, as a visitor does."""
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()


def upload(page, path):
    page.get_by_test_id("stFileUploaderDropzoneInput").first.set_input_files(path)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    # A scroll is reported a frame late, and would close the list that the click had opened.
    box.evaluate(_SCROLL_INTO_VIEW)
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


def wait_for_chart(page):
    """The first chart that has axes, which the sketches on the opening page have not."""
    chart = page.get_by_test_id("stVegaLiteChart").filter(has=page.locator(".role-axis"))
    chart = chart.or_(page.locator(".scenario-chart")).first
    chart.wait_for()
    return chart

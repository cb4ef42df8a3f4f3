"""How soon does the What if page redraw after a slider moves, beside an empty Streamlit page?

Both are timed inside Chromium, in turns, from the key press to the first frame that shows the
result: the text, the table and the chart. The empty page holds one slider and echoes its value.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import epiwhatif as ew
from epiwhatif.outlook.care import Hospital
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.outlook.results.comparison import compare
from epiwhatif.report.whatif.findings import finding
from tests.browser import (
    chromium,
    free_port,
    new_page,
    open_page,
    running_app,
    settle,
    upload,
    wait_for_chart,
    wait_until,
)

MOST_RATIO, QUICK_MOVES, POPULATION, FIRST_CUT = 2, 16, 1_000_000, 20
MOST_RATIO_BY_AGE = 3
EMPTY_PAGE = "import streamlit as st\nst.markdown(f\"Value {st.slider('Cut', 0, 100, 20)}\")\n"
# Loaded by the server as sitecustomize: it leaves a mark for every fit.
COUNT_FITS = """
import os
from epiwhatif.api.fitting import fit as fitting
def counted(*arguments, fit_with=fitting.fit_with):
    with open(os.environ["FITS"], "a") as marks:
        marks.write("x")
    return fit_with(*arguments)
fitting.fit_with = counted
"""
WATCH = """selectors => {
    const read = () => selectors.map(selector => [...document.querySelectorAll(selector)]
        .map(node => node.getAttribute('d') ?? node.textContent).join());
    const before = read();
    window.redraw = new Promise(done => addEventListener('keydown', ({timeStamp}) => {
        const watcher = new MutationObserver(() => {
            if (read().some((now, k) => now === before[k])) return;
            watcher.disconnect();
            requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
        });
        watcher.observe(document.body,
            {subtree: true, childList: true, characterData: true, attributeFilter: ['d']});
    }, {once: true, capture: true}));
}"""
EMPTY_PARTS = ["[data-testid=stMarkdown]"]
FINDING = ".finding strong"
WHATIF_PARTS = [".measure", FINDING, "table", ".scenario-chart .line"]


def plan_with(cut_percent, by_age):
    start, end = "2025-03-02", "2025-04-26"
    measures = {
        "Distancing": ew.ReduceTransmission(by=cut_percent / 100, start=start, end=end),
        "Isolation": ew.FasterIsolation(by=(0.1, 0.3), start=start, ramp_days=14),
        "Reopening": ew.IncreaseTransmission(by=0.1, start=start),
        "Variant": ew.Variant(by=0.3, start=start),
    }
    if by_age:
        measures["Distancing"] = ew.CloseSchools(by=cut_percent / 100, start=start, end=end)
    return Plan(
        scenarios=[Scenario(name=name, measures=[measure]) for name, measure in measures.items()],
        hospital=Hospital(admitted_share=0.02, stay_days=6, bed_capacity=300),
    )


@contextmanager
def empty_app(folder):
    (folder / "empty.py").write_text(EMPTY_PAGE)
    port = free_port()
    options = {
        "server.port": port,
        "server.address": "127.0.0.1",
        "server.headless": "true",
        "browser.gatherUsageStats": "false",
        "runner.postScriptGC": "false",  # As in the app; the empty page is slower without it.
    }
    command = [sys.executable, "-m", "streamlit", "run", "empty.py"]
    command += [f"--{name}={value}" for name, value in options.items()]
    server = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)

    def answers():
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}", timeout=5):
            return True

    try:
        wait_until(answers, "the empty page")
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def open_whatif(page, app, folder):
    page.goto(app.owner_url)
    upload(page, folder / "counts.csv")
    population = page.get_by_label("Population", exact=True)
    population.fill(str(POPULATION))
    population.press("Enter")
    page.get_by_text("population 1,000,000").wait_for()
    settle(page)
    open_page(page, "What if")
    page.get_by_text("Save or open a file").click()
    page.get_by_text("Replace them with a saved file").wait_for()
    upload(page, folder / "scenarios.json")
    page.locator("th", has_text="Variant").wait_for()
    page.get_by_text("Save or open a file").click()
    page.get_by_text("Replace them with a saved file").wait_for(state="detached")
    wait_for_chart(page)
    settle(page)


def timed_move(page, parts):
    page.bring_to_front()
    page.get_by_role("slider").first.focus()
    page.evaluate(WATCH, parts)
    page.keyboard.press("ArrowRight")
    milliseconds = page.evaluate("window.redraw")
    come_to_rest(page)
    return milliseconds


def come_to_rest(page):
    """The rerun that stores a move, and any fade, must not slow the other page's next move."""
    page.wait_for_timeout(400)
    settle(page)
    page.wait_for_timeout(300)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=15)
    parser.add_argument("--by-age", action="store_true", help="The slider closes schools.")
    moves, by_age = vars(parser.parse_args()).values()
    most = MOST_RATIO_BY_AGE if by_age else MOST_RATIO
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        means = 10 * np.exp(0.07 * np.arange(56))
        counts = np.random.default_rng(1).negative_binomial(30, 30 / (30 + means))
        table = pd.DataFrame({"date": pd.date_range(end="2025-03-01", periods=56), "cases": counts})
        table.to_csv(folder / "counts.csv", index=False)
        plan_with(FIRST_CUT, by_age).save(folder / "scenarios.json")
        (folder / "sitecustomize.py").write_text(COUNT_FITS)
        fits = folder / "fits"
        fit = ew.fit(ew.read_cases(folder / "counts.csv"), POPULATION)
        last = finding(compare(fit, plan_with(FIRST_CUT + 1 + moves + QUICK_MOVES, by_age)), 1)
        paths = os.pathsep.join(filter(None, [name, os.environ.get("PYTHONPATH")]))
        with (
            running_app(
                folder / "home", environment={"PYTHONPATH": paths, "FITS": str(fits)}
            ) as app,
            empty_app(folder) as empty_url,
            chromium() as browser,
        ):
            empty, whatif = new_page(browser), new_page(browser)
            empty.goto(empty_url)
            open_whatif(whatif, app, folder)
            fits_before = len(fits.read_text())
            times = [
                (timed_move(empty, EMPTY_PARTS), timed_move(whatif, WHATIF_PARTS))
                for _ in range(moves + 1)
            ][1:]
            for _ in range(QUICK_MOVES):
                whatif.keyboard.press("ArrowRight")
                whatif.wait_for_timeout(30)
            expect(whatif.locator(FINDING)).to_have_text(last)
            come_to_rest(whatif)
            assert whatif.locator(FINDING).text_content() == last
            refits = len(fits.read_text()) - fits_before
    empty_ms, whatif_ms = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"{len(fit.draws):,} draws, 180 days, no change and four scenarios, with hospital demand")
    print(f"empty page: {empty_ms:.0f} ms; What if: {whatif_ms:.0f} ms (medians of {moves} moves)")
    print(f"ratio {whatif_ms / empty_ms:.2f} (at most {most}); refits: {refits}")
    print(f"after {QUICK_MOVES} quick moves the page shows the engine's numbers for the last")
    return 0 if whatif_ms <= most * empty_ms and not refits else 1


if __name__ == "__main__":
    sys.exit(main())

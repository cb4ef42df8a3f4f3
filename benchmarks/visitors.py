"""25 guests at once for five minutes: no error, nobody sees another's data, and memory is level.

python -m benchmarks.visitors [--visitors 25] [--seconds 300]

Each uploads new simulated counts, opens the what-ifs, saves, reloads, lists their work and opens
their link, over and over, against the real server on loopback. Set $EPIWHATIF_DATABASE_URL to run
on PostgreSQL. Memory is judged only in runs of five minutes or more, since it first has to fill.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pandas as pd
from streamlit.proto.Alert_pb2 import Alert

from benchmarks.streamlit_client import Tab
from tests.browser import running_app

THINKING_SECONDS = (1, 5)
LEAST_SECONDS_FOR_MEMORY, MOST_GROWTH = 300, 0.05


class Guest:
    def __init__(self, number, url, times):
        self.tab, self.times, self.random = Tab(url), times, np.random.default_rng(number)
        self.name, self.saves = f"clinic{number:03}", 0

    def work_until(self, deadline):
        tab = self.tab
        self.step("first page", tab.load)
        while time.monotonic() < deadline:
            tab.open("")
            self.step("upload to forecast", tab.upload, f"{self.name}.csv", self.new_counts())
            forecast = self.forecast()
            self.step("what-ifs", tab.open, "whatif")
            if not self.saves:  # Or else the example's what-ifs would be left out of each save.
                tab.click("Keep it")
            self.step("share page", tab.open, "share")
            self.step("save", tab.click, "Save and get a link")
            link, self.saves = tab.drawn("code")[0].code_text, self.saves + 1
            self.step("reload", tab.load)
            assert self.forecast() == forecast, "the reload showed another forecast"
            self.step("list", tab.open, "saved")
            assert len(tab.drawn("link_button")) == min(self.saves, 20), "the list is wrong"
            self.step("open link", tab.open, "", link.partition("?")[2])
            assert self.forecast() == forecast, "the link showed another forecast"
        tab.close()

    def new_counts(self):
        days = pd.date_range("2025-01-01", periods=60)
        means = self.random.uniform(10, 500) * np.exp(self.random.normal(0, 0.02) * np.arange(60))
        # Without "new", the app asks whether a smooth rise is a running total.
        table = pd.DataFrame(
            {"date": days, f"new cases at {self.name}": self.random.poisson(means)}
        )
        return table.to_csv(index=False).encode()

    def step(self, name, action, *arguments):
        time.sleep(self.random.uniform(*THINKING_SECONDS))
        started = time.monotonic()
        action(*arguments)
        self.times[name].append(time.monotonic() - started)
        errors = [alert.body for alert in self.tab.drawn("alert") if alert.format == Alert.ERROR]
        assert not errors and not self.tab.drawn("exception"), f"{name}: {errors or 'exception'}"
        drawn = b"".join(element.SerializeToString() for element in self.tab.elements)
        names = set(re.findall(rb"clinic\d{3}", drawn.lower()))
        expected = set() if name == "first page" else {self.name.encode()}
        assert names == expected, f"{name}: {self.name} saw {names}"

    def forecast(self):
        words = next(
            text.body for text in self.tab.drawn("markdown") if "Expect about" in text.body
        )
        return re.findall(r"\d+", words)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=25)
    parser.add_argument("--seconds", type=float, default=300)
    options, times, memory = parser.parse_args(), defaultdict(list), []
    with (
        tempfile.TemporaryDirectory() as home,
        running_app(home) as app,
        ThreadPoolExecutor(options.visitors) as pool,
    ):
        deadline = time.monotonic() + options.seconds
        guests = [Guest(number, app.url, times) for number in range(options.visitors)]
        runs = [pool.submit(guest.work_until, deadline) for guest in guests]
        while wait(runs, timeout=1).not_done and time.monotonic() < deadline:
            memory.append(app.process.memory_info().rss / 2**20)
        errors = [repr(run.exception()) for run in runs if run.exception()]
        errors += ["the server logged a traceback"] * app.log.read_text().count("Traceback")

    for name, seconds in times.items():
        median, slow = np.quantile(seconds, [0.5, 0.95])
        print(f"{name:20} {len(seconds):5} times, median {median:.2f} s, 95% within {slow:.2f} s")
    fifths = [float(np.mean(fifth)) for fifth in np.array_split(memory, 5)]
    growth = fifths[-1] / fifths[-2] - 1
    print("memory by fifths:", *(f"{mb:.0f}" for mb in fifths), f"MB ({growth:+.1%} at the end)")
    print(f"highest: {max(memory):.0f} MB")
    if options.seconds >= LEAST_SECONDS_FOR_MEMORY and growth > MOST_GROWTH:
        errors.append(f"memory still grew by more than {MOST_GROWTH:.0%}")
    print(f"{sum(guest.saves for guest in guests)} saves, {len(errors)} errors", *errors, sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()

"""What saving, opening and exporting cost, for a usual series and one ten times as long.

python -m benchmarks.saving
"""

import os
import sys
import tempfile
import time
from functools import partial

import numpy as np
import pandas as pd

import epiwhatif as ew
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.outlook.results.comparison import compare
from epiwhatif.report.documents.saved import as_scenario
from epiwhatif.store.exports import EXPORTS

MOST_SECONDS = 1.0


def simulated_scenario(days):
    means = 200 * np.exp(np.sin(np.arange(days) / 40))
    table = pd.DataFrame(
        {"day": np.arange(days) + 1, "cases": np.random.default_rng(1).poisson(means)}
    )
    fit = ew.fit(ew.read_cases(table), population=5e6)
    cuts = [ew.ReduceTransmission(by=by, start=days + 5) for by in (0.1, 0.2, 0.3)]
    plan = Plan(scenarios=[Scenario(name=f"Cut {cut.by}", measures=[cut]) for cut in cuts])
    return as_scenario(ew.forecast(fit), "Simulated", compare(fit, plan))


def median_seconds(action):
    times = []
    for _ in range(3):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def main():
    columns = {}
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(EPIWHATIF_HOME=home, EPIWHATIF_DATABASE_URL="")
        for days in (200, 2000):
            saved = simulated_scenario(days)
            file = ew.export_scenario(saved)
            actions = {
                "Save": partial(ew.save_scenario, saved),
                "Open a link": partial(ew.load_scenario, ew.save_scenario(saved)),
                "Open a file": partial(ew.import_scenario, file),
            } | {export.label: partial(export.make, saved) for export in EXPORTS.values()}
            heading = f"{days} days, {len(file) / 1e6:.1f} MB"
            columns[heading] = {name: median_seconds(action) for name, action in actions.items()}
    table = pd.DataFrame(columns)
    print(f"Seconds, warm. Target: each within {MOST_SECONDS:g}.", table.round(3), sep="\n")
    sys.exit(bool((table > MOST_SECONDS).any(axis=None)))


if __name__ == "__main__":
    main()

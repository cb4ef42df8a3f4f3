"""Time and memory for ten times the places, and for backtests. python -m benchmarks.places"""

import resource
import sys
import time
from collections.abc import Callable
from dataclasses import replace

import epiwhatif as ew
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.core.series import CaseSeries

FEW, MANY, MOST_RATIO, MOST_MS = 26, 260, 15, 25


def timed(name: str, run: Callable[[], object]) -> float:
    wall, cpu = time.perf_counter(), time.process_time()
    run()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{name}: {wall:.2f} s, {cpu:.2f} s of CPU, peak memory so far {peak:,.0f} MB")
    return cpu


def simulated(count: int) -> dict[str, CaseSeries]:
    flu = EXAMPLES["flu"]
    return {
        str(seed): replace(flu, settings=replace(flu.settings, seed=seed)).series()
        for seed in range(count)
    }


def main() -> int:
    few, many = simulated(FEW), simulated(MANY)
    ew.forecast_places(simulated(2))
    first = timed(f"{FEW} places", lambda: ew.forecast_places(few).ranking)
    seconds = timed(f"{MANY} places", lambda: ew.forecast_places(many).ranking)
    ratio, each_ms = seconds / first, 1000 * seconds / MANY
    print(f"a place took {each_ms:.1f} ms of CPU (target {MOST_MS})")
    print(f"ten times the places took {ratio:.1f} times the CPU (target {MOST_RATIO})")

    series, people = EXAMPLES["covid"].series(), EXAMPLES["covid"].settings.population
    timed("backtest of 77 days", lambda: ew.backtest(series))
    ew.fit(series, population=people, estimator="ensemble")
    timed("ensemble fit", lambda: ew.fit(series, population=people, estimator="ensemble"))
    return int(ratio > MOST_RATIO or each_ms > MOST_MS)


if __name__ == "__main__":
    sys.exit(main())

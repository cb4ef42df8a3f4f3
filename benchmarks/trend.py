"""Does the headline say what real counts have been doing, and does Rt follow them?

Every daily and weekly file of ../shared/files is cut at each week's end. Where three weekly totals
of over 200 have each fallen by 15% or more, it must say "falling"; likewise "rising".
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import epiwhatif as ew
from epiwhatif.api.questions.reproduction import latest_rt
from epiwhatif.report.headline import headline

FILES = Path(__file__).resolve().parents[2] / "shared" / "files"
LEAST_TOTAL, CHANGE, TARGET = 200, 0.15, 0.95


def files(folder):
    for entry in json.loads((folder / "manifest.json").read_text(encoding="utf-8")):
        if entry["expect"]["period"] in ("day", "week") and entry["expect"]["total"]:
            path = folder / entry["file"]
            yield path.name, ew.read_cases(path, sheet=entry.get("sheet"), **entry["choose"])


def clear_cuts(series):
    """Each number of periods after which the last three weeks all moved one way, and that way."""
    week = 7 if series.period == "day" else 1
    spare = len(series) % week
    totals = series.counts[spare:].reshape(-1, week).sum(axis=1)
    for stop in range(4, len(totals) + 1):
        weeks = totals[stop - 4 : stop]
        if (weeks[1:] > LEAST_TOTAL).all() and weeks[0] > 0:
            changes = weeks[1:] / weeks[:-1] - 1
            if (np.abs(changes) >= CHANGE).all() and abs(np.sign(changes).sum()) == 3:
                yield spare + stop * week, "rising" if changes[0] > 0 else "falling"


def judge(name, series, truth):
    fit = ew.fit(series)
    low, high = np.quantile(latest_rt(fit), [0.025, 0.975])
    return {
        "file": name,
        "end": series.table["end"].iloc[-1],
        "truth": truth,
        "headline": f"been {truth}" in headline(ew.forecast(fit)).finding,
        "rt_clear_of_1": low > 1 if truth == "rising" else high < 1,
    }


def main():
    cuts = pd.DataFrame(
        judge(name, series.head(periods), truth)
        for name, series in files(FILES)
        for periods, truth in clear_cuts(series)
    )
    shares = cuts.groupby("truth")[["headline", "rt_clear_of_1"]].mean()
    print(shares.assign(cuts=cuts["truth"].value_counts()).round(3).to_string())
    if not cuts["headline"].all():
        print(f"Missed:\n{cuts[~cuts['headline']].to_string(index=False)}")
    return int(shares["headline"].min() < TARGET)


if __name__ == "__main__":
    sys.exit(main())

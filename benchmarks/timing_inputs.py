"""The simulated files that benchmarks.timings runs on."""

from dataclasses import replace

import pandas as pd

import epiwhatif as ew
from benchmarks.reading import write_line_list
from benchmarks.timing_features import HOSPITAL_FILES, REGION, TOWN
from benchmarks.upload import write_counts
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.core.settings import FitSettings

SIZES = {
    "line list": (20_000, "rows"),
    "counts": (200, "days"),
    "one wave": (36, "days"),
    "places": (5, "places"),
    "hospital": (2, "wards"),
}
HOSPITAL_DAYS = 84
# By scale: the R0 and infectious days of a wave that fills the series.
WAVES = {1: (2.5, 4), 10: (1.5, 15)}


def write_inputs(root, scale, seed):
    folder = root / f"{scale}-{seed}"
    size = {name: count * scale for name, (count, _) in SIZES.items()}
    (folder / "hospital").mkdir(parents=True)
    write_line_list(folder / "lines.csv", size["line list"] + seed)
    lines = pd.read_csv(folder / "lines.csv")  # With one column of dates, no page has to ask.
    lines.drop(columns="report_date").to_csv(folder / "lines.csv", index=False)
    _table(_wave(size["one wave"], *WAVES[scale], seed)).to_csv(folder / "wave.csv", index=False)
    _places(size["places"], seed).to_csv(folder / "places.csv", index=False)
    files = ew.simulate_hospital(size["hospital"], HOSPITAL_DAYS, seed)
    for name in HOSPITAL_FILES:
        files[name].to_csv(folder / "hospital" / f"{name}.csv", index=False)
    _write_earlier_work(write_counts(folder / "cases.csv", size["counts"], seed))
    return folder


def _write_earlier_work(cases):
    fit = ew.fit(ew.read_cases(cases), population=REGION)
    start = (fit.series.table["end"].iloc[-1] + pd.Timedelta(days=3)).date()
    cuts = [ew.ReduceTransmission(by=by, start=start) for by in (0.1, 0.3)]
    beds_now = 0.03 * 6 * fit.series.counts[-7:].mean()
    plan = ew.Plan(
        scenarios=[ew.Scenario(name=f"Cut {cut.by:.0%}", measures=[cut]) for cut in cuts],
        hospital=ew.Hospital(
            admitted_share=0.03, stay_days=6, bed_capacity=round(1.5 * beds_now) + 10
        ),
    )
    plan.save(cases.with_name("plan.json"))
    ew.export_fit(fit, cases.with_name("earlier.fit"))
    link = ew.save_scenario(ew.forecast(fit), "Simulated", ew.compare(fit, plan))
    cases.with_name("link.txt").write_text(link)


def _wave(days, r0, infectious_days, seed):
    return replace(
        EXAMPLES["covid"],
        settings=FitSettings(population=TOWN, seed=seed),
        periods=days,
        r0_by_day={0: r0},
        infectious_days=infectious_days,
        first_cases=30,
        weekday=(1.0,) * 7,
    ).series()


def _places(count, seed):
    flu = EXAMPLES["flu"]
    examples = (
        replace(flu, settings=replace(flu.settings, seed=1000 * seed + k)) for k in range(count)
    )
    return pd.concat(
        _table(example.series()).assign(location=f"District {k + 1}")
        for k, example in enumerate(examples)
    )


def _table(series):
    return pd.DataFrame({"date": series.table["end"], "new_cases": series.counts.astype(int)})

"""Do the forecaster's simulated seasons behave like real ones?

The same statistics are taken from each place's year of weekly values, in the hub packs and in
simulated worlds of the same kind. Each is printed as its 10%, 50% and 90% points.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from epiwhatif.networks.forecaster.simulation import endemic, winters
from epiwhatif.networks.forecaster.simulation.surveillance import record
from epiwhatif.networks.forecaster.simulation.worlds import live, with_usual_counts

HUB = Path(__file__).resolve().parents[2] / "shared" / "hub"
WORLDS = 150
PAIRS = {
    "flu-2024-25": (winters.influenza, "admissions"),
    "covid-2024-25": (endemic.settled_covid, "admissions"),
    "ili-europe-2024-25": (winters.syndrome, "rate"),
    "sari-germany-2024-25": (winters.syndrome, "admissions"),
}


def statistics(years, population):
    """Of one place. `years` is (years, 52), each from mid-July."""
    before = np.nan
    for weeks in years:
        if np.isfinite(weeks).sum() < 30 or np.nanmax(weeks) < 30:
            before = np.nan
            continue
        peak, total = np.nanmax(weeks), np.nansum(weeks)
        logs = pd.Series(np.log(np.where(weeks > peak / 10, weeks, np.nan)))
        yield {
            "total per 100,000": 1e5 * total / population,
            "log change in total": abs(np.log(total / before)),
            "peak, weeks from New Year": np.nanargmax(weeks) - 24,
            "weeks over half the peak": (weeks > peak / 2).sum(),
            "peak over lower quartile": peak / (np.nanquantile(weeks, 0.25) + 0.5),
            "fastest 3-week rise": logs.diff(3).max(),
            "fastest 3-week fall": -logs.diff(3).min(),
            "usual 4-week change": logs.diff(4).abs().mean(),
            "usual weekly bend": logs.diff().diff().abs().median(),
        }
        before = total


def real(pack):
    vintages = pd.read_csv(HUB / pack / "vintages.csv.gz", dtype={"location": str})
    last = vintages[vintages["reference_date"] == vintages["reference_date"].max()]
    since = pd.to_datetime(last["date"]) - pd.Timedelta(days=196)
    last = last.assign(year=since.dt.year, week=(since.dt.day_of_year // 7).clip(upper=51))
    places, people = HUB / pack / "locations.csv", {}
    if places.exists():
        people = pd.read_csv(places, dtype={"code": str}).set_index("code")["population"]
    for place, rows in last[~last["year"].isin([2020, 2021])].groupby("location"):
        years = rows.pivot_table("value", "year", "week").reindex(columns=range(52))
        yield from statistics(years.to_numpy(), people.get(place, np.nan))


def simulated(family, signal):
    rng, made = np.random.default_rng(1), 0
    while made < WORLDS:
        if (world := family(rng)).signal == signal:
            made += 1
            history = live(world, rng)
            weekly = record(
                with_usual_counts(world, history), history.infections, False, rng
            ).weekly
            for weeks, people in zip(weekly[:3], world.populations, strict=False):
                yield from statistics(weeks.reshape(-1, 52)[1:], people)


def summary(rows):
    points = pd.DataFrame(rows).quantile([0.1, 0.5, 0.9])
    return points.apply(lambda column: " / ".join(f"{value:.3g}" for value in column))


def main():
    for pack, kind in PAIRS.items():
        table = {pack: summary(real(pack)), "simulated": summary(simulated(*kind))}
        print(pd.DataFrame(table).to_string(), end="\n\n")


if __name__ == "__main__":
    main()

"""The calibration guide's figures, its reference posteriors, and two real outbreaks."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import epiwhatif as ew
from epiwhatif.api.fitting.fit import fit_with
from epiwhatif.api.fitting.strategies import TRANSFERRED, TRANSPLANT, strategies
from epiwhatif.api.side_by_side import side_by_side
from epiwhatif.core.settings import FitSettings
from epiwhatif.outlook.results.attack import final_attack_rate

SHARED = Path(__file__).resolve().parents[2] / "shared"
GUIDE = SHARED / "guide"
GUINEA_POPULATION = 11.5e6
LEVELS = [0.5, 0.025, 0.975]


def reference_cases():
    return json.loads((GUIDE / "reference.json").read_text())


def reference_fitter(case):
    """A function from a seed to the fit of one of the reference cases."""
    series = ew.read_cases(GUIDE / case["file"]).head(case["periods"])
    priors = {"gamma": ew.LogNormal(case["gamma_median"], case["gamma_log_sd"])}
    return lambda seed: ew.fit(series, case["population"], "bayesian", priors=priors, seed=seed)


def reference_errors(case):
    """How far the reference quantiles miss their levels in our draws: in the middle, and tails."""
    fit = reference_fitter(case)
    draws = pd.concat([fit(seed).draws for seed in range(1, 6)])
    errors = [
        (level in ("0.025", "0.975"), abs((draws[name] < value).mean() - float(level)))
        for name, quantiles in case["quantiles"].items()
        for level, value in quantiles.items()
    ]
    return [max(error for tail, error in errors if tail == wanted) for wanted in (False, True)]


def checks():
    """Each figure's name, value, and the least and most that pass."""
    outbreak = ew.read_cases(GUIDE / "outbreak.csv")
    ten = {"initial_infected": ew.Fixed(10)}
    trained = ew.fit(outbreak.head(36), 10_000, "least-squares", priors=ten)
    yield "least squares, 36 days: R0", trained.draws["r0"].median(), 1.58, 1.60
    calibrated = ew.fit(outbreak.head(66), 10_000, "likelihood")
    yield "likelihood, 66 days: R0", calibrated.draws["r0"].median(), 2.80, 2.82
    from_eight, from_its_own = _colombia(8), _colombia(None)
    yield "Colombia, transferred: R0", from_eight["r0_median"][TRANSFERRED], 3.3, 3.5
    yield "Colombia, transferred: RMSE", from_eight["forecast_rmse"][TRANSFERRED], 0, 45
    yield "transplant from 8 first cases: RMSE", from_eight["forecast_rmse"][TRANSPLANT], 66, 72
    yield "transplant from Mexico's own: RMSE", from_its_own["forecast_rmse"][TRANSPLANT], 42, 48
    for name, case in reference_cases().items():
        middle, tails = reference_errors(case)
        yield f"{name}: worst quartile error", middle, 0, 0.04
        yield f"{name}: worst tail error", tails, 0, 0.025


def _colombia(first_cases):
    mexico = ew.fit(ew.read_cases(GUIDE / "mexico.csv"), 20_000, "bayesian")
    whole, seen = ew.read_cases(GUIDE / "colombia.csv"), 23
    settings = FitSettings(estimator="bayesian", population=15_000)
    ways = strategies(whole, settings, [mexico], ew.transfer(mexico), first_cases)
    outlooks = {
        name: ew.forecast(fit_with(whole.head(seen), chosen), len(whole) - seen)
        for name, chosen in ways.items()
    }
    return side_by_side(outlooks, whole.counts[seen:])


def real_fits():
    path = SHARED / "files" / "boarding_school_flu_1978.txt"
    school = ew.read_cases(path, count="infected", kind="prevalence")
    one = {"initial_infected": ew.Fixed(1), "reporting": ew.Fixed(1)}
    yield "school, least squares from one case", ew.fit(school, 763, "least-squares", priors=one)
    yield "school, Bayesian from one case", ew.fit(school, 763, "bayesian", priors=one)
    yield "school, Bayesian with defaults", ew.fit(school, 763, "bayesian")

    path = SHARED / "files" / "ebola_2014_irregular_cumulative.csv"
    guinea = ew.read_cases(path, count="Cases_Guinea")

    def fit(last_day, series=guinea, **options):
        shown = series.head(int((series.table["end"] <= last_day).sum()))
        return ew.fit(shown, GUINEA_POPULATION, "bayesian", "seir", **options)

    # As fixed in the script published with Althaus 2014 (github.com/calthaus/Ebola).
    timing = {"sigma": ew.Fixed(1 / 5.3), "gamma": ew.Fixed(1 / 5.61)}
    yield "Guinea, 22 March to 20 August", fit("2014-08-20", priors=timing)
    table = guinea.table.copy()
    table.loc[0, "days"] = (table["end"][0] - pd.Timestamp("2013-12-01")).days
    yield (
        "Guinea, from one case on 2 December, change on 25 March",
        fit(
            "2014-08-20", replace(guinea, table=table), priors=timing | one, changes=["2014-03-25"]
        ),
    )
    yield (
        "Guinea, Ebola preset to 14 September, change on 20 July",
        fit("2014-09-14", pathogen="ebola", changes=["2014-07-20"]),
    )


def main():
    missed = 0
    for name, value, least, most in checks():
        passed = least <= value <= most
        missed += not passed
        print(f"{name:50} {value:8.3f}  {least:g} to {most:g}  {'' if passed else 'MISSED'}")
    for name, fit in real_fits():
        print(name)
        figures = {"R0": fit.draws["r0"], "last Rt": fit.parts[0].rt[:, -1]}
        for label, values in (figures | {"attack rate": final_attack_rate(fit)}).items():
            print("    {}: {:.2f} ({:.2f} to {:.2f})".format(label, *np.quantile(values, LEVELS)))
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())

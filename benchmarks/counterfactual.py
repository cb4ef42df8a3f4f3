"""Do a what-if's 95% intervals cover the truth, where the counterfactual is known?

Each outbreak is simulated here with scipy, apart from the engine, with and without a four-week cut
that starts on the day after the data. The estimator sees noisy counts, the population and, in half
of the outbreaks, a generation time that is 20% off on average. Every other outbreak is seasonal: it
starts in autumn, its transmission peaks in winter, and `adaptive` is told the hemisphere.
"""

import argparse
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.integrate import odeint

import epiwhatif as ew
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.outlook.results.comparison import compare

DAYS, MEASURE_DAYS, LEAST_COVERAGE, WIDEST = 180, 28, 0.9, 4
OUTCOMES = {
    "near_cases_averted": "cases averted, 4 weeks",
    "cases_averted": "cases averted, 180 days",
    "rebound": "the rebound's peak",
}


@dataclass
class Case:
    series: ew.CaseSeries
    population: float
    priors: dict
    season: str | None
    cut: float
    truth: dict


def susceptible_and_infectious(start, beta, gamma, first, days):
    def slopes(state, day):
        infections = beta(day) * state[0] * state[1]
        return -infections, infections - gamma * state[1]

    return odeint(slopes, start, first + np.arange(days + 1), rtol=1e-10, atol=1e-16)


def simulated_case(rng, seasonal):
    def between(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    population, gamma, reporting = round(between(2e4, 2e6)), 1 / between(3, 10), between(0.1, 0.8)
    susceptible = 1 - rng.choice([0, rng.uniform(0, 0.4)])
    usual, seeds = between(1.3, 3) * gamma / susceptible, between(3, 40) / population
    begins, swing = pd.Timestamp("2024-09-01") + pd.Timedelta(days=rng.integers(90)), 0.0
    if seasonal:
        usual, swing = between(1.15, 1.9) * gamma / susceptible, rng.uniform(0.1, 0.35)
    midwinter = (pd.Timestamp("2025-01-15") - begins).days

    def beta(day):
        return usual * (1 + swing * np.cos(2 * np.pi * (day - midwinter) / 365.25))

    period, cut, dispersion = int(rng.choice([1, 7])), rng.uniform(0.2, 0.5), between(5, 50)
    path = susceptible_and_infectious(
        [susceptible - seeds, seeds], beta, gamma, 0, 400 if seasonal else 900
    )
    # The data ends when from 1% to 60% of the wave's infections have happened.
    so_far = (path[0, 0] - path[:, 0]) / (path[0, 0] - path[-1, 0])
    today = max(21, int(np.argmax(so_far > between(0.01, 0.6))) // period * period)
    today = min(today, (len(path) - DAYS - 1) // period * period)
    during = susceptible_and_infectious(
        path[today], lambda day: beta(day) * (1 - cut), gamma, today, MEASURE_DAYS
    )
    after = susceptible_and_infectious(
        during[-1], beta, gamma, today + MEASURE_DAYS, DAYS - MEASURE_DAYS
    )
    unchanged = -np.diff(path[:, 0]) * population * reporting
    changed = -np.diff([*during[:, 0], *after[1:, 0]]) * population * reporting
    averted = unchanged[today : today + DAYS] - changed
    later = changed[MEASURE_DAYS : DAYS // period * period].reshape(-1, period).sum(axis=1)
    means = unchanged[:today].reshape(-1, period).sum(axis=1)
    counts = rng.negative_binomial(dispersion, dispersion / (dispersion + means))
    dates = pd.date_range(
        begins + pd.Timedelta(days=period - 1), periods=len(counts), freq=f"{period}D"
    )
    generation = ew.LogNormal(np.exp(0.2 * rng.standard_normal()) / gamma, 0.2)
    return Case(
        series=ew.read_cases(pd.DataFrame({"date": dates, "cases": counts}), kind="new"),
        population=population,
        priors={"generation_days": generation} if rng.random() < 0.5 else {},
        season="north" if seasonal else None,
        cut=cut,
        truth={
            "near_cases_averted": averted[:MEASURE_DAYS].sum(),
            "cases_averted": averted.sum(),
            "rebound": later.max(),
        },
    )


def intervals(case, estimator):
    try:
        fit = ew.fit(
            case.series, case.population, estimator, season=case.season, priors=case.priors
        )
    except ew.InputError as error:  # A refusal counts as a miss.
        print(f"{estimator} refused an outbreak: {error}")
        return [(np.nan, np.nan, case.truth[name]) for name in OUTCOMES]
    start, end = case.series.labels(case.series.total_days + np.array([0, MEASURE_DAYS - 1]))
    cut = ew.ReduceTransmission(by=case.cut, start=start, end=end)
    plan = Plan(scenarios=[Scenario(name="Cut", measures=[cut])], days=DAYS)
    figures = compare(fit, plan)["Cut"].figures
    return [(figures[name].low, figures[name].high, case.truth[name]) for name in OUTCOMES]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--estimator", nargs="+", default=["adaptive"])
    parser.add_argument("--outbreaks", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    cases = [simulated_case(rng, bool(number % 2)) for number in range(options.outbreaks)]
    met, seasonal = True, np.array([bool(case.season) for case in cases])
    for estimator in options.estimator:
        found = np.array([intervals(case, estimator) for case in cases])
        print(f"{estimator}, {len(cases)} simulated outbreaks")
        for label, (low, high, truth) in zip(
            OUTCOMES.values(), found.transpose(1, 2, 0), strict=True
        ):
            inside = (low <= truth) & (truth <= high)
            covered, widths = inside.mean(), (high - low) / np.abs(truth)
            print(
                f"  {label:24} covers {covered:6.1%} (truth below {np.mean(truth < low):.1%}, "
                f"above {np.mean(truth > high):.1%}); "
                f"median width {np.nanmedian(widths):.2f} times the truth; "
                f"seasonal ones {inside[seasonal].mean():.1%} "
                f"and {np.nanmedian(widths[seasonal]):.2f}"
            )
            met &= covered >= LEAST_COVERAGE
            met &= label != OUTCOMES["cases_averted"] or np.nanmedian(widths) <= WIDEST
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

"""Does the range for what a taken measure averts cover the truth?

Each outbreak is simulated here with scipy, apart from the engine. A lasting cut of 60% really began
some days before the data ends, and reports come a week after infection. The estimator is told the
population, that delay, and a generation time that is 20% off on average. The size of a wave cannot
be read from its rise, so unless `--untold` is given it is also told the shares reported and immune,
each with odds that are 30% off.
"""

import argparse
import sys

import numpy as np
import pandas as pd
from scipy.integrate import odeint

import epiwhatif as ew
from epiwhatif.outlook.results.figures import Figure

CUT, DELAY_DAYS, DAYS = 0.6, 7, 180
DAYS_AGO = (3, 6, 10, 21)
LEAST_COVERAGE, LEAST_WITHIN_TWO = 0.9, 0.75


def infections(beta, gamma, sigma, start, days):
    """Each day's, as a share of the population, and the last state. A sigma of 0 means SIR."""

    def slopes(state, _):
        susceptible, exposed, infectious = state
        new = beta * susceptible * infectious
        onsets = sigma * exposed if sigma else new
        return -new, new - onsets, onsets - gamma * infectious

    path = odeint(slopes, start, np.arange(days + 1), rtol=1e-10, atol=1e-16)
    return -np.diff(path[:, 0]), path[-1]


def told(share, error):
    odds = share / (1 - share) * np.exp(0.3 * error)
    return ew.LogitNormal(odds / (1 + odds), 0.3) if share else ew.Fixed(0)


def outcome(rng, days_ago, options):
    """The figures that the engine gives, and the truth."""

    def between(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    population, generation, reporting = round(between(1e5, 5e6)), between(3, 8), between(0.1, 0.8)
    latent = rng.choice([0, rng.uniform(0.3, 0.6)]) * generation
    rates = 1 / (generation - latent), 1 / latent if latent else 0
    immune, seeds = rng.choice([0, rng.uniform(0, 0.4)]), between(3, 40) / population
    beta = between(1.4, 3) * rates[0] / (1 - immune)
    start, period = [1 - immune - seeds, 0, seeds], int(rng.choice([1, 7]))
    without, _ = infections(beta, *rates, start, 1200)
    # The cut begins when from 0.3% to 10% of the wave's infections have happened.
    begins = int(np.argmax(without.cumsum() > between(0.003, 0.1) * without.sum()))
    if begins < 28:  # Too few counts to fit.
        return outcome(rng, days_ago, options)
    today = begins + days_ago
    before, state = infections(beta, *rates, start, begins)
    after, _ = infections(beta * (1 - CUT), *rates, state, days_ago + DAYS)
    real, unchecked = (
        population * reporting * np.concatenate([np.zeros(DELAY_DAYS), path])[: today + DAYS]
        for path in (np.concatenate([before, after]), without)
    )
    means = real[DELAY_DAYS + (today - DELAY_DAYS) % period : today].reshape(-1, period).sum(axis=1)
    dispersion = between(10, 100)
    counts = rng.negative_binomial(dispersion, dispersion / (dispersion + means))
    dates = pd.date_range(end="2025-03-01", periods=len(counts), freq=f"{period}D")
    series = ew.read_cases(pd.DataFrame({"date": dates, "cases": counts}), kind="new")

    errors = rng.standard_normal(3)
    priors = {
        "delay_days": ew.Fixed(DELAY_DAYS),
        "generation_days": ew.LogNormal(generation * np.exp(0.2 * errors[0]), 0.2),
    }
    if not options.untold:
        priors |= {"reporting": told(reporting, errors[1]), "immune": told(immune, errors[2])}
    cut = ew.ReduceTransmission(by=CUT, start=dates[-1] - pd.Timedelta(days=days_ago - 1))
    plan = ew.Plan(scenarios=[ew.Scenario(name="Cut", measures=[cut])], days=DAYS)
    try:
        figures = ew.compare(ew.fit(series, population, priors=priors), plan)["Cut"].figures
    except ew.InputError as error:  # A refusal counts as a miss.
        print(f"An outbreak was refused: {error}")
        figures = {"cases_averted": Figure(unit="count", median=0, low=0, high=0)}
    averted = unchecked - real
    return figures, {
        "cases_averted": averted.sum(),
        "cases_averted_so_far": averted[:today].sum(),
        "cases": real[today:].sum(),
        "effect_estimated": CUT,
    }


def score(outcomes, name):
    """Coverage, the share of medians within a factor of two, and a line of text."""
    rows = [(found[name], truth[name]) for found, truth in outcomes if name in found]
    ratios = [
        np.array([own.low, own.median, own.high]) / truth for own, truth in rows if truth > 1e-3
    ]
    if not ratios:
        return 1, 1, ""
    low, middle, high = np.transpose(ratios)
    covered, near = np.mean((low <= 1) & (high >= 1)), np.mean((middle >= 0.5) & (middle <= 2))
    return (
        covered,
        near,
        f"  {name:21} covers {covered:4.0%}; within a factor of two {near:4.0%}; "
        f"median {np.median(middle):.2f} and width {np.median(high - low):.2f} times the truth\n",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outbreaks", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--untold", action="store_true")
    options = parser.parse_args()
    met = True
    for days_ago in DAYS_AGO:
        rng = np.random.default_rng([options.seed, days_ago])
        outcomes = [outcome(rng, days_ago, options) for _ in range(options.outbreaks)]
        print(f"Begun {days_ago} days before the data ends, {len(outcomes)} simulated outbreaks")
        print(*(score(outcomes, name)[2] for name in outcomes[0][1]), sep="", end="")
        covered, near, _ = score(outcomes, "cases_averted")
        met &= covered >= LEAST_COVERAGE and near >= LEAST_WITHIN_TWO
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

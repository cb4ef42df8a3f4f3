"""1,000 runs of five age groups over 180 days, beside Epydemix. Needs the `benchmarks` extra.

Both get the same people, contacts, R0, mean stages and first infections, with whole people and
chance. Ours is all of `compare`, with its table by group; theirs is `run_simulations` alone.
"""

import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from epydemix import load_predefined_model
from epydemix.population import Population

import epiwhatif as ew
from epiwhatif.outlook.assumed import assumed_fit
from epiwhatif.outlook.groups.strata import strata_of
from epiwhatif.outlook.plans.worlds import World
from epiwhatif.outlook.replay.projection import Projection

RUNS, DAYS, PEOPLE, INFECTED, R0 = 1000, 180, 1_000_000, 40, 1.8
LEAST_SPEED_UP, MOST_POINTS = 200, 1


def same_draws():
    """One typical draw a thousand times, since Epydemix takes one value of each rate."""
    outbreak = ew.Outbreak(
        pathogen="covid-19", start=0, population=PEOPLE, infected=INFECTED, r0=R0
    )
    fit = assumed_fit(outbreak)
    rates = fit.draws[["gamma", "sigma"]]
    typical = np.abs(np.log(rates / rates.median())).sum(axis=1).idxmin()
    return replace(fit, parts=(fit.parts[0].take(np.full(RUNS, typical)),))


def ours(fit, groups):
    times = []
    for _ in range(6):
        started = time.process_time()
        outcome = ew.compare(fit, ew.Plan(groups=groups, days=DAYS))["No change"]
        table = outcome.by_group
        times.append(time.process_time() - started)
    return np.median(times[1:]), table["infections"].to_numpy()


def theirs(fit, split):
    people, (gamma, sigma) = np.round(PEOPLE * split.people), fit.draws.loc[0, ["gamma", "sigma"]]
    population = Population()
    population.add_population(people, list(split.names))
    for setting, matrix in split.contacts.items():
        population.add_contact_matrix(matrix, setting)
    model = load_predefined_model(
        "SEIR",
        transmission_rate=R0 * gamma / np.linalg.eigvals(sum(split.contacts.values())).real.max(),
        # Its daily steps turn a rate into the chance 1 - exp(-rate).
        incubation_rate=-np.log1p(-sigma),
        recovery_rate=-np.log1p(-gamma),
    )
    model.set_population(population)
    exposed, infectious = np.round(PEOPLE * split.state[1:, :, 0])
    start = {
        "Susceptible": people - exposed - infectious,
        "Exposed": exposed,
        "Infected": infectious,
    }
    days = pd.date_range("2025-01-01", periods=DAYS)
    model.run_simulations(days[0], days[-1], start, Nsim=2, rng=1)
    started = time.process_time()
    runs = model.run_simulations(days[0], days[-1], start, Nsim=RUNS, rng=1)
    seconds, flows = time.process_time() - started, runs.get_stacked_transitions()
    infections = np.array([flows[f"Susceptible_to_Exposed_{name}"] for name in split.names])
    return seconds, np.median(infections.sum(axis=2), axis=1), infections.sum(axis=0)


def main():
    fit = same_draws()
    split = strata_of(fit, ew.Groups())
    groups = ew.Groups(names=split.names, people=split.people, contacts=split.contacts)
    our_seconds, our_totals = ours(fit, groups)
    their_seconds, their_totals, their_daily = theirs(fit, strata_of(fit, groups))
    our_daily = Projection(fit, World(), DAYS, strata=strata_of(fit, groups)).infections
    our_rates, their_rates = (100 * n / PEOPLE / split.people for n in (our_totals, their_totals))
    print(pd.DataFrame({"ours": our_rates, "Epydemix": their_rates}, split.names).round(1))
    for name, daily in (("ours", our_daily), ("Epydemix", their_daily)):
        size, day = np.median(daily.max(axis=1)), np.median(daily.argmax(axis=1))
        print(f"{name}: the median peak is {size:,.0f} infections, on day {day:.0f}")
    speed_up, gap = their_seconds / our_seconds, np.abs(our_rates - their_rates).max()
    print(f"CPU: ours {our_seconds:.3f} s, Epydemix {their_seconds:.1f} s: {speed_up:.0f} times")
    print(f"median attack rates differ by {gap:.2f} points at most")
    return 0 if speed_up >= LEAST_SPEED_UP and gap <= MOST_POINTS else 1


if __name__ == "__main__":
    sys.exit(main())

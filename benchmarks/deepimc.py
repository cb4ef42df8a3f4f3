"""DeepIMC on the paper's task, against the 5,000 outbreaks from the authors' simulator.

python -m benchmarks.deepimc [--fits N] [--abc N] [--plots] [--weights FILE...]
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import epiwhatif as ew
from epiwhatif.epidemic.agents.runs import run_agents
from epiwhatif.epidemic.observation import draw_counts
from epiwhatif.estimators import abc
from epiwhatif.estimators.agent_based.exact import COLUMNS, estimates
from epiwhatif.networks.deepimc.recipe import RANGES
from epiwhatif.networks.deepimc.weights import read_network
from tests.deepimc.simulated import as_series

SCENARIOS = Path(__file__).resolve().parents[2] / "shared" / "deepimc" / "epiworld_sir.csv.gz"
MOST_ERROR = {"r0": 0.048, "transmission_probability": 0.07, "contact_rate": 0.97}


def scenarios():
    table = pd.read_csv(SCENARIOS)
    return table, table[[f"d{day}" for day in range(61)]].to_numpy(float)


def simulate(rng, table, r0, contact_rate):
    """One run of each scenario, with these two parameters in place of its own."""
    gamma = table.recovery_rate.to_numpy()
    parameters = {
        "beta": r0 * gamma,
        "gamma": gamma,
        "transmission_probability": np.minimum(r0 * gamma / contact_rate, 1),
        "initial_infected": table.d0.to_numpy(float),
    }
    return run_agents(rng, parameters, table.population.to_numpy(float), 60).infections


def simulator_p_values(rng, table, curves, runs=39):
    """Were the simulators the same, epiworld's run would rank evenly among ours."""
    own = table.r0.to_numpy(), table.contact_rate.to_numpy()
    everything = np.stack([curves[:, 1:], *(simulate(rng, table, *own) for _ in range(runs))])
    p_values = {}
    for name, measure in {"final size": np.sum, "peak": np.max, "peak day": np.argmax}.items():
        values = measure(everything, axis=2) + rng.random(everything.shape[:2])
        ranks = (values[1:] < values[0]).sum(axis=0)
        spread = (ranks + rng.random(len(ranks))) / (runs + 1)
        p_values[name] = stats.kstest(spread, "uniform").pvalue
    return p_values


def calibrate_by_abc(rng, table, curves):
    """The paper's settings, with a chain a scenario and its ranges as the prior."""
    ends = np.log([RANGES["exact"].r0, RANGES["exact"].contact_rate]).T
    gamma = table.recovery_rate.to_numpy()

    def trial(logs):
        r0, contacts = np.exp(logs).T
        allowed = ((ends[0] <= logs) & (logs <= ends[1])).all(axis=1) & (r0 * gamma <= contacts)
        fit = abc.log_kernel(simulate(rng, table, r0, contacts), curves[:, 1:])
        return (np.where(allowed, fit + logs.sum(axis=1), -np.inf),)

    chains = abc.metropolis(rng, trial, np.log(np.full((len(table), 2), 3.0)), abc.PROPOSAL_SD, 200)
    r0, contacts = np.exp([logs for logs, _ in chains]).transpose(2, 0, 1)
    columns = [*np.quantile(r0, [0.5, 0.025, 0.975], axis=0), np.median(contacts, axis=0)]
    columns.append(np.median(r0 * gamma / contacts, axis=0))
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def errors(table, found):
    figures = {name: (found[name] - table[name]).abs().mean() for name in MOST_ERROR}
    return figures | {"R0 covered": table.r0.between(found.r0_low, found.r0_high).mean()}


def curve_figures(rng, table, curves, found, runs=100):
    """By day: the bias of the mean curve run from the estimates, and its 95% band's coverage."""
    given = found.r0.to_numpy(), found.contact_rate.to_numpy()
    simulated = np.stack([simulate(rng, table, *given) for _ in range(runs)])
    low, high = np.quantile(simulated, [0.025, 0.975], axis=0, method="weibull")
    true = curves[:, 1:]
    bias, inside = simulated.mean(axis=0) - true, (low <= true) & (true <= high)
    return pd.DataFrame({"day": range(1, 61), "bias": bias.mean(0), "coverage": inside.mean(0)})


def noisy_figures(rng, table, curves):
    """65% reported, dispersion 10. The recovery rate is known and the reported share is not."""
    rows = []
    for scenario, counts in zip(
        table.itertuples(), draw_counts(rng, 0.65 * curves[:, 1:], 10.0), strict=True
    ):
        priors = {"gamma": ew.Fixed(scenario.recovery_rate)}
        try:
            r0 = ew.fit(as_series(counts), scenario.population, "deepimc", priors=priors).draws.r0
        except ew.InputError:
            continue
        low, middle, high = np.quantile(r0, [0.025, 0.5, 0.975])
        rows.append((abs(middle - scenario.r0), low <= scenario.r0 <= high))
    return *np.mean(rows, axis=0), 1 - len(rows) / len(table)


def timed(calibrate, table):
    started = time.process_time()
    found = calibrate()
    return found, {
        "series": len(table),
        "seconds a series": (time.process_time() - started) / len(table),
    }


def compare_weights(paths, table, curves):
    known = table.population.to_numpy(float), table.recovery_rate.to_numpy()
    for path in paths:
        network = read_network(path)
        found = pd.DataFrame(estimates(network, curves, *known), columns=COLUMNS)
        figures = {name: round(float(value), 4) for name, value in errors(table, found).items()}
        print(path, sum(x.numel() for x in network.parameters()), "weights", figures)
    return True


def main(fits, abc_series, plots):
    (table, curves), rng = scenarios(), np.random.default_rng(1)
    p_values = simulator_p_values(rng, table, curves)
    print("Our simulator against epiworld, p:", *(f"{k} {p:.2f};" for k, p in p_values.items()))
    ew.calibrate_abm(curves[0], table.population[0], table.recovery_rate[0])
    found, speed = timed(
        lambda: ew.calibrate_abm(curves, table.population, table.recovery_rate), table
    )
    few = table[:abc_series], curves[:abc_series]
    by_abc, abc_speed = timed(lambda: calibrate_by_abc(rng, *few), few[0])
    figures = errors(table, found)
    rows = {"DeepIMC": figures | speed, "ABC": errors(few[0], by_abc) | abc_speed}
    print(pd.DataFrame(rows).T.to_string(float_format="{:.4g}".format))
    by_day = {
        "DeepIMC": curve_figures(rng, *few, found[:abc_series]),
        "ABC": curve_figures(rng, *few, by_abc),
    }
    for name, days in by_day.items():
        print(
            f"{name} curves: bias {days.bias.mean():+.2f} infections a day (worst day "
            f"{days.bias.abs().max():.2f}), 95% band covers {days.coverage.mean():.1%}"
        )
    error, coverage, refused = noisy_figures(rng, table[:fits], curves[:fits])
    print(
        f"{fits} noisy series: R0 error {error:.3f}, covered {coverage:.1%}, refused {refused:.1%}"
    )
    if plots:
        from benchmarks.deepimc_plots import save_plots

        save_plots(table, found, by_day)
    return (
        min(p_values.values()) > 0.01 / len(p_values)
        and all(figures[name] <= most for name, most in MOST_ERROR.items())
        and 0.93 <= figures["R0 covered"] <= 0.97
        and (error <= 0.16 and coverage >= 0.9 and refused <= 0.02)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fits", type=int, default=1000, help="how many noisy series to fit")
    parser.add_argument("--abc", type=int, default=500, help="how many series to give ABC")
    parser.add_argument("--plots", action="store_true", help="redraw docs/images/deepimc-*.png")
    parser.add_argument("--weights", type=Path, nargs="+", help="only score these exact networks")
    options = parser.parse_args()
    if options.weights:
        sys.exit(not compare_weights(options.weights, *scenarios()))
    sys.exit(not main(options.fits, options.abc, options.plots))

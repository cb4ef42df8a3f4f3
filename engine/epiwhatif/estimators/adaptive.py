"""The default estimator: follow transmission as it changes, and let the network say what is next.

The network draws whole futures, each with the part that immunity plays in it. A smoother draws
pasts that lead into them. Each curve then gets a biology to suit, and the model is steered along
it. What immunity does not explain, the season included, is left in that draw's transmission.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from epiwhatif.core.arrays import Floats
from epiwhatif.core.distributions import LogNormal, Prior
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.priors import Priors, given, stated
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.epidemic.observation import delay_stages
from epiwhatif.estimators.tracking.biology import (
    draw_first_rt,
    draw_importation,
    draw_timing,
    suit_prevalence,
)
from epiwhatif.estimators.tracking.curves import draw_curves, smooth
from epiwhatif.estimators.tracking.early_growth import with_early_r0
from epiwhatif.estimators.tracking.extension import by_day_of_infection, extended, widest_delays
from epiwhatif.estimators.tracking.futures import context_of, draw_futures
from epiwhatif.estimators.tracking.grid import NEAR_STEPS, Grid, evidence_on, grid_for, tame_unseen
from epiwhatif.estimators.tracking.history import History, Neighbours, history_of, neighbours
from epiwhatif.estimators.tracking.immunity import choose_immunity
from epiwhatif.estimators.tracking.no_change import NoChange
from epiwhatif.estimators.tracking.signals import other_signals
from epiwhatif.estimators.tracking.steering import follow
from epiwhatif.networks.forecaster.predict import Prediction
from epiwhatif.outlook.replay.stochastic import growth_rate
from epiwhatif.priors.conflict import contradictions
from epiwhatif.priors.resolve import resolve_priors
from epiwhatif.priors.wording import term

__all__ = ["Neighbours", "estimate", "neighbours"]

DRAWS = 1000
RECENT_NOISE_DAYS = 70
EARLIER_DAYS = 7 * 208
STARTING_PRIORS = ("beta", "initial_infected")


def estimate(
    series: CaseSeries,
    settings: FitSettings,
    neighbours: Neighbours | None = None,
    also: Sequence[CaseSeries] = (),
) -> Fit:
    rng, history = np.random.default_rng(settings.seed), history_of(series)
    if not len(history.seen):
        raise InputError("There are no counts to forecast from: every value is blank.")
    used = resolve_priors(series, settings, "tracking")
    timing = draw_timing(stated(used), settings.model, series.prevalence, DRAWS, rng)
    grid = grid_for(series, history, int(timing["delay_days"].max()))
    unused = [name for name in STARTING_PRIORS if name in used and grid.skipped]
    used = {name: each for name, each in used.items() if name not in unused}
    priors = stated(used)
    first_rt = draw_first_rt(priors, timing, rng)
    growth = None if first_rt is None else growth_rate(first_rt, timing["gamma"], timing["sigma"])

    known = context_of(series, settings, history, used, timing, first_rt)
    others, notices = other_signals(series, history, also)
    beside, days = (neighbours, others), timing["generation_days"]
    futures = draw_futures(series, settings, history, known, beside, days, rng)
    reports = _daily_reports(series, history, grid, futures, growth, priors.get("dispersion"), rng)
    population = settings.population_or_inf
    if series.prevalence and not priors.keys() & {"gamma", "generation_days"}:
        timing = suit_prevalence(timing, np.log(reports[:, : grid.today]), population)
    timing["delay_sd_days"] = np.minimum(timing["delay_sd_days"], widest_delays(reports))
    days_known = reports.shape[1] - grid.margin
    flow = by_day_of_infection(reports, *delay_stages(timing, DRAWS), days_known)

    if not series.quantity.is_count and population < math.inf:
        # Any number of infections may lie behind a rate, so only immunity sets the scale.
        priors["reporting"] = LogNormal(3 * flow[:64].sum(axis=1).mean() / population, 2.0)
    # Of those ill on a day, only a share are new.
    new_share = timing["gamma"][:, None] if series.prevalence else 1.0
    immunity, susceptible, ess = choose_immunity(
        flow * new_share,
        grid.today,
        _earlier_weeks(history, grid) * np.median(new_share),
        futures,
        timing,
        priors,
        population,
        rng,
    )
    flow /= immunity["reporting"][:, None]
    parameters = timing | immunity
    parameters["importation"] = draw_importation(
        priors, series, flow * new_share, immunity["reporting"], rng
    )
    parameters["dispersion"] = _dispersion(series, priors.get("dispersion"), history, futures, rng)
    parameters["reporting"] = immunity["reporting"] / history.scale
    weekday = np.tile(history.weekday[-7:], (DRAWS, 1)) if history.weekday.std() else None
    no_change = NoChange.drawn(series, settings.season, futures.restraint, rng)
    part = follow(flow, grid, parameters, susceptible, no_change, population, series.prevalence)
    fit = Fit(
        series=series,
        also=tuple(also),
        settings=settings,
        priors=used,
        parts=(replace(part, weekday=weekday),),
        ess=ess,
        warnings=[*notices, *_warnings(series, settings, part, used, unused)],
        diagnostics={
            "days followed": grid.followed,
            "places pooled": getattr(neighbours, "places", 1),
        },
    )
    return with_early_r0(fit)


def _daily_reports(
    series: CaseSeries,
    history: History,
    grid: Grid,
    futures: Prediction,
    first_growth: Floats | None,
    noise: Prior | None,
    rng: Generator,
) -> Floats:
    """Expected reports by draw and day, from the grid's first day to the end of the futures."""
    totals = futures.counts[:, 1 : 1 + len(history.coming)] * history.units
    steps, near = history.coming[:NEAR_STEPS] + grid.today, totals[:, :NEAR_STEPS]
    if series.period == "week":
        # A few weekly counts cannot tell a sharp wave from noise, or from a week that is only
        # part-reported. The network has seen them all.
        noise = noise or LogNormal(float(np.median(futures.dispersion)), 1.1)
        steps = np.vstack([steps[0] - 7, steps]).clip(0)
        near = futures.counts[:, : 1 + NEAR_STEPS] * history.units[0]
    growth = np.diff(np.log1p(totals[:, :3])) / np.diff(history.coming[:3, 1])
    evidence = evidence_on(grid, series, history, first_growth)
    smoothed = smooth(evidence, grid.today, noise, math.sqrt(np.mean(growth**2)))
    curves = draw_curves(smoothed, steps, near, rng)
    tame_unseen(curves, evidence)
    joint = int(history.coming[0, 1])
    return extended(curves, grid.today + joint, history.coming[1:] - joint, totals[:, 1:])


def _warnings(
    series: CaseSeries, settings: FitSettings, part: Part, used: Priors, unused: list[str]
) -> list[str]:
    warnings = [
        f"The prior for {term(name).noun} describes the start of the series, and this estimator "
        "follows only the last year, so it was not used."
        for name in unused
    ]
    if settings.changes:
        warnings.append(
            "This estimator finds changes in transmission itself, so their dates were not used."
        )
    ill = np.median(part.infectious[:, -1] * part.parameters["reporting"])
    if series.prevalence and ill > 2 * series.counts[-1] + 5:
        warnings.append(
            "The number ill has fallen faster than the model lets people recover, so the "
            "forecast starts above the last count."
        )
    return warnings + contradictions(given(used), part.parameters)


def _earlier_weeks(history: History, grid: Grid) -> Floats:
    """Weekly counts from before the days that are followed; they too used up susceptibles."""
    rates = np.nan_to_num(history.rates[-EARLIER_DAYS : -grid.followed])
    return np.asarray(rates[len(rates) % 7 :].reshape(-1, 7).sum(axis=1))


def _dispersion(
    series: CaseSeries, prior: Prior | None, history: History, futures: Prediction, rng: Generator
) -> Floats:
    if series.period == "week" and prior is None:
        return futures.dispersion
    if not series.quantity.is_count:  # Its forecast gets no noise of counting, so none is allowed.
        seen = history.seen
        history = replace(history, seen=replace(seen, low=100 * seen.low, high=100 * seen.high))
    grid = grid_for(series, history, 0, RECENT_NOISE_DAYS if series.period == "day" else None)
    recent = smooth(evidence_on(grid, series, history, None), grid.today, prior)
    return rng.permutation(recent.dispersions[recent.pick(DRAWS)])

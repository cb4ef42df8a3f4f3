"""DeepIMC: the agent-based model, calibrated by a network that learnt from its simulations."""

import numpy as np

from epiwhatif.core.fit import Fit
from epiwhatif.core.notice import Notice
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.core.words import day_text
from epiwhatif.epidemic.agents.paths import conditioned_run
from epiwhatif.estimators.agent_based.check import check
from epiwhatif.estimators.agent_based.correction import correct, network_scores
from epiwhatif.estimators.agent_based.exact import calibrate_abm
from epiwhatif.estimators.agent_based.limits import check_answer, check_input, check_size
from epiwhatif.estimators.agent_based.model import refuse
from epiwhatif.estimators.agent_based.wave import WaveModel
from epiwhatif.networks.deepimc.weights import load_network
from epiwhatif.priors.waves import wave_periods

__all__ = ["calibrate_abm", "estimate"]

LONG_SERIES_DAYS = 180
"""Past this, the draws are halved: each carries its whole past, which is most of the time taken."""


def estimate(series: CaseSeries, settings: FitSettings) -> Fit:
    network, rng = load_network("reported"), np.random.default_rng(settings.seed)
    ranges = network.recipe.ranges
    # A year of weekly counts can span 53 weeks.
    earliest = int(series.edges.searchsorted(series.total_days - ranges.days[1] - 6))
    first = max(wave_periods(series)[-1].start, earliest)
    wave, first_day = series.take(slice(first, None)), int(series.edges[first])
    check_size(wave, settings, ranges)
    model = WaveModel.of(wave, settings)
    check_input(model, ranges)
    posterior = correct(rng, model, network_scores(rng, model, network))
    if posterior is None:
        refuse(settings, "It found no wave of its model that explains these counts.")
    scores = posterior.scores[:, :: 1 + (wave.total_days > LONG_SERIES_DAYS)]
    parameters = model.parameters(scores)
    verdict = check(rng, model, parameters)
    if verdict.fault:
        refuse(settings, f"Outbreaks simulated from its best fit do not match. {verdict.fault}")
    run = conditioned_run(rng, parameters, model.population, model.reports)
    check_answer(model, ranges, parameters, run)
    part = model.part(rng, parameters, run)
    drawn = model.steady.parameters(scores[: len(model.steady.free)])
    return Fit(
        series=series,
        settings=settings,
        priors=model.steady.used,
        parts=(model.published(part, first_day),),
        warnings=_which_wave(series, first_day) + model.cautions(part, drawn),
        ess=min(posterior.ess, len(part)),
        diagnostics={"simulation_check_p": verdict.p_value, "correction_rounds": posterior.stages},
    )


def _which_wave(series: CaseSeries, first_day: int) -> list[str]:
    if not first_day:
        return []
    first, last = (day_text(day) for day in series.labels([first_day, series.total_days - 1]))
    text = f"This fit is of the latest wave, from {first} to {last}. Earlier counts were not used."
    return [Notice(text, "latest_wave", facts={"first_day": first_day})]

"""From a fit to the counts to expect."""

import warnings
from collections.abc import Iterable

from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.given import is_whole
from epiwhatif.core.outlook import Outlook
from epiwhatif.outlook.measures import Measure
from epiwhatif.outlook.plans.timing import forecast_notices
from epiwhatif.outlook.plans.worlds import world_with
from epiwhatif.outlook.replay.forward import checked_measures
from epiwhatif.outlook.replay.projection import Projection

MAX_DAYS = 3660


def forecast(
    fit: Fit,
    horizon: int | None = None,
    interventions: Iterable[Measure] | None = (),
    *,
    stochastic: bool | None = None,
) -> Outlook:
    """Forecast the coming periods of a fitted series.

    Parameters
    ----------
    fit
        From `fit`. Whatever the interventions, one fit always gets the same random numbers.
    horizon
        In the series' own periods: by default four weeks, or three months.
    interventions
        Measures to suppose. Of a taken one, the part that the counts cannot show yet is added.
        One that does not start within the horizon gives a warning.
    stochastic
        Forces or forbids whole people and chance for a smooth fit. By default small steady fits
        get them.

    Returns
    -------
    Outlook
        Draws of the coming counts, infections and Rt.
    """
    if not isinstance(fit, Fit):
        raise InputError("forecast takes a Fit: pass your series to fit first.")
    if horizon is None:
        horizon = fit.series.default_horizon
    if not (is_whole(horizon) and 0 < horizon <= MAX_DAYS) or (
        (edges := fit.series.future_edges(int(horizon)))[-1] > MAX_DAYS
    ):
        raise InputError(
            f"The horizon is a whole number of periods, from one up to ten years, got {horizon!r}."
        )
    measures = checked_measures(interventions)
    for notice in forecast_notices(fit, measures, int(edges[-1])):
        if notice.code == "misdated":
            raise InputError(notice)
        warnings.warn(notice, stacklevel=2)
    world = world_with(measures, fit.series.day_after)
    run = Projection(fit, world, int(edges[-1]), unaided=False, stochastic=stochastic)
    return Outlook(
        fit=fit,
        interventions=world.measures,
        draws=run.reports,
        expected=run.expected,
        infections=run.infections,
        rt=run.rt,
        stochastic=any(run.by_chance),
    )

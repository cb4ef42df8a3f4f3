"""The last periods as they will stand once all their reports are in."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiwhatif.cases.quality.observations import LEAST_COMPLETENESS, repairs
from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.given import require_whole
from epiwhatif.core.outlook import LEVELS, even_levels, quantile_table
from epiwhatif.core.series import CaseSeries
from epiwhatif.estimators.lateness.shortfall import SCALE, TAIL, held_back
from epiwhatif.estimators.lateness.triangle import chance_unchanged
from epiwhatif.outlook.fitted import fitted_counts, parameter
from epiwhatif.outlook.replay.chance import generator

SHARED_ERROR = 0.5
"""The correlation between periods: one slow laboratory holds back all of them."""
FIT_AS_CASES = 5.0
"""Beside a period's own reports, the fitted curve says as much as this many cases."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Nowcast:
    """What the last periods of a series will come to.

    Attributes
    ----------
    series
        The whole series, with the `completeness` that the fit allowed for.
    draws
        (draws, periods), in the series' unit, with rows in the order of `fit.draws`.
    """

    series: CaseSeries
    draws: Floats

    @property
    def ends(self) -> pd.Index:
        """Each period's last day."""
        return self.series.labels(self.series.edges[-self.draws.shape[1] :] - 1).rename("end")

    @property
    def reported(self) -> Floats:
        """Each period's value so far."""
        return self.series.counts[-self.draws.shape[1] :]

    def quantiles(self, levels: float | Iterable[float] = LEVELS) -> pd.DataFrame:
        """Of the final values: a row a period, a column a level."""
        return quantile_table(self.draws, self.ends, levels)


def nowcast(fit: Fit, periods: int | None = None) -> Nowcast:
    """The last periods, once all their reports are in.

    A complete period keeps its value in every draw, and a missing one is drawn from the fit.

    Parameters
    ----------
    fit
        From `fit`, which learns how late reports are from the series' revisions.
    periods
        How many. By default, all that are incomplete, and at least four weeks or three months.

    Returns
    -------
    Nowcast
    """
    if not isinstance(fit, Fit):
        raise InputError("nowcast takes a Fit: pass your series to fit first.")
    series = fit.series
    if periods is None:
        periods = max(series.default_horizon, incomplete_periods(series))
    last = slice(-min(require_whole("The number of periods", periods, 1), len(series)), None)
    reported = series.counts[last].clip(0)
    if series.bounds is not None:
        reported = np.where(np.isnan(reported), series.bounds[last].mean(axis=1), reported)
    share, sd = (each[last] for each in series.lateness)
    unknown = np.isnan(reported) | (share == 0) | repairs(series).awaited[last]
    draws = np.tile(reported, (sum(map(len, fit.parts)), 1))
    if (late := ~unknown & ((share != 1) | (sd > 0))).any():
        shares = _drawn_shares(fit, np.arange(len(series))[last][late])
        if series.quantity.is_count and not fit.is_point_estimate:
            since = int(late.argmax())
            curve = fitted_counts(fit, periods=len(late) - since)[:, late[since:]]
            draws[:, late] = _final_counts(fit, reported[late], shares, curve)
        else:
            draws[:, late] = np.minimum(reported[late] / shares, series.quantity.ceiling)
    if unknown.any():
        guesses = fitted_counts(fit, noise=True)[:, last]
        draws[:, unknown] = np.fmax(guesses, reported)[:, unknown]
    return Nowcast(series=series, draws=draws)


def incomplete_periods(series: CaseSeries) -> int:
    """How many periods there are from the first incomplete one to the end."""
    return len(series) - int(np.argmax(series.incomplete)) if series.incomplete.any() else 0


def _drawn_shares(fit: Fit, at: Ints) -> Floats:
    """(draws, periods `at`) of reported over final."""
    from scipy.special import stdtrit

    share, sd = (each[at] for each in fit.series.lateness)
    if fit.is_point_estimate:
        return share[None, :]
    draws, rng = sum(map(len, fit.parts)), generator(fit.settings.seed, "lateness")
    levels, unchanged = even_levels(draws)[:, None], chance_unchanged(fit.series)[at]
    # Where a value is often left as it was, the revisions that do come are that much larger.
    revised = (levels - unchanged) / (1 - unchanged)
    errors = np.interp(revised, levels[:, 0], SCALE * stdtrit(TAIL, levels[:, 0]))
    logs = (revised > 0) * (np.log(share) + sd * errors) / (1 - unchanged) ** (2 / 3)
    logs -= held_back(fit.series, rng.permutation(levels[:, 0]), at)
    # From the last period back, so that asking for more periods leaves the others as they were.
    shared, *own = rng.standard_normal((len(share) + 1, draws))
    mixed = np.sqrt(SHARED_ERROR) * shared + np.sqrt(1 - SHARED_ERROR) * np.array(own[::-1])
    ranks = mixed.argsort().argsort().T
    return np.take_along_axis(np.sort(np.exp(logs), axis=0), ranks, axis=0)


def _final_counts(fit: Fit, reported: Floats, shares: Floats, curve: Floats) -> Floats:
    """Reported cases, and a Poisson number still to come, whose mean has a gamma posterior.

    So a count of zero that is a tenth complete does not stay zero.
    """
    rng = generator(fit.settings.seed, "late cases")
    size = np.nan_to_num(parameter(fit, "dispersion"), nan=np.inf).clip(0.1, 1e4)[:, None]
    # The curve has already seen all but the least complete counts, and must not count them twice.
    size = np.where(shares < LEAST_COMPLETENESS, size, np.minimum(size, FIT_AS_CASES))
    curve = np.where(np.isnan(curve), reported / shares, curve).clip(1e-9)
    mean = rng.gamma(size + reported) / (size / curve + shares)
    to_come = rng.poisson(mean * (1 - shares).clip(0))
    return np.where(shares > 1, np.round(reported / shares), reported + to_come)

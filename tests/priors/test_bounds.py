"""No result holds a NaN, or more reports than there are people."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.outlook.results.bounds import without_broken_draws
from epiwhatif.report.headline import headline
from tests.deepimc.simulated import as_series
from tests.outlook.known import known_fit

SHIP = as_series(np.array([1, 2, 3, 5, 9, 14, 22, 35, 52, 70, 80, 79.0]))


@pytest.mark.parametrize("estimator", ["adaptive", "bayesian", "likelihood"])
def test_a_very_wide_prior_gives_a_rising_forecast_that_can_be_saved(estimator):
    doubling = as_series((10 * 2 ** (np.arange(40) / 10)).round())
    fit = ew.fit(doubling, 1e6, estimator, priors={"gamma": ew.LogNormal(0.2, 3)})
    outlook = ew.forecast(ew.import_fit(ew.export_fit(fit)))
    assert np.isfinite(outlook.draws).all() and np.isfinite(fit.draws["r0"]).all()
    assert np.median(outlook.draws[:, 6]) > doubling.counts[-1]
    assert "nan" not in repr(headline(outlook)) and "falling" not in repr(headline(outlook))


@pytest.mark.parametrize(
    ("estimator", "delay"),
    [("adaptive", 0), *product(["bayesian", "likelihood", "least-squares", "abc"], [0, 3])],
)
def test_with_372_cases_among_400_people_at_most_28_follow(estimator, delay):
    priors = {"reporting": ew.Fixed(1), "delay_days": ew.Fixed(delay), "waning": ew.Fixed(0)}
    fit = ew.fit(SHIP, 400, estimator, priors=priors)
    outlook = ew.forecast(fit, 60)
    assert SHIP.counts.sum() == 372 and outlook.draws.sum(axis=1).max() <= 28 + 1e-9
    assert fit.parts[0].today.susceptible.max() <= 28
    assert np.median(outlook.draws.sum(axis=1)) > 0
    assert ew.compare(fit, ew.Plan(days=60))["No change"].bands["cases"][2].sum() <= 28 + 1e-9


def test_a_few_broken_draws_are_dropped_and_many_are_refused():
    def with_broken(count):
        fit = known_fit()
        transmission = fit.parts[0].transmission.copy()
        transmission[:count] = np.nan
        return replace(fit, parts=(replace(fit.parts[0], transmission=transmission),))

    assert len(without_broken_draws(with_broken(4)).draws) == 196
    with pytest.raises(ew.InputError, match="Narrow the widest prior"):
        without_broken_draws(with_broken(40))

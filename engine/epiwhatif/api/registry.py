"""The estimators. Each module has `estimate(series, settings) -> Fit`, imported when first used."""

from dataclasses import dataclass

from epiwhatif.core.errors import InputError


@dataclass(frozen=True)
class Estimator:
    module: str
    when_to_use: str
    needs_population: bool = True
    needs_counts: bool = True
    """It follows numbers of people, so it cannot fit rates, shares or wastewater."""
    takes_signals: bool = False


ESTIMATORS = {
    "adaptive": Estimator(
        "estimators.adaptive",
        "The default: follows transmission as it changes, on any outbreak.",
        needs_population=False,
        needs_counts=False,
        takes_signals=True,
    ),
    "bayesian": Estimator(
        "estimators.bayesian",
        "One wave with steady transmission, when you want R0 and its full uncertainty.",
    ),
    "likelihood": Estimator(
        "estimators.likelihood",
        "One wave that is past its peak: the data alone, with approximate intervals.",
    ),
    "least-squares": Estimator(
        "estimators.least_squares",
        "The single closest curve, for comparison. It says nothing of uncertainty.",
    ),
    "deepimc": Estimator(
        "estimators.deepimc",
        "The latest wave as an agent model: R0, changes in contacts and the people at risk.",
    ),
    "abc": Estimator(
        "estimators.abc",
        "The agent-based model fitted by trial simulations, as a check on deepimc.",
    ),
    "ensemble": Estimator(
        "api.fitting.ensemble",
        "A longer series: mixes the others by how well each has forecast it so far.",
        needs_population=False,
        needs_counts=False,
    ),
}


def estimator_named(name: str) -> Estimator:
    if name not in ESTIMATORS:
        raise InputError(f"There is no estimator {name!r}. Choose from {', '.join(ESTIMATORS)}.")
    return ESTIMATORS[name]

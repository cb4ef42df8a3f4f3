"""The generation time: what stays the same when a disease moves between forms of the model.

Its mean is the latent days plus the infectious days, 1 / sigma + 1 / gamma, with no latent term in
SIR (sigma 0). That holds for the daily-step agent model too, where gamma and sigma are daily
chances and so at most 1.
"""

import math
from collections.abc import Mapping

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.distributions import Fixed, LogNormal, Prior


def generation_days(gamma: Floats, sigma: Floats | float = 0.0) -> Floats:
    latent_days = 1 / np.where(np.asarray(sigma) > 0, sigma, math.inf)
    return np.asarray(1 / gamma + latent_days)


def rates_from_generation(
    days: Floats, latent_share: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    """Gamma and sigma, where `latent_share` of the generation time is latent. 0 gives SIR."""
    latent = days * latent_share
    return 1 / (days - latent), (latent > 0) / np.where(latent > 0, latent, 1)


def with_rates(values: Mapping[str, Floats]) -> dict[str, Floats]:
    """Values drawn from a steady model's priors, with beta, gamma, sigma and r0 filled in."""
    values = dict(values)
    if "generation_days" in values:
        days = values.pop("generation_days")
        gamma, sigma = rates_from_generation(days, values.get("latent_share", 0.0))
        values.setdefault("gamma", gamma)
        if "latent_share" in values:
            values.setdefault("sigma", sigma)
    if "starting_rt" in values:
        values["beta"] = values["starting_rt"] * values["gamma"] / (1 - values.get("immune", 0.0))
    return {"r0": values["beta"] / values["gamma"], **values}


def normal_spread(prior: Prior) -> float:
    """Half the distance in logs between the values one standard deviation either side."""
    if isinstance(prior, Fixed):
        return 0.0
    if isinstance(prior, LogNormal):
        return prior.log_sd
    low, high = prior.from_normal(np.array([-1.0, 1.0]))
    return math.log(high / low) / 2

"""What several fits of one series imply, in the same terms."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats
from epiwhatif.core.outlook import Outlook
from epiwhatif.outlook.fitted import fitted_counts, parameter
from epiwhatif.outlook.results.attack import final_attack_rate

LEVELS = {"low": 0.025, "median": 0.5, "high": 0.975}


def rmse(curve: Floats, counts: Floats) -> float:
    misses = (curve - counts)[~np.isnan(curve - counts)]
    return float(np.sqrt(np.square(misses).mean())) if len(misses) else np.nan


def side_by_side(outlooks: Mapping[str, Outlook], later: Floats | None = None) -> pd.DataFrame:
    """A row a fit. `later` holds the counts of the forecast periods, where they are known."""
    rows = {}
    for label, outlook in outlooks.items():
        fit, ahead = outlook.fit, outlook.draws
        figures = {
            "r0": fit.draws["r0"].to_numpy(),
            "reporting": parameter(fit, "reporting"),
            "attack_rate": final_attack_rate(fit),
            "ahead": ahead.sum(axis=1) if fit.series.quantity.adds_over_time else ahead.max(axis=1),
        }
        row = {
            f"{name}_{level}": value
            for name, values in figures.items()
            for level, value in zip(LEVELS, np.quantile(values, list(LEVELS.values())), strict=True)
        }
        row["past_rmse"] = rmse(np.median(fitted_counts(fit), axis=0), fit.series.counts)
        if later is not None:
            row["forecast_rmse"] = rmse(np.median(ahead, axis=0), later[: outlook.horizon])
        rows[label] = row
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("fit")

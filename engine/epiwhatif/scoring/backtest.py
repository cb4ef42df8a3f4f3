"""A finished backtest: each past forecast with its scores, and what they add up to."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats
from epiwhatif.core.notice import Notice
from epiwhatif.core.series import CaseSeries
from epiwhatif.scoring.baseline import BASELINE
from epiwhatif.scoring.comparison import chance_of_gap
from epiwhatif.scoring.origins import Origin, outcomes, periods_a_week
from epiwhatif.scoring.scores import score
from epiwhatif.scoring.vintages import revisions_notice

NOISE = 0.05
HELD = 0.9
"""The least share of values that 95% ranges must cover to be said to have held."""
_AVERAGED = ["log_score", "crps", "wis", "log_wis", "coverage_50", "coverage_95"]


def score_forecast(series: CaseSeries, origin: Origin, name: str, draws: Floats) -> pd.DataFrame:
    """A row for each forecast period that has a count to compare with."""
    observed = outcomes(series, origin)
    known = ~np.isnan(observed)
    past = series.head(origin.periods)
    last_days = past.total_days + past.future_edges(origin.horizon)[1:] - 1
    return pd.DataFrame(
        {
            "estimator": name,
            "origin": past.last_end,
            "block": origin.block,
            "horizon": np.flatnonzero(known) + 1,
            "end": past.labels(last_days[known]),
            "observed": observed[known],
            **score(draws[:, known], observed[known], _step(series)),
        }
    )


def _step(series: CaseSeries) -> float:
    """One case, or for a rate or share a small part of its mean, so that its unit cannot matter."""
    return 1.0 if series.quantity.is_count else float(np.nanmean(series.counts)) / 100 or 1.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Backtest:
    series: CaseSeries
    forecasts: pd.DataFrame
    """A row for each estimator, origin and period ahead. All estimators have the same rows."""
    notes: list[str] = field(default_factory=list)

    @property
    def is_split(self) -> bool:
        return bool((self.forecasts["block"] != "").any())

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row an estimator, best first."""
        return _summarise(self.forecasts, []).sort_values("log_wis", ignore_index=True)

    @cached_property
    def by_horizon(self) -> pd.DataFrame:
        """By weeks ahead, or months ahead for monthly counts."""
        ahead = -(-self.forecasts["horizon"] // periods_a_week(self.series))
        return _summarise(self.forecasts.assign(ahead=ahead), ["ahead"])

    @cached_property
    def by_block(self) -> pd.DataFrame:
        """For a chronological split: validation, then test."""
        table = _summarise(self.forecasts, ["block"])
        return table.sort_values(["block", "log_wis"], ascending=[False, True], ignore_index=True)

    @cached_property
    def revisions(self) -> Notice:
        """Whether the past forecasts saw the data as it stood on their dates."""
        cuts = self.series.table["end"].searchsorted(self.forecasts["origin"].unique(), "right")
        return revisions_notice(self.series, list(cuts))

    @cached_property
    def verdict(self) -> str:
        """Which has done best, whether the gap is more than noise, and whether the ranges held."""
        ranking = self._split_verdict() if self.is_split else self._rolling_verdict()
        return f"{ranking} {self.intervals}".strip()

    @cached_property
    def intervals(self) -> Notice:
        """Whether the 95% ranges held, for the best estimator that gave any."""
        from scipy.special import betainc

        ranged = self.scores.dropna(subset="coverage_95").query("estimator != @BASELINE")
        if ranged.empty:
            return Notice("A single curve has no ranges to check.", "no-intervals")
        name, covered = str(ranged["estimator"].iloc[0]), float(ranged["coverage_95"].iloc[0])
        made = self.forecasts[self.forecasts["estimator"] == name]
        # The periods of one forecast miss together, so they count as two trials at most.
        trials = min(len(made), 2 * made["origin"].nunique())
        by_chance = betainc(max(trials * (1 - covered), 1e-9), trials * covered + 1, 0.05)
        code, judgement = "intervals-held", "held"
        if round(covered, 2) < HELD:
            code, judgement = "intervals-missed", "did not hold, though that could be chance"
            if by_chance < NOISE:
                judgement = "did not hold, so take them as too narrow here"
        step = _step(self.series)
        fold = float(((made["high95"] + step) / (made["low95"] + step)).median())
        return Notice(
            f"The 95% ranges of {_named(name)} {judgement}: they covered {covered:.0%} of the "
            f"{len(made)} values that followed, and typically spanned a factor of {fold:,.1f}.",
            code,
            facts={"estimator": name, "coverage": covered, "fold": fold},
        )

    def _rolling_verdict(self) -> str:
        scores = self.scores.set_index("estimator")
        best, second = scores.index[:2]
        sentences = [f"{_named(best)} has done best here, with {self._lead(best, second)}."]
        if BASELINE not in (best, second):
            sentences.append(f"It had {self._lead(best, BASELINE)}.")
        if (in_counts := str(scores["wis"].idxmin())) != best:
            sentences.append(
                "That weighs errors by their ratio to the value. As plain differences, where "
                f"peaks weigh most, {_named(in_counts)} did best."
            )
        return " ".join(sentences)

    def _lead(self, best: str, other: str) -> str:
        by_origin = self.forecasts.pivot_table("log_wis", "origin", "estimator")
        ours, theirs = by_origin[best].to_numpy(), by_origin[other].to_numpy()
        overlap = self.forecasts.loc[self.forecasts["estimator"] == best].groupby("end").size()
        chance = chance_of_gap(theirs - ours, float(np.average(overlap, weights=overlap)))
        errors = self.scores.set_index("estimator")["log_wis"]
        gap = 1 - errors[best] / errors[other] if errors[other] else 0.0
        if math.isnan(chance):
            judgement = "these are too few forecasts to tell that from noise"
        elif chance < NOISE:
            judgement = f"over {len(ours)} forecasts, that gap is more than noise"
        else:
            judgement = f"over {len(ours)} forecasts, that gap could be noise"
        return f"{gap:.0%} less error than {_named(other)}; {judgement}"

    def _split_verdict(self) -> str:
        winners = self.by_block.sort_values("log_wis").groupby("block")["estimator"].first()
        results = [
            f"{_named(winners[block])} did best on the {block} block"
            for block in ("validation", "test")
            if block in winners
        ]
        return (
            f"{', and '.join(results)}. One split cannot tell such gaps from noise; "
            "rolling origins can."
        )


def _named(estimator: str) -> str:
    return f"“{estimator}”"


def _summarise(forecasts: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    errors = forecasts.assign(rmse=forecasts["error"] ** 2, mae=forecasts["error"].abs())
    groups = errors.groupby([*keys, "estimator"], sort=False)
    table = groups[["rmse", "mae", *_AVERAGED]].mean().reset_index()
    table["rmse"] **= 0.5
    for name in ("wis", "log_wis"):
        baseline = table[name].where(table["estimator"] == BASELINE)
        alike = baseline.groupby([table[key] for key in keys] or np.zeros(len(table)))
        table[f"relative_{name}"] = table[name] / alike.transform("max").replace(0, np.nan)
    return table

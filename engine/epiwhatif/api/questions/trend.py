"""Where a series has been heading, from its data, and where the forecast expects it to go."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from epiwhatif.api.questions.blocks import block_edges, in_blocks, periods_from
from epiwhatif.api.questions.nowcast import nowcast
from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.fit import Fit, Part
from epiwhatif.core.outlook import Outlook
from epiwhatif.core.series import CaseSeries
from epiwhatif.outlook.fitted import parameter
from epiwhatif.outlook.replay.chance import generator
from epiwhatif.outlook.replay.reports import counts_between
from epiwhatif.priors.generation import generation_days
from epiwhatif.scoring.origins import periods_a_week

Direction = Literal["rising", "falling", "peaking", "about level", "unclear", "near zero"]
LIKELY, SURE = 0.75, 0.975
"""The chance that it takes to say which way a series will go, and which way it has gone."""
TURNED = 0.9
LEVEL, NEARLY_LEVEL = math.log(1.05) / 7, math.log(1.1) / 7
"""Growth a day. Level: the median is within 5% a week, and the middle half within 10%."""
STEP = math.log(1.1) / 7
"""Two weeks that each move this fast are a trend, however erratic the series was before."""
NEAR_ZERO = 0.5
WINDOWS = (3, 6)
"""Weeks, or months, over which a trend is sought. Small counts and slow trends need the longer."""
NOISE_BLOCKS, NOISE_DRAWS = 16, 500


@dataclass(frozen=True)
class Range:
    """A median and its 95% range."""

    median: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Floats) -> "Range":
        return cls(*map(float, np.quantile(draws, [0.5, 0.025, 0.975])))


@dataclass(frozen=True, kw_only=True)
class Trend:
    direction: Direction
    """What is expected of the coming week, or month."""
    growth_per_day: Range
    chance_rising: float | None
    """None for a point estimate."""
    past: Direction = "unclear"
    """What the data itself has done, once late reports are allowed for."""
    past_growth_per_day: Range | None = None
    past_days: int = 0


def trend(outlook: Outlook) -> Trend:
    """What the series has been doing, and what the forecast expects of it next."""
    fit, series = outlook.fit, outlook.fit.series
    edges = _recent_edges(series)
    recent = nowcast(fit, periods_from(series, edges[0])).draws
    if series.bounds is not None:  # A value below the limit of detection is anywhere below it.
        spread = np.nan_to_num(np.ptp(series.bounds[-recent.shape[1] :], axis=1))
        recent = (recent + spread * generator(0, "bounds").uniform(-0.5, 0.5, recent.shape)).clip(0)
    rates = in_blocks(series, recent, edges)
    past, past_growth, blocks = _past_trend(series, rates, edges)
    direction, growth = _coming_trend(outlook, rates[:, -1], int(edges[-1] - edges[-2]))
    return Trend(
        # What has been falling has no peak to come to, only a rise to make first.
        direction="rising" if (past, direction) == ("falling", "peaking") else direction,
        growth_per_day=Range.of(growth),
        chance_rising=None if fit.is_point_estimate else float((growth > 0).mean()),
        past=past,
        past_growth_per_day=None if past_growth is None else Range.of(past_growth),
        past_days=int(edges[-1] - edges[-blocks - 1]),
    )


def _recent_edges(series: CaseSeries) -> Ints:
    """Of the last weeks or months. Under two weeks of data are cut into halves."""
    if series.prevalence and series.period == "day" and series.total_days < 7 * max(WINDOWS):
        # The number ill has no weekday pattern, and can turn within a week.
        days = max(1, series.total_days // max(WINDOWS))
        return np.arange(series.total_days % days, series.total_days + 1, days)[-max(WINDOWS) - 1 :]
    edges = block_edges(series)[-max(WINDOWS) - 1 :]
    halves = series.total_days - max(1, series.total_days // 2) * np.arange(2, -1, -1)
    return edges if len(edges) > 2 else halves


def direction_of(growth: Floats, sure: float, level: float = LEVEL) -> Direction:
    low, median, high = np.quantile(growth, [0.25, 0.5, 0.75])
    if abs(median) < level and max(-low, high) < NEARLY_LEVEL:
        return "about level"
    if round(float(max((growth > 0).mean(), (growth < 0).mean())), 2) >= sure:
        return "rising" if median > 0 else "falling"
    return "unclear"


def _past_trend(
    series: CaseSeries, values: Floats, edges: Ints
) -> tuple[Direction, Floats | None, int]:
    """From draws of the last blocks: the direction, growth a day, and how many blocks show it."""
    shortest = min(WINDOWS[0], values.shape[1])
    if not (np.median(values[:, -shortest:], axis=0) > 0).any():
        return "near zero", None, shortest
    rng, middles = generator(0, "trend"), (edges[1:] + edges[:-1]) / 2
    values = values[np.linspace(0, len(values) - 1, NOISE_DRAWS).astype(int)]
    if series.quantity.is_count:
        values = rng.gamma(values + 0.5)
    logs = np.log(values.clip(np.nanmax(values) / 1e4))
    logs -= series.quantity.adds_over_time * np.log(np.diff(edges))
    noise = _erratic_noise(series) * rng.standard_normal(logs.shape)
    weak: tuple[Direction, Floats | None, int] = "unclear", None, shortest
    for blocks in WINDOWS:
        at = np.arange(logs.shape[1])[-blocks:]
        if len(at := at[np.isfinite(logs[0, at])]) < 2:
            continue
        apart = middles[at] - middles[at].mean()
        steps = np.median(np.diff(logs[:, at]), axis=0) / np.diff(middles[at])
        steady = len(steps) > 1 and (steps.min() > STEP or steps.max() < -STEP)
        growth = (logs + noise)[:, at] @ apart / (apart @ apart)
        judged = logs[:, at] @ apart / (apart @ apart) if steady else growth
        # Over a longer window, a slower pace comes to the same change.
        direction = direction_of(judged, SURE, LEVEL * (WINDOWS[0] - 1) / (blocks - 1))
        # A series that has just turned has not "been" doing what it did before.
        turned = np.quantile(np.sign(growth.mean()) * np.diff(logs[:, at[-2:]]), TURNED) < 0
        found = direction, growth, min(blocks, logs.shape[1])
        if direction in ("rising", "falling"):
            # Nor has one that has levelled off.
            if not turned and (weak[0] != "about level" or _allows(weak[1], growth)):
                return found
            found = "unclear", growth, found[2]
        if weak[1] is None or (weak[0] == "unclear" and direction == "about level"):
            weak = found
    return weak


def _allows(recent: Floats | None, growth: Floats) -> bool:
    """Whether the recent growth could be that of the longer window."""
    return recent is None or 0.1 < (recent < np.median(growth)).mean() < 0.9


def _erratic_noise(series: CaseSeries) -> float:
    """The sd of a block's log about a smooth curve, beyond the noise of counting."""
    edges = block_edges(series)[-NOISE_BLOCKS - 1 :]
    values = in_blocks(series, series.counts[None, :], edges)[0]
    values = np.where(values > 0, values, np.nan)
    bends = np.abs(np.diff(np.log(values), 2))
    if not (known := np.isfinite(bends)).any():
        return 0.0 if series.quantity.is_count else 0.1
    counting = series.quantity.is_count / np.median(values[1:-1][known])
    return math.sqrt(max(0.0, (1.48 * np.median(bends[known])) ** 2 / 6 - counting))


def _coming_trend(outlook: Outlook, latest: Floats, latest_days: int) -> tuple[Direction, Floats]:
    """Each draw's expected value in the coming week, or month, against its last one."""
    series, week = outlook.fit.series, periods_a_week(outlook.fit.series)
    before, after, days_apart = _either_side_of_today(outlook)
    is_count = series.quantity.is_count
    # An outbreak that dies out has fallen, but not infinitely fast.
    floor = NEAR_ZERO / 10 if is_count else np.nanmax(series.counts) / 1e4 + 1e-300
    growth = np.log((after + floor) / (before + floor)) / days_apart
    if max(np.median(before), np.median(after)) < (NEAR_ZERO if is_count else floor):
        return "near zero", growth
    if outlook.horizon >= week and np.isfinite(latest).all():
        coming = _weekly_levels(outlook, outlook.draws)[:, 0]
        last = latest / (latest_days if series.quantity.adds_over_time else 1)
        if np.median(growth) * (np.median(coming) - np.median(last)) < 0:
            # The last value lies beyond the forecast, and the reader compares those two.
            least = floor / (latest_days if series.quantity.adds_over_time else 1)
            growth = np.log((coming + least) / (last + least)) / days_apart
    direction = direction_of(growth, LIKELY)
    path = np.median(_weekly_levels(outlook, outlook.expected)[:, :4], axis=0)
    if direction == "rising" and len(path) and path[-1] < path[0]:
        return "peaking", growth
    return direction, growth


def _weekly_levels(outlook: Outlook, values: Floats) -> Floats:
    """(draws, whole weeks or months): counts a day, or else the level."""
    series, week = outlook.fit.series, periods_a_week(outlook.fit.series)
    if series.quantity.adds_over_time:
        values = values / np.diff(outlook.edges)
    weeks = outlook.horizon // week
    return np.asarray(values[:, : weeks * week].reshape(len(values), weeks, week).mean(axis=2))


def _either_side_of_today(outlook: Outlook) -> tuple[Floats, Floats, float]:
    """Counts before and after, and the days between. Whole weeks apart, weekdays cancel."""
    fit, week = outlook.fit, periods_a_week(outlook.fit.series)
    coming = outlook.expected[:, :week]
    ahead = int(outlook.edges[coming.shape[1]])
    followed = fit.past_days
    start = -min(int(fit.series.future_edges(week)[-1]), followed)
    stop = min(0, start + ahead)
    before = np.concatenate([_past(part, start, stop, fit.series.prevalence) for part in fit.parts])
    if fit.series.prevalence:
        return before, coming[:, -1], ahead - stop
    return before, coming.sum(axis=1) * (stop - start) / ahead, (ahead - start - stop) / 2


def _past(part: Part, start: int, stop: int, prevalence: bool) -> Floats:
    nothing = np.empty((len(part), 0))
    return counts_between(part, nothing, nothing, np.array([start, stop]), prevalence)[:, 0]


def rt_now(fit: Fit) -> Range:
    return Range.of(np.concatenate([part.rt[:, -1] for part in fit.parts]))


def generation_time(fit: Fit) -> Range:
    """In days. Rt means nothing without it."""
    return Range.of(generation_days(parameter(fit, "gamma"), parameter(fit, "sigma")))

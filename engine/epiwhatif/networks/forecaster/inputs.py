"""What the network is shown. Training and forecasting build it with the same kernels.

Counts enter as logs less the current level. NaN means unknown, and the network sees that too.
"""

import math
from typing import NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats
from epiwhatif.core.quantity import SIGNALS
from epiwhatif.epidemic.compiled import kernel

COUNT_OFFSET = 0.5
HIGHEST_PSEUDO_COUNT = 2000.0
"""A rate, share or concentration is scaled so that its highest recent week is this many counts."""
RECENT_DAYS, KEPT_WEEKS = 21, 52 * 9
OTHER_SIGNALS, FRESHER_WEEKS, EARLIER_WEEKS = 2, 4, 60
OWN_INPUTS, TREND_INPUTS, SIGNAL_INPUTS, EARLIER_INPUTS = 199, 66, 32, 46
INPUTS = OWN_INPUTS + TREND_INPUTS + OTHER_SIGNALS * SIGNAL_INPUTS + EARLIER_INPUTS
PATHOGENS = ("influenza", "covid-19", "rsv")
LEADS = (-3, -2, -1, 0, 1, 2)
"""The weeks by which another signal may run ahead."""
ROUGHNESS_WEEKS, _FIRST_ROUGHNESS = (10, 40), 120
"""The spans over which a curve's roughness is measured, and the first one's place in a row."""
NAN = math.nan
_SIGNAL_COUNT = len(SIGNALS)


class Context(NamedTuple):
    """What is known besides the counts. Each `_sd` is the uncertainty of the value before it."""

    day_of_year: float = NAN  # of the last day, only where the user names a season
    southern: float = 0.0
    pathogen: float = NAN  # index into PATHOGENS
    signal: float = 0.0  # index into SIGNALS
    log_ceiling: float = NAN  # the count that stands for a share of 1
    log_population: float = NAN
    log_generation_days: float = NAN
    generation_sd: float = NAN
    log_reporting: float = NAN
    reporting_sd: float = NAN
    log_susceptible: float = NAN  # share, at the first count
    susceptible_sd: float = NAN
    log_first_rt: float = NAN
    first_rt_sd: float = NAN
    last_week_sd: float = NAN  # of its log, where it has been corrected for late reports
    week_before_sd: float = NAN
    places: float = NAN
    earlier_log_size: float = NAN  # the earlier outbreak's population over this one's
    earlier_same_signal: float = NAN
    earlier_same_week: float = NAN  # its week that lies at this time of year
    steps_per_year: float = 52.18


class Sight(NamedTuple):
    """The curves that the network sees. All but `weekly` may be empty."""

    weekly: Floats
    daily: Floats  # the last days
    trend: Floats  # (3, weeks) from `group_trend`
    others: Floats  # (signals, weeks), ending FRESHER_WEEKS after `weekly`
    earlier: Floats  # an earlier outbreak's weeks


def same_week(weeks_after_its_first: float) -> float:
    """An earlier outbreak's week at this time of year. It may lie a little before its first."""
    return (weeks_after_its_first + 13) % 52.18 - 13


@kernel
def pseudo_count_scale(weekly: Floats) -> float:
    recent = weekly[-156:][weekly[-156:] > 0]
    if not len(recent):
        return 1.0
    # A mistyped value must not turn all the others into zeros.
    return HIGHEST_PSEUDO_COUNT / float(min(recent.max(), 60 * np.median(recent)))


@kernel
def group_trend(weekly: Floats) -> Floats:
    """(3, weeks) from (places, weeks): the typical place's log curve, the total's, and the spread
    of growth between places. Chained from week to week, so that gaps make no jumps."""
    trend = np.zeros((3, weekly.shape[1]))
    for week in range(1, weekly.shape[1]):
        weights = growths = squares = before = after = 0.0
        for old, new in weekly[:, week - 1 : week + 1]:
            if not math.isnan(old + new):
                growth, weight = math.log((new + 1) / (old + 1)), (old + new) / (old + new + 40)
                growth = min(max(growth, -1.2), 1.2)
                weights, growths = weights + weight, growths + weight * growth
                squares, before, after = squares + weight * growth**2, before + old, after + new
        mean = growths / (weights + 0.05)
        trend[0, week] = trend[0, week - 1] + mean
        trend[1, week] = trend[1, week - 1] + math.log((after + 1) / (before + 1))
        trend[2, week] = math.sqrt(max(squares / (weights + 0.05) - mean**2, 0.0))
    return trend


@kernel
def mean_at(logs: Floats, first_age: int, ages: int) -> float:
    """The mean of known values from `first_age` steps before the last, going back."""
    total, known = 0.0, 0
    for age in range(max(first_age, 0), min(first_age + ages, len(logs))):
        if not math.isnan(logs[-1 - age]):
            total, known = total + logs[-1 - age], known + 1
    return total / known if known else NAN


@kernel
def level_of(logs: Floats) -> float:
    for age in range(len(logs)):
        if not math.isnan(logs[-1 - age]):
            return mean_at(logs, age, 2)
    return 0.0


@kernel
def _add_curve(row: list[float], logs: Floats, recent: int, years: int, per_year: float) -> None:
    level = level_of(logs)
    for age in range(recent):
        row.append(mean_at(logs, age, 1) - level)
    for age in range(8):
        row.append(3 * (mean_at(logs, age, 1) - mean_at(logs, age + 1, 1)))
    for year in range(1, years + 1):
        age = round(year * per_year)
        then = mean_at(logs, age - 1, 3)
        row.append(then - level)
        for ahead in (-8, -4, -1, 0, 1, 2, 3, 4, 6, 8):
            row.append(mean_at(logs, age - ahead, 1) - then)
        for ahead in (12, 18, 26):
            row.append(mean_at(logs, age - ahead - 2, 5) - then)
    last_year = logs[-52:]
    row.append(np.nanmin(last_year) - level)
    for span in (13, 26, 52, 156):
        row.append(np.nanmax(logs[-span:]) - level)
    for span in (8, 20, 52):
        row.append(math.log(np.nansum(np.exp(logs[-span:] - level)) + 1e-3) - 2)


@kernel
def _add_usual_year(row: list[float], logs: Floats, per_year: float) -> None:
    """The middle of all earlier years at each time of year, which one odd year cannot move."""
    level, found, years = level_of(logs), np.empty(9), 0
    for ahead in (-12, -7, -4, -2, -1, 0, 1, 2, 3, 4, 6, 9, 12, 16, 20, 25, 30):
        known = 0
        for year in range(1, 10):
            value = mean_at(logs, round(year * per_year) - ahead, 1)
            if not math.isnan(value):
                at = known
                while at and found[at - 1] > value:
                    found[at], at = found[at - 1], at - 1
                found[at], known = value, known + 1
        middle = (found[(known - 1) // 2] + found[known // 2]) / 2 if known else NAN
        row.append(middle - level)
        years = max(years, known)
    row.append(min(years, 4) / 2 - 1)


@kernel
def _add_own_weeks(row: list[float], logs: Floats, per_year: float) -> None:
    level = level_of(logs)
    _add_curve(row, logs, 20, 3, per_year)
    _add_usual_year(row, logs, per_year)
    for age in range(20, 92, 6):
        row.append(mean_at(logs, age, 6) - level)
    row.extend((level / 3 - 1, 2 * math.exp(-level / 2), math.log(min(len(logs), 208)) - 3))
    for span in ROUGHNESS_WEEKS:
        bends = np.abs(np.diff(logs[-span:], 2))
        row.append(_roughness(mean_at(bends, 0, span)))


@kernel
def _roughness(mean_bend: float) -> float:
    return math.log(mean_bend + 0.02) + 1


@kernel
def allow_for_smoothing(counts: Floats, row: Floats) -> None:
    """Show counts as hardly smoother than the noise of counting allows.

    Smoothed, modelled or typed-in counts can be smoother than any that the network has learnt from.
    """
    for index, span in enumerate(ROUGHNESS_WEEKS):
        recent, at = counts[-span:], _FIRST_ROUGHNESS + index
        by_chance = 0.8 * np.sqrt(6 / recent[recent >= 3]).sum() / len(recent)
        row[at] = np.maximum(row[at], _roughness(0.7 * by_chance))


@kernel
def _add_habits(row: list[float], logs: Floats) -> None:
    """How far this series has moved in four weeks, and how well its trend and level foretold it."""
    for span in (20, 60, 200):
        past = logs[-span:]
        moved = by_trend = trends = by_level = levels = 0.0
        known, usual = 0, mean_at(past, 0, span)
        for now in range(2, len(past) - 4):
            change, trend = past[now + 4] - past[now], past[now] - past[now - 2]
            if not math.isnan(change + trend):
                level = past[now] - usual
                known, moved = known + 1, moved + abs(change)
                by_trend, trends = by_trend + change * trend, trends + trend * trend
                by_level, levels = by_level + change * level, levels + level * level
        row.append(math.log(moved / known + 0.03) + 0.7 if known else NAN)
        row.append(by_trend / (trends + 0.05) if known else NAN)
        row.append(3 * by_level / (levels + 0.05) if known else NAN)


@kernel
def _add_days(row: list[float], daily: Floats, level: float) -> None:
    for age in range(RECENT_DAYS):
        row.append(math.log(7 * mean_at(daily, age, 1) + 4 * COUNT_OFFSET) - level)
    for age in range(RECENT_DAYS - 7):
        row.append(2 * (math.log(7 * mean_at(daily, age, 7) + COUNT_OFFSET) - level))


@kernel
def _add_context(row: list[float], known: Context, logs: Floats) -> None:
    angle = 2 * math.pi * (known.day_of_year / 365.25 + known.southern / 2)
    for harmonic in (1, 2, 3):
        row.extend((math.sin(harmonic * angle), math.cos(harmonic * angle)))
    from_new_year = (known.day_of_year + 182) % 365.25 - 182
    for centre in range(-42, 29, 7):
        row.append(2 * math.exp(-0.5 * ((from_new_year - centre) / 5) ** 2))
    row.append(known.southern)
    for index in range(len(PATHOGENS)):
        row.append(1.0 * (known.pathogen == index))
    for index in range(1, _SIGNAL_COUNT):
        row.append(1.0 * (known.signal == index))
    row.append((level_of(logs) - known.log_ceiling + 4) / 1.5)
    row.extend((8 * known.last_week_sd, 8 * known.week_before_sd))
    pool = known.log_population + known.log_reporting
    total = math.log(np.nansum(np.exp(logs[-52:])) + 1e-3)
    for used in (level_of(logs), total):
        row.append((used - known.log_population + 8) / 3)
        row.append(max(used - pool, -8.0) / 2 + 1.5)
    row.append(3 * math.exp(min(total - pool, 0.5)))
    row.extend((known.log_generation_days - 1.8, 3 * known.generation_sd, known.reporting_sd))
    row.extend((known.log_susceptible, known.susceptible_sd, known.log_first_rt))
    row.extend((3 * known.first_rt_sd, math.log(min(known.places, 32.0)) - 2))


@kernel
def _add_trend(row: list[float], trend: Floats, logs: Floats, per_year: float) -> None:
    _add_curve(row, trend[0, -208:], 12, 2, per_year)
    for age in range(4):
        row.append(3 * (mean_at(trend[1], age, 1) - mean_at(trend[1], age + 1, 1)))
    row.extend((3 * mean_at(trend[2], 0, 1), 3 * mean_at(trend[2], 1, 6)))
    for span in (6, 13, 26):
        own = mean_at(logs, 0, span) - level_of(logs)
        row.append(own - mean_at(trend[0], 0, span) + level_of(trend[0]))
    row.append(min(trend.shape[1], 26) / 13)


@kernel
def agreement(logs: Floats, other: Floats, lead: int) -> tuple[float, float, int]:
    """How two-week growth goes with that of another signal, `lead` weeks before.

    Returns the correlation, the slope and the weeks compared. Recent and busy weeks count most.
    """
    both = own = others = 0.0
    weeks, top = 0, np.nanmax(logs[-104:])
    for age in range(min(len(logs) - 2, 104)):
        then = age + FRESHER_WEEKS + lead
        if 0 <= then < len(other) - 2:
            x, y = logs[-1 - age] - logs[-3 - age], other[-1 - then] - other[-3 - then]
            if not math.isnan(x + y):
                weight = 1 / (1 + age / 20) / (1 + (top - logs[-2 - age]) ** 2 / 4)
                weight = 0.1 if math.isnan(weight) else weight
                both, own = both + weight * x * y, own + weight * x * x
                others, weeks = others + weight * y * y, weeks + 1
    return both / math.sqrt((own + 0.02) * (others + 0.02)), both / (others + 0.05), weeks


@kernel
def _add_other_signal(row: list[float], logs: Floats, other: Floats) -> None:
    # Measured from the last week that both have, so that the two curves meet there.
    meeting = NAN
    for age in range(min(len(logs), 8)):
        if math.isnan(meeting):
            meeting = mean_at(other, age + FRESHER_WEEKS, 1) - logs[-1 - age]
    base = meeting + level_of(logs)
    for age in range(FRESHER_WEEKS + 6):
        row.append(1.5 * (mean_at(other, age, 1) - base))
    for age in range(FRESHER_WEEKS + 3):
        row.append(3 * (mean_at(other, age, 1) - mean_at(other, age + 1, 1)))
    for first, span in ((1, 1), (2, 1), (3, 2), (5, 4), (9, 8)):
        gap = mean_at(other, first + FRESHER_WEEKS, span) - mean_at(logs, first, span)
        row.append(3 * (gap - meeting))
    for lead in LEADS:
        row.append(2 * agreement(logs, other, lead)[0] - 1)
    _, slope, weeks = agreement(logs, other, 0)
    bends = mean_at(np.abs(np.diff(other[-24:], 2)), 0, 24)
    row.extend((2 * slope - 1, math.log(weeks + 1) - 3, math.log(bends + 0.02) + 1.5))
    row.append(1.0)


@kernel
def _add_earlier(row: list[float], logs: Floats, earlier: Floats, known: Context) -> None:
    """The earlier curve from three points: the same level, the same week of it, and of the year."""
    level, last = level_of(logs), len(earlier) - 1
    smooth = np.array([mean_at(earlier, last - week - 1, 3) for week in range(last + 1)])
    smooth[np.isnan(smooth)] = -9.0
    peak = matched = int(smooth.argmax())
    while matched and smooth[matched] > level + 0.15:
        matched -= 1

    def at(week: float) -> float:
        return mean_at(earlier, last - round(week), 1) if 0 <= week <= last else NAN

    for ahead in (-4, -2, -1, 1, 2, 3, 4, 6, 8, 12, 16, 24):
        row.append(at(matched + ahead) - smooth[matched])
    for ahead in (-2, 0, 2, 4, 8, 14):
        row.append(at(len(logs) - 1 + ahead) - level)
    for ahead in (-4, -2, 0, 1, 2, 3, 4, 6, 8, 12, 16, 24):
        row.append(at(known.earlier_same_week + ahead) - level)
    row.extend((smooth[matched] - level, smooth[peak] - level, smooth[0] - level))
    row.append(smooth[peak] - np.nanmax(logs[-30:]))
    row.append(math.log(np.nansum(np.exp(earlier - level))) - 2)
    row.append(math.log(np.nansum(np.exp(earlier - smooth[peak]))) - 2)
    row.extend(((peak - matched) / 6, peak / 10, (last - peak) / 10))
    for week in (peak, matched):
        row.append((week - known.earlier_same_week) / 8)
    row.append(2 * np.diff(smooth).max())
    row.append(math.log(mean_at(np.abs(np.diff(earlier, 2)), 0, last) + 0.02) + 1)
    row.extend((known.earlier_log_size / 3, known.earlier_same_signal, 1.0))


@kernel
def _put(values: list[float], row: Floats) -> None:
    assert len(values) == len(row)
    for index, value in enumerate(values):
        row[index] = value if math.isnan(value) else min(max(value, -8.0), 8.0)
    values.clear()


@kernel
def describe(seen: Sight, known: Context, row: Floats) -> float:
    """Fill `row` and return the level."""
    logs = np.log(seen.weekly[-KEPT_WEEKS:] + COUNT_OFFSET)
    level, values = level_of(logs), [0.0][:0]
    row[:] = NAN
    _add_habits(values, logs)
    _add_own_weeks(values, logs, known.steps_per_year)
    _add_days(values, seen.daily, level)
    _add_context(values, known, logs)
    _put(values, row[:OWN_INPUTS])
    if seen.trend.shape[1]:
        _add_trend(values, seen.trend, logs, known.steps_per_year)
        _put(values, row[OWN_INPUTS : OWN_INPUTS + TREND_INPUTS])
    for index in range(min(len(seen.others), OTHER_SIGNALS)):
        _add_other_signal(values, logs, signal_logs(seen.others[index]))
        _put(values, row[OWN_INPUTS + TREND_INPUTS + index * SIGNAL_INPUTS :][:SIGNAL_INPUTS])
    if len(seen.earlier) > 2:
        size = 1.0 if math.isnan(known.earlier_log_size) else math.exp(known.earlier_log_size)
        _add_earlier(values, logs, np.log((seen.earlier + COUNT_OFFSET) / size), known)
        _put(values, row[-EARLIER_INPUTS:])
    return level


@kernel
def signal_logs(weekly: Floats) -> Floats:
    """Of another signal, whose unit does not matter."""
    return np.log(weekly[-112:] * pseudo_count_scale(weekly) + 8 * COUNT_OFFSET)

"""Joint draws for series that were fitted one by one, so that they can be added up.

Places are wrong together: a season that surprises one surprises most. Each keeps its own paths,
and only their order changes, by a Gaussian copula with one common factor.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from epiwhatif.cases.cells.vocabulary import is_country, is_total
from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.notice import Notice
from epiwhatif.core.series import CaseSeries
from epiwhatif.scoring.origins import periods_a_week

DRAWS = 1000
PAST_WEEKS, WEEKS_AHEAD = 156, 3
# A short file's correlation leans on an even one, as if that had been seen for so many weeks.
USUAL_CORRELATION, USUAL_WEEKS = 0.5, 12
MOST_CORRELATION = 0.98
SUM_TOLERANCE = 0.03


def weekly_past(group: Sequence[CaseSeries]) -> Floats:
    """(series, weeks or months), aligned on their last periods, with NaN where none is known."""
    past = np.full((len(group), PAST_WEEKS), np.nan)
    for row, series in zip(past, group, strict=True):
        week = periods_a_week(series)
        weeks = min(len(series) // week, PAST_WEEKS)
        days = series.counts[len(series) - weeks * week :]
        row[PAST_WEEKS - weeks :] = days.reshape(weeks, week).sum(axis=1).clip(0)
    return past


def correlation(past: Floats) -> float:
    """How alike the series' surprises have been, weighted as they count in the sum.

    A surprise is the growth over three weeks, less half of the growth just before.
    """
    logs, ahead = np.log1p(past), WEEKS_AHEAD
    now = logs[:, ahead:-ahead]
    surprise = logs[:, 2 * ahead :] - now - (now - logs[:, : -2 * ahead]) / 2
    # In people, but by the root of the level, or one peak would decide everything.
    level = np.nan_to_num(np.expm1(now))
    errors = np.nan_to_num(surprise) * level / np.sqrt(1 + level.sum(axis=0))
    own = (errors**2).sum(axis=1)
    most = np.sqrt(own).sum() ** 2 - own.sum()
    if most <= 1e-9 * own.sum():
        return USUAL_CORRELATION
    found = ((errors.sum(axis=0) ** 2).sum() - own.sum()) / most
    weeks = ((errors != 0).sum(axis=0) > 1).sum()
    return float(max(0, weeks * found + USUAL_WEEKS * USUAL_CORRELATION) / (weeks + USUAL_WEEKS))


def joint_rows(paths: Sequence[Floats], past: Floats, seed: int) -> list[Ints]:
    """For each (draws, weeks) array, which of its rows is each of the DRAWS joint draws."""
    rng = np.random.default_rng([seed, len(paths)])
    heights, kept = zip(*map(_heights, paths), strict=True)
    # Weeks follow their path's height only in part, so the heights must agree more than they do.
    shared = min(correlation(past) / max(float(np.mean(kept)), 1e-9), MOST_CORRELATION)
    common, rows = rng.standard_normal(DRAWS), []
    for height in heights:
        score = np.sqrt(shared) * common + np.sqrt(1 - shared) * rng.standard_normal(DRAWS)
        ranks = np.empty(DRAWS, np.int64)
        ranks[score.argsort()] = (np.arange(DRAWS) + 0.5) * len(height) / DRAWS
        rows.append(height.argsort()[ranks])
    return rows


def _heights(draws: Floats) -> tuple[Floats, float]:
    """How high each path runs, and the share of a week's variance that this explains."""
    logs = np.log1p(draws, dtype=np.float64)
    logs -= logs.mean(axis=0)
    spread = logs.std(axis=0)
    if not (varies := spread > 1e-9).any():
        return np.zeros(len(draws)), 1.0
    height = (logs[:, varies] / spread[varies]).mean(axis=1)
    return height, float(height.var())


def joint_sum(paths: Sequence[Floats], past: Floats, seed: int) -> Floats:
    total = np.zeros((DRAWS, paths[0].shape[1]))
    for draws, rows in zip(paths, joint_rows(paths, past, seed), strict=True):
        total += draws[rows]
    return total


def sum_where_known(past: Floats) -> Floats:
    """The sum of (series, weeks), or NaN in a week that lacks more than a sliver of it."""
    sizes = np.nansum(past, axis=1) / np.isfinite(past).sum(axis=1).clip(1)
    is_whole = sizes @ np.isnan(past) <= SUM_TOLERANCE * sizes.sum()
    return np.where(is_whole & np.isfinite(past).any(axis=0), np.nansum(past, axis=0), np.nan)


def parts_of_total(places: Mapping[str, CaseSeries]) -> list[str]:
    """The places to add up: none if they overlap or are no counts, and never a total."""
    if not all(series.quantity.is_count for series in places.values()):
        return []
    places = _one_tier(places)
    past = weekly_past(list(places.values()))
    sizes, levels = np.nansum(past, axis=1), _levels_below(past)
    # Among countries, a country's name is no total.
    is_national = (sizes >= 0.9 * (sizes.sum() - sizes)) & [*map(is_country, places)]
    is_whole = (levels > 0) | is_national | [*map(is_total, places)]
    # Parts that come to far more than the total hold some cases twice.
    known = ~np.isnan(past[whole := np.argmax(sizes * is_whole)])
    excess = is_whole.any() and np.nansum(past[~is_whole][:, known]) > 1.2 * sizes[whole]
    parts = [label for label, left_out in zip(places, is_whole, strict=True) if not left_out]
    return parts if len(parts) > 1 and not excess else []


def _one_tier(places: Mapping[str, CaseSeries]) -> Mapping[str, CaseSeries]:
    """Where the file has nations, regions and districts, the finest that holds every case."""
    tiers: dict[object, dict[str, CaseSeries]] = {}
    for label, series in places.items():
        notes = (note for note in series.notes if isinstance(note, Notice) and note.code == "tier")
        tiers.setdefault(next((note.facts["tier"] for note in notes), ""), {})[label] = series
    sums = [sum(np.nansum(each.counts) for each in tier.values()) for tier in tiers.values()]
    full = [tier for tier, n in zip(tiers.values(), sums, strict=True) if n >= 0.9 * max(sums)]
    # One large tier of several places is only a kind of place, such as the urban ones.
    return max(full, key=len) if len(full) > 1 or [*map(len, full)] == [1] else places


def _levels_below(past: Floats) -> Ints:
    """For each series, how many times the others add up to it week after week; mostly 0."""
    known = np.nan_to_num(past)
    others = np.where(np.isnan(past), 0, known.sum(axis=0) - known)
    levels = np.zeros(len(past), np.int64)
    largest = int(known.sum(axis=1).argmax())
    own, rest = known[largest], others[largest]
    # Three equal places also make twice the largest, so it must dwarf the typical one.
    if len(past) > 2 and own.sum() > 1.5 * np.median(known.sum(axis=1)):
        for times in (1, 2, 3):
            if np.abs(rest / times - own).sum() < SUM_TOLERANCE * own.sum():
                levels[largest] = times
    return levels

"""A series in weeks that end with its last day, or in its own months."""

import numpy as np

from epiwhatif.cases.quality.observations import repairs
from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.series import CaseSeries


def block_edges(series: CaseSeries) -> Ints:
    """As `series.edges`, for whole weeks or months."""
    if series.period == "month":
        return series.edges
    return np.arange(series.total_days % 7, series.total_days + 1, 7)


def in_blocks(series: CaseSeries, values: Floats, edges: Ints) -> Floats:
    """(rows, blocks): `values` of the series' last periods, between `edges`.

    Counts are added and all else is averaged. Periods that share their cases are spread evenly,
    and a gap or a backlog counts as the rest of its block. A block with nothing else is NaN.
    """
    last, found = slice(len(series) - values.shape[1], None), repairs(series)
    knots, joins = series.edges[last], found.joins_next[last]
    days = np.diff(knots)
    values = np.where(joins, np.nan_to_num(series.counts[last]), values)
    known = ~(np.isnan(values).any(axis=0) | found.backlog[last])
    amounts = np.where(known, values, 0) * (1 if series.quantity.adds_over_time else days)
    running = np.pad(np.vstack([amounts, known * days]).cumsum(axis=1), ((0, 0), (1, 0)))
    kept = np.flatnonzero(np.append(True, ~joins))
    place = np.interp(edges, knots[kept], np.arange(len(kept)))
    below, above = running[:, kept[place.astype(int)]], running[:, kept[np.ceil(place).astype(int)]]
    sums = np.diff(below + (above - below) * (place % 1), axis=1)
    daily = sums[:-1].clip(0) / np.where(sums[-1] > 1e-6, sums[-1], np.nan)
    return np.asarray(daily * (np.diff(edges) if series.quantity.adds_over_time else 1))


def periods_from(series: CaseSeries, day: int) -> int:
    """How many of the last periods it takes to cover `day` and all after it."""
    return len(series) - max(0, int(np.searchsorted(series.edges, day, "right")) - 1)

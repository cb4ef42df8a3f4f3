"""What a file with no revisions implies of how complete its latest counts are.

Where there are revisions, the fit learns it from them: see `estimators.lateness`.
"""

import numpy as np

from epiwhatif.cases.account import Account, many
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.choices import Choices
from epiwhatif.cases.meaning.entries import Entries
from epiwhatif.cases.when.periods import Periods
from epiwhatif.core.arrays import Floats, Ints

_COMPLETE = 0.98
_USUAL_DELAY_DAYS = {"onset": 5.0, "specimen": 2.5}
_LONGEST_DAYS = 21


def completeness(
    entries: Entries,
    at: Ints,
    periods: Periods,
    counts: Floats,
    kind: str,
    choices: Choices,
    account: Account,
) -> Floats:
    """The share of each period's eventual count that is in the file. 0 stands for unknown."""
    ages = periods.ends[-1] - periods.ends
    if choices.incomplete_days is not None:
        if choices.incomplete_days:
            account.note(
                f"The last {many(choices.incomplete_days, 'day')} are marked incomplete, "
                "so the fit does not use them."
            )
        return np.asarray(ages >= choices.incomplete_days, float)
    event = _event(entries) or ("onset" if kind == "new" and words.SO_FAR(entries.count) else None)
    # Rows past a chosen end still show how long ago the series' own last day was.
    newest = np.nanmax(entries.days) if choices.end is not None else periods.ends[-1]
    recent = newest - periods.ends[-1] < _LONGEST_DAYS and len(counts) > 1
    if event is None or not recent or (entries.versions and len(entries.versions.of(at)[0])):
        return np.ones(len(ages))
    shares = _inferred(periods, counts, _USUAL_DELAY_DAYS[event])
    shares[shares > _COMPLETE] = 1
    days = int(periods.lengths[shares < 1].sum())
    account.guesses["incomplete_days"] = str(days)
    if days:
        account.note(
            f"The last {many(days, 'day')} are probably incomplete: the latest count holds about "
            f"{shares[-1]:.0%} of its cases, judged from the usual delay after {event} and the "
            "shape of the last counts. The fit allows for that."
        )
    return shares


def _event(entries: Entries) -> str | None:
    """Whether cases are dated by something that comes well before their report."""
    column = entries.timeline.column or ""
    dated_by = [
        words.fold(text).partition(" by ")[2] for text in (entries.count, entries.layout.title)
    ]
    for text in (column, *(() if words.REPORT(column) else dated_by)):
        if words.ONSET(text) or words.SPECIMEN(text):
            return "onset" if words.ONSET(text) else "specimen"
    return None


def _by_period(reported: Floats, periods: Periods) -> Floats:
    daily = reported[np.arange(periods.lengths.sum())[::-1].clip(max=len(reported) - 1)]
    return np.add.reduceat(daily, np.cumsum(periods.lengths) - periods.lengths) / periods.lengths


def _inferred(periods: Periods, counts: Floats, usual_delay: float) -> Floats:
    """With no report dates: average over delays and export days, by how well each explains the end.

    A fixed allowance would make a finished outbreak rise, and leave a slow system falling.
    """
    ages = periods.ends[-1] - periods.ends + periods.lengths / 2
    recent = ((ages < 35) | (np.arange(len(ages)) >= len(ages) - 6)) & (counts >= 0)
    seen, curves, log_priors = counts[recent], [], []
    for factor in (0.4, 0.7, 1, 1.4, 2):
        for days_since, chance in ((0, 0.3), (1, 0.2), (2, 0.15), (4, 0.15), (8, 0.1), (30, 0.1)):
            scaled = 2 * (np.arange(_LONGEST_DAYS) + days_since + 0.5) / (usual_delay * factor)
            gamma_2 = np.append(1 - (1 + scaled) * np.exp(-scaled), 1.0)
            curves.append(_by_period(gamma_2, periods))
            log_priors.append(np.log(chance) - 2 * np.log(factor) ** 2)
    shares = np.array(curves)
    trends = np.exp(-np.linspace(-0.2, 0.3, 101)[:, None] * ages[recent].clip(0, 200))
    shapes = (shares[:, recent] * periods.lengths[recent])[:, None] * trends
    means = shapes / shapes.sum(axis=2, keepdims=True).clip(1e-300) * seen.sum() + 1e-9
    deviance = (2 * (seen * np.log(seen.clip(1e-9) / means))).sum(axis=2).min(axis=1)
    noise = max(1.0, deviance.min() / max(len(seen) - 3, 1))
    log_weights = np.array(log_priors) - (deviance - deviance.min()) / (2 * noise)
    return np.asarray(np.average(shares, axis=0, weights=np.exp(log_weights)))

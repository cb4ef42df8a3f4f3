"""Responses in a closed setting beside no change, on the same people and the same chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.given import as_day
from epiwhatif.core.notice import Notice
from epiwhatif.core.outlook import LEVELS, quantiles
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import day_text
from epiwhatif.epidemic.closed import (
    Enclosure,
    Records,
    log_likelihoods,
    no_response,
    run_outbreaks,
)
from epiwhatif.outlook.closed.controls import Control, Timing
from epiwhatif.outlook.closed.setting import NO_RESPONSE, ClosedSetting
from epiwhatif.outlook.days import Day, days_between, later
from epiwhatif.outlook.described import spread
from epiwhatif.outlook.replay.chance import generator, stratified
from epiwhatif.priors.mixing import beyond_contacts
from epiwhatif.priors.presets import preset

RUNS, DAYS, SEED = 1000, 730, 1
# Runs that are weighed against the counts: fewer where each is more work.
MOST_CANDIDATES, MOST_WORK = 20_000, 3e8
LONGEST_COUNTS = 365
# The schedule begins this long before the first case falls ill, to hold all whom they infect.
LEAD_IN_DAYS = 7
# The log spread of R0 between places, and the wider one that lets a place's own counts speak.
R0_SPREAD, R0_SPREAD_WITH_COUNTS = 0.35, 0.7
# With counts, R0 also varies from one generation to the next, as people change what they do.
R0_WOBBLE = 0.5
FEWEST_EFFECTIVE_RUNS = 30


@dataclass(frozen=True, kw_only=True, eq=False)
class ClosedOutcome:
    """Each array has a value for each run. Days count from when the first case fell ill."""

    name: str
    measures: tuple[Control, ...]
    size: Floats
    """All the cases, from the first to the last."""
    last_day: Floats
    """When the last case falls ill."""
    days_lost: Floats
    """In isolation or quarantine, over all people. For a school, five days in seven count."""
    bands: Floats
    """(levels, days): quantiles of the cases so far."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ClosedComparison:
    setting: ClosedSetting
    first_day: Day
    counted: Floats
    """The cases so far on each day of the counts. Empty without counts."""
    r0: Floats
    """Of each run, before any measure."""
    outcomes: tuple[ClosedOutcome, ...]
    """No change, then each response."""
    notices: list[Notice]

    def __getitem__(self, name: str) -> ClosedOutcome:
        return {outcome.name: outcome for outcome in self.outcomes}[name]

    def label(self, day: float) -> Day:
        return later(self.first_day, int(day))

    def table(self) -> pd.DataFrame:
        """A row for each response and outcome, with its mean, median and 95% range."""
        rows = []
        for outcome in self.outcomes:
            reached = (outcome.size >= self.setting.large).mean()
            rows.append({"response": outcome.name, "outcome": "large", "chance": reached})
            averted = self.outcomes[0].size - outcome.size
            for name, values in (
                ("final_size", outcome.size),
                ("cases_averted", averted),
                ("days_lost", outcome.days_lost),
                ("last_case", outcome.last_day),
            ):
                ends = [values.mean(), *quantiles(values, (0.5, 0.025, 0.975))]
                shown = [self.label(end) if name == "last_case" else round(end, 1) for end in ends]
                figures = dict(zip(("mean", "median", "low", "high"), shown, strict=True))
                rows.append({"response": outcome.name, "outcome": name, **figures})
        columns = ["response", "outcome", "mean", "median", "low", "high", "chance"]
        return pd.DataFrame(rows, columns=columns)


def compare_closed(setting: ClosedSetting, series: CaseSeries | None = None) -> ClosedComparison:
    """Simulate an outbreak in a closed setting 1,000 times under each response.

    Parameters
    ----------
    setting : ClosedSetting
    series : CaseSeries, optional
        Every case in that place so far, by the day of falling ill. They then set R0 and who may
        be incubating, and no response starts before they end.
    """
    if not (isinstance(setting, ClosedSetting) and isinstance(series, CaseSeries | None)):
        raise InputError("Give a ClosedSetting, and then its counts if there are any.")
    if series is not None:
        first, onsets, known_until = _counted_cases(series, setting)
    elif setting.start is not None:
        first, onsets, known_until = (
            as_day(setting.start),
            np.full(int(setting.first_cases), 0.5),
            1,
        )
    else:
        raise InputError("Give the day on which the first cases fell ill (start), or the counts.")
    place = _place(setting, len(onsets), known_until)
    so_far = _schedule(setting, place, first, setting.taken)
    r0, keys, notices = _runs(setting, place, None if series is None else onsets, so_far)

    def outcome(name: str, measures: tuple[Control, ...]) -> ClosedOutcome:
        if series is not None:
            measures = tuple(_after(series.day_after, measure, notices) for measure in measures)
        schedule = _schedule(setting, place, first, (*setting.taken, *measures))
        cases, away = run_outbreaks(place, onsets + LEAD_IN_DAYS, so_far, schedule, r0, keys)
        cases = cases[:, LEAD_IN_DAYS:]
        last = cases.shape[1] - 1 - (cases[:, ::-1] > 0).argmax(axis=1)
        return ClosedOutcome(
            name=name,
            measures=measures,
            size=cases.sum(axis=1),
            last_day=last.astype(np.float64),
            days_lost=away * (5 / 7 if setting.place == "school" else 1),
            bands=quantiles(cases[:, : max(last.max() + 1, known_until)].cumsum(axis=1), LEVELS),
        )

    outcomes = [outcome(NO_RESPONSE, ()), *(outcome(r.name, r.measures) for r in setting.responses)]
    counted = np.bincount(onsets.astype(int), minlength=known_until).cumsum().astype(np.float64)
    return ClosedComparison(
        setting=setting,
        first_day=first,
        counted=counted[: 0 if series is None else None],
        r0=np.exp(np.log(r0[:, : 1 + place.known_until // place.spell_days]).mean(axis=1)),
        outcomes=tuple(outcomes),
        notices=[*dict.fromkeys(notices), *beyond_contacts(setting.pathogen)],
    )


def _counted_cases(series: CaseSeries, setting: ClosedSetting) -> tuple[Day, Floats, int]:
    """The first case's day, each case's time since then, and the days that the counts cover."""
    if not (series.quantity.adds_over_time and series.signal == "cases"):
        raise InputError(f"A closed setting needs counts of new cases, not {series.quantity.noun}.")
    counts = np.nan_to_num(series.counts).clip(0).round().astype(np.int64)
    if not 0 < counts.sum() < setting.size:
        raise InputError(
            f"The file holds {counts.sum():,} cases, and the {setting.place} {setting.size:,.0f} "
            "people. Use the counts of that one place, with at least one case."
        )
    if np.isnan(series.counts[counts.nonzero()[0][0] :]).any():
        raise InputError(
            "A closed setting needs every case. Fill the gaps in the counts, or put 0."
        )
    periods = zip(series.edges, np.diff(series.edges), counts, strict=False)
    times = np.concatenate(
        [edge + days * (np.arange(n) + 0.5) / n for edge, days, n in periods if n]
    )
    first = int(times[0])
    if series.total_days - first > LONGEST_COUNTS:
        raise InputError(
            "The counts go back over a year. Start them at this outbreak's first case."
        )
    return as_day(series.labels([first])[0]), times - first, series.total_days - first


def _place(setting: ClosedSetting, known: int, known_until: int) -> Enclosure:
    """Cases are infectious for a stretch whose middle is one generation time after infection."""
    disease = preset(setting.pathogen)
    generation, incubation = disease.generation_days.median, disease.delay_days.median
    latent = generation * disease.latent_share.median
    lead = max(incubation - latent, 0.0)
    return Enclosure(
        size=round(setting.size),
        unvaccinated=round(setting.size * (1 - setting.coverage)),
        immune_unvaccinated=float(setting.immune),
        immune_vaccinated=float(setting.protection),
        incubation_days=float(incubation),
        lead_days=float(lead),
        infectious_days=float(2 * (generation - latent)),
        spell_days=max(7, round(generation)),
        known=known,
        known_until=known_until + LEAD_IN_DAYS,
    )


def _schedule(
    setting: ClosedSetting, place: Enclosure, first: Day, measures: Sequence[Control]
) -> Records:
    """A later measure of a kind takes over from an earlier one."""
    schedule = no_response(DAYS)
    days = np.arange(float(DAYS)) - LEAD_IN_DAYS
    for measure in sorted(measures, key=lambda measure: days_between(first, measure.start)):
        timing = Timing(schedule, days - days_between(first, measure.start), place)
        measure.against(setting.pathogen).apply(timing)
    return schedule


def _after(day: Day, measure: Control, notices: list[Notice]) -> Control:
    if days_between(day, measure.start) >= 0:
        return measure
    text = (
        f"A measure that was proposed for {day_text(measure.start)} starts on {day_text(day)}, "
        "after the counts end. If it really began then, list it under what is already in place."
    )
    notices.append(Notice(text, "closed-measure-moved", "guess"))
    return replace(measure, start=day)


def _runs(
    setting: ClosedSetting, place: Enclosure, onsets: Floats | None, so_far: Records
) -> tuple[Floats, Ints, list[Notice]]:
    """Each run's R0 by spell, and its key. Counts resample the runs that explain them."""
    if onsets is None:
        return _r0(setting, RUNS, R0_SPREAD), _keys(RUNS), []
    work = place.size + place.known * place.known_until
    number = int(np.clip(MOST_WORK / work, RUNS, MOST_CANDIDATES))
    level, keys = _r0(setting, number, R0_SPREAD_WITH_COUNTS), _keys(number)
    seen, rng = 1 + place.known_until // place.spell_days, generator(SEED, "closed spells")
    r0 = level * rng.lognormal(0, R0_WOBBLE, (number, seen))
    scores = log_likelihoods(place, onsets + LEAD_IN_DAYS, so_far, r0, keys)
    weights = np.exp(scores - scores.max())
    weights /= weights.sum()
    chosen = np.searchsorted(weights.cumsum(), stratified(SEED, "closed runs", RUNS))
    coming = level[chosen] * rng.lognormal(0, R0_WOBBLE, (RUNS, DAYS // place.spell_days))
    notices = []
    if 1 / (weights**2).sum() < FEWEST_EFFECTIVE_RUNS:
        text = (
            "Few simulated outbreaks resemble these counts, so the ranges may be too narrow. "
            "Check the pathogen, the people, their immunity and the measures already in place."
        )
        notices.append(Notice(text, "closed-poor-fit", "warning"))
    return np.hstack([r0[chosen], coming]), keys[chosen], notices


def _r0(setting: ClosedSetting, runs: int, log_sd: float) -> Floats:
    if setting.r0 is not None:
        return spread(setting.r0, SEED, "closed r0", runs) * np.ones((runs, 1))
    typical = preset(setting.pathogen).r0.median
    return typical * generator(SEED, "closed r0").lognormal(0, log_sd, (runs, 1))


def _keys(runs: int) -> Ints:
    return generator(SEED, "closed").integers(2**62, size=runs)

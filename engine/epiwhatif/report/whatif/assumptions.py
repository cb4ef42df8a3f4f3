"""What a comparison rests on: the estimated apart from the assumed, and what to beware of."""

import numpy as np

from epiwhatif.api.questions.trend import Range, generation_time, rt_now
from epiwhatif.core.arrays import Floats
from epiwhatif.core.distributions import Fixed
from epiwhatif.core.fit import Fit
from epiwhatif.core.notice import Notice
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import (
    day_text,
    percent_words,
    period_name,
    plural,
    rounded,
)
from epiwhatif.outlook.assumed import ASSUMED
from epiwhatif.outlook.care import Hospital
from epiwhatif.outlook.fitted import parameter, today
from epiwhatif.outlook.plans.timing import moved_notice, timing_notices
from epiwhatif.outlook.plans.worlds import real_world
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.outlook.results.figures import WAVE_DAYS
from epiwhatif.priors.presets import preset
from epiwhatif.priors.resolve import priors_of, timing_source
from epiwhatif.report.whatif.findings import WARDS
from epiwhatif.report.whatif.groups import group_assumptions, group_notices

# Occupancy and the rates that should explain it disagree beyond this ratio and this many beds.
MISMATCH_RATIO, MISMATCH_BEDS = 1.5, 10
# Lower down, a curve that will soon bend looks just like one that will not.
LEAST_SHARE_OF_PEAK = 1 / 3


def estimated(comparison: Comparison) -> list[str]:
    fit = comparison.fit
    if fit.settings.estimator == ASSUMED:
        return ["Nothing: there is no data, so every number here follows from the assumptions."]
    lines = [
        f"By the {fit.settings.estimator} method, from {np.isfinite(fit.series.counts).sum()} "
        "counts. Brackets hold 95% ranges.",
        f"Rt at the end of the data: {_ranged(rt_now(fit), '{:.2f}')}.",
        f"People infected now: {_ranged(Range.of(today(fit).infected))}. "
        "It rests on the share counted.",
    ]
    for name, values in _weakly_known(fit).items():
        if np.ptp(values) > 0 or (fit.is_point_estimate and name != "Share still susceptible"):
            lines.append(f"{name}: {_share(values)}. During growth this is mostly assumed.")
    return lines


def assumed(comparison: Comparison) -> list[str]:
    fit, plan = comparison.fit, comparison.plan
    population, delay = fit.settings.population, parameter(fit, "delay_days")
    mixed = ", evenly mixed" * (plan.groups_on(fit.series) is None)
    lines = [f"Population: {population:,.0f}{mixed}." if population else "No population."]
    lines += group_assumptions(comparison)
    if fit.settings.estimator == ASSUMED and plan.outbreak:
        r0 = _ranged(Range.of(parameter(fit, "r0")), "{:.2g}")
        lines.append(
            f"{preset(plan.outbreak.pathogen).label} with R0 {r0}, and "
            f"{plan.outbreak.infected:,.0f} people infected on {day_text(plan.outbreak.start)}."
        )
    if population:
        lines.append(_immunity(fit))
    if "reporting" in fit.settings.priors and np.ptp(share := parameter(fit, "reporting")) == 0:
        lines.append(f"Share of infections counted: {_share(share)}.")
    lines += [
        f"Generation time: {_ranged(generation_time(fit), '{:.1f}')} days, largely assumed.",
        f"A change in transmission reaches the counts after {_ranged(Range.of(delay))} days."
        if delay.any() and not fit.series.prevalence
        else "A change in transmission starts to show in the counts at once.",
        "With no change, nobody takes new measures.",
    ]
    if taken := real_world(plan, comparison.first_day).taken:
        lines += [f"Taken, and so part of no change: {measure.sentence()}" for measure in taken]
    lines += [f"{s.name}: {m.sentence()}" for s in plan.scenarios for m in s.measures]
    return lines + (_hospital_lines(plan.hospital, fit) if plan.hospital else [])


def cautions(comparison: Comparison) -> list[str]:
    fit, lines = comparison.fit, []
    if comparison.days < comparison.plan.days:
        lines.append(
            f"Without the population, results stop at {comparison.days} days: what comes later, "
            "the rebound above all, depends on how many people are left to infect."
        )
    if fit.is_point_estimate:
        lines.append("This fit is one curve, so it gives no ranges and no chances.")
    if _is_far_below_the_peak(comparison):
        lines.append(
            "The counts are still far below the peak. Its date, its height and the totals rest "
            "mostly on assumptions: how many infections are counted, and how many people are "
            "susceptible."
        )
    if timing_source(priors_of(fit)) == "default":
        lines.append(
            "What a measure achieves depends on the generation time, which is only a guess here. "
            "Name the pathogen, or give its serial interval."
        )
    concerned: dict[Notice, list[str]] = {}
    for scenario in comparison.plan.scenarios:
        notices = list(timing_notices(fit, scenario.measures, comparison.days))
        if days := comparison.moved_days.get(scenario.name):
            notices.insert(0, moved_notice(days))
        for notice in notices:
            concerned.setdefault(notice, []).append(scenario.name)
    for n, names in concerned.items():
        lines.append(Notice(f"{', '.join(names)}: {n}", n.code, n.severity, n.facts))
    return [*lines, *bed_mismatches(comparison), *group_notices(comparison)]


def _is_far_below_the_peak(comparison: Comparison) -> bool:
    series, settings = comparison.fit.series, comparison.fit.settings
    if settings.population is None or isinstance(settings.priors.get("reporting"), Fixed):
        return False
    recent = series.counts[series.edges[1:] > series.total_days - WAVE_DAYS]
    peak = comparison.outcomes[0].figures["peak"].median or 0
    return bool(np.nanmax(recent, initial=0) < LEAST_SHARE_OF_PEAK * peak)


def bed_mismatches(comparison: Comparison) -> list[str]:
    hospital, lines = comparison.plan.hospital, []
    if hospital is None:
        return []
    for ward in hospital.wards:
        given, implied = hospital.occupied_now(ward), comparison.implied_now[ward]
        low, high = sorted((implied, implied if given is None else given))
        if high > MISMATCH_RATIO * low and high - low > MISMATCH_BEDS:
            lines.append(
                f"Your rates and stays would fill about {rounded(implied)} {WARDS[ward]} today, "
                f"but {given:,.0f} are occupied. Check them: later demand follows the rates."
            )
    return lines


def _weakly_known(fit: Fit) -> dict[str, Floats]:
    shares = {}
    if fit.series.quantity.is_count:  # For the rest it is no share, but a unit per infection.
        shares["Share of infections counted"] = parameter(fit, "reporting")
    if fit.settings.population:
        shares["Share still susceptible"] = today(fit).susceptible / fit.settings.population
    return shares


def _immunity(fit: Fit) -> str:
    immune, waning = fit.settings.priors.get("immune"), Range.of(parameter(fit, "waning"))
    if waning.low:
        lasts = f"Immunity lasts {_ranged(Range.of(1 / parameter(fit, 'waning').clip(1e-9)))} days."
    elif waning.high:
        lasts = f"Immunity may last for good, or for as little as {rounded(1 / waning.high)} days."
    else:
        lasts = "Immunity lasts."
    if immune is not None:
        return f"Immune at the start: {percent_words(immune.median)}. {lasts}"
    if parameter(fit, "immune").any():
        share = _share(parameter(fit, "immune"))
        return f"The share immune at the start is not given, and is put at {share}. {lasts}"
    return f"Nobody was immune at the start. {lasts}"


def rate_in_people(series: CaseSeries, population: float | None) -> str:
    if series.signal != "rate" or population is None:
        return ""
    per = series.quantity.per_people
    return (
        f"The rate is taken to be per {per:,.0f} a {period_name(series)}, so a rate of 1 is "
        f"{rounded(population / per)} people."
    )


def _hospital_lines(hospital: Hospital, fit: Fit) -> list[str]:
    wait = hospital.admission_wait(fit)
    lines = [
        "The counts are admissions."
        if hospital.admitted_share is None
        else f"{percent_words(hospital.admitted_share)} of cases are admitted, "
        + (
            f"on average {plural(wait, 'day')} after their count."
            if wait
            else "as they are counted."
        ),
        *filter(None, [rate_in_people(fit.series, fit.settings.population)]),
        f"The mean stay is {plural(hospital.stay_days, 'day')}.",
    ]
    if hospital.icu_share is not None:
        lines.append(
            f"{percent_words(hospital.icu_share)} of those admitted need intensive care, "
            f"for {plural(hospital.stay('icu'), 'day')} on average."
        )
    if hospital.death_share is not None:
        lines.append(
            f"{percent_words(hospital.death_share)} of those admitted die, "
            f"after {plural(hospital.death_wait, 'day')} on average."
        )
    for ward in hospital.wards:
        if (now := hospital.occupied_now(ward)) is not None:
            day = day_text(fit.series.last_end)
            lines.append(f"{now:,.0f} {WARDS[ward]} held such patients on {day}.")
        if (capacity := hospital.capacity(ward)) is not None:
            lines.append(f"{capacity:,.0f} {WARDS[ward]} are available for them in all.")
    return lines


def _share(values: Floats) -> str:
    found = Range.of(100 * values)
    return _ranged(found, "{:.2g}%" if found.high < 99 else "{:.3g}%")


def _ranged(found: Range, form: str | None = None) -> str:
    middle, low, high = (
        rounded(value) if form is None else form.format(value)
        for value in (found.median, found.low, found.high)
    )
    return middle if low == high else f"{middle} ({low} to {high})"

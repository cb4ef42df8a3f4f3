"""Ask the network how the series goes on, telling it what the user knows."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from epiwhatif.core.arrays import Floats
from epiwhatif.core.priors import EarlierOutbreak, Priors
from epiwhatif.core.quantity import SIGNALS, Quantity
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.estimators.tracking.history import History, Neighbours, silent_at_end
from epiwhatif.networks.forecaster.inputs import (
    EARLIER_WEEKS,
    FRESHER_WEEKS,
    PATHOGENS,
    RECENT_DAYS,
    Context,
    Sight,
    same_week,
)
from epiwhatif.networks.forecaster.network import WEEKS
from epiwhatif.networks.forecaster.predict import Prediction, predict

LEAST_SD, LEAST_LATE_SD = 0.05, 0.014
LONGEST_TRAINED_SILENCE = 4
LOOK_BACK_WEEKS = (60, 13)


def draw_futures(
    series: CaseSeries,
    settings: FitSettings,
    history: History,
    known: Context,
    beside: tuple[Neighbours | None, Floats],
    generation_days: Floats,
    rng: Generator,
) -> Prediction:
    """`beside` holds the other places, and the other signals' weeks."""
    neighbours, others = beside
    trend = np.empty((3, 0)) if neighbours is None else neighbours.trend
    if neighbours is not None:
        known = known._replace(places=neighbours.places)
    # Weeks with no news are forecast like any others, from the last one that had some.
    back = _steps_without_news(series, history, neighbours, others)
    weeks, trend, others = (
        values[..., : values.shape[-1] - back] for values in (history.steps, trend, others)
    )
    days = history.rates[: len(history.rates) - 7 * back][-RECENT_DAYS:]
    days = days if series.period == "day" else days[:0]
    seen = Sight(weeks, days, trend.copy(), others.copy(), np.empty(0))
    earlier = settings.earlier.outbreaks if settings.earlier and series.period != "month" else ()
    views = [_with_earlier(seen, known, each, series, settings, history) for each in earlier]
    views = views or [(each, known) for each in _look_backs(seen, known)]
    views = [(sight, _days_earlier(facts, 7 * back)) for sight, facts in views]
    prediction = predict(views, generation_days, rng)
    counts = prediction.counts[:, np.minimum(back + np.arange(WEEKS), WEEKS - 1)]
    most = 0.99 * series.quantity.ceiling * history.scale * (7 if series.period == "day" else 1)
    return replace(prediction, counts=counts.clip(max=most))


def _steps_without_news(
    series: CaseSeries, history: History, neighbours: Neighbours | None, others: Floats
) -> int:
    """The last steps with no count. Other places and signals speak for the first few of them."""
    own = (
        silent_at_end(history.rates) // 7
        if series.period == "day"
        else silent_at_end(history.steps)
    )
    news = min(
        own if neighbours is None else neighbours.silent_steps,
        silent_at_end(others) - FRESHER_WEEKS if len(others) else own,
    )
    return min(max(min(own, news), own - LONGEST_TRAINED_SILENCE, 0), len(history.steps) - 1)


def _look_backs(seen: Sight, known: Context) -> list[Sight]:
    """The series and, where a usual season a head is known, its last year and quarter alone.

    Who is counted changes between real seasons more than between simulated ones, so a place's own
    earlier seasons get only a part of the say.
    """
    if math.isnan(known.pathogen + known.day_of_year + known.log_population):
        return [seen]
    return [seen] + [
        seen._replace(
            weekly=seen.weekly[-weeks:],
            trend=seen.trend[:, -weeks:].copy(),
            others=seen.others[:, -weeks - FRESHER_WEEKS :].copy(),
        )
        for weeks in LOOK_BACK_WEEKS
        if len(seen.weekly) > max(LOOK_BACK_WEEKS) and np.isfinite(seen.weekly[-weeks:]).sum() > 2
    ]


def _days_earlier(known: Context, days: int) -> Context:
    return known._replace(
        day_of_year=(known.day_of_year - days) % 365.25,
        earlier_same_week=same_week(known.earlier_same_week - days / 7),
    )


def _with_earlier(
    seen: Sight,
    known: Context,
    outbreak: EarlierOutbreak,
    series: CaseSeries,
    settings: FitSettings,
    history: History,
) -> tuple[Sight, Context]:
    weekly, skipped = outbreak.weekly, 0
    if len(weekly) > EARLIER_WEEKS:  # The highest wave of its last two years.
        peak = len(weekly) - 1 - int(np.nan_to_num(weekly[:-105:-1]).argmax())
        skipped = max(peak - 26, 0)
        weekly = weekly[skipped : peak + 26]
    counts = series.quantity.is_count and Quantity(outbreak.signal).is_count
    if not counts and series.period == "day":
        weekly = 7 * weekly
    facts: dict[str, float] = {"earlier_same_signal": outbreak.signal == series.signal}
    if counts and outbreak.population and settings.population:
        facts["earlier_log_size"] = math.log(outbreak.population / settings.population)
    if outbreak.day_of_year and series.dated:
        days = series.table["end"].iloc[-1].day_of_year - outbreak.day_of_year
        facts["earlier_same_week"] = same_week(days / 7 - skipped)
    return seen._replace(earlier=history.scale * weekly), known._replace(**facts)


def context_of(
    series: CaseSeries,
    settings: FitSettings,
    history: History,
    priors: Priors,
    timing: Mapping[str, Floats],
    first_rt: Floats | None,
) -> Context:
    facts: dict[str, float] = {"signal": SIGNALS.index(series.signal)}
    if series.period == "month":  # The network takes months for weeks, so only the counts apply.
        return Context(steps_per_year=12, **facts)
    # The network has learnt for itself what share of infections each signal counts.
    told = {
        n: each.prior for n, each in priors.items() if each.is_stated and each.source != "signal"
    }

    def tell(name: str, sd_name: str, values: Floats) -> None:
        facts[name], facts[sd_name] = np.log(values).mean(), max(np.log(values).std(), LEAST_SD)

    if settings.season and series.dated:
        facts["day_of_year"] = series.table["end"].iloc[-1].day_of_year - 1
        facts["southern"] = settings.season == "south"
    if (pathogen := str(settings.pathogen).strip().lower()) in PATHOGENS:
        facts["pathogen"] = PATHOGENS.index(pathogen)
    if told.keys() & {"gamma", "generation_days"}:
        tell("log_generation_days", "generation_sd", timing["generation_days"])
    if first_rt is not None:
        tell("log_first_rt", "first_rt_sd", first_rt)
    if (ceiling := series.quantity.ceiling) < math.inf:
        facts["log_ceiling"] = math.log(ceiling * history.scale * 7 / series.usual_days)
    if settings.population is not None and series.quantity.is_count:
        # A stock counts each person on every day of their illness.
        days_counted = float(np.median(1 / timing["gamma"])) if series.prevalence else 1.0
        facts["log_population"] = math.log(settings.population * days_counted)
        either_side = np.array([-1.0, 1.0])
        if "reporting" in told:
            tell("log_reporting", "reporting_sd", told["reporting"].from_normal(either_side))
        if "immune" in told:
            tell("log_susceptible", "susceptible_sd", 1 - told["immune"].from_normal(either_side))
    return Context(**facts, **_lateness(series, history))


def _lateness(series: CaseSeries, history: History) -> dict[str, float]:
    """The error left in the last two weeks, where they have been corrected for late reports."""
    seen = history.seen
    if series.completeness_sd is None and series.completeness is None:
        return {}
    used = np.isfinite(
        history.rates[np.maximum(seen.stop - 1 - series.total_days, -len(history.rates))]
    )
    weeks_ago = (seen.stop[used][-1] - seen.stop) // 7
    found = {}
    for age, name in enumerate(("last_week_sd", "week_before_sd")):
        sds = seen.completeness_sd[used & (weeks_ago == age)]
        found[name] = float(np.clip(sds.mean() if len(sds) else 0, LEAST_LATE_SD / (1 + age), 0.5))
    return found

"""A forecast in plain words. Every number comes from the draws that its chart shows."""

import math
from dataclasses import dataclass

import numpy as np

from epiwhatif.api.questions.nowcast import nowcast
from epiwhatif.api.questions.reproduction import last_informed_day, latest_rt, rt_days
from epiwhatif.api.questions.trend import Range, Trend, generation_time, trend
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import Outlook
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.words import (
    amount_text,
    capitalised,
    day_text,
    interval_text,
    period_name,
    plural,
    reported_text,
    rounded,
    subject,
)
from epiwhatif.priors.presets import preset
from epiwhatif.priors.resolve import priors_of, timing_source
from epiwhatif.scoring.origins import periods_a_week

ALMOST_CERTAIN, VERY_LIKELY = 0.99, 0.9


@dataclass(frozen=True, kw_only=True)
class Headline:
    finding: str
    """What the series has been doing, what it is expected to do, and how surely."""
    pace: str
    """The doubling or halving time, and what late reports will add."""
    expectation: str
    """The counts to come."""

    @property
    def trend(self) -> str:
        return f"{self.finding} {self.pace}".strip()

    def __str__(self) -> str:
        return f"{self.trend} {self.expectation}"


def headline(outlook: Outlook) -> Headline:
    now, series = trend(outlook), outlook.fit.series
    pace = _pace(now, series) + _slows(outlook, now) * " The forecast expects that pace to slow."
    pace = f"{pace} {lateness_sentence(outlook.fit)}".strip()
    return Headline(finding=finding(now, series), pace=pace, expectation=_expectation(outlook))


def finding(now: Trend, series: CaseSeries) -> str:
    """What has been comes from the data, and what is expected from the forecast."""
    many = series.quantity.is_count
    has, is_ = ("have", "are") if many else ("has", "is")
    past = f"{capitalised(subject(series))} {has} {_has_been(now)}"
    if now.direction == "unclear":
        odds = "" if now.chance_rising is None else f" ({now.chance_rising:.0%} chance of a rise)"
        coming = "month" if series.period == "month" else "week"
        return f"{past}. The coming {coming} could go either way{odds}."
    same = now.direction == now.past
    against = now.past in ("rising", "falling") and not same
    return f"{past}, {'but' if against else 'and'} {is_} {_expected(now, same)}."


def _has_been(now: Trend) -> str:
    return "shown no clear trend" if now.past == "unclear" else f"been {now.past}"


def _expected(now: Trend, same: bool) -> str:
    if now.direction == "peaking":
        return "expected to peak soon"
    if now.direction in ("about level", "near zero"):
        return "expected to stay so" if same else f"expected to be {now.direction} next"
    move = ("rise" if now.direction == "rising" else "fall") + " further" * same
    if now.chance_rising is None:
        return f"expected to {move}, on this one best-fitting curve"
    chance = now.chance_rising if now.direction == "rising" else 1 - now.chance_rising
    if chance > ALMOST_CERTAIN:
        return f"almost certain to {move} (over 99% chance)"
    return f"{'very ' * (round(chance, 2) >= VERY_LIKELY)}likely to {move} ({chance:.0%} chance)"


def _pace(now: Trend, series: CaseSeries) -> str:
    if (growth := now.past_growth_per_day) is None:
        return ""
    span = f"the last {_span(series, now.past_days)}"
    if now.past not in ("rising", "falling"):
        low, high = weekly_change(growth.low), weekly_change(growth.high)
        change = f"Over {span}, the change a week was between {low:+.0%} and {high:+.0%}."
        return "" if now.chance_rising is None else change
    verb, fastest, slowest = (
        ("double", growth.high, growth.low)
        if now.past == "rising"
        else ("halve", growth.low, growth.high)
    )
    moves = f"they {verb}" if series.quantity.is_count else f"it {verb}s"
    pace = f"At the pace of {span}, {moves} in about {_days_to_double(growth.median)} days"
    if now.chance_rising is None:
        return f"{pace}."
    if fastest * slowest <= 0 or abs(slowest) < math.log(2) / 365:
        return f"{pace} (95% range {_days_to_double(fastest)} days or more)."
    least, most = _days_to_double(fastest), _days_to_double(slowest)
    return f"{pace}." if least == most else f"{pace} (95% range {least} to {most})."


def _span(series: CaseSeries, days: int) -> str:
    if series.period == "month":
        return plural(round(days / 30.4), "month")
    return plural(days, "day") if days % 7 else plural(days // 7, "week")


def _slows(outlook: Outlook, now: Trend) -> bool:
    """Whether the forecast's last week has lost most of the recent pace, as it does near a peak."""
    week, periods = periods_a_week(outlook.fit.series), outlook.forecast_periods
    goes_on = now.past == now.direction and now.past in ("rising", "falling")
    if not goes_on or now.past_growth_per_day is None or periods < 2 * week:
        return False
    medians = np.median(outlook.expected[:, periods - 2 * week : periods], axis=0)
    before, last = medians.reshape(2, week).sum(axis=1)
    days = outlook.edges[periods] - outlook.edges[periods - week]
    if min(before, last) <= outlook.fit.series.quantity.is_count:
        return False
    return bool(np.log(last / before) / days / now.past_growth_per_day.median < 0.5)


def weekly_change(growth_per_day: float) -> float:
    return math.expm1(7 * growth_per_day)


def _days_to_double(growth_per_day: float) -> str:
    days = math.log(2) / abs(growth_per_day)
    return f"{days:.1f}" if days < 3 else rounded(days)


def lateness_sentence(fit: Fit) -> str:
    """What the last week, or period, should come to. Empty if it is complete."""
    series, quantity = fit.series, fit.series.quantity
    periods = periods_a_week(series) if quantity.adds_over_time else 1
    if not series.incomplete[-periods:].any() or np.isnan(series.counts[-periods:]).any():
        return ""
    latest = nowcast(fit, periods)
    final = Range.of(latest.draws.sum(axis=1))
    middle, ends = interval_text(final.median, final.low, final.high, quantity)
    span = "week" if periods == 7 else "report" if series.period == "irregular" else series.period
    return (
        f"The latest {span} stands at {reported_text(latest.reported.sum(), quantity)}, and should "
        f"be about {middle}{f' ({ends})' * (not fit.is_point_estimate)} once all reports are in."
    )


def _expectation(outlook: Outlook) -> str:
    """Covers only the periods that are a forecast, not those of the projection after it."""
    series, periods = outlook.fit.series, max(1, outlook.forecast_periods)
    until, quantity = day_text(outlook.ends[periods - 1]), series.quantity
    if quantity.adds_over_time:
        weeks, odd_days = divmod(periods, periods_a_week(series))
        in_weeks = series.period == "day" and not odd_days
        span = plural(weeks, "week") if in_weeks else plural(periods, period_name(series))
        value = Range.of(outlook.draws[:, :periods].sum(axis=1))
        what = f"{quantity.noun} in all over the {span.removeprefix('1 ')} to {until}"
    else:
        value = Range.of(outlook.draws[:, periods - 1])
        on_a_day = series.prevalence or series.period == "day"
        when = f"on {until}" if on_a_day else f"in the {period_name(series)} to {until}"
        what = f"{quantity.noun} {when}" if quantity.is_count else when
    if outlook.fit.is_point_estimate:
        amount = amount_text(value.median, quantity)
        return f"The curve gives {amount} {what}, with no range."
    middle, ends = interval_text(value.median, value.low, value.high, quantity)
    lead = "Expect" if quantity.is_count else f"Expect {quantity.noun} to be"
    return f"{lead} about {middle} {what} (95% range {ends})."


def rt_sentence(fit: Fit) -> str:
    """Rt in the last week that the data can speak of, with the generation time that it rests on."""
    rt, days, settings = Range.of(latest_rt(fit)), generation_time(fit), fit.settings
    span = plural(rt_days(fit), "day") if rt_days(fit) < 7 else "week"
    on = f"in the {span} to {day_text(fit.series.labels([last_informed_day(fit)])[0])}"
    if fit.is_point_estimate:
        return f"Rt was {rt.median:.2f} {on}, with a generation time of {days.median:.1f} days."
    basis = {
        "user": "as you gave it",
        "earlier outbreak": "carried over from an earlier outbreak",
        "pathogen": settings.pathogen and f"given the {preset(settings.pathogen).label} preset",
    }.get(timing_source(priors_of(fit)), "with no pathogen named")
    return (
        f"Rt was {rt.median:.2f} (95% range {rt.low:.2f} to {rt.high:.2f}) {on}; later "
        "infections have yet to show in the data. That assumes a "
        f"generation time of {days.median:.1f} days ({days.low:.1f} to {days.high:.1f}), {basis}."
    )

"""What a comparison means, in a director's words."""

from epiwhatif.core.words import capitalised, chance_words, day_text, percent_words, short_day_text
from epiwhatif.outlook.days import Day, later
from epiwhatif.outlook.measures import Vaccinate
from epiwhatif.outlook.plans.worlds import real_world
from epiwhatif.outlook.results.capacity import Answer, CutSearch
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.outlook.results.figures import NEEDS_POPULATION, STILL_RISING, Figure
from epiwhatif.report.whatif.outcomes import (
    change_values,
    change_words,
    counted,
    day_after_data,
    effect_words,
    joined,
    outcome_cell,
    per_period,
    value_and_range,
)

WARDS = {"beds": "beds", "icu": "ICU beds"}
# A rebound is mentioned if its range reaches this share of the peak with no change.
NOTABLE_REBOUND = 0.25
# By whether the series is a count, and whether it goes up.
_VERBS = {
    (True, False): ("averts", "averted"),
    (True, True): ("adds", "added"),
    (False, False): ("lowers", "lowered"),
    (False, True): ("raises", "raised"),
}


def findings(comparison: Comparison) -> list[str]:
    """Put a comparison into words.

    Parameters
    ----------
    comparison
        From `compare`.

    Returns
    -------
    list of str
        A short paragraph on no change, then one on each scenario.
    """
    return [finding(comparison, number) for number in range(len(comparison.outcomes))]


def capacity_findings(comparison: Comparison, by_week: bool = True) -> list[str]:
    """Whether beds run out, for no change and then each scenario. Empty without a capacity."""
    lines = []
    for number, outcome in enumerate(comparison.outcomes):
        sentences = [_capacity_sentence(comparison, number, ward, by_week) for ward in WARDS]
        if risks := " ".join(filter(None, sentences)):
            under = f"With “{outcome.name}”" if number else "With no change"
            lines.append(f"{under}, {risks[0].lower()}{risks[1:]}")
    return lines


def early_season_caution(comparison: Comparison) -> list[str]:
    """For beside the beds, while a seasonal disease's peak is likely to be ahead."""
    peak = comparison.outcomes[0].figures["peak_day"]
    if not (comparison.fit.settings.season and (peak.chance or 0) > 0.5):
        return []
    return [
        "Before the peak, counts cannot tell a severe season from an ordinary one. In a severe "
        "one, the need can reach the top of the range, or pass it."
    ]


def finding(comparison: Comparison, number: int) -> str:
    outcome = comparison.outcomes[number]
    scenario = comparison.plan.scenarios[number - 1] if number else None
    if scenario is None:
        sentences = [_total_sentence(comparison), _peak_sentence(comparison)]
    elif not (scenario.measures or scenario.counterfactual):
        return f"“{outcome.name}” has no measures yet."
    elif scenario.counterfactual or outcome.without is not None:
        sentences = [
            _past_sentence(comparison, number),
            _effect_sentence(comparison, number),
            _rebound_sentence(comparison, number),
        ]
    else:
        sentences = [
            f"“{outcome.name}” {_change(comparison, number)}.",
            _trend_sentence(comparison, number),
            _rebound_sentence(comparison, number),
        ]
    sentences.append(_ending_sentence(comparison, number))
    sentences += [_capacity_sentence(comparison, number, ward) for ward in WARDS]
    cases = counted(comparison)
    return " ".join(filter(None, sentences)).replace(f" 1 {cases}", f" 1 {cases.removesuffix('s')}")


def _total_sentence(comparison: Comparison) -> str:
    series, days = comparison.fit.series, comparison.days
    is_count, where = series.quantity.is_count, f" in {series.place}" * bool(series.place)
    amount, ends = outcome_cell(comparison, "cases" if is_count else "mean", 0)
    expected = (
        f"about {amount} {counted(comparison)}{where}"
        if is_count
        else f"{counted(comparison)}{where} to average about {amount}"
    )
    taken = real_world(comparison.plan, comparison.first_day).taken
    return (
        f"With no change{' to what was taken' * bool(taken)}, expect {expected} over {days} days"
        f"{f' (95% range {ends})' * bool(ends)}."
    )


def _change(comparison: Comparison, number: int, name: str = "", tense: int = 0) -> str:
    """As "averts about 20 cases (5 to 80)". The tenses are the present and the perfect."""
    is_count = comparison.fit.series.quantity.is_count
    name = name or ("cases_averted" if is_count else "mean_lowered")
    figure = comparison.outcomes[number].figures[name]
    values = change_values(comparison, figure)
    amount, _ = change_words(comparison, figure, signed=False)
    _, ends = change_words(comparison, figure, signed=min(values) < 0 < max(values))
    verb = _VERBS[is_count, values[0] < 0][tense]
    if is_count:
        return f"{verb} about {joined((f'{amount} {counted(comparison)}', ends))}"
    return f"{verb} the average of {counted(comparison)} by about {joined((amount, ends))}"


def _past_sentence(comparison: Comparison, number: int) -> str:
    """Of taken measures, or of a counterfactual."""
    outcome, scenario = comparison.outcomes[number], comparison.plan.scenarios[number - 1]
    name, figures = f"“{outcome.name}”", outcome.figures
    if figures["share_averted"].note:
        return f"To say what {name} has averted over so long, give the population."
    end = day_text(later(comparison.first_day, comparison.days - 1))
    has, subject = (
        ("would have", "Beside what happened") if scenario.counterfactual else ("has", "")
    )
    if "cases_averted_so_far" not in figures:
        words = f"{name} {_change(comparison, number)} from its start to {end}."
    else:
        so_far = _change(comparison, number, "cases_averted_so_far", 1)
        if figures["cases_averted_so_far"].median == 0 and not scenario.counterfactual:
            words = f"{name} is too recent to show in the counts."
        else:
            words = f"{name} {has} {so_far} so far."
        if _is_only_put_off(comparison, number):
            total = joined(outcome_cell(comparison, "cases_averted", number))
            later_on = "Much of that is only put off, as the wave comes back"
            words += f" {later_on}: by {end} the difference is about {total}."
        else:
            words += f" From its start to {end} it {_change(comparison, number)}."
    words = f"{subject or 'Beside a world without it'}, {words}"
    if (apart := figures.get("averted_beside_no_change")) and any(change_values(comparison, apart)):
        beside = _change(comparison, number, "averted_beside_no_change")
        words += f" Beside no change, it {beside}."
    return words


def _is_only_put_off(comparison: Comparison, number: int) -> bool:
    figures = comparison.outcomes[number].figures
    so_far, total = (figures[f"cases_averted{part}"].median or 0 for part in ("_so_far", ""))
    return so_far > 0 and total < so_far / 2


def _effect_sentence(comparison: Comparison, number: int) -> str:
    figures = comparison.outcomes[number].figures
    if "effect_estimated" not in figures:
        return ""
    assumed, seen = (effect_words(figures[f"effect_{name}"]) for name in ("assumed", "estimated"))
    return (
        f"That assumes {assumed[0]} in transmission. The counts show {joined(seen)}, "
        "from all causes."
    )


def _ending_sentence(comparison: Comparison, number: int) -> str:
    figures = comparison.outcomes[number].figures
    if (ending := figures.get("died_out")) is None:
        return ""
    words = (
        f"There is {_a(f'{chance_words(ending.chance or 0)} chance')} that the outbreak ends "
        f"within {comparison.days} days{_if_so(comparison, ending)}."
    )
    if "final_size" in figures:
        size, ends = outcome_cell(comparison, "final_size", number)
        total = joined((f"{size} {counted(comparison)}", ends))
        words += f" By its end or the last of those days, it comes to about {total}."
    if "stays_small" in figures:
        words += (
            f" The chance that it ends with at most {comparison.plan.size_threshold:,.0f} is "
            f"{chance_words(figures['stays_small'].chance or 0)}."
        )
    return words


def _if_so(comparison: Comparison, figure: Figure) -> str:
    if figure.median is None:
        return ""
    return f"; if so, around {day_after_data(comparison, figure.median)}"


def _a(chance: str) -> str:
    return f"{'an' if chance.startswith(('under', 'over', '8', '11%', '18%')) else 'a'} {chance}"


def _peak_sentence(comparison: Comparison) -> str:
    figures = comparison.outcomes[0].figures
    peak, ending = figures["peak_day"], figures.get("died_out")
    if ending and (ending.chance or 0) > 0.5 >= (peak.chance or 0):
        return ""
    if peak.note:
        return {
            STILL_RISING: "The rise is not over by the end.",
            NEEDS_POPULATION: "To date the peak, give the population.",
        }.get(peak.note, "")
    if peak.median is None:
        return "The peak has passed." if peak.chance is None else "The peak has very likely passed."
    when = joined(value_and_range(comparison, peak))
    if peak.chance is None or peak.chance > 0.95:
        return f"The peak comes around {when}."
    chance = _a(f"{chance_words(peak.chance)} chance")
    return f"There is {chance} that the peak is still ahead; if so, around {when}."


def _trend_sentence(comparison: Comparison, number: int) -> str:
    """Not for a vaccination campaign, whose full force is months away, whatever its pace."""
    if any(isinstance(m, Vaccinate) for m in comparison.plan.scenarios[number - 1].measures):
        return ""
    trend = joined(outcome_cell(comparison, "growth", number))
    return f"In full force today, it would leave infections {trend}."


def _rebound_sentence(comparison: Comparison, number: int) -> str:
    figures = comparison.outcomes[number].figures
    rebound, unchanged = figures.get("rebound"), comparison.outcomes[0].figures["peak"].median or 0
    if rebound is None or rebound.note:
        return ""
    if (rebound.high or rebound.median or 0) < NOTABLE_REBOUND * unchanged:
        return ""
    size, ends = outcome_cell(comparison, "rebound", number)
    highest = f"{size} {per_period(comparison)}".strip()
    return f"After it ends there may be a rebound, to about {joined((highest, ends))}."


def _capacity_sentence(comparison: Comparison, number: int, ward: str, by_week: bool = True) -> str:
    outcome, beds = comparison.outcomes[number], WARDS[ward]
    figure, free = (outcome.figures.get(f"{ward}_{name}") for name in ("day", "free_day"))
    if figure is None:
        return ""
    if free is not None:
        again = _free_again(free, comparison.first_day, comparison.days)
        return f"The {beds} have run out already. {capitalised(again)}."
    if figure.chance is None:
        if figure.median is None:
            return f"The {beds} do not run out."
        return f"The {beds} run out around {day_after_data(comparison, figure.median)}."
    chance = _a(f"{chance_words(figure.chance)} chance")
    words = f"There is {chance} that {beds} run out at some time{_if_so(comparison, figure)}."
    if (without := outcome.figures.get(f"{ward}_day_without")) and without.chance is not None:
        return f"{words} Without what was taken, it would be {chance_words(without.chance)}."
    weekly = outcome.over_capacity.get(ward)
    if by_week and figure.median is not None and weekly is not None:
        week = day_after_data(comparison, 7 * int(weekly.argmax()))
        words += f" The week most at risk starts on {week} ({chance_words(weekly.max())})."
    return words


def _free_again(free: Figure, first: Day, days: int) -> str:
    if free.median is None:
        return f"they are not expected to be free again within {days} days"
    low, middle, high = (
        day is not None and short_day_text(later(first, round(day)))
        for day in (free.low, free.median, free.high)
    )
    words = f"they may be free again around {middle}" + f" ({low} to {high})" * (low != high)
    if free.chance is not None and free.chance < 0.95:
        still = _a(f"{chance_words(1 - free.chance)} chance")
        words += f", with {still} that they are still full after {days} days"
    return words


def cut_sentence(search: CutSearch, answer: Answer) -> str:
    if answer.measure is None:
        return _no_measure(
            search, answer, "No cut from that day is enough, even of 100%", "a cut of 100%"
        )
    cut = f"{percent_words(answer.measure.by)}, {answer.measure.dates}"
    return f"The smallest cut that {_goal(search)} is {cut}.{_caveat(answer)}"


def start_sentence(search: CutSearch, answer: Answer, by: float) -> str:
    cut = f"cut of {percent_words(by)}"
    if answer.measure is None:
        return _no_measure(
            search, answer, f"A {cut} is not enough, whenever it starts", f"a {cut} now"
        )
    day = day_text(answer.measure.start)
    return f"The latest start at which a {cut} {_goal(search)} is {day}.{_caveat(answer)}"


def _goal(search: CutSearch) -> str:
    surely = f"with a chance of {percent_words(search.probability)}"
    return (
        f"keeps {WARDS[search.ward]} within {search.capacity:,.0f} for {search.days} days "
        f"{'on this one curve' if search.fit.is_point_estimate else surely}"
    )


def _no_measure(search: CutSearch, answer: Answer, failure: str, strongest: str) -> str:
    if answer.free_again:
        first = search.fit.series.day_after
        without, cut = (_free_again(free, first, search.days) for free in answer.free_again)
        return (
            f"The {WARDS[search.ward]} have run out already, so no cut can keep them within "
            f"{search.capacity:,.0f}. With no cut, {without}. With {strongest}, {cut}."
        )
    if not answer.needed:
        return f"No cut is needed: going on as now {_goal(search)}.{_caveat(answer)}"
    if answer.chance is None:
        return f"{failure}."
    return (
        f"{failure}: the best chance of staying within capacity is {chance_words(answer.chance)}."
    )


def _caveat(answer: Answer) -> str:
    return (
        " The ward is still filling on the last day, so look further ahead." * answer.still_filling
    )

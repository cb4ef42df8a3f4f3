"""An outbreak among whole people in one place, by Sellke's construction.

Each person falls ill once the infection that they have been exposed to passes a threshold of their
own. All that is random about a person is a function of the run's key, so two responses differ by
what they do and not by chance. Time is in days from the first day of the schedule.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.epidemic.agents.steps import uniform
from epiwhatif.epidemic.compiled import inlined, kernel

INCUBATION_LOG_SD = 0.25
_IMMUNE, _THRESHOLD, _RADIUS, _ANGLE, _SHEDDING = range(5)
_FOUND, _COMPLIES, _TURN, _TAKES, _TREATED = range(5, 10)
_MOST_ATTEMPTS = 50
# People whose exposure stands for everybody's in the likelihood.
_SAMPLED = 64
# The daily chance of a case from outside, or from one that nobody saw.
_UNEXPLAINED = 0.003

Records = Any
"""A NumPy array of records, or one of them. Kernels read these without counting references."""
_DAY = np.dtype(
    [
        ("contact", float),
        ("isolated", float),  # the share of cases who isolate
        ("isolation_wait", float),
        ("quarantine_days", float),
        ("quarantined", float),  # the share of the unvaccinated who stay away in a quarantine
        ("quarantined_vaccinated", float),
        ("dosed", float),  # the share of the unvaccinated whose new dose has had time to work
        ("dose_efficacy", float),
        ("treated", float),  # the share of the unvaccinated whom prophylaxis protects
        ("treated_vaccinated", float),
    ]
)
_CHANCES = ("threshold", "incubation", "shedding", "found", "complies", "treated")
_TIMES = ("onset", "dosed_from", "immune_from")
_PERSON = np.dtype([("number", int), ("vaccinated", int), *((n, float) for n in _CHANCES + _TIMES)])


class Enclosure(NamedTuple):
    size: int
    unvaccinated: int
    """People are numbered, with the unvaccinated first."""
    immune_unvaccinated: float
    immune_vaccinated: float
    incubation_days: float
    lead_days: float
    """How long before falling ill a case is infectious."""
    infectious_days: float
    spell_days: int
    """How long each of a run's values of R0 holds. The last holds to the end."""
    known: int
    """The number of known cases."""
    known_until: int
    """Nobody else had fallen ill by the start of this day."""


def no_response(days: int) -> Records:
    """A schedule: what is in force on each day."""
    schedule = np.zeros(days, _DAY)
    schedule["contact"] = 1
    return schedule


@kernel
def run_outbreaks(
    place: Enclosure, onsets: Floats, so_far: Records, schedule: Records, r0: Floats, keys: Ints
) -> tuple[Floats, Floats]:
    """New cases by run and day, and each run's days spent away in isolation or quarantine.

    `so_far` holds only what was really done, under which the known `onsets` came about.
    """
    cases, away = np.zeros((len(keys), len(schedule))), np.zeros(len(keys))
    for run, key in enumerate(keys):
        people = _people(place, onsets, key, key + run + 1)
        _give_doses(place, so_far, people, key)
        _spare_the_well(place, so_far, people, r0[run], key + run + 1)
        _give_doses(place, schedule, people, key)
        closed = _spread(place, schedule, people, r0[run], len(people))[1]
        away[run] = _days_away(place, schedule, people, closed, key)
        for person in people:
            if person.onset < math.inf:
                cases[run, min(int(person.onset), len(schedule) - 1)] += 1
    return cases, away


@kernel
def log_likelihoods(
    place: Enclosure, onsets: Floats, so_far: Records, r0: Floats, keys: Ints
) -> Floats:
    """Of the known cases after the first day's, and of nobody else's having fallen ill."""
    days, found = place.known_until, np.empty(len(keys))
    ill_by, new = np.zeros(days + 1), np.zeros(days)
    for lag in range(days):
        deviate = math.log((lag + 0.5) / place.incubation_days) / INCUBATION_LOG_SD
        ill_by[lag + 1] = math.erfc(-deviate / math.sqrt(2)) / 2
    for onset in onsets:
        new[int(onset)] += int(onset) > int(onsets[0])
    for run, key in enumerate(keys):
        people = _people(place, onsets, key, key)
        _give_doses(place, so_far, people, key)
        infected, well, spared = _infected(place, so_far, people, r0[run]), len(people), 1.0
        found[run] = math.lgamma(well - len(onsets) + new.sum() + 1)
        for day in range(days):
            spared -= infected[day] * ill_by[days - day]
            chance = _UNEXPLAINED / len(people)
            for earlier in range(day + 1 if new[day] else 0):
                chance += infected[earlier] * (ill_by[day - earlier + 1] - ill_by[day - earlier])
            found[run] += new[day] * math.log(chance)
        well -= len(onsets)
        found[run] += well * math.log(max(spared, 1e-12)) - math.lgamma(well + 1)
    return found


@kernel
def _infected(place: Enclosure, so_far: Records, people: Records, r0: Floats) -> Floats:
    """The chance that the known cases infect one person on each day."""
    pressure, closed = _spread(place, so_far, people, r0, 0)
    sample = min(len(people), _SAMPLED)
    infected, spared = np.zeros(place.known_until), np.full(sample, 1 / sample)
    for day in range(place.known_until):
        risk = -math.expm1(-pressure[day])
        for k in range(sample if risk > 0 else 0):
            if _exposed(people[k * len(people) // sample], so_far[day], closed[day], day):
                infected[day] += spared[k] * risk
                spared[k] *= 1 - risk
    return infected


@kernel
def _people(place: Enclosure, onsets: Floats, key: int, future: int) -> Records:
    """The known cases, then the others who are not immune. `future` keys what counts don't show."""
    people, count = np.empty(place.size, _PERSON), 0
    for number in range(place.size):
        vaccinated = number >= place.unvaccinated
        immune = place.immune_vaccinated if vaccinated else place.immune_unvaccinated
        if uniform(key, number, _IMMUNE) < immune and place.size - number > place.known - count:
            continue
        person = people[count]
        person.number, person.vaccinated = number, vaccinated
        person.onset = onsets[count] if count < place.known else math.inf
        person.shedding = -math.log(
            uniform(key if count < place.known else future, number, _SHEDDING)
        )
        person.found = uniform(key, number, _FOUND)
        person.complies = uniform(key, number, _COMPLIES)
        person.treated = uniform(key, number, _TREATED)
        _draw_course(place, person, future, number)
        count += 1
    return people[:count]


@inlined
def _draw_course(place: Enclosure, person: Records, key: int, number: int) -> None:
    person.threshold = -math.log(uniform(key, number, _THRESHOLD))
    radius = math.sqrt(-2 * math.log(uniform(key, number, _RADIUS)))
    normal = radius * math.cos(2 * math.pi * uniform(key, number, _ANGLE))
    person.incubation = place.incubation_days * math.exp(INCUBATION_LOG_SD * normal)


@kernel
def _give_doses(place: Enclosure, schedule: Records, people: Records, key: int) -> None:
    for person in people:
        person.dosed_from = day = _dosed_from(place, schedule, key, person.number)
        efficacy = schedule[int(day)].dose_efficacy if day < math.inf else 0.0
        person.immune_from = day if uniform(key, person.number, _TAKES) < efficacy else math.inf


@inlined
def _dosed_from(place: Enclosure, schedule: Records, key: int, number: int) -> float:
    turn, day = uniform(key, number, _TURN), 0
    if number >= place.unvaccinated or turn >= schedule[len(schedule) - 1].dosed:
        return math.inf
    while schedule[day].dosed <= turn:
        day += 1
    return float(day)


@inlined
def _stays_away(vaccinated: int, complies: float, dosed: float, today: Records, day: int) -> bool:
    """On a day of quarantine."""
    share = today.quarantined_vaccinated if vaccinated else today.quarantined
    return bool(complies < (today.quarantined_vaccinated if day >= dosed else share))


@inlined
def _present(person: Records, today: Records, closed: float, day: int) -> bool:
    return not (
        closed and _stays_away(person.vaccinated, person.complies, person.dosed_from, today, day)
    )


@inlined
def _exposed(person: Records, today: Records, closed: float, day: int) -> bool:
    treated = person.treated < (today.treated_vaccinated if person.vaccinated else today.treated)
    return day < person.immune_from and not treated and _present(person, today, closed, day)


@inlined
def _infectious_time(
    place: Enclosure, case: Records, today: Records, day: int
) -> tuple[float, float]:
    """The parts of a day that a case spends infectious among others, and in isolation."""
    start = case.onset - place.lead_days
    first, last = max(start, day), min(start + place.infectious_days, day + 1)
    leaves = min(last, case.onset + today.isolation_wait) if case.found < today.isolated else last
    return max(0.0, leaves - first), max(0.0, last - max(first, leaves))


@kernel
def _spread(
    place: Enclosure, schedule: Records, people: Records, r0: Floats, at_risk: int
) -> tuple[Floats, Floats]:
    """Each day's pressure of infection, and whether a quarantine holds.

    Fills in the onsets of the first `at_risk` people. With none, it stops where the counts do.
    """
    days, cases = len(schedule) if at_risk else place.known_until, place.known
    pressure, closed, exposure = np.zeros(days), np.zeros(days), np.zeros(at_risk)
    order = np.arange(len(people))  # The cases come first.
    last_seen, last_onset, carried = -math.inf, people[cases - 1].onset, 0.0
    for day in range(days):
        today = schedule[day]
        closed[day] = day <= last_seen + today.quarantine_days
        if day > last_onset + place.infectious_days + 1:
            continue
        shed, carried = carried, 0.0
        for at in range(cases):
            case = people[order[at]]
            if abs(day - case.onset) <= place.infectious_days + 1 and _present(
                case, today, closed[day], day
            ):
                shed += case.shedding * _infectious_time(place, case, today, day)[0]
                last_seen = day if int(case.onset) == day else last_seen
        rate = r0[min(day // place.spell_days, len(r0) - 1)] / place.infectious_days
        pressure[day] = rate * today.contact * shed / place.size
        for at in range(cases, at_risk if shed > 0 else 0):
            index = order[at]
            person = people[index]
            if not _exposed(person, today, closed[day], day):
                continue
            share = (person.threshold - exposure[index]) / pressure[day]
            exposure[index] += pressure[day]
            if share < 1:
                onset = day + share + max(person.incubation, place.lead_days)
                person.onset = onset = max(onset, place.known_until)
                last_onset = max(last_onset, onset)
                last_seen = day if int(onset) == day else last_seen
                # Today's pressure is settled, so what they shed today counts tomorrow.
                carried += person.shedding * _infectious_time(place, person, today, day)[0]
                order[at], order[cases], cases = order[cases], index, cases + 1
    return pressure, closed


@kernel
def _spare_the_well(
    place: Enclosure, so_far: Records, people: Records, r0: Floats, key: int
) -> None:
    """Draws again for anybody whom the known cases would have made ill by now."""
    pressure, closed = _spread(place, so_far, people, r0, 0)
    for index in range(place.known, len(people)):
        person = people[index]
        for attempt in range(1, _MOST_ATTEMPTS):
            left, onset = person.threshold, math.inf
            for day in range(place.known_until):
                if pressure[day] > 0 and _exposed(person, so_far[day], closed[day], day):
                    if left < pressure[day]:
                        onset = day + left / pressure[day] + person.incubation
                        break
                    left -= pressure[day]
            if onset >= place.known_until:
                break
            _draw_course(place, person, key, person.number + attempt * place.size)


@kernel
def _days_away(
    place: Enclosure, schedule: Records, people: Records, closed: Floats, key: int
) -> float:
    total, shut = 0.0, np.flatnonzero(closed)
    for number in range(place.size if len(shut) else 0):
        vaccinated, complies = int(number >= place.unvaccinated), uniform(key, number, _COMPLIES)
        dosed = _dosed_from(place, schedule, key, number)
        for at in shut:
            total += _stays_away(vaccinated, complies, dosed, schedule[at], int(at))
    for case in people:
        first = int(min(case.onset, len(closed)))
        for day in range(first, min(first + int(place.infectious_days) + 2, len(closed))):
            if _present(case, schedule[day], closed[day], day):
                total += _infectious_time(place, case, schedule[day], day)[1]
    return total

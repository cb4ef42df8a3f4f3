"""Files from outbreaks that are still under way: revisions, line lists and the last period."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.cases.choices import Question
from epiwhatif.cases.quality import unfinished
from tests.cases.files import DAYS, OTHER, SUNDAYS, WAVE, assert_reads, codes, daily, lines, read

ENDS = pd.date_range("2024-09-07", periods=len(WAVE), freq="7D")
ADDED = np.outer(WAVE, [6, 3, 1])
"""The reports of each week that came after 0, 1 and 2 weeks."""
AGE = np.subtract.outer(np.arange(len(WAVE)), np.arange(len(WAVE))).T
KNOWN = np.where(AGE >= 0, np.take_along_axis(ADDED.cumsum(axis=1), AGE.clip(0, 2), 1), np.nan)
"""(weeks, publications)"""


def long_form(column, whole, changes_only=False):
    weeks, issues = np.nonzero((AGE >= 0) & ((AGE <= 2) | (whole and not changes_only)))
    values = KNOWN[weeks, issues] if whole else ADDED[weeks, AGE[weeks, issues]]
    when = AGE[weeks, issues] if column == "delay" else ENDS[issues]
    return pd.DataFrame({"date": ENDS[weeks], column: when, "value": values})


def triangle(values, names):
    seen = AGE[:, -1:] >= np.arange(3)
    return pd.DataFrame(np.where(seen, values, np.nan), ENDS.rename("date"), names)


ARCHIVES = {
    "snapshots": long_form("as_of", True),
    "changes only": long_form("issue", True, True),
    "whole values by report date": long_form("report_date", True),
    "additions by report date": long_form("report_date", False),
    "additions by delay": long_form("delay", False),
    "a triangle": triangle(ADDED, ["value_0w", "value_1w", "value_>1w"]),
    "a triangle of whole values": triangle(ADDED.cumsum(axis=1), ["d0", "d1", "d2"]),
    "a column a publication": pd.DataFrame(KNOWN, ENDS.rename("date"), ENDS.date),
}


@pytest.mark.parametrize("style", ARCHIVES)
def test_every_layout_of_revisions_gives_the_same_history(style):
    series = read(ARCHIVES[style].sample(frac=1, random_state=1), date="date")
    assert_reads(series, KNOWN[:, -1], ENDS)
    np.testing.assert_array_equal(series.revisions.values, KNOWN)
    assert series.labels(series.revisions.published).tolist() == ENDS.tolist()
    assert_reads(series.as_of(ENDS[9].date()), KNOWN[:10, 9])


def test_revisions_are_added_across_places_and_outlast_a_chosen_end():
    one = long_form("as_of", True)
    both = pd.concat([one.assign(place="A"), one.assign(place="B", value=2 * one["value"])])
    np.testing.assert_array_equal(read(both).revisions.values, 3 * KNOWN)
    places = ew.read_groups(both, "place", end=ENDS[9].date())
    np.testing.assert_array_equal(places["B"].revisions.values, 2 * KNOWN[:10])


def test_an_archive_of_running_totals_has_revisions_of_new_cases():
    frame = long_form("as_of", True).sort_values(["as_of", "date"])
    frame["value"] = frame.groupby("as_of")["value"].cumsum()
    np.testing.assert_array_equal(read(frame, kind="cumulative").revisions.values, KNOWN)


def test_issues_named_by_week():
    frame = long_form("issue", True)
    weeks = {day: f"2024{36 + k}" if k < 17 else f"20250{k - 16}" for k, day in enumerate(ENDS)}
    frame = frame.replace(weeks).rename(columns={"date": "epiweek"})
    series = read(frame)
    assert_reads(series, KNOWN[:, -1], ENDS)
    np.testing.assert_array_equal(series.revisions.values, KNOWN)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("week_ending,cases,as_of", "{iso},{a},2025-01-14"),
        ("Data as of 14 January 2025\nweek_ending,cases", "{iso},{a}"),
    ],
)
def test_a_week_that_had_not_ended_at_publication_is_left_out(header, row):
    series = read(lines(header, row, ENDS))
    assert_reads(series, WAVE[:-1], ENDS[:-1])
    assert codes(series, "warning") == ["unfinished_period"]
    assert_reads(read(lines(header, row, ENDS), incomplete_days=0), WAVE)


@pytest.mark.parametrize(("today", "weeks"), [("2025-01-15", 19), ("2025-01-19", 20)])
def test_a_week_that_has_not_ended_today_is_left_out(monkeypatch, today, weeks):
    monkeypatch.setattr(unfinished, "today", lambda: dt.date.fromisoformat(today))
    assert_reads(read(lines("date,cases", "{iso},{a}", ENDS)), WAVE[:weeks])


@pytest.mark.parametrize(
    ("header", "late"), [("in_reporting_delay_period", True), ("dataComplete", False)]
)
def test_the_files_own_flag_marks_days_incomplete(header, late):
    rows = [f"{n},{(k > 16) == late}" for k, n in enumerate(WAVE)]
    series = read(daily(rows, f"date,value,{header}"))
    assert series.completeness.tolist() == [1] * 17 + [0] * 3


@pytest.mark.parametrize(("calendar", "first"), [("iso", 6), ("mmwr", 5)])
def test_days_by_week(calendar, first):
    text = lines("date,cases,percent", "{iso},{a},{b}")
    whole = slice(first, first + 14)
    series = read(text, count="cases", period="week", weeks=calendar)
    assert_reads(series, np.reshape(WAVE[whole], (2, 7)).sum(axis=1), DAYS[whole][6::7], "week")
    series = read(text, count="percent", period="week", weeks=calendar)
    np.testing.assert_allclose(series.counts, np.reshape(OTHER[whole], (2, 7)).mean(axis=1))


def test_uneven_samples_by_week():
    values = [4.5, None, None, 5.5, *[None] * 12, 8.5, None, 9.5, None, None, None, 2.5]
    series = read(daily(values, "date,viral load"), period="week", weeks="iso")
    assert_reads(series, [4.5, 5.5, np.nan, 20.5 / 3], period="week")


def test_a_blank_for_one_group_is_not_a_zero_in_the_sum():
    north, south = np.random.default_rng(1).poisson([[1000], [3000]], (2, 12))
    rows = [f"{'' if k in (4, 11) else north[k]},{south[k]}" for k in range(12)]
    series = read(daily(rows, "date,North,South"), count="(all)")
    np.testing.assert_allclose(series.counts / series.completeness, north + south, rtol=0.03)


def test_composed_and_decomposed_accents_are_one_place():
    text = lines("date,place,cases", "{iso},Córdoba,{a}\n{iso},Jujuy,{b}")
    places = ew.read_groups(text.replace("Có", "Co\u0301", 5).encode(), "place")
    assert list(places) == ["Córdoba", "Jujuy"]
    assert_reads(places["Córdoba"], WAVE)


WINTER = [*range(43, 53), *range(1, 11)]
WINTER_ENDS = pd.date_range("2024-10-27", periods=20, freq="7D")


@pytest.mark.parametrize(
    ("header", "row", "choices"),
    [
        ("Issued 14 March 2025\nWeek,Cases", "{w},{a}", {}),
        ("Season 2024-2025\nWeek,Cases", "{w},{a}", {}),
        ("Year,Week,Cases", "2024,{w},{a}", {}),
        ("Week,Ashby,Brill", "{w},{a},0", {"year": 2024, "count": "(all)"}),
    ],
)
def test_week_numbers_cross_new_year(header, row, choices):
    rows = [row.format(w=week, a=a) for week, a in zip(WINTER, WAVE, strict=True)]
    assert_reads(read("\n".join([header, *rows]), **choices), WAVE, WINTER_ENDS)


def test_places_listed_in_turn_share_their_years():
    weeks = [*range(27, 53), *range(1, 27)]
    rows = [f"{town},{week},{week % 7}" for town in ("Ashby", "Brill") for week in weeks]
    series = read("\n".join(["Town,Week,Cases", *rows]), year=2023)
    assert_reads(series, [2 * (week % 7) for week in weeks])


@pytest.mark.parametrize("place", ["Neuhof a.d. Brook", "Day County", "Date City", "Weeks Bay"])
def test_a_place_may_be_named_like_a_time(place):
    text = lines(f"Week,Alder,{place},Birch", "{k},{a},{b},0")
    assert_reads(read(text, count="(all)"), np.add(WAVE, OTHER))


def line_list(growth=0.04, days=50, seed=1):
    rng = np.random.default_rng(seed)
    onsets = np.repeat(np.arange(days), rng.poisson(10 * np.exp(growth * np.arange(days))))
    reports = onsets + rng.poisson(3, len(onsets))
    dates = pd.date_range("2024-02-01", periods=days + 30)
    frame = pd.DataFrame({"onset": dates[onsets], "report_date": dates[reports]})
    return frame[reports < days].rename_axis("case_id").reset_index()


def test_a_line_lists_report_dates_are_its_revisions():
    frame = line_list()
    then = frame[frame["report_date"] <= "2024-03-01"]
    expected = read(then, date="onset").counts
    earlier = read(frame, date="onset").as_of("2024-03-01").counts
    np.testing.assert_array_equal(np.trim_zeros(earlier, "b"), expected)


@pytest.mark.parametrize("column", ["onset", "report_date"])
def test_one_mistyped_month_does_not_move_the_end(column):
    frame = line_list()
    clean = read(frame, date="onset")
    frame.loc[len(frame) - 200, column] += pd.Timedelta(days=31)
    series = read(frame, date="onset")
    assert len(series) == len(clean) and np.abs(series.counts - clean.counts).sum() <= 1
    assert series.revisions.published[-1] == clean.revisions.published[-1]


def test_new_cases_without_an_onset_are_not_a_fall():
    frame = line_list()
    clean = read(frame, date="onset").counts
    waiting = (frame["report_date"] > "2024-03-15") & (frame.index % 4 > 0)
    series = read(frame.assign(onset=frame["onset"].mask(waiting)), date="onset")
    assert series.counts.sum() == clean.sum() and "dates_awaited" in codes(series, "warning")
    assert series.counts[42:].sum() == pytest.approx(clean[42:].sum(), rel=0.1)
    never_asked = frame.index % 4 == 0
    series = read(frame.assign(onset=frame["onset"].mask(never_asked)), date="onset")
    assert series.counts.sum() == (~never_asked).sum()


def test_a_case_id_counts_once_unless_it_is_another_person_or_episode():
    text = (
        "case_id,date,age\nA,2024-01-01,30\nA,2024-01-03,30\nB,2024-01-02,41\nB,2024-01-02,7\n"
        ",2024-01-03,5\n,2024-01-03,5\nA,2024-05-01,30"
    )
    series = read(text)
    assert series.counts[[0, 1, 2, -1]].tolist() == [1, 2, 2, 1]
    assert codes(series, "guess") == ["repeats"] and read(text, repeats="add").counts.sum() == 7


def test_redcaps_repeating_forms_are_one_case_with_the_records_fields():
    rows = [
        f"{k},,,,{'Elm' if k % 2 else 'Oak'}\n{k},swab,1,2024-05-0{k},\n{k},swab,2,2024-05-1{k},"
        for k in range(1, 7)
    ]
    header = "record_id,redcap_repeat_instrument,redcap_repeat_instance,test_date,district"
    assert_reads(read("\n".join([header, *rows]), where={"district": "Elm"}), [1, 0, 1, 0, 1])


def test_blanks_in_a_line_list_are_not_merged_cells():
    rows = [f"{k},{'FM'[k % 2] * (k < 8)},2024-03-{k + 1:02},Oak,home" for k in range(20)]
    assert (
        read("\n".join(["id,sex,date,ward,outcome", *rows]), where={"sex": "M"}).counts.sum() == 4
    )


def test_a_line_list_runs_to_the_given_end_and_each_place_to_the_files():
    text = "id,date,ward\n1,2024-01-01,A\n2,2024-01-01,B\n3,2024-01-03,B"
    assert_reads(read(text, end="2024-01-05"), [2, 0, 1, 0, 0])
    assert_reads(ew.read_groups(text.encode(), "ward")["A"], [1, 0, 0])


@pytest.mark.parametrize(
    ("header", "local", "imported"),
    [
        ("origin", "Local", "Imported"),
        ("imported", "no", "yes"),
        ("type", "Not imported", "Imported"),
    ],
)
def test_imported_cases_are_kept_apart_within_the_counts(header, local, imported):
    rows = [f"1,2024-01-01,{imported}", f"2,2024-01-01,{local}", f"3,2024-01-02,{local}"]
    series = read("\n".join([f"id,date,{header}", *rows]))
    assert (series.counts.tolist(), series.imported.tolist()) == ([2, 1], [1, 0])


def test_columns_of_local_and_imported_cases():
    series = read(lines("dates,local,imported", "{iso},{a},{b}"))
    assert_reads(series, np.add(WAVE, OTHER))
    assert series.imported.tolist() == OTHER


def test_cuts_of_an_outbreak_are_read_right_or_asked_while_it_rises():
    rng, peak = np.random.default_rng(5), 22
    for weeks in range(6, 40, 2):
        mean = 5 + 20_000 * np.exp(-(((np.arange(weeks) - peak) / 8) ** 2))
        new = rng.negative_binomial(60, 60 / (60 + mean))
        for written in (new, new.cumsum()):
            try:
                assert read(daily(written, "date,value", 7)).counts[-1] == new[-1]
            except Question:
                assert weeks < peak + 8


def test_a_running_total_known_only_by_its_shape_is_a_guess():
    [guess] = [note for note in read(daily(np.cumsum(WAVE))).notes if note.severity == "guess"]
    assert guess.facts == {"kind": "cumulative", "instead": "new"}


LINE_LIST, WEEKLY = "id,date\n1,2024-01-01\n2,2024-01-01", lines("date,n", "{iso},{a}", SUNDAYS)


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        (LINE_LIST, {"kind": "cumulative"}),
        (LINE_LIST, {"signal": "share"}),
        (LINE_LIST, {"trailing": "sum"}),
        (daily(WAVE), {"weeks": "mmwr"}),
        (daily(WAVE), {"year": 2019}),
        (daily(WAVE), {"date_order": "day-first"}),
        (daily(WAVE), {"sheet": "Data"}),
        (daily(np.cumsum(WAVE)), {"absent": "zero"}),
        (daily(WAVE, "date,percent"), {"absent": "zero"}),
        (daily(WAVE, "date,percent"), {"kind": "cumulative"}),
        (daily([40, 250, 90]), {"signal": "share"}),
        (WEEKLY, {"period": "day"}),
        (lines("week,n", "{year}-W{week:02},{a}", SUNDAYS), {"dated_by": "start"}),
    ],
)
def test_a_choice_that_cannot_apply_is_an_error(text, choice):
    read(text)
    with pytest.raises(ew.InputError, match=next(iter(choice))):
        read(text, **choice)


def test_the_calendar_says_which_end_of_its_week_a_sunday_is():
    assert_reads(read(WEEKLY, weeks="iso"), WAVE, SUNDAYS)
    assert_reads(read(WEEKLY, weeks="mmwr"), WAVE, SUNDAYS + pd.Timedelta(days=6))


def test_a_smooth_rise_that_has_dipped_three_times_is_new_cases():
    counts = [4, 6, 5, 9, 12, 11, 17, 21, 20, 29, 35, 41, 44, 58, 63, 70, 81, 88, 97, 101, 112]
    table = pd.DataFrame({"date": pd.date_range("2025-03-01", periods=21), "cases": counts})
    assert ew.read_cases(table).counts.tolist() == counts

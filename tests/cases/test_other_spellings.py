"""Each trap again, in other publishers' words and layouts. All the files are simulated."""

import numpy as np
import pandas as pd
import pytest

from epiwhatif import InputError
from epiwhatif.cases.choices import Question
from epiwhatif.estimators.lateness.completeness import with_completeness
from tests.cases.files import OTHER, WAVE, assert_reads, codes, lines, read

ENDS = pd.date_range("2024-09-07", periods=len(WAVE), freq="7D")
"""The last week is 12 to 18 January 2025."""
DAILY = pd.Series(np.random.default_rng(3).poisson(40 * np.exp(np.arange(70) / 40)))
SUMS = DAILY.rolling(7).sum().set_axis(pd.date_range("2024-03-01", periods=70))[6:]
PEOPLE = pd.DataFrame(
    {
        "id": [f"C{k:03}" for k in range(200)],
        "onset": pd.date_range("2024-03-01", periods=40).repeat(5),
        "age": np.arange(200) * 7 % 90,
        "sex": ["F", "M"] * 100,
    }
)


def test_tiny_shares_are_not_taken_for_averages_of_counts():
    series = read(pd.DataFrame({"date": ENDS, "value": np.divide(WAVE, 1e5)}))
    assert series.signal == "share" and series.counts[0] == 3e-5


@pytest.mark.parametrize("header", ["ww_level", "N1 normalized by PMMoV", "SARS-CoV-2 gc/L"])
def test_wastewater(header):
    assert read(lines(f"date,{header}", "{iso},{a}00", ENDS)).signal == "wastewater"


@pytest.mark.parametrize(
    ("units", "unit"), [(",%", "%"), ("yyyy-mm-dd,(per 100k)", "per 100,000"), ("-,n", "")]
)
def test_a_row_of_units_says_what_is_measured(units, unit):
    assert read(lines(f"date,flu\n{units}", "{iso},{a}", ENDS)).unit == unit


def test_whole_numbers_under_a_title_about_rates_are_asked():
    title = "Consultations per 100000 people\n"
    with pytest.raises(Question, match="title speaks of a rate"):
        read(lines(f"{title}date,Fife", "{iso},{a}", ENDS))
    assert read(lines(f"{title}date,cases", "{iso},{a}", ENDS)).signal == "cases"


@pytest.mark.parametrize("step", [1, 7])
@pytest.mark.parametrize(
    ("header", "days"),
    [
        *[(name, 1) for name in ("rolling_7d", "seven day count", "cases_last7", "7dsum")],
        *[(name, 7) for name in ("cases_7dma", "new_cases_smoothed", "avg7", "Seven-day average")],
    ],
)
def test_trailing_values_by_day_or_by_week(header, days, step):
    series = read((SUMS[::step] / days).round(2).rename(header).rename_axis("date"))
    assert_reads(series, SUMS[::7], period="week")


@pytest.mark.parametrize(
    ("header", "row", "footer"),
    [
        *[(f"week_ending,n,{name}", ",2025-01-14", "") for name in ("run_date", "report_date")],
        ('"Influenza report, January 14, 2025"\nweek_ending,n', "", ""),
        ("Data through 14 Jan 2025\nweek_ending,n", "", ""),
        ("week_ending,n", "", "\nData as of 14 January 2025"),
    ],
)
def test_the_files_own_date_inside_its_last_week(header, row, footer):
    series = read(lines(header, "{iso},{a}" + row, ENDS, footer))
    assert_reads(series, WAVE[:-1])
    assert codes(series, "warning") == ["unfinished_period"]


@pytest.mark.parametrize(
    ("header", "row"),
    [("week_ending,n,season_start", ",2024-09-01"), ("Week of 12 January 2025\nweek_ending,n", "")],
)
def test_other_dates_do_not_cut_the_last_week(header, row):
    assert_reads(read(lines(header, "{iso},{a}" + row, ENDS)), WAVE)


def test_places_named_after_days_are_added_up():
    text = lines("partido,fecha,casos", "9 de Julio,{iso},{a}\n25 de Mayo,{iso},{b}", ENDS)
    assert_reads(read(text), np.add(WAVE, OTHER))


@pytest.mark.parametrize("header", ["EPID", "Case #", "case_ref", "NHS No", "uuid", "Local ID"])
def test_repeated_ids_under_any_header(header):
    twice = pd.concat([PEOPLE, PEOPLE[::5]]).rename(columns={"id": header})
    assert read(twice).counts.sum() == 200


def test_a_repeat_may_differ_in_case_or_leave_a_fact_blank():
    again = PEOPLE[::5].assign(id=lambda rows: rows["id"].str.lower(), sex="")
    assert read(pd.concat([PEOPLE, again])).counts.sum() == 200


def test_members_of_one_household_are_not_repeats():
    households = PEOPLE[["onset"]].assign(household_id=[f"H{k * 4 // 5}" for k in range(200)])
    assert read(households, count="(rows)").counts.sum() == 200


def test_travel_associated_cases_are_imported():
    source = np.where(np.arange(200) % 10, "Locally acquired", "Travel-associated")
    assert read(PEOPLE.assign(source=source)).imported.sum() == 20


def test_reports_by_reference_date_need_no_question():
    text = lines("reference_date,report_date,count", "{iso},{iso},{a}\n{iso},2025-01-18,{b}", ENDS)
    assert_reads(read(text), np.add(WAVE, OTHER))


def test_a_triangle_may_have_its_columns_in_any_order_and_an_old_blank():
    values = np.outer(WAVE, [1.0, 3, 6])
    values[-2:, 0] = values[-1, 1] = values[0, 2] = np.nan
    series = read(pd.DataFrame(values, ENDS.rename("date"), ["d2", "d1", "d0"]))
    assert series.counts[[1, -1]].tolist() == [10 * WAVE[1], 6 * WAVE[-1]] and series.revisions


def test_an_archive_dated_by_spreadsheet_serials():
    text = lines("as_of,date,n", "45680,{iso},{b}\n45687,{iso},{ab}", ENDS)
    assert_reads(read(text), np.add(WAVE, OTHER))


@pytest.mark.parametrize("rest", [",admissions", ""])
def test_an_archive_that_has_lost_its_counts_is_no_line_list(rest):
    with pytest.raises(InputError, match="one case"):
        read(lines(f"as_of,date{rest}", "2025-01-23,{iso}\n2025-01-30,{iso}", ENDS))


def test_an_archive_shows_how_much_an_unfinished_week_holds():
    truth = np.multiply(WAVE[:10], 10)
    issues = [
        pd.DataFrame(
            {"date": ENDS[: k + 1], "admissions": [*truth[:k], truth[k] * 3 // 10]}
        ).assign(as_of=ENDS[k] - pd.Timedelta(days=4))
        for k in range(6, 10)
    ]
    (series,) = with_completeness([read(pd.concat(issues))])
    assert series.counts[-1] / series.completeness[-1] == pytest.approx(truth[-1], rel=0.1)
    # With one earlier example or none, the week is left out.
    assert_reads(read(pd.concat(issues[:2])), truth[:7])
    assert_reads(series.as_of(ENDS[7]), truth[:7])
    assert len(series.as_of(ENDS[8])) == 9


@pytest.mark.parametrize(
    ("first", "then", "cases"),
    [
        ("suspected", "discarded", 190),
        ("confirmed", "discarded", 190),
        ("discarded", "confirmed", 200),
        ("pending", "negative", 190),
        ("positive", "negative", 200),
        ("confirmed", "duplicate", 200),
    ],
)
def test_a_later_row_of_a_case_can_rule_it_out(first, then, cases):
    listed = PEOPLE.assign(status=np.where(np.arange(200) % 20, "confirmed", first))
    assert read(pd.concat([listed, listed[::20].assign(status=then)])).counts.sum() == cases


def test_a_discarded_illness_does_not_undo_one_of_months_before():
    again = PEOPLE[:5].assign(onset=pd.Timestamp("2024-07-01"), status="discarded")
    assert read(pd.concat([PEOPLE.assign(status="confirmed"), again])).counts.sum() == 200


def test_a_bare_travel_marks_imported_cases():
    abroad = np.arange(200) % 10 == 0
    assert read(PEOPLE.assign(travel=np.where(abroad, "Yes", "No"))).imported.sum() == 20
    assert read(PEOPLE.assign(source=np.where(abroad, "Travel", "Contact"))).imported.sum() == 20
    series = read(lines("date,local,travel", "{iso},{a},{b}"))
    assert_reads(series, np.add(WAVE, OTHER))
    assert series.imported.tolist() == OTHER


def test_cases_and_their_incidence_in_one_column_are_not_added():
    rows = "{iso};BR;casos;{ab}\n{iso};SP;casos;{a}\n{iso};RJ;casos;{b}\n{iso};BR;incidência;{c}"
    text = lines("data;UF;escala;casos estimados", rows, ENDS)
    with pytest.raises(Question) as asked:
        read(text)
    assert asked.value.options == ["casos", "incidência"]
    assert_reads(read(text, where={"escala": "casos"}), np.add(WAVE, OTHER))


def test_the_number_of_sewage_works_is_not_taken_for_cases():
    with pytest.raises(Question, match="viruslast"):
        read(lines("datum,n,viruslast", "{iso},{c},{rate}", ENDS))


def test_positives_are_offered_as_a_share_of_their_own_tests():
    viruses = ("adv", "flu", "flu_a", "rsv")
    header = ",".join(f"{v}_tests,{v}_positive_tests" for v in viruses)
    with pytest.raises(Question) as asked:
        read(lines(f"date,{header}", "{iso}" + ",{abc},{a}" * 4, ENDS))
    shares = [option for option in asked.value.options if " / " in option]
    assert shares == [f"{v}_positive_tests / {v}_tests" for v in viruses]


@pytest.mark.parametrize(
    ("header", "divisor", "choices", "unit", "doubts"),
    [
        ("Influenza visits", 100, {"signal": "share"}, "%", ["out_of"]),
        ("positivity", 100, {}, "", ["out_of"]),
        ("positivity", 100, {"out_of": 100}, "%", []),
        ("share of visits", 1e4, {}, "", ["out_of"]),
        ("proportion positive", 100, {}, "", ["out_of"]),
        ("percent positive", 1e4, {}, "%", ["out_of"]),
    ],
)
def test_shares_below_one_may_be_percentages(header, divisor, choices, unit, doubts):
    series = read(pd.DataFrame({"date": ENDS, header: np.divide(WAVE, divisor)}), **choices)
    assert (series.unit, codes(series, "guess")) == (unit, doubts)


@pytest.mark.parametrize("header", ["Adm_All", "Influenza visits overall"])
def test_admissions_below_one_are_not_taken_for_shares(header):
    with pytest.raises(Question, match="What do they measure"):
        read(pd.DataFrame({"date": ENDS, header: np.divide(WAVE, 1000)}))


def test_a_series_is_named_for_what_and_where_it_measures():
    rows = "{iso},EU/EEA,Influenza,positivity,{a}\n{iso},Malta,Influenza,positivity,{b}"
    text = lines("date,countryname,pathogen,indicator,value", rows, ENDS)
    series = read(text)
    assert (series.name, series.place) == ("Influenza positivity", "EU/EEA")
    wide = lines(
        "date,Flu cases overall,Flu cases Bronx,Flu cases Staten Island", "{iso},{ab},{a},{b}"
    )
    places = [read(wide, count=f"Flu cases {at}").place for at in ("overall", "Staten Island")]
    assert places == ["", "Staten Island"]

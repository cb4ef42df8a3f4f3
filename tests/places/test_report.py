import datetime as dt
import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api.places.batch import padded
from epiwhatif.api.places.joint import parts_of_total
from epiwhatif.api.weekly.summary import TOTAL
from epiwhatif.api.weekly.week import make_week
from epiwhatif.api.work.updates import continued
from epiwhatif.jobs import queue
from epiwhatif.jobs.kinds.report import request
from epiwhatif.jobs.running import execute
from epiwhatif.report.weekly import documents, tables, words
from epiwhatif.store.people.visitors import OWNER, guest
from epiwhatif.store.work.reports import save_report, weeks_at
from tests.app.tabs import Tab
from tests.host.test_exports import Page
from tests.places.hubs import tasks_json

FLU = {
    "01": [40, 36, 60, 90, 130, 200, 290, 400, 520, 640],
    "02": [20, 18, 33, 41, 70, 95, 150, 190, 260, 300],
}
COVID = {"01": [300, 310, 280, 260, 250, 220, 210, 190, 170, 160], "02": [90, 99, 80] + [75] * 7}
ADMISSIONS = {
    "reading": {"signal": "admissions", "kind": "new"},
    "populations": {"01": 5e6, "02": 7e5},
}


def file(places, weeks, name="counts.csv", column="value"):
    """The first `weeks` weeks, of which the eighth ends on 1 March 2025."""
    ends = pd.date_range("2025-01-11", periods=weeks, freq="7D").strftime("%Y-%m-%d")
    rows = [(at, *row) for at, n in places.items() for row in zip(ends, n, strict=False)]
    text = pd.DataFrame(rows, columns=["location", "date", column]).to_csv(index=False)
    made = io.BytesIO(text.encode())
    made.name = name
    return made


@pytest.fixture
def report():
    return (
        ew.Report(title="Winter <b>", beds=900)
        .add("Flu", file(FLU, 8, "a.csv"), "location", pathogen="influenza", **ADMISSIONS)
        .add("=Covid", file(COVID, 8, "b.csv"), "location", pathogen="covid-19", **ADMISSIONS)
    )


def codes(noticed):
    return [notice.code for notice in noticed.notices]


def test_the_counts_and_never_the_name_decide_what_a_file_continues(report):
    updated = report.with_files([file(COVID, 9, "a.csv"), file(FLU, 9, "b.csv", "patients")])
    assert codes(updated) == []
    assert updated["Flu"].places["01"].counts.tolist() == FLU["01"][:9]
    assert updated["=Covid"].places["02"].counts.tolist() == COVID["02"][:9]
    assert updated["Flu"].places["01"].revisions is not None
    assert updated["Flu"].analysis_of("01").settings.population == 5e6


def test_a_short_file_is_recognised_though_one_place_was_badly_wrong():
    first = {"01": [600, 720], "02": [400, 290], "03": [340, 240], "04": [90, 9000]}
    later = {"01": [603, 650, 608], "02": [401, 318, 252], "03": [341, 228, 249], "04": [90] * 3}
    report = ew.Report().add("Covid", file(first, 2), "location", **ADMISSIONS)
    assert codes(report.with_files([file(later, 3)])) == []


def test_files_that_are_strange_old_or_short_of_a_place_are_named(report):
    other = {at: np.multiply(n, 3) for at, n in FLU.items()}
    strange = report.with_files([file(other, 9, "rsv.csv"), io.BytesIO(b"no\ndata")])
    assert codes(strange) == ["file_unmatched", "file_unmatched", "nothing_new"]
    assert strange.notices[0].facts["file"] == "rsv.csv"
    assert strange.sections == report.sections
    by_hand = report.with_files(assigned={"Flu": file(other, 9), "=Covid": file(COVID, 6)})
    assert by_hand["Flu"].places["01"].counts[-1] == 3 * 520
    assert codes(by_hand) == ["file_refused"]
    short = report.with_files([file({"1": FLU["01"]}, 9)])
    assert list(short["Flu"].places) == ["01", "02"]
    assert "nothing new for 02" in short.notices[0]


def test_weeks_stay_at_their_links_while_the_standing_link_moves_on(report):
    first = ew.publish_report(report)
    surge = FLU | {"02": [*FLU["02"][:8], 2000]}
    partial = ew.publish_report(ew.load_report(report.id).with_files([file(surge, 9)]))
    assert codes(partial) == ["section_stale"]
    assert partial["=Covid"].curves["end"].max() == partial["Flu"].curves["end"].max()
    whole = ew.publish_report(ew.load_report(report.title).with_files([file(COVID, 9)]))
    assert (codes(whole), whole.link) == ([], partial.link)

    assert ew.load_week(f"http://x/?scenario={report.id}").day == dt.date(2025, 3, 8)
    pd.testing.assert_frame_equal(ew.load_week(first.link)["Flu"].table, first["Flu"].table)
    assert [len(weeks_at(link)) for link in (report.id, first.link)] == [2, 1]

    rows, before = (week["Flu"].table.set_index("location") for week in (whole, first))
    assert rows.loc[TOTAL, "last"] == 2520
    assert rows["said_median"].to_dict() == before["next_median"].to_dict()
    assert rows.loc[["01", "02"], "unusual"].tolist() == ["", "high"]
    assert (whole["Flu"].score.forecasts, whole["Flu"].score.inside_95) == (2, 0.5)
    assert any("Unusually high" in line for line in words.changes(whole["Flu"]))

    with pytest.raises(ew.InputError, match="changed or deleted"):
        ew.publish_report(report)
    with pytest.raises(ew.InputError, match="no such report"):
        ew.load_report(report.id, visitor=guest("someone else"))
    ew.delete_report(report.id)
    assert weeks_at(first.link) == []


def test_beds_obey_littles_law_and_count_each_virus_once():
    steady = {"01": [700, 690, 710, 700] * 3, "02": [350, 340, 360, 350] * 3}
    report = ew.Report(beds=10_000)
    for name, virus, stay in (("A", "influenza", 4), ("B", "rsv", 8), ("A again", "influenza", 4)):
        given = {"pathogen": virus, "stay_days": stay, **ADMISSIONS}
        report = report.add(name, file(steady, 12), "location", **given)
    beds = ew.publish_report(report).beds
    assert list(beds.stays) == ["A", "B"]
    assert beds.total["median"][0] == pytest.approx(150 * (4 + 8), rel=0.1)
    assert beds.by_place["now"].sum() == pytest.approx(beds.total["median"][0], rel=0.03)
    assert beds.chance_over < 0.02


def test_the_documents_keep_names_as_text_and_a_job_makes_the_same_week(report):
    job = queue.submit("report", owner="owner", title="", files={"request": request(report, OWNER)})
    execute(job)
    week = ew.load_week(report.id)
    again = ew.publish_report(replace(report, id="0" * 32))
    pd.testing.assert_frame_equal(week.beds.total, again.beds.total)
    html = documents.report_html(week).decode()
    assert "Winter &lt;b&gt;" in html and "900 beds available" in html
    book = openpyxl.load_workbook(io.BytesIO(documents.report_xlsx(week)))
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_a_scheduled_command_needs_only_the_files(command, tmp_path):
    def saved(places, weeks, name):
        (tmp_path / name).write_bytes(file(places, weeks).getvalue())
        return tmp_path / name

    options = ("--by", "location", "--signal", "admissions", "--pathogen", "influenza")
    status, _, err = command(
        "report", "add", "Ours", saved(FLU, 7, "flu.csv"), *options, "--kind", "new"
    )
    assert status == 0, err
    page = tmp_path / "week.html"
    status, link, _ = command("report", "update", "Ours", saved(FLU, 8, "x.csv"), "--out", page)
    assert status == 0 and "1 March 2025" in page.read_text()
    assert "The range held in" in command("report", "show", link.strip())[2]
    status, _, err = command("report", "update", "Ours", tmp_path / "absent.csv")
    assert status == 3 and "absent.csv" in err
    (tmp_path / "tasks.json").write_bytes(tasks_json())
    hub = ("--hub", tmp_path / "tasks.json", "--model-id", "us-ew")
    for given in (hub, ()):
        out = command("report", "hub", "Ours", "--out", tmp_path, *given)[1]
        assert out.strip() == str(tmp_path / "2025-03-08-us-ew.csv")


def test_each_virus_keeps_its_own_hub(report):
    flu = tasks_json()
    covid = flu.replace(b"flu", b"covid")
    for config, section in ((covid, "=Covid"), (flu, "Flu")):
        report, chosen = ew.with_hub(report, config)
        assert chosen == section
    assert "wk inc covid hosp" in set(ew.report_submission(report, "=Covid").table["target"])
    with pytest.raises(ew.InputError, match="several hubs"):
        ew.report_submission(report)


@pytest.mark.usefixtures("page_test")
def test_the_page_takes_a_new_week_with_its_files_and_one_click():
    def drop(tab, weeks):
        files = [
            (name, file(n, weeks, column="admissions").getvalue(), "text/csv")
            for name, n in (("flu.csv", FLU), ("covid.csv", COVID))
        ]
        return tab.run(tab.test.file_uploader[0].set_value(files))

    first = drop(Tab("places"), 8).press("Add to the report")
    assert "Flu and Covid patients in 2 places" in first.words
    later = drop(Tab("places"), 9).press("Update the report")
    assert "8 March 2025: 780, against 590" in later.words and "The range held" in later.words
    [entry] = ew.list_reports(visitor=guest("one"))
    assert ew.load_report(entry.id, visitor=guest("one"))["Flu"].analysis.settings.pathogen
    reader = Tab(entry.id, browser="another")
    assert "8 March 2025: 780" in reader.words and not reader.test.file_uploader
    assert "1 March 2025: 590" in Tab(weeks_at(entry.id)[-1].link, browser="another").words


@pytest.mark.parametrize(
    ("column", "scale", "step", "total"),
    [
        ("rate per 100k", 0.0137, "7D", False),
        ("share", 1.3e-4, "7D", False),
        ("cases", 1, "D", True),
        ("deaths", 1, "ME", True),
    ],
)
def test_any_signal_and_period_is_reported_in_its_own_unit(column, scale, step, total):
    def table(periods):
        ends = pd.date_range("2023-01-07", periods=periods, freq=step)
        wobble = 1 + 0.05 * np.sin(2.4 * np.arange(periods))
        return pd.concat(
            pd.DataFrame({"age": age, "date": ends, column: scale * (size * wobble).round()})
            for age, size in (("0-17", 200), ("18-64", 500), ("65+", 900))
        )

    report = make_week(ew.Report().add("By age", table(28), "age"))[0]
    week = make_week(report.with_files([table(35 if step == "D" else 29)]))[1]
    section, level = week["By age"], scale * (7 if step == "D" else 1)
    rows = section.table.set_index("location")
    assert (codes(week), TOTAL in rows.index, week.beds) == ([], total, None)
    assert rows.loc["65+", "next_median"] == pytest.approx(900 * level, rel=0.2)
    assert section.score.inside_95 == 1
    shown = tables.place_table(section).set_index("Place").filter(like="Expected,").iloc[:, 0]
    in_percent = 100 if column == "share" else 1
    assert shown["65+"] == pytest.approx(in_percent * rows.loc["65+", "next_median"], rel=0.01)
    assert not re.search(r"\bnan\b", Page(documents.report_html(week).decode()).text)
    assert documents.report_xlsx(week).startswith(b"PK")


def test_a_files_own_total_is_shown_and_not_counted_as_a_place():
    counts = FLU | {"03": COVID["01"]}
    counts["US"] = np.sum(list(counts.values()), axis=0)
    section = make_week(ew.Report().add("Flu", file(counts, 8), "location", **ADMISSIONS))[1]["Flu"]
    assert section.table["location"].tolist()[:2] == [TOTAL, "US"]
    assert section.table["last"][0] == section.table["last"][1]
    assert "of 3 places" in words.standing(section)[-1]


def test_thousands_of_places_can_be_stored(report):
    series = replace(report["Flu"].first, notes=["A long note on the reading. " * 100])
    large = replace(report["Flu"], places={str(code): series for code in range(4000)})
    save_report(report.with_section("Flu", large))
    assert len(ew.load_report(report.id)["Flu"].places) == 4000


@pytest.mark.usefixtures("page_test")
def test_a_new_section_is_split_by_place_and_named_without_the_readers_marks():
    table = pd.read_csv(file(FLU, 8, column="admissions"), dtype={"location": str})
    table = pd.concat(table.assign(source=name) for name in ("lab", "clinic", "ward"))
    tab = Tab("places").drop(table, "winter.csv").answer("Rows of source", "(all)")
    assert next(b for b in tab.test.selectbox if b.label.startswith("Places")).value == "location"
    tab.press("Add to the report")
    [section] = ew.load_report("Weekly report", visitor=guest("one")).sections
    assert section.name == "Winter"


@pytest.mark.usefixtures("page_test")
def test_the_open_analysis_joins_a_report_with_its_settings():
    table = pd.read_csv(file({"North": COVID["01"]}, 9, column="admissions"))
    tab = Tab().drop(table[:8], "north.csv").set("population", 90_000).go("places")
    assert not [b for b in tab.press("Add the open").test.button if "Add the open" in b.label]
    tab.run(tab.test.file_uploader[0].upload("new.csv", table.to_csv(index=False).encode()))
    assert "8 March 2025: 170" in tab.press("Update the report").words
    [section] = ew.load_report("Weekly report", visitor=guest("one")).sections
    assert section.analysis.settings.population == 90_000


def test_a_count_gets_no_more_complete_while_its_next_file_is_late():
    last_week = ew.read_cases(file({"01": [*FLU["01"][:7], 360]}, 8), kind="new")
    series = continued(last_week, ew.read_cases(file({"01": FLU["01"]}, 9), kind="new"))
    fresh, stale = (
        ew.nowcast(ew.fit(padded(series, 7 * late)), late + 1).draws[:, 0] for late in (0, 2)
    )
    assert np.quantile(stale, [0.5, 0.9]) == pytest.approx(np.quantile(fresh, [0.5, 0.9]), rel=0.04)


def test_a_share_out_of_one_is_tabled_in_percent():
    shares = {"01": np.divide(FLU["01"], 1e4)}
    week = make_week(ew.Report(title="x").add("ED", file(shares, 8, column="proportion"), None))[1]
    assert tables.place_table(week["ED"])["Week to 1 Mar"].tolist() == pytest.approx([4])
    assert "4.00%" in words.standing(week["ED"])[0]


def test_places_of_several_tiers_are_added_once():
    east, west = np.array(FLU["01"]), np.array(FLU["02"])
    places = {
        ("nation", "ca"): east + west,
        ("region", "east"): east,
        ("region", "west"): west,
        ("province", "qc"): east // 2,
    }
    ends = pd.date_range("2025-01-11", periods=len(east), freq="7D")
    table = pd.concat(
        pd.DataFrame({"geo_type": tier, "geo_value": name, "date": ends, "cases": counts})
        for (tier, name), counts in places.items()
    )
    assert parts_of_total(ew.read_groups(table, "geo_value", kind="new")) == ["east", "west"]


def test_columns_that_exceed_their_total_are_not_added(series_of):
    east, west = np.array(FLU["01"]), np.array(FLU["02"])
    places = {"Flu overall": east + west, "East": east, "West": west}
    assert parts_of_total({at: series_of(n) for at, n in places.items()}) == ["East", "West"]
    assert parts_of_total({at: series_of(n) for at, n in (places | {"H3": west}).items()}) == []


def test_the_files_own_share_for_everyone_stands_for_the_section():
    shares = {"Malta": FLU["02"], "EU/EEA": FLU["01"], "Latvia": COVID["02"]}
    source = file({at: np.divide(n, 10) for at, n in shares.items()}, 8, column="percent")
    section = make_week(ew.Report().add("Flu", source, "location"))[1]["Flu"]
    lines = words.standing(section)
    assert lines[0].startswith("The share in EU/EEA, in the week to 1 March 2025: 40.0%")
    assert "of 2 places" in lines[-1]

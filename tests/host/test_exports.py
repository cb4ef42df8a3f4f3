import csv
import io
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

from epiwhatif.api.questions.season import season
from epiwhatif.outlook.results.comparison import compare
from epiwhatif.report.documents.saved import as_scenario
from epiwhatif.report.forecast.season_words import season_sentences
from epiwhatif.store.exports import DOWNLOADS, EXPORTS, file_name

TITLE = '=1+1 <script>alert("x")</script> & co'
COLUMN, WHATIF = "{=SUM(1)}", "<img src=x> =A1"


@pytest.fixture(scope="module")
def awkward(scenario):
    """The scenario, under names that look like code."""
    old, plan = scenario.outlook.fit, scenario.whatifs.plan
    fit = replace(old, series=replace(old.series, name=COLUMN, notes=["<b>note</b>"]))
    whatifs = compare(fit, replace(plan, scenarios=[replace(plan.scenarios[0], name=WHATIF)]))
    return as_scenario(replace(scenario.outlook, fit=fit), TITLE, whatifs)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_brief_is_complete_and_needs_nothing_else(awkward):
    page = Page(EXPORTS["html"].make(awkward).decode())
    wanted = [awkward.headline.finding, awkward.headline.expectation, awkward.rt_sentence]
    wanted += season_sentences(season(awkward.outlook.fit))
    for text in [*wanted, TITLE, COLUMN, WHATIF, "<b>note</b>", "200,000", "Assumptions", "Method"]:
        assert text in page.text
    assert re.search(r"\(an SE?IR model\)", page.text)
    assert page.tags.count("figure") == 4 and "table" in page.tags
    assert not {"script", "img", "link", "b"} & set(page.tags)
    assert not {"src", "href", "xlink:href"} & page.attributes


def test_the_first_page_answers_a_director_and_asks_nothing(scenario):
    warning = "Counts are erratic. Give a longer file."
    fit = replace(scenario.outlook.fit, warnings=[warning])
    saved = replace(scenario, outlook=replace(scenario.outlook, fit=fit))
    first, later = map(Page, EXPORTS["html"].make(saved).decode().split("</section>")[:2])
    for words in ("What is happening", "What to expect", "The risk to beds", "Distancing"):
        assert words in first.text
    assert first.tags.count("figure") == 1
    assert "Counts are erratic." in first.text and warning in later.text
    assert not re.search(r"\b(Give|Rt|prior|estimator|median)\b", first.text)


def test_pictures(awkward):
    svg = ElementTree.fromstring(EXPORTS["svg"].make(awkward))
    assert {TITLE, WHATIF} <= set(svg.itertext())
    picture = Image.open(io.BytesIO(EXPORTS["png"].make(awkward)))
    assert picture.width > 1400 and np.asarray(picture.convert("L")).std() > 10


def test_quantiles_are_those_of_the_draws(awkward):
    expected = np.quantile(awkward.outlook.draws, [0.025, 0.5, 0.975], axis=0).T
    text, book = (io.BytesIO(EXPORTS[ending].make(awkward)) for ending in ("csv", "xlsx"))
    table = pd.read_csv(text, parse_dates=["end"])
    np.testing.assert_allclose(table[["0.025", "0.5", "0.975"]], expected)
    worded = pd.read_csv(io.BytesIO(DOWNLOADS["csv"].make(awkward)))
    np.testing.assert_allclose(
        worded["50% chance of at most"], expected[:, 1], rtol=0.005, atol=0.5
    )
    sheet = pd.read_excel(book, "Counts and forecast", header=3, engine="openpyxl").tail(len(table))
    in_words = sheet[["95% range from", "Central estimate", "95% range to"]]
    np.testing.assert_allclose(in_words, expected, rtol=0.005, atol=0.5)
    assert list(table["end"]) == list(sheet["Last day"]) == list(awkward.outlook.ends)


def test_the_workbook_is_in_words_and_prints_a_page_a_sheet(scenario):
    warned = replace(scenario.outlook, fit=replace(scenario.outlook.fit, warnings=["Take care."]))
    book = openpyxl.load_workbook(
        io.BytesIO(EXPORTS["xlsx"].make(replace(scenario, outlook=warned)))
    )
    words = [c.value for sheet in book for row in sheet for c in row if isinstance(c.value, str)]
    assert "Take care." in words and "Rt" in book
    assert not [text for text in words if "_" in text or text in ("low95", "median")]
    assert len(book.sheetnames) <= 8
    assert all(sheet.sheet_properties.pageSetUpPr.fitToPage for sheet in book)


def test_names_stay_text_in_a_workbook_and_a_file_name(awkward):
    book = openpyxl.load_workbook(io.BytesIO(EXPORTS["xlsx"].make(awkward)))
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    assert all(any(name in str(c.value) for c in cells) for name in (TITLE, COLUMN, WHATIF))
    assert file_name(replace(awkward, title='../a"\r\nb'), "csv") == "a-b.csv"


def test_the_command_saves_exports_imports_and_deletes(command, scenario, tmp_path):
    scenario.outlook.fit.series.table[["end", "count"]].to_csv(tmp_path / "flu.csv", index=False)
    first = command("scenario", "save", tmp_path / "flu.csv", "--title", TITLE)[1].strip()
    file = tmp_path / "flu.epiwhatif"
    assert command("scenario", "export", f"http://x/?scenario={first}", "--out", file)[0] == 0
    second = command("scenario", "import", file)[1].strip()
    forecast = command("forecast", tmp_path / "flu.csv")[1]
    assert [command("scenario", "show", one)[1] for one in (first, file, second)] == [forecast] * 3
    assert command("scenario", "delete", first)[0] == 0
    listed = list(csv.DictReader(io.StringIO(command("scenario", "list")[1])))
    assert [(row["id"], row["title"]) for row in listed] == [(second, f"'{TITLE}")]
    assert command("scenario", "show", first)[0] == 2
    assert command("scenario", "export", second, "--out", tmp_path / "flu.pdf")[0] == 2

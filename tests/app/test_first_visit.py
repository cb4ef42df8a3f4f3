"""A newcomer gets from counts to a brief in everyday words."""

import re

import pytest

import epiwhatif as ew
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.ui.shell.navigation import SECTIONS
from tests.app.tabs import Tab
from tests.host.test_exports import Page

JARGON = re.compile(r"(?i)\b(?:priors?|draws?|estimators?)\b")
WIDGETS = ("button", "selectbox", "number_input", "toggle", "checkbox", "slider", "expander")


def read(tab):
    labels = (each.label for kind in WIDGETS for each in getattr(tab.test, kind))
    return " ".join([tab.words, *labels])


@pytest.mark.parametrize("example", ["flu", "measles"])
def test_the_way_to_a_brief_has_no_jargon(page_test, example):
    tab = Tab()
    met = [read(tab), read(tab.press(EXAMPLES[example].title))]
    assert "peak" in met[-1]
    met += [read(tab.go("whatif")), read(tab.press("Keep it")), read(tab.go("share"))]
    fit = tab.work.analysis.fit()
    whatifs = ew.compare(fit, tab.work.analysis.plan)
    met.append(Page(ew.brief(ew.forecast(fit), whatifs=whatifs)).text)
    menu = [title for section in SECTIONS.values() for title, _ in section.values()]
    assert JARGON.findall(" ".join(met + menu)) == []
    assert len(menu) <= 11

"""What a link's reader and its author can still do as it expires."""

import pytest

import epiwhatif as ew
from epiwhatif.store.people.visitors import guest
from epiwhatif.store.work.scenarios import NO_SUCH_LINK, list_scenarios
from tests.app.tabs import Tab
from tests.host.scenarios import COUNTS, weekly_table
from tests.host.test_store import days_later


def test_an_expired_link_is_its_authors_alone(page_test, scenario, downloads, monkeypatch):
    link = ew.save_scenario(scenario, expires_in_days=1, visitor=guest("author"))
    reader = Tab(link, browser="reader")
    in_the_open_tab = list(downloads)
    assert len(in_the_open_tab) > 5 and in_the_open_tab[0]()
    days_later(monkeypatch, 2)
    for download in in_the_open_tab:
        with pytest.raises(ew.InputError, match="expired"):
            download()
    assert NO_SUCH_LINK in reader.run().words
    downloads.clear()
    assert "only because you saved it" in Tab(link, browser="author").words and downloads[0]()


def test_an_expiry_is_not_carried_to_the_next_save(page_test):
    tab = Tab().drop(weekly_table(COUNTS[:10])).go("share")
    tab.run(tab.test.selectbox[-1].set_value("In a day")).press("Save and get a link")
    assert "you keep the scenario" in tab.test.success[0].value
    tab.go("forecast").drop(weekly_table(COUNTS)).go("share").press("Save and get a link")
    assert [entry.expires is None for entry in list_scenarios(visitor=guest("one"))] == [
        True,
        False,
    ]

import os
import secrets
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_collection_modifyitems(items):
    from tests.browser import CHROMIUM
    from tests.nginx import NGINX

    absent = {
        "shared": not SHARED.is_dir() and "../shared is not here",
        "browser": not CHROMIUM and "Chromium is not installed",
        "nginx": not NGINX and "nginx is not installed",
        "postgres": not os.environ.get("EPIWHATIF_TEST_POSTGRES") and "no PostgreSQL is named",
    }
    for item in items:
        for marker, reason in absent.items():
            if reason and item.get_closest_marker(marker):
                item.add_marker(pytest.mark.skip(reason=reason))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own data."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("EPIWHATIF_HOME", str(folder))
    monkeypatch.delenv("EPIWHATIF_DATABASE_URL", raising=False)
    return folder


@pytest.fixture(autouse=True)
def keep_main_module(monkeypatch):
    """AppTest leaves its script as `__main__`, which a process spawned later would run again."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def shared():
    return SHARED


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    from tests.browser import running_app

    with running_app(
        tmp_path_factory.mktemp("app"), environment={"EPIWHATIF_DATABASE_URL": ""}
    ) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    from tests.browser import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    from tests.browser import new_page

    fresh = new_page(browser)
    yield fresh
    fresh.context.close()


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `epiwhatif ARGUMENTS` in this process: (exit status, standard output, standard error)."""
    from epiwhatif.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["epiwhatif", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def page_test(monkeypatch):
    """A page under Streamlit's AppTest, not yet run, on an Analysis made from the keywords."""
    from streamlit.testing.v1 import AppTest

    from epiwhatif.api.work.analysis import Analysis
    from epiwhatif.store.people.visitors import guest
    from epiwhatif.store.work.analyses import StoredAnalysis
    from epiwhatif.ui.work.workspace import Workspace
    from tests.browser import PATIENCE_SECONDS

    # AppTest has no browser, and would hand out a mock in place of its cookies.
    monkeypatch.setattr("streamlit.runtime.context.ContextProxy.cookies", {})

    def script(name):
        import runpy

        from epiwhatif.ui.shell import navigation

        navigation.navigation()
        runpy.run_path(str(navigation.page_path(name)))

    def make(name, choices=None, **fields):
        test = AppTest.from_function(script, args=(name,), default_timeout=PATIENCE_SECONDS)
        test.session_state["access.key"] = key = secrets.token_hex(24)
        test.session_state["workspace"] = work = Workspace(guest(key))
        work.open(StoredAnalysis(analysis=Analysis(**fields), view=choices or {}))
        return test

    return make


@pytest.fixture
def downloads(monkeypatch):
    """What each download button that a page draws would run when pressed."""
    offered = []
    monkeypatch.setattr(
        "streamlit.download_button", lambda _, make, *__, **___: offered.append(make)
    )
    return offered


@pytest.fixture(scope="session")
def series_of():
    """A CaseSeries of these counts, each of `days` days, the last ending on Saturday 2025-03-01."""
    import numpy as np
    import pandas as pd

    from epiwhatif.core.series import CaseSeries

    def make(counts, days=7, last="2025-03-01", **fields):
        lengths = np.broadcast_to(days, len(counts))
        ends = pd.Timestamp(last) - pd.to_timedelta(lengths.sum() - lengths.cumsum(), "D")
        table = pd.DataFrame({"end": ends, "days": lengths, "count": np.asarray(counts, float)})
        period = "irregular" if np.ndim(days) else {1: "day", 7: "week"}[days]
        return CaseSeries(table=table, period=period, **fields)

    return make

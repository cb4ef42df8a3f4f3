"""The visitor's work as a scenario, its link, and its downloads."""

from dataclasses import replace
from functools import partial
from urllib.parse import urljoin, urlsplit

import streamlit as st

from epiwhatif.api.work.analysis import keywords_of
from epiwhatif.core.words import (
    describe_series,
)
from epiwhatif.outlook.forecast import forecast
from epiwhatif.report.documents.hindsight import date_in_title
from epiwhatif.report.documents.saved import MAX_TITLE_LENGTH, SavedScenario, as_scenario
from epiwhatif.store.exports import DOWNLOADS, file_name
from epiwhatif.store.hosting import LOOPBACK_NAMES, Hosting
from epiwhatif.ui.shell.access import metered
from epiwhatif.ui.whatif.editing import shared_plan
from epiwhatif.ui.whatif.starting import current_comparison
from epiwhatif.ui.work.files import TITLE
from epiwhatif.ui.work.settings import bound
from epiwhatif.ui.work.workspace import Workspace

EXPIRIES = {"Never": None, "In a day": 1, "In a week": 7, "In 30 days": 30, "In a year": 365}
_DATE, _LONGEST_DATE = "{date}", len(", to 30 September 2025")


def current_scenario(work: Workspace, with_whatifs: bool) -> SavedScenario:
    """The very results that the other pages show, from the visitor's cache."""
    whatifs = current_comparison(work, shared_plan(work)) if with_whatifs else None
    outlook = forecast(whatifs.fit) if whatifs and work.series is None else work.outlook()
    scenario = as_scenario(outlook, whatifs=whatifs)
    if work.series is None:
        return scenario
    return replace(scenario, source=work.source, reading=keywords_of(work.analysis.reading))


def ask_title(work: Workspace) -> str:
    """A title that ends in the data's last date moves on with next week's file."""
    date = "" if work.series is None else date_in_title(work.series)
    usual = work.analysis.title[: MAX_TITLE_LENGTH - _LONGEST_DATE] + _DATE
    shown = work.recall(TITLE, usual).replace(_DATE, date)[:MAX_TITLE_LENGTH]

    def store(text: str) -> None:
        work.keep(TITLE, text.replace(date, _DATE) if date else text)

    return st.text_input("Title", max_chars=MAX_TITLE_LENGTH, **bound(TITLE, shown, store)) or ""


def disclosure(scenario: SavedScenario) -> list[str]:
    """What a link or a scenario file gives away."""
    lines, whatifs = ["The title, and the time of saving."], scenario.whatifs
    if scenario.headline:
        lines += [
            f"Every count, however small ({describe_series(scenario.outlook.fit.series)[:-1]}).",
            "The file's name, the columns and places that you chose, and the notes on reading it, "
            "which can quote its cells. The file itself is left out.",
            "Your settings and assumptions, and the forecast.",
        ]
    if whatifs:
        names = ", ".join(outcome.name for outcome in whatifs.outcomes)
        lines.append(f"The what-ifs with their assumptions: {names}.")
    if whatifs and whatifs.plan.hospital:
        lines.append("Your hospital figures, beds and occupancy included.")
    return lines


def audience() -> str:
    hosting = Hosting.from_environment()
    if hosting.public_links:
        return "Anyone who has the link and can reach this app"
    return "Anyone who has the link and can sign in" if hosting.oidc_issuer else "Only the owner"


def link_address(scenario_id: str) -> str:
    base = Hosting.from_environment().public_url + "/"
    if base == "/":
        base = urljoin(st.context.url or "", ".")
    return f"{base}?scenario={scenario_id}"


def is_local(address: str) -> bool:
    host = urlsplit(address).hostname or "localhost"
    return host in (*LOOPBACK_NAMES, "0.0.0.0") or host.endswith(".localhost") or host[:4] == "127."


def show_link_address(scenario_id: str) -> None:
    address = link_address(scenario_id)
    st.code(address, language=None, wrap_lines=True)
    if is_local(address):
        st.warning(
            "This link works only on this computer. Send a colleague the brief, or the scenario "
            "file, which they open under **Saved scenarios** in their own epiwhatif.",
            icon=":material/computer:",
        )


def downloads(scenario: SavedScenario) -> None:
    """Each file is only made when its button is pressed."""
    with st.container(horizontal=True):
        for ending, export in DOWNLOADS.items():
            st.download_button(
                export.label,
                metered(partial(export.make, scenario)),
                file_name=file_name(scenario, ending),
                mime=export.mime,
                key=f"export.{ending}",
                on_click="ignore",
                icon=":material/download:",
            )

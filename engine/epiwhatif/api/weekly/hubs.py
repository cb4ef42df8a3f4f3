"""A report's submissions: each section may answer one forecast hub."""

import datetime as dt
from dataclasses import replace
from typing import Any

from epiwhatif.api.fitting.batches import Progress
from epiwhatif.api.hub.config import Hub, read_hub
from epiwhatif.api.hub.submission import Submission, submit
from epiwhatif.api.hub.targets import answerable, questions
from epiwhatif.api.places.batch import Batch, run_places
from epiwhatif.api.weekly.report import Report
from epiwhatif.api.weekly.section import Section
from epiwhatif.cases.choices import listed
from epiwhatif.core.errors import InputError


def with_hub(report: Report, config: Any, section: str | None = None) -> tuple[Report, str]:
    """The report with a hub's tasks.json, and the name of the section that answers it.

    Parameters
    ----------
    config
        The path or content of tasks.json.
    section
        By default, the one that best suits what the hub asks for.
    """
    hub = read_hub(config)
    chosen = _best_suited(report, hub) if section is None else report[section]
    kept = replace(chosen, hub=hub.model_dump_json(exclude_unset=True))
    return report.with_section(chosen.name, kept), chosen.name


def _next_round(report: Report, hub: Hub) -> dt.date:
    return hub.first_round_from(report.day + dt.timedelta(1))


def _best_suited(report: Report, hub: Hub) -> Section:
    """The hub's own virus, and its admissions, before anything that merely could be meant."""
    asked = hub.round_of(_next_round(report, hub))
    suited = [
        s for s in report.sections if answerable(asked, s.first, s.analysis.settings.pathogen)
    ]
    if not suited:
        names = listed(list(dict.fromkeys(question.name for question in questions(asked))))
        raise InputError(
            f"The hub asks for {names}, and no section suits. Check each one's pathogen."
        )
    return max(
        suited,
        key=lambda s: (
            bool(s.analysis.settings.pathogen),
            s.first.signal == "admissions",
            len(s.places),
        ),
    )


def report_submission(
    report: Report, section: str | None = None, progress: Progress | None = None
) -> Submission:
    """A section's file for its hub's next round. With one hub, the section need not be named.

    Parameters
    ----------
    report
        One that `with_hub` has given a hub.

    Returns
    -------
    Submission
        Its `table`, checked against the hub's rules, and its `file_name`.
    """
    names = [each.name for each in report.sections if each.hub]
    if section is None and len(names) > 1:
        raise InputError(f"The report has several hubs. Name the section: {listed(names)}.")
    if not names or not (chosen := report[section or names[0]]).hub:
        raise InputError("There is no hub for that. Give the hub's tasks.json first.")
    hub = read_hub(chosen.hub.encode())
    return submit(
        hub,
        chosen.places,
        report.other_signals(chosen),
        Batch(
            settings=chosen.analysis.settings,
            reference_date=_next_round(report, hub),
            pooling=report.pooling,
        ),
        lambda places, others, batch: run_places(
            places, list(chosen.known), batch, also=others, progress=progress
        ),
        report.model_id,
    )

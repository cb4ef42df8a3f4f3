"""Upload a hospital's exports, check them, and start a run."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from epiwhatif.cases.cells.tables import Table
from epiwhatif.cases.choices import Question
from epiwhatif.core.errors import InputError
from epiwhatif.core.optional import require_torch
from epiwhatif.core.words import day_text
from epiwhatif.hospital.records.example import example_files
from epiwhatif.hospital.records.exports import Exports
from epiwhatif.hospital.records.files import tables_in
from epiwhatif.hospital.records.formats import FORMATS, OPTIONAL_FILES, Format, is_known_on_arrival
from epiwhatif.hospital.records.reading import read_hospital, unread_wordings
from epiwhatif.hospital.records.sheets import BadRows
from epiwhatif.hospital.records.wording import MEANINGS
from epiwhatif.hospital.settings import MAX_EPOCHS, MAX_VALIDATION_WEEKS, HospitalSettings
from epiwhatif.jobs.kinds.hospital import job_files
from epiwhatif.ui.data.reading import offer_to_remove, option_label
from epiwhatif.ui.hospital.downloads import EXAMPLE_TITLE
from epiwhatif.ui.hospital.preparation import Preparation, forget_preparation, preparation
from epiwhatif.ui.widgets import jobs
from epiwhatif.ui.widgets.charts import download_numbers
from epiwhatif.ui.widgets.text import escape, show_notes

RUNS_STARTED = "hospital.runs_started"  # Part of the widgets' keys, so a new run empties them.
_METHODS = {"informed": "Informed by results (recommended)", "paper": "As in the paper"}
_HINTS = {
    "patients": "A row for each admission, with any risk factors known on arrival.",
    "stays": "A row for each room occupied. Leave the end empty for current patients.",
    "tests": "Every swab and culture, negative as well as positive.",
    "visits": "Optional: which member of staff entered which room, and when.",
}
_MOST_WORDINGS = 24


def ask_for_run() -> None:
    require_torch("Hospital screening")
    run = preparation()
    example = st.container()
    if not run.uploads:
        with example.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown("New here? See how it works on a small **simulated** hospital.")
            if st.button("Run the simulated example", icon=":material/play_arrow:"):
                exports = read_hospital(example_files())
                _start(EXAMPLE_TITLE, exports, HospitalSettings(), exports.last_midnight)
    st.subheader("1. Upload your exports", anchor=False)
    st.caption("A file for each, or one workbook with a sheet for each, dropped in any box.")
    tables = _ask_for_files(run)
    if any(name not in (*tables, *OPTIONAL_FILES) for name in FORMATS):
        return
    st.subheader("2. Check them", anchor=False)
    exports = _check(run, tables)
    st.subheader("3. Start the run", anchor=False)
    first, last = exports.stays["start"].min().date(), exports.last_midnight.date()
    if not first <= run.answers.get("date", last) <= last:
        del run.answers["date"]
    date = st.date_input(
        "The list's date",
        min_value=first,
        max_value=last,
        format="YYYY-MM-DD",
        width=320,
        **run.answer("date", last),
    )
    if exports.is_current(pd.Timestamp(date)):
        st.caption(f"That is {date:%A}. The list will heed every move and result in your files.")
    else:
        st.warning("Your records go on after that day. Such a list is only for looking back.")
    settings = _ask_for_settings(run)
    if st.button("Start", type="primary", icon=":material/play_arrow:"):
        _start(f"Screening for {date:%A} {day_text(date)}", exports, settings, pd.Timestamp(date))


def _start(title: str, exports: Exports, settings: HospitalSettings, as_of: pd.Timestamp) -> None:
    jobs.open_job("hospital", jobs.start("hospital", title, job_files(exports, settings, as_of)))
    st.session_state[RUNS_STARTED] = st.session_state.get(RUNS_STARTED, 0) + 1
    forget_preparation()
    st.rerun()


def _ask_for_files(run: Preparation) -> dict[str, tuple[str, Table]]:
    """Each table so far, with a key that tells it from another file's."""
    places, hints = [*st.columns(2), *st.columns(2)], {}
    for place, (name, form) in zip(places, FORMATS.items(), strict=True):
        with place.container(border=True, gap="xsmall"):
            key = f"hospital.{name}.{st.session_state.get(RUNS_STARTED, 0)}"
            take = partial(run.take, name, key)
            shown = st.file_uploader(f"**{form.label}**", key=key, on_change=take)
            if shown is None and name in run.uploads:
                offer_to_remove(run.uploads[name].name, name, take)
            hints[name] = st.empty()
            hints[name].caption(_HINTS[name])
            st.download_button(
                "Template",
                form.template,
                f"{name}.csv",
                key=f"template.{name}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )
    tables: dict[str, tuple[str, Table]] = {}
    for name, upload in run.uploads.items():
        read = run.read(name, upload.file_id, partial(tables_in, upload, name))
        found = {each: (f"{upload.file_id}.{each}", table) for each, table in read.items()}
        tables = found | tables | {name: found[name]}
        hints[name].caption(f"{_HINTS[name]}  \n**Rows read: {len(read[name].cells):,}.**")
    for name in (tables.keys() - run.uploads.keys()) & hints.keys():
        hints[name].success(f"Using the sheet “{escape(tables[name][1].sheet)}”.")
    return tables


def _check(run: Preparation, given: dict[str, tuple[str, Table]]) -> Exports:
    files = {name: given[name][0] for name in FORMATS if name in given}
    tables = {name: table for name, (_, table) in given.items()}
    columns = {n: _ask_for_columns(run, FORMATS[n], tables[n], files[n]) for n in files}
    others = [c for c in tables["patients"].cells.columns if c not in columns["patients"].values()]
    usual = list(filter(is_known_on_arrival, others))
    factors = st.multiselect(
        "Risk factors. Keep only those known on arrival.",
        others,
        **run.answer(f"factors.{files['patients']}.{others}", usual),
    )
    if any(f.required and not columns[n][f.name] for n in columns for f in FORMATS[n].fields):
        st.stop()
    results = _ask_for_meanings(
        run, files["tests"], tables["tests"].cells[columns["tests"]["result"]]
    )
    options: dict[str, Any] = {"columns": columns, "results": results, "risk_factors": factors}

    def attempt() -> Exports | InputError:
        try:
            return read_hospital(tables, **options)
        except InputError as error:
            return error

    while not isinstance(
        read := run.read(f"try{[*options]}", repr([files, options]), attempt), Exports
    ):
        options |= _settle(run, read, options)
    counts = {"admissions": read.admissions, "stays": read.stays, "tests": read.tests}
    found = ", ".join(f"{len(table):,} {name}" for name, table in counts.items())
    st.success(f"Read {found} and {len(read.visits):,} visits.", icon=":material/check:")
    show_notes(read.notes)
    return read


def _ask_for_meanings(run: Preparation, key: str, results: pd.Series) -> dict[str, str]:
    unread = run.read("wordings", (key, results.name), lambda: unread_wordings(results))
    if not unread:
        return {}
    st.markdown("What do these results mean for MRSA?")
    with st.container(horizontal=True):
        answers = {
            words: st.selectbox(
                f"“{escape(words[:80])}”",
                list(MEANINGS),
                None,
                MEANINGS.__getitem__,
                width=260,
                **run.answer(f"meaning.{words}", None),
            )
            for words in unread[:_MOST_WORDINGS]
        }
    return {words: meaning for words, meaning in answers.items() if meaning}


def _settle(run: Preparation, error: InputError, options: dict[str, Any]) -> dict[str, Any]:
    """Ask what would let the reading go on. The page ends here until that is answered."""
    if isinstance(error, BadRows):
        st.error("These rows need correcting.", icon=":material/error:")
        st.dataframe(error.problems, hide_index=True, height="auto")
        download_numbers(error.problems, "bad-rows", "Download the list")
        if st.checkbox("Leave these rows out and go on", **run.answer("skip", False)):
            return {"skip_bad_rows": True}
    elif (
        isinstance(error, Question) and error.choice == "date_order" and "date_order" not in options
    ):
        question, label = "Which comes first in your dates?", partial(option_label, "date_order")
        if order := st.radio(
            question, error.options, None, label, **run.answer("date order", None)
        ):
            return {"date_order": order}
    else:
        raise error
    return st.stop()


def _ask_for_columns(
    run: Preparation, form: Format, table: Table, key: str
) -> dict[str, str | None]:
    headings = list(table.cells.columns)
    guess = form.guess(headings)
    unsure = any(field.required and not guess[field.name] for field in form.fields)
    label = f"{form.label}: {'say which column is which' if unsure else 'columns recognised'}"
    with st.expander(label, expanded=unsure):
        return {
            field.name: place.selectbox(
                field.label + " (optional)" * (not field.required),
                headings,
                index=None,
                **run.answer(f"column.{key}.{field.name}", guess[field.name]),
            )
            for field, place in zip(form.fields, st.columns(len(form.fields)), strict=True)
        }


def _ask_for_settings(run: Preparation) -> HospitalSettings:
    usual = {name: run.answer(name, value) for name, value in vars(HospitalSettings()).items()}
    with st.expander("Settings"):
        left, right = st.columns(2)
        return HospitalSettings(
            method=left.radio(
                "Training", list(_METHODS), format_func=_METHODS.__getitem__, **usual["method"]
            ),
            schedule=right.radio(
                "Train the model and its forecast adapter",
                ["alternating", "joint"],
                format_func={"alternating": "In turns", "joint": "Jointly"}.__getitem__,
                **usual["schedule"],
            ),
            validation_weeks=left.number_input(
                "Earlier weeks to validate on", 0, MAX_VALIDATION_WEEKS, **usual["validation_weeks"]
            ),
            epochs=right.number_input("Epochs", 1, MAX_EPOCHS, **usual["epochs"]),
        )

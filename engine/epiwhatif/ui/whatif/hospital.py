"""The form for the analyst's own hospital."""

from functools import partial
from typing import Any

import streamlit as st

from epiwhatif.api.whatif.admissions import as_admissions
from epiwhatif.cases.cells.vocabulary import ADMISSIONS
from epiwhatif.core.words import day_text
from epiwhatif.outlook.care import Hospital
from epiwhatif.priors.resolve import resolve_priors
from epiwhatif.priors.wording import prior_ends, term
from epiwhatif.report.whatif.assumptions import rate_in_people
from epiwhatif.ui.whatif.editing import setter
from epiwhatif.ui.whatif.fields import number_boxes
from epiwhatif.ui.widgets.text import show_error
from epiwhatif.ui.work.settings import bound
from epiwhatif.ui.work.workspace import Workspace

UNFINISHED = "unfinished_hospital"
_ONLY_FOR_CASES = ("admitted_share", "days_to_admission")
_OF_CASES = (
    " The share admitted is of counted cases, not of all infections. With no days to admission, "
    "those usual for the pathogen are used."
)
_ONLY_FOR_ICU = ("icu_now", "icu_capacity")
_BEDS = ("stay_days", "beds_now", "bed_capacity")
_OPTIONAL = (
    ("icu_share", "icu_stay_days"),
    ("icu_now", "icu_capacity"),
    ("death_share", "days_to_death"),
)


def ask_hospital(work: Workspace) -> None:
    """Rates differ too much between places for any default, so the boxes start empty."""
    values, store = _hospital_values(work), partial(_store_hospital, work)
    problems = _problems(work, values)

    def ask_row(names: tuple[str, ...]) -> None:
        columns = st.columns(len(names), vertical_alignment="bottom")
        for column, name in zip(columns, names, strict=True):
            with column:
                number_boxes(
                    Hospital, name, "whatif_hospital", values.get(name), store, optional=True
                )
                if name in problems:
                    show_error(problems[name])

    are_admissions = bool(values.get("counts_are_admissions"))
    if work.series is not None or are_admissions:  # An assumed outbreak has only cases.
        switch = partial(store, "counts_are_admissions")
        label = "My counts are hospital admissions"
        st.toggle(label, **bound("whatif_admissions", are_admissions, switch))
    with st.container():
        if "counts_are_admissions" in problems:
            show_error(problems["counts_are_admissions"])
        if not are_admissions:
            ask_row(_ONLY_FOR_CASES)
        elif assumed := _assumed_of_admissions(work):
            st.caption(assumed)
    ask_row(_BEDS)
    st.caption(
        "Count only the beds for this disease, those in intensive care among them."
        + _of_the_series(work)
        + _OF_CASES * (not are_admissions)
    )
    title = "Intensive care and deaths (optional)"
    if (box := st.expander(title, key="whatif_care", on_change="rerun", type="compact")).open:
        with box:
            for names in _OPTIONAL:
                ask_row(names)
    elif hidden := [problems[name] for names in _OPTIONAL for name in names if name in problems]:
        show_error(hidden[0])


def what_is_missing(work: Workspace) -> str:
    values = _hospital_values(work)
    needed = ["admitted_share"] * (not values.get("counts_are_admissions")) + ["stay_days"]
    labels = (f"“{Hospital.settings()[name].label}”" for name in needed if name not in values)
    return f"To see the beds, give {' and '.join(labels)}. The rest is optional."


def _problems(work: Workspace, values: dict[str, Any]) -> dict[str, str]:
    """By field, why what is typed there cannot be used."""
    hospital = work.analysis.plan.hospital
    found = hospital.conflicts(work.series, work.settings.population) if hospital else {}
    if "icu_share" not in values:
        words = f"This is used only with “{Hospital.settings()['icu_share'].label}”."
        found |= {name: words for name in _ONLY_FOR_ICU if name in values}
    return found


def _of_the_series(work: Workspace) -> str:
    if (series := work.series) is None:
        return ""
    return (
        f" “Now” is {day_text(series.last_end)}, where the counts end, so newer counts empty that "
        f"box. {rate_in_people(series, work.settings.population)}"
    ).rstrip()


def _assumed_of_admissions(work: Workspace) -> str:
    if work.series is None:
        return ""
    used = resolve_priors(as_admissions(work.series), work.settings)
    spans = {n: term(n).span(prior_ends(p.prior)) for n, p in used.items() if p.source == "signal"}
    sentences = {
        "delay_days": "Admission is taken to come {} after infection (see People).",
        "reporting": "{} of infections are taken to be admitted (see Assumptions).",
    }
    return " ".join(text.format(spans[name]) for name, text in sentences.items() if name in spans)


def _counts_admissions(work: Workspace) -> bool:
    if (series := work.analysis.series) is None:
        return False
    return series.signal == "admissions" or (series.signal == "rate" and ADMISSIONS(series.name))


def _hospital_values(work: Workspace) -> dict[str, Any]:
    hospital = work.analysis.plan.hospital
    typed = {**work.recall(UNFINISHED, {}), **(hospital.to_dict() if hospital else {})}
    is_open = _counts_admissions(work) and "admitted_share" not in typed
    return {"counts_are_admissions": True, **typed} if is_open else typed


def _store_hospital(work: Workspace, name: str, value: Any) -> None:
    """What is typed is kept even while too little is there to use."""
    typed = {
        key: item
        for key, item in (_hospital_values(work) | {name: value}).items()
        if item is not None
    }
    unused: tuple[str, ...] = _ONLY_FOR_CASES if typed.get("counts_are_admissions") else ()
    unused += () if "icu_share" in typed else _ONLY_FOR_ICU
    usable = {key: item for key, item in typed.items() if key not in unused}
    enough = "stay_days" in usable and (
        usable.get("counts_are_admissions") or "admitted_share" in usable
    )
    # What the plan holds is kept there alone, so that it goes when the plan drops it.
    work.keep(UNFINISHED, {key: typed[key] for key in typed if not enough or key in unused})
    setter(work, ())("hospital", usable if enough else None)

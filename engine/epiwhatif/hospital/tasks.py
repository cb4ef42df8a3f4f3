"""Answer a list of questions, each from what was known on its own date."""

from collections.abc import Callable

import pandas as pd

from epiwhatif.cases.cells.tables import Source
from epiwhatif.hospital.neurabm.model import NeurAbm
from epiwhatif.hospital.neurabm.training import Trainer
from epiwhatif.hospital.records.exports import Exports
from epiwhatif.hospital.records.formats import TASKS
from epiwhatif.hospital.records.ids import respelled, usual_spellings
from epiwhatif.hospital.records.sheets import ExportSheet, keywords, require_no_faults
from epiwhatif.hospital.records.snapshot import take_snapshot
from epiwhatif.hospital.results.risks import Risks
from epiwhatif.hospital.settings import HospitalSettings

_ANSWERS = {"importation": "importation", "current": "current", "forecast": "day_7"}


def predict_tasks(
    exports: Exports,
    tasks: Source,
    settings: HospitalSettings | None = None,
    *,
    date_order: str | None = None,
    tell: Callable[[str], None] = lambda _: None,
) -> pd.DataFrame:
    """Answer questions about single patients, each from what was known on its date.

    Parameters
    ----------
    exports
        From `read_hospital`.
    tasks
        A file or table with the columns as_of, patient_id and task.
    settings
        How to train.
    date_order
        Of the dates in `tasks`, where they can be read in two ways.
    tell
        Is called with a line of progress.

    Returns
    -------
    DataFrame
        The tasks, with a `probability` each.
    """
    sheet = ExportSheet(TASKS, tasks, {}, date_order)
    asked = _questions(sheet, exports)
    probability = pd.Series(float("nan"), asked.index)
    dates = asked["as_of"].drop_duplicates().sort_values()
    exports.checked_date(dates.max())
    for number, as_of in enumerate(dates, 1):
        tell(f"Fitting as of {as_of:%Y-%m-%d} ({number} of {len(dates)})")
        model = NeurAbm(take_snapshot(exports, as_of), settings or HospitalSettings())
        Trainer(model).train()
        risks = Risks(model)
        patients = risks.patients().drop_duplicates("patient_id", keep="last")
        for task, rows in asked[asked["as_of"] == as_of].groupby("task"):
            table = risks.arrivals(exports)[0] if task == "importation" else patients
            answers = table.set_index("patient_id")[_ANSWERS[str(task)]]
            probability[rows.index] = rows["patient_id"].map(answers)
    given = pd.DataFrame({field.name: sheet.text(field.name) for field in TASKS.fields})
    return given.assign(probability=probability).reset_index(drop=True)


def _questions(sheet: ExportSheet, exports: Exports) -> pd.DataFrame:
    """Checked in full before any fitting."""
    as_of, task = sheet.times("as_of"), keywords(sheet.text("task"))
    known = [exports.admissions["patient_id"], exports.stays["patient_id"]]
    usual = usual_spellings(each for ids in known for each in ids.cat.categories)
    patient = respelled(sheet.patients(), usual).astype("str")
    sheet.fault(~task.isin(_ANSWERS), f"is not one of {', '.join(_ANSWERS)}.", sheet.text("task"))
    sheet.fault(as_of > as_of.dt.normalize(), "as_of must be a date, with no time of day.")

    def time_of(table: pd.DataFrame, column: str, which: str) -> pd.Series:
        times = table[column].groupby(table["patient_id"].astype("str")).agg(which)
        return times.reindex(patient).set_axis(patient.index)

    coming = time_of(exports.admissions, "admitted", "max") > as_of
    seen = (time_of(exports.admissions, "admitted", "min") <= as_of) | (
        time_of(exports.stays, "start", "min") <= as_of
    )
    arriving, valid = task == "importation", task.isin(_ANSWERS) & as_of.notna()
    sheet.fault(valid & arriving & ~coming, "has no admission after as_of.", patient)
    sheet.fault(valid & ~arriving & ~seen, "has no admission by as_of.", patient)
    require_no_faults([sheet])
    return pd.DataFrame({"as_of": as_of, "patient_id": patient, "task": task})

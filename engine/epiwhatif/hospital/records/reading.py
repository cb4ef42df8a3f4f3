"""A hospital's exports to `Exports`, naming every bad row and noting every assumption."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from epiwhatif.cases.choices import Choices, listed
from epiwhatif.core.errors import InputError
from epiwhatif.core.words import day_text
from epiwhatif.hospital.records.exports import STRAY_DAYS, UNSETTLED, Exports
from epiwhatif.hospital.records.files import ALL_FORMATS, Files, find_tables
from epiwhatif.hospital.records.formats import OPTIONAL_FILES, Columns
from epiwhatif.hospital.records.ids import respelled, usual_spellings
from epiwhatif.hospital.records.risk_factors import read_risk_factors
from epiwhatif.hospital.records.sheets import ExportSheet, keyword, keywords, require_no_faults
from epiwhatif.hospital.records.wording import (
    MEANINGS,
    NEGATIVE,
    PENDING,
    POSITIVE,
    UNREAD,
    VOID,
    meaning,
)

USUAL_TURNAROUND = pd.Timedelta(days=2)
_LONGEST_PLAN = pd.Timedelta(days=180)
_NO_VISITS = pd.DataFrame(
    {name: pd.Series(dtype="str").astype("category") for name in ("staff_id", "patient_id", "room")}
).assign(time=pd.Series(dtype="datetime64[ms]"))


def read_hospital(
    files: Files,
    *,
    columns: Mapping[str, Columns] | None = None,
    results: Mapping[str, str] | None = None,
    risk_factors: Sequence[str] | None = None,
    date_order: str | None = None,
    skip_bad_rows: bool = False,
) -> Exports:
    """Read and check a hospital's exports.

    Parameters
    ----------
    files
        A folder, a workbook or a mapping that holds patients, stays and tests, and perhaps visits
        and arrivals.
    columns
        Headings that are not recognised, as ``{"stays": {"room": "Bay"}}``.
    results
        What the laboratory's own words mean: "positive", "negative", "pending" or "void".
    risk_factors
        By default every other column of the admissions, but for the likes of length of stay.
    date_order
        "day-first" or "month-first", for dates that could be either.
    skip_bad_rows
        Leave faulty rows out. A patient whose result may be positive still stays off the list.

    Returns
    -------
    Exports
        The records, with `notes` on all that was assumed or left out.
    """
    sheets = _open(files, columns or {}, Choices(date_order=date_order).date_order)
    admitting = [name for name in ("patients", "arrivals") if name in sheets]
    factors = read_risk_factors([sheets[name] for name in admitting], risk_factors)
    readers = {"stays": _stays, "tests": partial(_tests, said=results or {}), "visits": _visits}
    ids = _patient_ids(sheets)
    rows = {
        name: readers.get(name, _admissions)(sheet, ids[name])  # type: ignore[operator]
        for name, sheet in sheets.items()
    }
    if not skip_bad_rows:
        require_no_faults(list(sheets.values()))
    tables = {name: sheets[name].without_faults(table) for name, table in rows.items()}
    tables["tests"], unsettled = _split_tests(rows["tests"], tables["tests"])
    admissions = pd.concat({sheets[name].label: tables[name] for name in admitting})
    admissions = admissions.astype({"patient_id": "category"})
    for name in readers.keys() & sheets.keys():
        _match_patients(sheets[name], tables[name], admissions, name in OPTIONAL_FILES)
    if "visits" in sheets:
        _match_rooms(sheets["visits"], tables["visits"], tables["stays"])
    exports = Exports(
        admissions=admissions.reset_index(drop=True),
        risk_factors=factors.loc[admissions.index].reset_index(drop=True),
        stays=tables["stays"],
        visits=tables.get("visits", _NO_VISITS),
        tests=tables["tests"],
        unsettled=unsettled,
    )
    _note_strays(exports, sheets["stays"], sheets["tests"])
    return replace(exports, notes=tuple(note for sheet in sheets.values() for note in sheet.notes))


def unread_wordings(results: pd.Series) -> list[str]:
    """The words in a column of results that need explaining, the commonest first."""
    unread = results[_meanings(results, {}) == UNREAD]
    words = unread.groupby(keywords(unread)).agg(["first", "size"])
    return words.sort_values("size", ascending=False, kind="stable")["first"].tolist()


def _open(
    files: Files, columns: Mapping[str, Columns], date_order: str | None
) -> dict[str, ExportSheet]:
    for name, chosen in columns.items():
        if name not in ALL_FORMATS:
            raise InputError(f"“{name}” is not one of the files: {listed(list(ALL_FORMATS))}.")
        fields = [field.name for field in ALL_FORMATS[name].fields]
        if unknown := set(chosen) - set(fields):
            raise InputError(f"{name} has no field “{min(unknown)}”. It has: {listed(fields)}.")
    tables, columns = find_tables(files), {"arrivals": columns.get("patients", {}), **columns}
    return {
        name: ExportSheet(form, tables[name], columns.get(name, {}), date_order)
        for name, form in ALL_FORMATS.items()
        if name in tables
    }


def _patient_ids(sheets: dict[str, ExportSheet]) -> dict[str, pd.Series]:
    written = {name: sheet.patients(required=name != "visits") for name, sheet in sheets.items()}
    usual = usual_spellings(each for ids in written.values() for each in ids.cat.categories)
    spelled = {name: respelled(ids, usual) for name, ids in written.items()}
    for name, ids in written.items():
        changed = ids.notna() & ~ids.isin(spelled[name].cat.categories)
        sheets[name].note(changed, "ids matched that differ only in leading zeros or capitals")
    return spelled


def _admissions(sheet: ExportSheet, ids: pd.Series) -> pd.DataFrame:
    table = pd.DataFrame({"patient_id": ids, "admitted": sheet.times("admitted")})
    repeated = table.duplicated() & table.notna().all(axis="columns")
    sheet.note(repeated, "left out as repeats of an earlier row's patient and time")
    return table[~repeated].astype({"patient_id": "str"})


def _stays(sheet: ExportSheet, ids: pd.Series) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "patient_id": ids,
            "room": sheet.labels("room", required=False),
            "ward": sheet.labels("ward"),
            "start": sheet.times("start"),
            "end": sheet.times("end", required=False),
        }
    )
    table["end"] = _not_before(
        sheet, table["end"], table["start"], "The stay ends before it starts."
    )
    spellings = table["ward"].astype("str")
    usual = spellings.groupby(spellings.str.casefold()).transform("first")
    table["ward"] = usual.astype("str").astype("category")
    if not sheet.headings["room"]:
        sheet.notes.append("Stays: no column of rooms was found, so contacts are by ward alone.")
    return _without_repeats(sheet, table)


def _tests(sheet: ExportSheet, ids: pd.Series, said: Mapping[str, str]) -> pd.DataFrame:
    words = sheet.text("result")
    result = _meanings(words, said)
    advice = "is not positive or negative. Say what it means, or correct it."
    sheet.fault(result == UNREAD, advice, words)
    sheet.note(result == PENDING, "awaiting a result")
    sheet.note(result == VOID, "left out for having no result")
    for name in (POSITIVE, NEGATIVE):
        if own := [each for each in words[result == name].unique() if keyword(each) != name]:
            sheet.notes.append(f"{sheet.label}: read as {name}: {listed(own)}.")
    collected, reported = sheet.times("collected"), sheet.times("reported", required=False)
    reported = _not_before(sheet, reported, collected, "It is reported before it is collected.")
    undated = reported.isna() & result.isin([POSITIVE, NEGATIVE])
    sheet.note(undated, "with no time of report, taken as two days later or when the records end")
    table = pd.DataFrame(
        {
            "patient_id": ids,
            "collected": collected,
            "reported": reported.fillna(collected + USUAL_TURNAROUND),
            "result": result,
            "kind": keywords(sheet.text("kind")).replace("", "test").astype("category"),
        }
    )
    return _without_repeats(sheet, table)


def _meanings(results: pd.Series, said: Mapping[str, str]) -> pd.Series:
    if wrong := set(said.values()) - set(MEANINGS):
        raise InputError(f"A result means one of {listed(list(MEANINGS))}; got “{min(wrong)}”.")
    words = keywords(results)
    known = {each: meaning(each) for each in words.unique()}
    if "+" in known:
        known["-"] = NEGATIVE
    return words.map(known | {keyword(each): name for each, name in said.items()})


def _split_tests(every: pd.DataFrame, sound: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The results to learn from, and the other rows that bear on who is listed."""
    settled = sound[sound["result"].isin([POSITIVE, NEGATIVE])]
    rest = every.drop(settled.index).dropna(subset="patient_id")
    rest = rest.loc[rest["result"].isin([POSITIVE, PENDING, UNREAD]), list(UNSETTLED)]
    tests = settled.assign(result=settled["result"] == POSITIVE)
    return tests.rename(columns={"result": "positive"}), rest.astype(UNSETTLED)


def _note_strays(exports: Exports, stays: ExportSheet, tests: ExportSheet) -> None:
    end = exports.last_midnight
    late = (
        f"dated over {STRAY_DAYS} days after the other records end on "
        f"{day_text(end - pd.Timedelta(days=1))}, so taken as mistyped and not used"
    )
    stays.note(exports.stays["start"] > end, late)
    tests.note(exports.tests["collected"] > end, late)
    far = (exports.stays["start"] <= end) & (exports.stays["end"] > end + _LONGEST_PLAN)
    stays.note(far, "ending over six months ahead, so taken as still there; check the year")


def _visits(sheet: ExportSheet, ids: pd.Series) -> pd.DataFrame:
    if not (sheet.headings["patient_id"] or sheet.headings["room"]):
        raise InputError(f"{sheet.label}: the file needs a column of patients, or of rooms.")
    return pd.DataFrame(
        {
            "staff_id": sheet.labels("staff_id"),
            "patient_id": ids,
            "room": sheet.labels("room", required=False),
            "time": sheet.times("time"),
        }
    )


def _not_before(
    sheet: ExportSheet, later: pd.Series, earlier: pd.Series, problem: str
) -> pd.Series:
    """A date with no time of day is no fault on the same day as `earlier`."""
    sheet.fault((later < earlier) & (later != earlier.dt.normalize()), problem)
    return later.mask(later < earlier, earlier)


def _without_repeats(sheet: ExportSheet, table: pd.DataFrame) -> pd.DataFrame:
    repeated = table.duplicated()
    sheet.note(repeated, "left out as repeats of an earlier row")
    return table[~repeated]


def _match_patients(
    sheet: ExportSheet, table: pd.DataFrame, admissions: pd.DataFrame, optional: bool
) -> None:
    named = table["patient_id"].dropna()
    if table.empty and not optional:
        raise InputError(f"{sheet.label}: no row can be used.")
    strangers = ~named.isin(admissions["patient_id"].cat.categories)
    if strangers.mean() > 0.9:
        raise InputError(
            f"{sheet.label}: hardly any patient is among the admissions, such as "
            f"“{named[strangers].iloc[0][:40]}” in row {strangers.idxmax()}. "
            "Check that both files use the same kind of id."
        )
    sheet.note(strangers, "the patient is not among the admissions")


def _match_rooms(sheet: ExportSheet, visits: pd.DataFrame, stays: pd.DataFrame) -> None:
    """Spells each room as the stays do."""
    rooms = stays["room"].cat.categories
    spellings = {room.casefold(): room for room in rooms}
    spelled = {
        room: room if room in rooms else spellings.get(room.casefold(), room)
        for room in visits["room"].cat.categories
    }
    visits["room"] = visits["room"].map(spelled).astype("str").astype("category")
    nowhere = visits["patient_id"].isna() & ~visits["room"].isin(rooms)
    sheet.note(nowhere, "not used, as they name no patient and no room that is among the stays")

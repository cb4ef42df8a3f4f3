"""The other columns of the admissions, as numbers or labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from epiwhatif.cases.cells.labels import find_name
from epiwhatif.cases.cells.numbers import read_numbers
from epiwhatif.cases.cells.vocabulary import BLANK_MARKS
from epiwhatif.cases.choices import listed
from epiwhatif.core.errors import InputError
from epiwhatif.hospital.records.formats import is_known_on_arrival
from epiwhatif.hospital.records.sheets import ExportSheet, keywords, naming

MAX_RISK_FACTORS = 200
_YES_NO = {"yes": "1", "y": "1", "true": "1", "no": "0", "n": "0", "false": "0"}
_MOST_LABELS = 100


def read_risk_factors(sheets: list[ExportSheet], wanted: Sequence[str] | None) -> pd.DataFrame:
    """Indexed by file and row. Admissions and arrivals are read as one, to be typed alike."""
    first = sheets[0]
    names = [name for name in first.cells.columns if name not in first.headings.values()]
    if wanted is not None:
        names = [find_name(name, names, "risk factor") for name in wanted]
    elif later := [name for name in names if not is_known_on_arrival(name)]:
        names = [name for name in names if name not in later]
        first.notes.append(
            f"{first.label}: not used as risk factors, since they are not known on arrival: "
            f"{listed(later)}."
        )
    if len(names) > MAX_RISK_FACTORS:
        raise InputError(f"There are over {MAX_RISK_FACTORS} risk factors. Choose fewer.")
    cells = pd.concat({s.label: s.cells.reindex(columns=names, fill_value="") for s in sheets})
    typed = {name: _typed(cells[name], sheets) for name in names}
    if unusable := [name for name, values in typed.items() if values is None]:
        first.notes.append(
            f"{first.label}: not used as risk factors, since they hold names, dates or free text: "
            f"{listed(unusable)}."
        )
    return pd.DataFrame({k: v for k, v in typed.items() if v is not None}, index=cells.index)


def _typed(cells: pd.Series, sheets: list[ExportSheet]) -> pd.Series | None:
    """Numbers, or else a few labels, or else nothing."""
    text = keywords(cells).replace(_YES_NO)
    blank = text.isin(BLANK_MARKS - {"none"})
    numbers = pd.to_numeric(text.mask(blank), errors="coerce").astype(float)
    if not np.isfinite(numbers[~blank]).all() and text.str.match(r"[-+]?\d").any():
        with naming(sheets[0].label):
            numbers[:] = read_numbers(text.mask(blank, "").reset_index(drop=True)).values
    unread = ~blank & ~np.isfinite(numbers)
    if unread.sum() > 0.2 * (~blank).sum():
        few = text.nunique() <= np.clip(len(text) // 2, 10, _MOST_LABELS)
        return text.mask(blank) if few else None
    for sheet in sheets:
        faulty = pd.Series((unread & (text != "none")).loc[sheet.label])
        sheet.fault(faulty, f"in {cells.name} is not a number.", cells.loc[sheet.label])
    return numbers

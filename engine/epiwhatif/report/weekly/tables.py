"""A report's tables, with headings in words and rounded numbers."""

import numpy as np
import pandas as pd

from epiwhatif.api.weekly.beds import BedNeed
from epiwhatif.api.weekly.summary import SectionWeek
from epiwhatif.core.outlook import BANDS
from epiwhatif.core.quantity import Quantity
from epiwhatif.core.words import capitalised, short_day_text
from epiwhatif.report.documents.readable import HEADINGS, shortened, unit_words

NOTABLY_LATE = 0.05
PERCENTAGES = ("Chance that the peak has passed",)
_LEVELS = {"record": "Above every peak", "above": "Higher", "within": "Within", "below": "Lower"}


def counted(section: SectionWeek) -> str:
    unit = "%" if section.quantity.is_fraction else unit_words(section.quantity)
    return f"{capitalised(section.quantity.noun)}{f' ({unit})' * bool(unit)}, by {section.period}"


def _as_shown(table: pd.DataFrame, quantity: Quantity, columns: str) -> pd.DataFrame:
    """With shares in percent, in the columns that match."""
    return table.assign(**table.filter(regex=columns) * 100) if quantity.is_fraction else table


def _names(section: SectionWeek) -> pd.Series:
    names = section.table["name"].replace("", section.name)
    return names.mask(section.table["location"].isin(section.own_totals), names + ", by itself")


def place_table(section: SectionWeek) -> pd.DataFrame:
    """A row a place. A column that is empty throughout is left out."""
    period, quantity = section.period, section.quantity
    rows = _as_shown(section.table, quantity, "^(last|before|due|(said|next)_.*)$")
    first = short_day_text(section.curves.dropna(subset="median")["end"].min(), year=False)
    last = short_day_text(section.last_day, year=False)
    per_100k = 1e5 * rows["next_median"] / rows["population"] if quantity.is_count else None
    table = pd.DataFrame(
        {
            "Place": _names(section),
            f"{period.capitalize()} before": rows["before"],
            f"{period.capitalize()} to {last}": rows["last"],
            "With late reports": shortened(rows["last"] + rows["due"], quantity).where(
                rows["due"].abs() > NOTABLY_LATE * rows["last"]
            ),
            "Was forecast at": shortened(rows["said_median"], quantity),
            "Unusual": rows["unusual"].str.capitalize(),
            "Has been": rows["has_been"].str.capitalize(),
            "Outlook": rows["trend"].str.capitalize(),
            f"Expected, {period} to {first}": shortened(rows["next_median"], quantity),
            HEADINGS["low95"]: shortened(rows["next_low95"], quantity),
            HEADINGS["high95"]: shortened(rows["next_high95"], quantity),
            "Expected per 100,000": np.nan if per_100k is None else shortened(per_100k),
            "Against earlier seasons": rows["level"].map(_LEVELS),
            PERCENTAGES[0]: rows["peak_passed"].round(2).clip(0.01, 0.99),
        }
    )
    return table.loc[:, (table.notna() & (table != "")).any()]


def forecast_table(section: SectionWeek) -> pd.DataFrame:
    """A row a place, and three columns for each coming week."""
    columns = {"Place": _names(section)}
    curves = _as_shown(section.curves, section.quantity, "median|95")
    for end, rows in curves.dropna(subset="median").set_index("row").groupby("end"):
        when = f"{section.period.capitalize()} to {short_day_text(end, year=False)}"
        for name in ("median", "low95", "high95"):
            columns[f"{when}: {HEADINGS[name].lower()}"] = shortened(rows[name], section.quantity)
    return pd.DataFrame(columns)


def bed_table(need: BedNeed) -> pd.DataFrame:
    bands = {name: shortened(need.total[name], Quantity()) for name in BANDS}
    return need.total.assign(**bands).rename(columns=HEADINGS | {"end": "Day"})


def beds_by_place(need: BedNeed) -> pd.DataFrame:
    names = {"now": "Beds now", "median": "Beds in its busiest coming week"}
    names |= {name: HEADINGS[name] for name in ("low95", "high95")}
    rows = need.by_place.sort_values("median", ascending=False)
    beds = {words: shortened(rows[name], Quantity()) for name, words in names.items()}
    return pd.DataFrame({"Place": rows["name"], **beds})

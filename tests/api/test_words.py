import datetime as dt

import pandas as pd
import pytest

from epiwhatif.core.quantity import Quantity
from epiwhatif.core.words import amount_text, day_text, interval_text, reported_text

PERCENT, RATE = Quantity("share", "%"), Quantity("rate", "per 100,000")


@pytest.mark.parametrize(
    ("value", "quantity", "text"),
    [
        (1234.5, Quantity(), "1,200"),
        (0.3, Quantity(), "0"),
        (3.44, PERCENT, "3.4%"),
        (9.97, PERCENT, "10%"),
        (0.000421, Quantity("share"), "0.042%"),
        (0.0, RATE, "0 per 100,000"),
        (2.46e7, Quantity("wastewater", "copies/L"), "25,000,000 copies/L"),
    ],
)
def test_an_estimate_is_worded_in_its_own_unit(value, quantity, text):
    assert amount_text(value, quantity) == text


def test_a_narrow_range_gets_a_third_figure_and_a_reported_count_all_of_its_own():
    assert interval_text(3.44, 3.31, 3.58, PERCENT) == ("3.44%", "3.31 to 3.58%")
    assert reported_text(38551, Quantity()) == "38,551"


def test_every_kind_of_day_reads_alike():
    assert day_text(dt.date(2025, 3, 3)) == day_text(pd.Timestamp("2025-03-03")) == "3 March 2025"
    assert day_text(12) == "day 12"

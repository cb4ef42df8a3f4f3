"""Next week's data is told by its counts, and earlier uploads become an archive."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from epiwhatif import InputError
from epiwhatif.api.work.analysis import Analysis
from epiwhatif.api.work.updates import continued, match

TRUTH = np.array([110, 160, 230, 300, 420, 510, 640, 700, 690, 610.0])


@pytest.fixture
def upload(series_of):
    """Weeks `first` to `weeks` of the truth, with the last one still short."""

    def make(weeks, first=0, counts=TRUTH, **fields):
        values = np.round(counts[:weeks] * np.append(np.ones(weeks - 1), 0.6))[first:]
        last = np.datetime64("2025-01-04") + np.timedelta64(7 * weeks, "D")
        return series_of(values, last=last, **fields)

    return make


def test_the_counts_decide(upload):
    old = upload(7)
    for weeks, first in ((7, 0), (8, 0), (10, 0), (8, 2)):
        assert match(old, upload(weeks, first, name="Renamed")) == "continues"
    assert match(upload(3), upload(4)) == "continues"
    assert match(old, upload(8, counts=TRUTH * 1.15)) == "unsure"  # A neighbour, or a new rule.
    assert match(old, upload(8, first=7)) == "unsure"  # Only the new week.
    assert match(upload(7, place="North"), upload(8, place="South")) == "unsure"
    for other in (upload(8, counts=TRUTH * 3), upload(6), upload(10, 9), upload(8, signal="rate")):
        assert match(old, other) == "other"


def test_a_few_cases_alike_by_chance_do_not_decide(series_of):
    old = series_of([0, 1, 0, 0, 1], name="North")
    assert match(old, series_of([0, 1, 0, 0, 1, 4], last="2025-03-08", name="South")) == "unsure"
    assert match(old, series_of([0, 1, 0, 0, 1, 4], last="2025-03-08", name="North")) == "continues"


@pytest.mark.parametrize("window", [10, 4])
def test_a_file_each_week_builds_the_archive(upload, window):
    series = upload(4)
    for weeks in (5, 6, 6, 7, 9):  # One file is dropped twice, and one week is missed.
        series = continued(series, upload(weeks, first=max(0, weeks - window)))
    assert_array_equal(series.counts, upload(9).counts)
    assert len(series.revisions.published) == 5
    for weeks in (4, 5, 6, 7, 9):
        then = upload(weeks)
        assert_array_equal(series.as_of(then.table["end"].iloc[-1]).counts, then.counts)


def test_an_older_file_does_not_replace_a_newer(upload):
    with pytest.raises(InputError, match="ends before 22 February 2025"):
        continued(upload(7), upload(6))


def test_a_title_follows_a_files_number_but_not_another_name(upload):
    analysis = Analysis(source="flu_week_7.csv", series=upload(7))
    analysis = analysis.with_next_week(upload(8), "flu_week_8.csv")
    assert analysis.with_next_week(upload(9), "export (2).csv").title == "Flu week 8"

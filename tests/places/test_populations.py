"""Tables of populations under the headings that people give them."""

import pytest

import epiwhatif as ew
from epiwhatif.api.places.populations import match_places, read_populations
from epiwhatif.api.places.states import ABBREVIATIONS
from tests.cases.files import lines

TABLES = [
    "FIPS,State,Population 2023\n1,Alabama,500\n39,Ohio,900",
    "State,Abbreviation,FIPS,Pop. 2020,Pop. 2023,Area\nAlabama,AL,01,4,500,3\nOhio,OH,39,8,900,4",
    "abbreviation,location,location_name,population\nAL,01,Alabama,500\nOH,39,Ohio,900",
    "SUMLEV,REGION,STATE,NAME,POPESTIMATE2023\n040,3,01,Alabama,500\n040,3,39,Ohio,900",
    "Region;Code;Name;Residents\nEast;01;Alabama;500\nEast;39;Ohio;900",
]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("label", ["01", "1", "alabama", "AL"])
def test_a_place_is_found_by_code_name_or_abbreviation(table, label):
    place = match_places([label], read_populations(table.encode()))[label]
    assert (place.code, place.name, place.population) == ("01", "Alabama", 500)


def test_every_state_and_territory_has_its_own_abbreviation():
    assert len(set(ABBREVIATIONS.values())) == 57 and ABBREVIATIONS["west virginia"] == "WV"


AMBIGUOUS = b"Town,Adults,All ages\nAshby,70000,90000\nBrill,30000,40000"


def test_a_doubtful_column_is_refused_with_the_headings():
    with pytest.raises(ew.InputError, match="Adults, All ages"):
        read_populations(AMBIGUOUS)


def test_the_page_lets_the_column_be_picked(page_test):
    page = page_test("places").run()
    page.file_uploader[0].upload("c.csv", lines("date,Ashby,Brill", "{iso},{a},{b}").encode()).run()
    assert "Read as cases in 2 places" in page.caption[-1].value.replace("\u2060", "")
    page.file_uploader[-1].upload("p.csv", AMBIGUOUS).run()
    [picker] = [box for box in page.selectbox if box.label == "Population"]
    picker.select("All ages").run()
    assert not page.exception
    assert "With populations for 2 places." in [caption.value for caption in page.caption]

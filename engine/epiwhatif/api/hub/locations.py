"""From the file's places to the hub's codes."""

from collections.abc import Mapping

from epiwhatif.api.hub.config import Value
from epiwhatif.api.places.populations import Place, place_key
from epiwhatif.cases.cells.vocabulary import fold

NATION = "US"
_STATES = """01 AL Alabama,02 AK Alaska,04 AZ Arizona,05 AR Arkansas,06 CA California,08 CO Colorado
09 CT Connecticut,10 DE Delaware,11 DC District of Columbia,12 FL Florida,13 GA Georgia,15 HI Hawaii
16 ID Idaho,17 IL Illinois,18 IN Indiana,19 IA Iowa,20 KS Kansas,21 KY Kentucky,22 LA Louisiana
23 ME Maine,24 MD Maryland,25 MA Massachusetts,26 MI Michigan,27 MN Minnesota,28 MS Mississippi
29 MO Missouri,30 MT Montana,31 NE Nebraska,32 NV Nevada,33 NH New Hampshire,34 NJ New Jersey
35 NM New Mexico,36 NY New York,37 NC North Carolina,38 ND North Dakota,39 OH Ohio,40 OK Oklahoma
41 OR Oregon,42 PA Pennsylvania,44 RI Rhode Island,45 SC South Carolina,46 SD South Dakota
47 TN Tennessee,48 TX Texas,49 UT Utah,50 VT Vermont,51 VA Virginia,53 WA Washington
54 WV West Virginia,55 WI Wisconsin,56 WY Wyoming,72 PR Puerto Rico,US USA United States"""
_ROWS = [row.split(" ", 2) for row in _STATES.replace("\n", ",").split(",")]
_FIPS = {fold(name): row[0] for row in _ROWS for name in row[1:]}
US_CODES = frozenset(_FIPS.values())


def hub_codes(places: Mapping[str, Place], allowed: list[Value]) -> dict[str, Value]:
    """By label, for the places that the hub knows. The US hubs know a state by its FIPS code."""
    index = {place_key(str(code)): code for code in allowed}
    if NATION in allowed:
        index = {name: code for name, code in _FIPS.items() if code in allowed} | index
    found = {
        label: [
            index[key] for key in map(place_key, (place.code, label, place.name)) if key in index
        ]
        for label, place in places.items()
    }
    return {label: codes[0] for label, codes in found.items() if codes}

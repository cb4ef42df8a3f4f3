"""The postal abbreviations of US states and territories, which many exports use for places."""

import re

_STATES = """AL Alabama AK Alaska AZ Arizona AR Arkansas CA California CO Colorado CT Connecticut
DE Delaware DC District of Columbia FL Florida GA Georgia HI Hawaii ID Idaho IL Illinois IN Indiana
IA Iowa KS Kansas KY Kentucky LA Louisiana ME Maine MD Maryland MA Massachusetts MI Michigan
MN Minnesota MS Mississippi MO Missouri MT Montana NE Nebraska NV Nevada NH New Hampshire
NJ New Jersey NM New Mexico NY New York NC North Carolina ND North Dakota OH Ohio OK Oklahoma
OR Oregon PA Pennsylvania RI Rhode Island SC South Carolina SD South Dakota TN Tennessee TX Texas
UT Utah VT Vermont VA Virginia WA Washington WV West Virginia WI Wisconsin WY Wyoming
AS American Samoa GU Guam MP Northern Mariana Islands PR Puerto Rico VI Virgin Islands
US United States"""

ABBREVIATIONS = {
    name.strip().lower(): letters
    for letters, name in re.findall(r"([A-Z]{2}) (.+?)(?=\s[A-Z]{2} |$)", _STATES, re.MULTILINE)
}

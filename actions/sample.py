"""A few real facilities, so that the bot can answer before it is given CMS's files.

Source: the Provider Data Catalog of the Centers for Medicare & Medicaid Services (CMS), spring
2026. The data is in the public domain.
"""

from .facility import Facility, Kind

_IN_SAN_FRANCISCO = (
    (Kind.HOSPITAL, "UCSF Medical Center", "505 Parnassus Ave", "94143"),
    (Kind.HOSPITAL, "Zuckerberg San Francisco General Hospital", "1001 Potrero Avenue", "94110"),
    (Kind.HOSPITAL, "Kaiser Foundation Hospital - San Francisco", "2425 Geary Blvd", "94115"),
    (Kind.HOSPITAL, "Chinese Hospital", "845 Jackson St", "94133"),
    (Kind.NURSING_HOME, "Victorian Post Acute", "2121 Pine Street", "94115"),
    (Kind.NURSING_HOME, "St. Anne's Home", "300 Lake Street", "94118"),
    (Kind.HOME_HEALTH, "Sutter Care at Home", "2340 Clay Street, Suite 2A", "94115"),
)
_IN_CHICAGO = (
    (Kind.HOSPITAL, "Rush University Medical Center", "1653 West Congress Parkway", "60612"),
    (Kind.HOSPITAL, "Swedish Hospital", "5145 N California Ave", "60625"),
)

SAMPLE = tuple(
    Facility(kind, name, street, city, state, zip_code)
    for city, state, rows in (
        ("San Francisco", "CA", _IN_SAN_FRANCISCO),
        ("Chicago", "IL", _IN_CHICAGO),
    )
    for kind, name, street, zip_code in rows
)

"""A few real facilities, so that the bot can answer before it has CMS's files.

Source: the Provider Data Catalog of the Centers for Medicare & Medicaid Services (CMS), spring
2026. The data is in the public domain.
"""

from .facility import Facility, Kind

SAMPLE_ORIGIN = "a built-in sample, from spring 2026"

_SAN_FRANCISCO = ("San Francisco", "CA")
_CHICAGO = ("Chicago", "IL")


def _hospital(name: str, street: str, *place: str, stars: int, phone: str) -> Facility:
    city, state, zip_code = place
    return Facility(Kind.HOSPITAL, name, street, city, state, zip_code, stars, phone, True)


SAMPLE = (
    _hospital(
        "UCSF Medical Center",
        "505 Parnassus Ave",
        *_SAN_FRANCISCO,
        "94143",
        stars=4,
        phone="(415) 353-2733",
    ),
    _hospital(
        "Zuckerberg San Francisco General Hospital",
        "1001 Potrero Avenue",
        *_SAN_FRANCISCO,
        "94110",
        stars=2,
        phone="(415) 206-8000",
    ),
    _hospital(
        "Kaiser Foundation Hospital - San Francisco",
        "2425 Geary Blvd",
        *_SAN_FRANCISCO,
        "94115",
        stars=4,
        phone="(415) 833-2646",
    ),
    _hospital(
        "Rush University Medical Center",
        "1653 West Congress Parkway",
        *_CHICAGO,
        "60612",
        stars=5,
        phone="(312) 942-5000",
    ),
    _hospital(
        "Swedish Hospital",
        "5145 N California Ave",
        *_CHICAGO,
        "60625",
        stars=3,
        phone="(773) 878-8200",
    ),
    Facility(
        Kind.NURSING_HOME, "Victorian Post Acute", "2121 Pine Street", *_SAN_FRANCISCO, "94115", 5
    ),
    Facility(Kind.NURSING_HOME, "St. Anne's Home", "300 Lake Street", *_SAN_FRANCISCO, "94118", 4),
    Facility(
        Kind.HOME_HEALTH, "Sutter Care at Home", "2340 Clay Street", *_SAN_FRANCISCO, "94115", 3
    ),
)

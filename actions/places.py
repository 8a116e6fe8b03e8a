"""Places in the United States, as people type them."""

import math
import re
import unicodedata
from dataclasses import dataclass

from .facility import Facility

STATES = dict(
    entry.strip().split(" ", 1)
    for entry in """
    AL Alabama, AK Alaska, AS American Samoa, AZ Arizona, AR Arkansas, CA California, CO Colorado,
    CT Connecticut, DE Delaware, DC District of Columbia, FL Florida, GA Georgia, GU Guam,
    HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa, KS Kansas, KY Kentucky, LA Louisiana,
    ME Maine, MD Maryland, MA Massachusetts, MI Michigan, MN Minnesota, MS Mississippi, MO Missouri,
    MT Montana, NE Nebraska, NV Nevada, NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York,
    NC North Carolina, ND North Dakota, MP Northern Mariana Islands, OH Ohio, OK Oklahoma,
    OR Oregon, PA Pennsylvania, PR Puerto Rico, RI Rhode Island, SC South Carolina, SD South Dakota,
    TN Tennessee, TX Texas, UT Utah, VT Vermont, VI Virgin Islands, VA Virginia, WA Washington,
    WV West Virginia, WI Wisconsin, WY Wyoming
    """.split(",")  # noqa: SIM905
)

MILES_PER_DEGREE = 69.1

_LEFT_OUT = ("the", "of", "and", "at", "in", "inc", "llc")
_ABBREVIATIONS = {
    "st": "saint",
    "ste": "saint",
    "sainte": "saint",
    "ft": "fort",
    "mt": "mount",
    "n": "north",
    "s": "south",
    "e": "east",
    "w": "west",
    "hts": "heights",
    "spgs": "springs",
    "twp": "township",
    "centre": "center",
    "ctr": "center",
    "hosp": "hospital",
    "med": "medical",
    "univ": "university",
}


@dataclass(frozen=True, slots=True)
class Place:
    """A town, a county or a ZIP code, with its center if that is known."""

    key: str
    name: str
    state: str
    latitude: float | None
    longitude: float | None
    zip_code: str | None = None

    def miles_to(self, other: "Place | Facility") -> float | None:
        """Returns the straight distance, as if the earth were flat."""
        if not (self.latitude and self.longitude and other.latitude and other.longitude):
            return None
        width = math.cos(math.radians((self.latitude + other.latitude) / 2))
        north, east = self.latitude - other.latitude, (self.longitude - other.longitude) * width
        return MILES_PER_DEGREE * math.hypot(north, east)

    def __str__(self) -> str:
        return f"{self.name}, {self.state} {self.zip_code or ''}".strip()


def fold(text: str) -> str:
    """Returns the text in lower case, with no accents or apostrophes."""
    return re.sub("[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", text.lower()))


def name_words(name: str) -> list[str]:
    """Returns the words of a name, in lower case and with abbreviations written out."""
    return [_ABBREVIATIONS.get(word, word) for word in re.findall(r"[^\W_]+", fold(name))]


def facility_words(name: str) -> list[str]:
    """The same, without the words that people or CMS leave out."""
    return [word for word in name_words(name) if word not in _LEFT_OUT]


def town_key(name: str) -> str:
    """Returns one key for "St. Louis" and "SAINT LOUIS", or for "McAllen" and "MC ALLEN"."""
    return "".join(name_words(name))


_STATE_CODES = {
    re.sub(" ", "", spelling.lower()): code
    for code, name in STATES.items()
    for spelling in (code, name)
} | {"calif": "CA", "cali": "CA", "fla": "FL", "mass": "MA", "penn": "PA", "tenn": "TN"}


def state_code(text: str) -> str | None:
    return (
        text if text in STATES else _STATE_CODES.get(re.sub(r"^the | state$|[\W_]", "", fold(text)))
    )

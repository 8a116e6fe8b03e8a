"""Places in the United States, as people type them."""

import re
import unicodedata
from dataclasses import dataclass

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

_ABBREVIATIONS = {
    "st": "saint",
    "ste": "sainte",
    "ft": "fort",
    "mt": "mount",
    "n": "north",
    "s": "south",
    "e": "east",
    "w": "west",
}


@dataclass(frozen=True, slots=True)
class Place:
    """A ZIP code, or a city (as its `city_key`), a state's code, or both."""

    city: str | None = None
    state: str | None = None
    zip_code: str | None = None


def _words(text: str) -> list[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.findall(r"[^\W_]+", re.sub("['\u2019]", "", unaccented.lower()))


def city_key(name: str) -> str:
    """The same for "St. Louis" and "SAINT LOUIS", and for "McAllen" and "MC ALLEN"."""
    return "".join(_ABBREVIATIONS.get(word, word) for word in _words(name))


_STATE_CODES = {
    "".join(_words(spelling)): code for code, name in STATES.items() for spelling in (code, name)
}


def state_code(text: str) -> str | None:
    return text if text in STATES else _STATE_CODES.get("".join(_words(text)))


def readings(text: str) -> list[Place]:
    """What the text could mean, likeliest first: "Port Washington" is not a port in Washington."""
    if zip_code := re.search(r"(?<!\d)\d{5}(?!\d)", text):
        return [Place(zip_code=zip_code[0])]
    words = _words(text)
    found = [Place(city_key(text))]
    for split in range(1, len(words)):
        if state := state_code(" ".join(words[split:])):
            found.append(Place(city_key(" ".join(words[:split])), state))
    return found[::-1] if "," in text else found

"""Turns CMS's rows into text that is easy to read."""

import re
from datetime import date

from .facility import Facility, Kind

_SMALL_WORDS = re.compile("AND|AT|BY|FOR|IN|OF|ON|THE|TO|WITH")
_ORDINAL = re.compile(r"\d+(ST|ND|RD|TH)")
_SHORTENED_WORDS = re.compile("BLDG|BLVD|CNTR|CTR|DR|FL|FLR|FT|HLTH|JR|LN|LTD|MT|NR?SG|PL|RD|SR|ST")
_INITIALS = re.compile(
    "ARH|CAH|CHI|DBA|HCA|HHA|II|III|IU|IV|NE|NYC?|NYU|OSF|PO|SE|UAB|UC|UCLA|UCSF|UNC|UPMC|US|USA"
    "|USC|UT|UW|VA|VNA"
)


def title_case(text: str) -> str:
    """Applies title case, but leaves initials alone: "UCSF HEALTH ST. MARY'S" keeps its UCSF."""
    if not text.isupper():
        return text
    return re.sub(r"[^\W_]+(?:'S\b)?", lambda m: _recased(m[0], first=m.start() == 0), text)


def _recased(word: str, *, first: bool) -> str:
    if _ORDINAL.fullmatch(word) or (_SMALL_WORDS.fullmatch(word) and not first):
        return word.lower()
    unpronounceable = not re.search("[AEIOUY]", word) and not _SHORTENED_WORDS.fullmatch(word)
    if unpronounceable or _INITIALS.fullmatch(word) or re.search(r"\d", word):
        return word.replace("'S", "'s")
    if word.startswith("MC"):
        return "Mc" + word[2:].capitalize()
    return word.capitalize()


def address(facility: Facility) -> str:
    street, city = title_case(facility.street), title_case(facility.city)
    return f"{street}, {city}, {facility.state} {facility.zip_code}"


def distance(miles: float) -> str:
    return "under 2 miles" if miles < 1.5 else f"about {miles:.0f} miles"


def rating(facility: Facility) -> str:
    return f"{facility.stars:g} of 5 stars" if facility.stars else "not rated"


def entry(number: int, facility: Facility, miles: float | None) -> str:
    """Formats a facility as a numbered item of a list."""
    emergency = {True: "emergency services", False: "no emergency services", None: None}
    where = [address(facility), None if miles is None else distance(miles)]
    facts = [rating(facility), facility.phone, emergency[facility.has_emergency_services]]
    lines = (" · ".join(filter(None, parts)) for parts in (where, facts))
    return "\n   ".join([f"{number}. {title_case(facility.name)}", *lines])


def details(facility: Facility) -> str:
    emergency = {True: "yes", False: "no", None: None}
    facts = {
        "Type": facility.category or facility.kind.capitalize(),
        "Office" if facility.kind is Kind.HOME_HEALTH else "Address": address(facility),
        "Phone": facility.phone or "not in my data",
        "Medicare's rating": rating(facility),
        "Emergency services": emergency[facility.has_emergency_services],
    }
    return "\n".join([title_case(facility.name), *(f"{k}: {v}" for k, v in facts.items() if v)])


def long_date(day: date) -> str:
    return f"{day:%B} {day.day}, {day.year}"

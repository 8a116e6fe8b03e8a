"""Turns CMS's capitals into text that is easy to read."""

import re

from .facility import Facility

_SMALL_WORDS = re.compile("AND|AT|BY|FOR|IN|OF|ON|THE|TO|WITH")
_ORDINAL = re.compile(r"\d+(ST|ND|RD|TH)")
_SHORTENED_WORDS = re.compile("BLDG|BLVD|CNTR|CTR|DR|FL|FLR|FT|HLTH|JR|LN|LTD|MT|NR?SG|PL|RD|SR|ST")
_INITIALS = re.compile(
    "ARH|CAH|CHI|DBA|HCA|HHA|II|III|IU|IV|NE|NYC?|NYU|OSF|PO|SE|UAB|UC|UCLA|UCSF|UNC|UPMC|US|USA"
    "|USC|UT|UW|VA|VNA"
)


def readable(text: str) -> str:
    """Title case that leaves initials alone: "UCSF HEALTH ST. MARY'S" keeps its UCSF."""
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


def town_of(facility: Facility) -> str:
    return f"{readable(facility.city)}, {facility.state}"


def describe(facility: Facility, *, with_town: bool) -> str:
    town = f", {town_of(facility)} {facility.zip_code}" if with_town else ""
    return f"{readable(facility.name)}: {readable(facility.street)}{town}"

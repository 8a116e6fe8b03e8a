"""Turns CMS's rows into text that is easy to read."""

import re
from collections.abc import Sequence
from datetime import date

from .facility import Facility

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


def facts(facility: Facility, miles: float | None) -> dict[str, str | None]:
    """Returns what the data says, by the topics of `ask_details`."""
    emergency = {True: "emergency services", False: "no emergency services", None: None}
    street, city = title_case(facility.street), title_case(facility.city)
    distance = "under 2 miles" if (miles or 0) < 1.5 else f"about {miles:.0f} miles"
    return {
        "type": facility.category or facility.kind.capitalize(),
        "address": f"{street}, {city}, {facility.state} {facility.zip_code}",
        "distance": None if miles is None else distance,
        "phone": facility.phone,
        "rating": f"{facility.stars:g} of 5 stars" if facility.stars else "not rated",
        "emergency": emergency[facility.has_emergency_services],
        "ownership": facility.ownership,
        "beds": str(facility.beds or ""),
        "programs": facility.programs,
        "services": facility.services,
    }


def entries(page: Sequence[tuple[Facility, float | None, bool]], first: int = 1) -> str:
    """Formats search results as a numbered list."""
    lines = []
    for number, (facility, miles, _) in enumerate(page, first):
        lines.append(f"{number}. {title_case(facility.name)}")
        for topics in (("address", "distance"), ("rating", "phone", "emergency")):
            lines.append("   " + " · ".join(filter(None, map(facts(facility, miles).get, topics))))
    return "\n".join(lines)


def details(facility: Facility, miles: float | None) -> str:
    known = facts(facility, miles) | {"phone": facility.phone or "not in my data"}
    known["type"] = " · ".join(filter(None, [known["type"], known.pop("emergency")]))
    lines = (f"{topic.title()}: {fact}" for topic, fact in known.items() if fact)
    return "\n".join([title_case(facility.name), *lines])


def long_date(day: date) -> str:
    return f"{day:%B} {day.day}, {day.year}"

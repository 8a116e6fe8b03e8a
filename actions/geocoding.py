"""Finds the towns, counties and ZIP codes that a `location` entity names."""

import re
from difflib import get_close_matches
from itertools import product

from .directory import Directory
from .places import STATES, Place, state_code, town_key

MAX_SEARCHED_WORDS = 120  # of a message

_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)*")
_ZIP_CODE = re.compile(r"\b(\d{5})(?:-\d{4})?$")
_MAX_WORDS = 8  # in a town's name and its state's
_STATES_THAT_ARE_WORDS = ("hi", "in", "me", "oh", "ok", "or")
_NICKNAMES = {
    **dict.fromkeys(["nyc", "newyorkcity", "newyorkcityny", "manhattanny"], "New York NY"),
    **dict.fromkeys(["sf", "sanfran"], "San Francisco CA"),
    "la": "Los Angeles CA",
    "dc": "Washington DC",
    "queens": "Queens County NY",
    "philly": "Philadelphia PA",
    "vegas": "Las Vegas NV",
}


def find_places(text: str, directory: Directory) -> list[Place]:
    """Returns the places of exactly this name. Several share it if no state is given."""
    if zip_code := _ZIP_CODE.search(text):
        return directory.zip_code(zip_code[1])
    readings = _readings(_NICKNAMES.get(town_key(text), text))
    for suffix, (key, state) in product(["", "county"], readings):
        if found := [town for town in directory.towns(key + suffix) if state in (None, town.state)]:
            return found
    return []


def find_mistyped(text: str, directory: Directory) -> list[Place]:
    """Returns the places of the nearest name. "Springfield, Alaska" is no typo, but a mistake."""
    first, _, last = text.rpartition(" ")
    if first and (states := get_close_matches(last.title(), STATES.values(), cutoff=0.85)):
        text = f"{first} {states[0]}"
    for key, state in _readings(text):
        if len(key) >= (4 if state else 5) and not directory.towns(key):
            towns = directory.similar_towns(key, 1 if len(key) < 9 else 2, state)
            if likeliest := max(towns, key=directory.count, default=None):
                return [town for town in towns if town.key == likeliest.key]
    return find_places(text, directory)


def whole_name(tagged: str, message: str, directory: Directory) -> str | None:
    """Returns the longest known place in the message that overlaps the tagged words.

    No tagger has seen 30,000 towns, so it may miss a word of one, or take a word too many.
    """
    if _ZIP_CODE.search(tagged):
        return tagged
    start = message.find(tagged)
    end, words = start + len(tagged), [*_WORD.finditer(message)][:MAX_SEARCHED_WORDS]
    names = []
    for at, first in enumerate(words if tagged and start >= 0 else ()):
        for last in words[at : at + _MAX_WORDS] if first.start() < end else ():
            name, rest = message[first.start() : last.end()], message[last.end() :].strip()
            is_word = last[0] in _STATES_THAT_ARE_WORDS and last.end() != end and rest[:1].isalpha()
            is_part = first.start() > start or last.end() < end  # "Mirkwood Springs" is not Springs
            if (
                last.end() > start
                and not is_word
                and not last[0].isdecimal()
                and (not is_part or _readings(name)[1:])
            ):
                is_state = name.lower().endswith(" state") and state_code(name)
                names += [name] if is_state or find_places(name, directory) else []
    return max(names, key=len, default=None)


def _readings(text: str) -> list[tuple[str, str | None]]:
    """Returns each way to read the text as a town's key and a state, the likeliest first."""
    words = _WORD.findall(text)
    splits = [
        (town_key(" ".join(words[:at])), state)
        for at in range(max(len(words) - 4, 1), len(words))
        if (state := state_code(" ".join(words[at:]).removeprefix("in ")))
    ]
    whole = (town_key(text), None)  # "Port Washington" is a town, but "Newton IA" is not Newtonia
    return [*splits, whole] if splits and len(words[-1]) == 2 else [whole, *splits]

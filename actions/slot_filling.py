"""Fills the slots after each message: which kind of facility is wanted, and where."""

import re
from typing import Any

from assistant.sdk import Action, CollectingDispatcher, EventType, SlotSet, Tracker

from .data_source import current_data_source
from .facility import Facility, Kind
from .mentions import Mention, Span, find_place, has_only_stop_words
from .places import fold, state_code

_SEARCH_INTENTS = ("search_provider", "inform")
_CONFUSABLE_INTENTS = (*_SEARCH_INTENTS, "nlu_fallback", "out_of_scope")
_OTHER_TOPICS = ("out_of_scope", "medical_advice", "emergency", "help", "ask_about_data")
_SMALL_TALK = ("greet", "goodbye", "thanks", "affirm", "deny", "help", "how_are_you", "show_more")
_STATES_THAT_ARE_WORDS = ("hi", "id", "in", "me", "oh", "ok", "or")
# Words that ask about a facility, and so are no part of its name.
_FILLER = {"tell", "details", "info", "information", "phone", "number", "address", "first", "last"}
_KINDS = {
    Kind.HOME_HEALTH: r"(in )?home ?(health(care)?|care|nurs\w+)( care)?( (agenc|provid|serv)\w+)?"
    r"|visiting nurses?|agenc(y|ies)",
    Kind.NURSING_HOME: r"(skilled )?nurse?ing? ?(home|facilit|center|care)\w*|skilled nursing|snfs?"
    r"|(care|rest|convalescent) homes?|long term care( facilit\w+)?",
    Kind.HOSPITAL: r"(?<!animal )(?<!veterinary )(?<!vet )(?<!pet )hosp[aeit]{2,4}le?s?"
    r"|medical cent(er|re)s?|emergency (room|department)s?|er",
}
_KIND = re.compile("|".join(rf"\b(?P<{k.name}>{words})\b" for k, words in _KINDS.items()), re.I)
_NOT_WANTED = re.compile(
    r"(\b(not|instead of|rather than|(in|at|from|leaving|out of) the|near|(close|next) to)"
    r"|(\bnot|\bdont|n['\u2019]t) (want|need))( an?| the)? $",
    re.IGNORECASE,
)


def find_kind(text: str) -> Kind | None:
    """Returns the kind asked for: the latter in "she is in the hospital and needs home care"."""
    found = _kind_phrases(text)
    wanted = [phrase for phrase in found if not _NOT_WANTED.search(text[: phrase.start()][-30:])]
    return Kind[str((wanted or found)[-1].lastgroup)] if found else None


def find_listed_number(text: str, page: list[Facility | None]) -> int:
    """Returns the number of the one facility whose name best matches the text, or 0."""
    said = {word for word in _words(_KIND.sub("", text)) if not has_only_stop_words(word)}
    shared = [len(said & _words(f.name) - _words(f.city)) if f else 0 for f in page]
    best = max(shared, default=0)
    is_clear = best and shared.count(best) == 1 and best >= len(said) / 2
    return shared.index(best) + 1 if is_clear else 0


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}", fold(text))) - _FILLER


def _kind_phrases(text: str) -> list[re.Match[str]]:
    return list(_KIND.finditer(re.sub("[-_]", " ", text)))


class FillSlots(Action):
    """Corrects the slots that the entities have filled, using the index of all towns."""

    def name(self) -> str:
        return "action_read_request"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[EventType]:
        text = tracker.latest_message.get("text") or ""
        intent = tracker.latest_message["intent"].get("name")
        slots: dict[str, Any] = {"plain_request": None}
        if not text.startswith("/"):  # a button's payload needs no correcting
            slots |= _corrected_slots(text, intent, tracker)
        return [SlotSet(name, value) for name, value in slots.items()]


def _corrected_slots(text: str, intent: str | None, tracker: Tracker) -> dict[str, Any]:
    kind = find_kind(text)
    hints: list[Span] = [
        (entity["start"], entity["end"])
        for entity in tracker.latest_message["entities"]
        if entity["entity"] == "location"
    ]
    excluded = [phrase.span() for phrase in _kind_phrases(text)]
    directory = current_data_source().directory
    is_expected = bool(tracker.get_slot("facility_type") and not tracker.get_slot("location"))
    place = find_place(text, directory, hints, excluded, is_expected=is_expected)
    if kind is None and (chosen := _chosen_town(text, intent, tracker)):
        return {"location": chosen, "plain_request": "search"}
    if intent == "ask_details" and not is_expected:  # a facility's name may hold a kind and a town
        return {}
    is_elsewhere = place and (_has_state(place) or re.search(r"\b(in|near|around)\b", text, re.I))
    page = [*map(directory.facility, tracker.get_slot("listed") or ())]
    if intent in _CONFUSABLE_INTENTS and not is_elsewhere and find_listed_number(text, page):
        unchanged = {slot: tracker.get_slot(slot) for slot in ("facility_type", "location")}
        return unchanged | {"plain_request": "details"}
    if place and place.places and (kind or _is_an_answer(place, intent, is_expected)):
        wanted = kind or tracker.get_slot("facility_type")
        request = "search" if wanted else None
        return {"facility_type": wanted, "location": place.text, "plain_request": request}
    if intent not in _SEARCH_INTENTS:
        return {}
    slots: dict[str, Any] = {"facility_type": kind} if kind else {}
    if place:
        slots["location"] = place.text
    elif hints:
        written = text[hints[-1][0] : hints[-1][1]]
        is_no_place = has_only_stop_words(written) or find_kind(written)
        slots["location"] = tracker.get_slot("location") if is_no_place else written
    return slots


def _is_an_answer(place: Mention, intent: str | None, is_expected: bool) -> bool:
    """Returns whether a bare name means the town, as "Hope" or "Liberal" does after "Where?"."""
    if has_only_stop_words(place.text) or (intent in _OTHER_TOPICS and not place.is_whole):
        return False
    if _has_state(place):
        return place.is_whole or is_expected
    is_a_name = place.is_whole or not place.text.islower()  # unlike that in "what a lovely day"
    return is_expected and is_a_name and not place.is_mistyped


def _has_state(place: Mention) -> bool:
    return any(map(state_code, re.findall(r"\w+", place.text)[1:]))


def _chosen_town(text: str, intent: str | None, tracker: Tracker) -> str | None:
    """Returns the town that a state picks out, as after "Which Springfield?"."""
    towns = {town[-2:]: town for town in tracker.get_slot("towns") or ()}
    words = re.findall(r"\w+", text)[:12]
    for first in range(len(words)):
        for stop in range(len(words), first, -1):
            written, rest = " ".join(words[first:stop]), " ".join(words[:first] + words[stop:])
            is_a_word = written.lower() in _STATES_THAT_ARE_WORDS and (
                rest or intent in _SMALL_TALK
            )
            if (
                (state := state_code(written)) in towns
                and has_only_stop_words(rest)
                and not is_a_word
            ):
                return str(towns[state])
    return None

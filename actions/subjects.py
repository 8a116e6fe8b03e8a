"""Finds the facilities that a question is about."""

from .directory import SearchResult
from .facility import Facility
from .formatting import entries
from .geocoding import MAX_SEARCHED_WORDS, find_places, whole_name
from .places import facility_words, state_code, town_key
from .query import PAGE_SIZE, sorted_by
from .reply import Reply

NEAR_MILES = 30  # within which a facility counts as being at a place
_GENERIC = facility_words("hospital medical center clinic nursing home health care rehab agency")


def named_subjects(reply: Reply, topic: str = "all") -> list[SearchResult] | None:
    """Returns the facilities that the message names, or None after saying what is unclear."""
    message, directory = reply.tracker.latest_message, reply.source.directory
    names, reply.slots["names"] = reply.slots["names"] or [], None
    town = str(reply.entity("location") or "")
    town = whole_name(town, message["text"], directory) or town
    places, is_elsewhere = find_places(town, directory), town and topic != "distance"
    items = [entity for entity in message["entities"] if entity["entity"] == "facility_id"]
    # A title may fit no listed facility, or several, or be meant in another town.
    unsure = [i for i in items if "text" in i and (is_elsewhere or i["value"] is None)]
    names = names or [item["text"] for item in unsure if item["value"] or topic != "other"]
    ids = [item["value"] for item in items if item not in unsure]
    whole = None if ids else directory.name_in(facility_words(message["text"])[:MAX_SEARCHED_WORDS])
    if whole and len(names) == 1 and " ".join(facility_words(str(names[0]))) in whole:
        names = [whole]  # the tagger may miss a part of a name, or all of it
    elif not (ids or names) and (is_elsewhere or not reply.slots["listed"]):
        names, town, places = ([whole], town, places) if whole else ([town] * bool(town), "", [])
    reply.center = max(places, key=directory.count, default=reply.center)
    found = by_id(reply, ids)
    if len(found) < len([*filter(None, ids)]):
        reply.say("utter_no_longer_listed")
        return None
    if None in ids and reply.slots["listed"] and not names:
        ask_which(reply, "utter_ask_which_one")
        return None
    for name in map(str, names):
        if len(matches := _by_name(reply, name, town)) != 1:
            page = [SearchResult(item.facility) for item in matches[:PAGE_SIZE]]
            response = "utter_which_facility" if page else "utter_unknown_name"
            reply.say(response, name=name[:80], count=len(matches), facilities=entries(page))
            reply.offer(page)
            reply.report_missing_data()
            return None
        found += matches
    if not found and (order := reply.entity("order")):  # "the closest one"
        return sorted_by(order, by_id(reply, reply.slots["listed"]))[:1]
    return found


def _by_name(reply: Reply, name: str, town: str) -> list[SearchResult]:
    """Returns the facilities that fit a name best: those listed, else those near, else any."""
    words, named = facility_words(name)[:12], reply.source.directory.named
    fitting = named(words) or named([word for word in words if word not in _GENERIC])
    found = [_located(reply, facility) for facility in fitting]
    listed = [] if town else by_id(reply, reply.slots["listed"])
    listed = [item for item in listed if item in found or _is_at(item, words)]
    where = {reply.center.key, state_code(town)} if town and reply.center else {state_code(town)}
    inside = [item for item in found if where & {town_key(item.facility.city), item.facility.state}]
    near = [item for item in found if item.miles is not None and item.miles < NEAR_MILES]
    found = listed or [item for item in near if item in inside] or near or inside or found
    exact = [item for item in found if facility_words(item.facility.name) == words]
    return sorted(exact or found, key=lambda item: (not item.facility.category, item.miles or 0))


def _is_at(item: SearchResult, words: list[str]) -> bool:
    """Whether the words are of its address, as in "the one on Geary"."""
    address = facility_words(f"{item.facility.street} {item.facility.city}")
    return bool(words) and words[0] in address and words[0] not in _GENERIC


def by_id(reply: Reply, ids: list[str] | None) -> list[SearchResult]:
    facilities = map(reply.source.directory.facility, ids or ())
    return [_located(reply, facility) for facility in facilities if facility]


def _located(reply: Reply, facility: Facility) -> SearchResult:
    return SearchResult(facility, reply.center.miles_to(facility) if reply.center else None)


def remember(reply: Reply, subjects: list[SearchResult]) -> None:
    """Keeps what "it" and "those two" will mean."""
    ids, earlier = [item.facility.id for item in subjects], reply.slots["discussed"] or []
    if ids and ids not in earlier[-1:]:
        reply.slots["discussed"] = [*earlier[-1:], ids]


def ask_which(reply: Reply, question: str) -> None:
    count = len(reply.slots["listed"] or ())
    reply.say(question if count else "utter_nothing_listed", count=count)

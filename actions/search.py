"""The actions that list facilities."""

from dataclasses import asdict, replace

from .data_source import current_data_source
from .details import ShowDetails
from .directory import SearchResult
from .facility import Kind
from .formatting import entries
from .geocoding import find_mistyped, find_places
from .places import STATES, Place, state_code, town_key
from .query import COLUMNS, EMERGENCY_ROOM, FILTER_SLOTS, PAGE_SIZE, Query
from .reply import LocatorAction, Reply, button

DOMINANT_SHARE = 0.9  # of the facilities under one name: Houston means Texas
NEAR_LAST_SEARCH_MILES = 60
STATES_THAT_MEAN_A_CITY = ("new york", "washington", "dc", "la")
MAX_SEARCHES = 10  # that "go back" can return to


class FacilitySearch(LocatorAction):
    action_name = "action_facility_search"

    def answer(self, reply: Reply) -> None:
        slots, message = reply.slots, reply.tracker.latest_message
        named = str(slots["facility_type"] or "")
        kinds = [k.value for k in Kind if k in named.replace(EMERGENCY_ROOM, Kind.HOSPITAL)]
        is_idle = message["intent"]["name"] in ("inform", "filter_list") and not message["entities"]
        if slots["names"] and not reply.entity("facility_type"):  # "I'm looking for Oak Manor"
            ShowDetails().answer(reply)
        elif not kinds:
            slots["facility_type"] = None
            reply.say("utter_unknown_kind" if named else "utter_ask_facility_type")
        elif not slots["location"]:
            reply.say("utter_ask_location")
        elif is_idle and slots["location"] == str(reply.center):
            reply.say("utter_nothing_to_change")
        elif place := _choose_place(reply, str(slots["location"]).strip()):
            last = next((q for q in reply.searches[-1:] if q.kinds == kinds), Query(kinds, place))
            query = last.narrowed(slots, _features(reply, kinds))
            _show(reply, replace(query, place=place, page=0))
        else:
            reply.report_missing_data(kinds)
        slots["names"] = None


class ChangeList(LocatorAction):
    """Shows the last list again: as it was, its next page, unfiltered, or the one before it."""

    action_name = "action_change_list"

    def answer(self, reply: Reply) -> None:
        intent, searches = reply.tracker.latest_message["intent"]["name"], reply.searches
        leaves_list = intent == "go_back" and not reply.slots["discussed"]
        if (leaves_list or intent == "previous_list") and searches[1:]:
            del searches[-1]
        town = town_key(str(reply.entity("location") or ""))  # "back to Salem"
        searches.sort(key=lambda query: town.startswith(query.place.key))
        if not searches:
            reply.say("utter_nothing_listed")
        elif intent == "show_more":
            _show(reply, replace(searches[-1], page=searches[-1].page + 1))
        elif intent == "clear_filters":  # all of them, or one, as in "drop the star limit"
            last, limit = searches[-1], not reply.entity("facility_type") and reply.entity("limit")
            kept = {"stars": replace(last, stars=0), "distance": replace(last, miles=0)}
            _show(reply, replace(kept.get(str(limit), Query(last.kinds, last.place)), page=0))
        else:
            _show(reply, searches[-1])


class RepeatQuestion(LocatorAction):
    """After a digression, asks again for the missing half of a search."""

    action_name = "action_repeat_question"

    def answer(self, reply: Reply) -> None:
        missing = [slot for slot in ("facility_type", "location") if not reply.slots[slot]]
        if len(missing) == 1:
            reply.say(f"utter_ask_{missing[0]}")


def _features(reply: Reply, kinds: list[str]) -> dict[str, bool]:
    """Returns whether each feature that was named is wanted, if the data tells of it."""
    slots, has_column = reply.slots, reply.source.directory.has_column
    # Nobody rules an ER out, but they do say "none without an ER".
    given = {name: name == EMERGENCY_ROOM for name in map(str, slots["unwanted"] or ())}
    given |= dict.fromkeys(map(str, slots["features"] or ()), True)
    given |= {EMERGENCY_ROOM: True} if EMERGENCY_ROOM in str(slots["facility_type"]) else {}
    known = [f for f in COLUMNS if f in given and any(has_column(k, COLUMNS[f]) for k in kinds)]
    if len(known) < len(given):
        reply.say("utter_cannot_filter")
    return {feature: given[feature] for feature in known}


def _choose_place(reply: Reply, text: str) -> Place | None:
    """Returns the one place that the text means, or else asks for it."""
    slots, directory, state = reply.slots, reply.source.directory, state_code(text)
    if reply.source.download and not find_places(text, directory):  # the sample is of no use here
        reply.source.download.wait_briefly()
        reply.source = current_data_source()
        directory = reply.source.directory
    asked_state, town = slots["state"], slots["town"]
    slots |= {"location": None, "state": None}
    is_answer = town and not reply.entity("facility_type")
    if state and is_answer and (chosen := find_places(f"{town} {state}", directory)):
        return chosen[0]
    if state and text.lower() not in STATES_THAT_MEAN_A_CITY:
        slots["state"] = state
        reply.say("utter_ask_town_in_state", state=STATES[state])
        return None
    exact = find_places(text, directory)
    places = exact or find_mistyped(text, directory)
    earlier = [query.place for query in reply.searches[:-1]]  # "go back to Warwick"
    places = [p for p in places if p.state == asked_state or p in earlier] or places
    if not places:
        lacking = "utter_not_in_sample" if directory.is_sample else "utter_unknown_place"
        reply.say(lacking, place=text[:80])
        reply.choice = {"response": "utter_ask_location"}
        return None
    sizes, last = {place: directory.count(place) for place in places}, reply.center
    near = [p for p in places if last and 0 < (last.miles_to(p) or 0) < NEAR_LAST_SEARCH_MILES]
    places.sort(key=lambda place: (place not in near, -sizes[place], place.state))
    best = places[0]
    is_dominant = sizes[best] > DOMINANT_SHARE * sum(sizes.values())
    slots["town"] = best.name
    if places[1:] and not (is_dominant or (near and sizes[best] == max(sizes.values()))):
        slots["location"] = best.name
        buttons = [button(str(p), "inform", location=str(p)) for p in places[:PAGE_SIZE]]
        reply.choice = {"response": "utter_ask_which_town", "town": best.name, "buttons": buttons}
        return None
    asked = map(str, reply.tracker.get_latest_entity_values("location"))
    if any(town not in text and find_places(town, directory) for town in [*asked][:-1]):
        reply.say("utter_one_place")
    if not exact:
        reply.say("utter_took_to_mean", typed=text, place=str(best))
    if any(sizes[other] for other in places[1:]):
        reply.say("utter_other_towns", town=best.name, place=str(best))
    return best


def _show(reply: Reply, query: Query) -> None:
    """Lists a page of the query's results. Several kinds share the page."""
    directory, size = reply.source.directory, PAGE_SIZE // len(query.kinds)
    start, page, has_more = query.page * size, list[SearchResult](), False
    for kind in map(Kind, query.kinds):
        found = query.run(directory, kind)
        shown, inside = found[start : start + size], sum(item.is_inside for item in found)
        if kind not in directory.origins:
            heading = "utter_no_list"
        elif not found:
            heading = "utter_none_found"
        elif query.page:
            heading = "utter_found_more" if shown else "utter_no_more"
        elif query.order:
            heading = f"utter_found_by_{query.order}"
        elif not inside:
            heading = "utter_found_nearby"
        else:
            heading = "utter_found" if shown[-1].is_inside else "utter_found_and_nearby"
        values = {"kinds": kind.plural, "found": kind.counted(inside), "filters": query.filters()}
        reply.say(
            heading, place=str(query.place), facilities=entries(shown, len(page) + 1), **values
        )
        if not query.page and kind is Kind.HOSPITAL:  # an emergency can be worded as a search
            reply.say("utter_emergency_reminder")
        elif not query.page and kind is Kind.HOME_HEALTH and shown:
            reply.say("utter_offices")
        page += shown
        has_more |= len(found) > start + size
    reply.offer(page, *[{"title": "Show more", "payload": "/show_more"}] * has_more)
    if (page or not query.page) and query not in reply.searches[-1:]:
        reply.searches.append(query)
    reply.slots |= dict.fromkeys(FILTER_SLOTS) | {
        "facility_type": ", ".join(query.kinds),
        "location": str(query.place),
        "searches": [*map(asdict, reply.searches[-MAX_SEARCHES:])],
    }
    reply.report_missing_data(query.kinds)

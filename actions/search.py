"""The action that finds facilities. Its sentences are in domain.yml."""

import json
from collections import Counter
from typing import Any

from assistant.sdk import Action, CollectingDispatcher, EventType, SlotSet, Tracker

from .directory import Directory, current_directory
from .facility import Facility, Kind
from .places import STATES, Place, state_code
from .wording import describe, readable, town_of

MOST_LISTED = 10
# A town with this share of the facilities under its name is shown at once: Houston means Texas.
OBVIOUS_SHARE = 0.8
STATES_THAT_MEAN_A_CITY = ("new york", "washington", "dc")


class FacilitySearch(Action):
    def name(self) -> str:
        return "action_facility_search"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[EventType]:
        directory = current_directory()
        wanted = str(tracker.get_slot("facility_type") or "")
        kind = Kind.named_in(wanted)
        location = _location(tracker, directory)
        if kind is None:
            if wanted:
                dispatcher.utter_message(response="utter_unknown_kind")
            dispatcher.utter_message(response="utter_ask_facility_type")
            return [SlotSet("facility_type", None)]
        if not location:
            dispatcher.utter_message(response="utter_ask_location")
            return [SlotSet("location", None)]

        search = _Search(dispatcher, directory, kind)
        search.answer(location)
        if kind is Kind.HOSPITAL:  # an emergency can be worded as an ordinary search
            search.say("utter_emergency_reminder")
        if directory.problems and (directory.is_sample or kind not in directory.kinds):
            search.say("utter_data_problem", problems="\n".join(directory.problems))
        if directory.is_sample:
            search.say("utter_sample_notice")
        return [SlotSet("location", search.location), SlotSet("shared_name", search.shared_name)]


def _location(tracker: Tracker, directory: Directory) -> str:
    """The place asked about, joining a town and its state if they were given apart."""
    location = str(tracker.get_slot("location") or "").strip()
    if not state_code(location):
        return location
    towns = list(tracker.get_latest_entity_values("location"))[:-1]
    if not towns and not any(tracker.get_latest_entity_values("facility_type")):
        towns = [tracker.get_slot("shared_name")]  # an answer to "Which Springfield?"
    joined = (f"{town}, {location}" for town in towns if town)
    return next((place for place in joined if directory.locate(place)), location)


class _Search:
    """One reply, and what it leaves in the slots."""

    def __init__(self, dispatcher: CollectingDispatcher, directory: Directory, kind: Kind) -> None:
        self._dispatcher = dispatcher
        self._directory = directory
        self._kind = kind
        self.location: str | None = None  # kept only if it is worth searching again
        self.shared_name: str | None = None  # a name that towns in several states have

    def say(self, response: str, **values: Any) -> None:
        self._dispatcher.utter_message(response=response, kinds=self._kind.plural, **values)

    def answer(self, location: str) -> None:
        state = state_code(location)
        place = self._directory.locate(location)
        if self._kind not in self._directory.kinds:
            self.location = location
            self.say("utter_no_list")
        elif state and location.lower() not in STATES_THAT_MEAN_A_CITY:
            self.say("utter_ask_town_in_state", state=STATES[state])
        elif place is None:
            self.say("utter_unknown_place", place=location)
        else:
            self.location = location
            if place.zip_code:
                self._answer_for_zip_code(place.zip_code)
            else:
                self._answer_for_town(place)

    def _answer_for_zip_code(self, zip_code: str) -> None:
        around = [f for f in self._directory.around(zip_code) if f.kind is self._kind]
        if inside := [facility for facility in around if facility.zip_code == zip_code]:
            self._list(inside, f"ZIP code {zip_code}", with_town=True)
            return
        if not around:
            self.say("utter_none_found", place=f"ZIP code {zip_code}")
            return
        # With no distances to go by, the towns that share this ZIP code are the best guess.
        towns = {town_of(f) for f in self._directory.within(Place(zip_code=zip_code))}
        around.sort(key=lambda facility: town_of(facility) not in towns)
        self.say("utter_none_in_zip_code", zip_code=zip_code)
        self._list(around, f"the ZIP codes that begin with {zip_code[:3]}", with_town=True)

    def _answer_for_town(self, place: Place) -> None:
        everything = self._directory.within(place)
        found = [facility for facility in everything if facility.kind is self._kind]
        name = readable(everything[0].city)
        if not found:
            self.say("utter_none_found", place=f"{name}, {place.state}" if place.state else name)
            return
        states = Counter(facility.state for facility in found)
        likeliest, count = states.most_common(1)[0]
        if len({facility.state for facility in self._directory.within(Place(place.city))}) > 1:
            self.shared_name = name
        if count < OBVIOUS_SHARE * len(found):
            self.say("utter_ask_which_town", town=name, buttons=_town_buttons(name, states))
            return
        found = [facility for facility in found if facility.state == likeliest]
        self._list(found, town_of(found[0]), with_town=False)
        del states[likeliest]
        if states:
            self.say("utter_other_towns", town=name, buttons=_town_buttons(name, states))

    def _list(self, found: list[Facility], place: str, *, with_town: bool) -> None:
        self.say(
            "utter_found_all" if len(found) <= MOST_LISTED else "utter_found_many",
            found=self._kind.counted(len(found)),
            place=place,
            shown=MOST_LISTED,
            facilities="\n".join(
                f"- {describe(facility, with_town=with_town)}" for facility in found[:MOST_LISTED]
            ),
        )


def _town_buttons(name: str, states: Counter[str]) -> list[dict[str, str]]:
    towns = (f"{name}, {state}" for state in sorted(states))
    return [
        {"title": town, "payload": "/inform" + json.dumps({"location": town})} for town in towns
    ]

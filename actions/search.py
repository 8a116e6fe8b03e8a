"""The actions that list facilities. Their sentences are in domain.yml."""

import json
from dataclasses import replace
from typing import Any

from assistant.sdk import Action, CollectingDispatcher, EventType, SlotSet, Tracker

from .data_source import DataSource, current_data_source
from .directory import Directory, SearchResult
from .facility import Kind
from .formatting import entry, title_case
from .mentions import Mention, find_place
from .places import STATES, Place, miles_between, state_code
from .slot_filling import find_kind

PAGE_SIZE = 8  # with "Show more", each button is one key press
DOMINANT_SHARE = 0.9  # of the facilities under one name: Houston means Texas
NEAR_LAST_SEARCH_MILES = 60
STATES_THAT_MEAN_A_CITY = ("new york", "washington", "dc", "la")


class FacilitySearch(Action):
    def name(self) -> str:
        return "action_facility_search"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[EventType]:
        return search(dispatcher, tracker, tracker.get_slot("location"))


class ShowMore(Action):
    def name(self) -> str:
        return "action_show_more"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[EventType]:
        skipped = tracker.get_slot("shown") or 0
        return search(dispatcher, tracker, tracker.get_slot("location"), skipped)


class RepeatQuestion(Action):
    """After a digression, asks again for the missing half of a search."""

    def name(self) -> str:
        return "action_repeat_question"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[EventType]:
        missing = [slot for slot in ("facility_type", "location") if not tracker.get_slot(slot)]
        if len(missing) == 1:
            dispatcher.utter_message(response=f"utter_ask_{missing[0]}")
        return []


def search(
    dispatcher: CollectingDispatcher, tracker: Tracker, location: object, skipped: int = 0
) -> list[EventType]:
    """Lists the results after the first `skipped`, or asks for what is missing."""
    wanted, text = tracker.get_slot("facility_type"), str(location or "").strip()
    kind = find_kind(str(wanted or ""))
    if kind is None:
        if wanted:
            dispatcher.utter_message(response="utter_unknown_kind")
        dispatcher.utter_message(response="utter_ask_facility_type")
        return [SlotSet("facility_type", None)]
    if not text:
        dispatcher.utter_message(response="utter_ask_location")
        return [SlotSet("location", None)]

    source = current_data_source()
    mention = _look_up(text, source.directory)
    if source.download and not mention.places:  # the sample is of no use here
        source.download.wait_briefly()
        source = current_data_source()
        mention = _look_up(text, source.directory)
    reply = _Reply(dispatcher, source.directory, kind, tracker.get_slot("last_position"))
    reply.answer(_in_state(mention, tracker.get_slot("state")), skipped)
    towns = tracker.get_slot("towns") or ()
    if reply.slots["location"] in towns:  # "no, Ohio" can still follow "Oregon"
        reply.slots["towns"] = towns
    if kind is Kind.HOSPITAL and not skipped:  # an emergency can be worded as an ordinary search
        reply.say("utter_emergency_reminder")
    reply.report_missing_data(source)
    reply.offer_choice()
    return [SlotSet(name, value) for name, value in reply.slots.items()]


def _look_up(text: str, directory: Directory) -> Mention:
    return find_place(text, directory, hints=[(0, len(text))]) or Mention(text, [])


def _in_state(mention: Mention, state: str | None) -> Mention:
    """Prefers places in `state`: after "Where in Maine?", Portland is the one there."""
    places = [place for place in mention.places if place.state == state]
    return replace(mention, places=places) if places else mention


class _Reply:
    def __init__(
        self,
        dispatcher: CollectingDispatcher,
        directory: Directory,
        kind: Kind,
        last_position: tuple[float, float] | None,
    ) -> None:
        self._last_position = last_position
        self._choice: dict[str, Any] = {}
        self._dispatcher = dispatcher
        self._directory = directory
        self._kind = kind
        # The location is kept only if it is worth searching again.
        self.slots: dict[str, Any] = dict.fromkeys(
            ["location", "state", "towns", "listed", "shown"]
        )

    def say(self, response: str, **values: Any) -> None:
        self._dispatcher.utter_message(response=response, kinds=self._kind.plural, **values)

    def answer(self, mention: Mention, skipped: int) -> None:
        state = state_code(mention.text)
        if self._kind not in self._directory.origins:
            self.slots["location"] = mention.text
            self.say("utter_no_list")
        elif state and mention.text.lower() not in STATES_THAT_MEAN_A_CITY:
            self.slots["state"] = state
            self.say("utter_ask_town_in_state", state=STATES[state])
        elif not mention.places:
            lacking = "utter_not_in_sample" if self._directory.is_sample else "utter_unknown_place"
            self.say(lacking, place=mention.text[:80])
        else:
            self._answer_for(mention, skipped)

    def report_missing_data(self, source: DataSource) -> None:
        is_sample = self._directory.is_sample
        if source.problems and (is_sample or self._kind not in self._directory.origins):
            self.say("utter_data_problem", problems="\n".join(source.problems))
        if is_sample:
            self.say("utter_sample_while_downloading" if source.download else "utter_sample_notice")

    def offer_choice(self) -> None:
        """Sends the buttons. Call it last: chat widgets show only the last message's buttons."""
        if self._choice:
            self.say(**self._choice)

    def _is_near_last_search(self, place: Place) -> bool:
        if not self._last_position or not place.position:
            return False
        return 0 < miles_between(self._last_position, place.position) < NEAR_LAST_SEARCH_MILES

    def _answer_for(self, mention: Mention, skipped: int) -> None:
        sizes = {place: self._directory.count(place) for place in mention.places}
        place, *others = sorted(
            sizes, key=lambda p: (not self._is_near_last_search(p), -sizes[p], p.state)
        )
        if others:
            self.slots["towns"] = [*map(str, [place, *others])]
        is_dominant = sizes[place] > DOMINANT_SHARE * sum(sizes.values()) or (
            self._is_near_last_search(place) and sizes[place] == max(sizes.values())
        )
        if others and not is_dominant:
            self.slots["location"] = place.name
            buttons = _town_buttons([place, *others])
            self._choice = {
                "response": "utter_ask_which_town",
                "town": place.name,
                "buttons": buttons,
            }
            return
        self.slots |= {"location": str(place), "last_position": place.position}
        if mention.is_mistyped:
            self.say("utter_took_to_mean", typed=mention.text, place=str(place))
        self._list(self._directory.search(self._kind, place), place, skipped)
        if any(sizes[other] for other in others):
            self.say("utter_other_towns", town=place.name)

    def _list(self, found: list[SearchResult], place: Place, skipped: int) -> None:
        page = found[skipped : skipped + PAGE_SIZE]
        self.slots["shown"] = skipped + len(page)
        if not page:
            self.say("utter_no_more" if skipped else "utter_none_found", place=str(place))
            if skipped:
                del self.slots["listed"]  # the last page can still be asked about
            return
        inside = sum(item.is_inside for item in found)
        if skipped:
            heading = "utter_found_more"
        elif not inside:
            heading = "utter_found_nearby"
        else:
            heading = "utter_found" if page[-1].is_inside else "utter_found_and_nearby"
        entries = (entry(n, item.facility, item.miles) for n, item in enumerate(page, 1))
        self.say(
            heading,
            found=self._kind.counted(inside),
            place=str(place),
            facilities="\n".join(entries),
        )
        self.slots["listed"] = [item.facility.id for item in page]
        buttons = [
            _button(title_case(item.facility.name), "ask_details", facility_id=item.facility.id)
            for item in page
        ]
        if len(found) > skipped + PAGE_SIZE:
            buttons.append({"title": "Show more", "payload": "/show_more"})
        if self._kind is Kind.HOME_HEALTH and not skipped:
            self.say("utter_offices")
        self._choice = {"response": "utter_offer_details", "buttons": buttons}


def _town_buttons(towns: list[Place]) -> list[dict[str, str]]:
    return [_button(str(town), "inform", location=str(town)) for town in towns[:PAGE_SIZE]]


def _button(title: str, intent: str, **entities: str) -> dict[str, str]:
    return {"title": title, "payload": f"/{intent}{json.dumps(entities)}"}

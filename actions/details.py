"""The actions that describe one facility, and the data."""

import re
from typing import Any

from assistant.sdk import Action, CollectingDispatcher, EventType, Tracker

from .data_source import current_data_source
from .formatting import details
from .places import fold
from .search import PAGE_SIZE, search
from .slot_filling import find_listed_number


class ShowDetails(Action):
    def name(self) -> str:
        return "action_show_details"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[EventType]:
        directory = current_data_source().directory
        listed, towns = tracker.get_slot("listed") or [], tracker.get_slot("towns") or []
        pressed = next(tracker.get_latest_entity_values("facility_id"), None)
        if not pressed and not listed:
            offered = towns[:PAGE_SIZE]
            if 1 <= (number := _number(tracker, len(offered))) <= len(offered):
                return search(dispatcher, tracker, offered[number - 1])
            dispatcher.utter_message(response="utter_nothing_listed")
            return []
        page = [
            directory.facility(str(facility_id))
            for facility_id in ([pressed] if pressed else listed)
        ]
        text = tracker.latest_message.get("text") or ""
        number = 1 if pressed else find_listed_number(text, page) or _number(tracker, len(page))
        if not 1 <= number <= len(page):
            dispatcher.utter_message(response="utter_ask_which_one", count=len(page))
        elif facility := page[number - 1]:
            origin = directory.origins[facility.kind]
            dispatcher.utter_message(
                response="utter_details", details=details(facility), origin=origin
            )
        else:
            dispatcher.utter_message(response="utter_no_longer_listed")
        return []


class DescribeData(Action):
    def name(self) -> str:
        return "action_tell_of_data"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[EventType]:
        origins = current_data_source().directory.origins
        lists = "\n".join(f"- {kind.plural}: {origin}" for kind, origin in origins.items())
        dispatcher.utter_message(response="utter_about_data", lists=lists)
        return []


def _number(tracker: Tracker, count: int) -> int:
    """Returns which of `count` items the message means, or 0. "The second one" is not 1."""
    text = fold(tracker.latest_message.get("text") or "")
    if ordinal := next(tracker.get_latest_entity_values("ordinal"), None):
        return ordinal if isinstance(ordinal, int) else 0
    if re.search(r"\b(last|bottom)\b", text):
        return count
    if count == 1 or re.search(r"\btop\b", text):
        return 1
    if re.search(r"\b(that|this|which|\w+st|the \w+) one\b", text):
        return 0
    number = next(tracker.get_latest_entity_values("number"), 0)
    return number if isinstance(number, int) else 0

"""What the Locator's actions share: the data, the searches so far, and the list on show."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from assistant.sdk import Action, CollectingDispatcher, EventType, SlotSet, Tracker

from .data_source import current_data_source
from .directory import SearchResult
from .facility import Kind
from .formatting import title_case
from .places import Place
from .query import Query


class Reply:
    """One run of an action. Its sentences are in domain.yml."""

    def __init__(self, dispatcher: CollectingDispatcher, tracker: Tracker) -> None:
        self.tracker, self.slots, self._dispatcher = tracker, dict(tracker.slots), dispatcher
        self.source = current_data_source()
        stored = self.slots["searches"] or ()
        self.searches = [Query(**query | {"place": Place(**query["place"])}) for query in stored]
        self.center = self.searches[-1].place if self.searches else None  # for distances
        self.choice: dict[str, Any] = {}  # it is sent last, since widgets show only those buttons

    def say(self, response: str, **values: Any) -> None:
        self._dispatcher.utter_message(response=response, **values)

    def entity(self, name: str) -> Any:
        entities = self.tracker.latest_message["entities"]
        return next((entity["value"] for entity in entities if entity["entity"] == name), None)

    def offer(self, page: list[SearchResult], *more: dict[str, str]) -> None:
        """Offers a button for each facility. From those, the framework knows "the second one"."""
        facilities = [item.facility for item in page]
        buttons = [
            button(title_case(f.name), "ask_details", facility_id=f.id, facility_type=f.kind)
            for f in facilities
        ]
        if page:
            self.slots |= {"listed": [facility.id for facility in facilities], "discussed": None}
            self.choice = {"response": "utter_offer_details", "buttons": [*buttons, *more]}

    def report_missing_data(self, kinds: Iterable[str] = Kind) -> None:
        source, lacking = self.source, set(kinds) - set(self.source.directory.origins)
        if source.problems and (source.directory.is_sample or lacking):
            self.say("utter_data_problem", problems="\n".join(source.problems))
        if source.directory.is_sample:
            self.say("utter_sample_while_downloading" if source.download else "utter_sample_notice")


class LocatorAction(Action, ABC):
    action_name: str

    def name(self) -> str:
        return self.action_name

    @abstractmethod
    def answer(self, reply: Reply) -> None: ...

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[EventType]:
        reply = Reply(dispatcher, tracker)
        self.answer(reply)
        if reply.choice:
            reply.say(**reply.choice)
        return [SlotSet(n, value) for n, value in reply.slots.items() if value != tracker.slots[n]]


def button(title: str, intent: str, **entities: str) -> dict[str, str]:
    return {"title": title, "payload": f"/{intent}{json.dumps(entities)}"}

"""A custom action: Python that runs as a step of a story."""

from typing import Any

from assistant.sdk import Action, CollectingDispatcher, EventType, SlotSet, Tracker

ADVICE = {
    "aloe": "every three weeks, once the soil is dry all the way down",
    "basil": "every day or two, before the leaves droop",
    "cactus": "about once a month, and hardly at all in winter",
    "fern": "twice a week, so that the soil never dries out",
    "monstera": "every week or two, when the top of the soil is dry",
    "orchid": "once a week, and let it drain well",
    "snake plant": "every three or four weeks",
}


class WateringAdvice(Action):
    def name(self) -> str:
        return "action_watering_advice"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[EventType]:
        asked = str(tracker.get_slot("plant")).lower()
        for plant, advice in ADVICE.items():
            if plant in asked:
                dispatcher.utter_message(text=f"Water your {plant} {advice}.")
                break
        else:
            dispatcher.utter_message(response="utter_unknown_plant", known=", ".join(ADVICE))
        # Forget the plant, so that the next question can be about another.
        return [SlotSet("plant", None)]

from rasa_sdk import Action
from rasa_sdk.events import ActionExecuted, SessionStarted, SlotSet, UserUtteranceReverted


class Lost(Action):
    def name(self):
        return "action_lost"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(f"Lost after {tracker.latest_action_name}.")
        forgets = tracker.get_intent_of_latest_message() != "mumble"
        return [UserUtteranceReverted()] if forgets else []


class Clear(Action):
    def name(self):
        return "action_clear"

    def run(self, dispatcher, tracker, domain):
        return [SlotSet("day", None), SlotSet("guests", None)]


class StartSession(Action):
    def name(self):
        return "action_session_start"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("A new session.")
        kept = [SlotSet(slot, tracker.get_slot(slot)) for slot in ("guests", "vip")]
        return [SessionStarted(), *kept, ActionExecuted("action_listen")]

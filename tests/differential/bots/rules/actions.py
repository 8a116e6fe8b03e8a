from rasa_sdk import Action, ValidationAction
from rasa_sdk.events import (
    ActionExecuted,
    AllSlotsReset,
    ConversationPaused,
    FollowupAction,
    Restarted,
    SlotSet,
    UserUtteranceReverted,
    UserUttered,
)


class CountOrders(Action):
    def name(self):
        return "action_count_orders"

    def run(self, dispatcher, tracker, domain):
        if tracker.latest_message["intent"]["name"] != "order":
            return []
        return [SlotSet("orders", tracker.get_slot("orders") + 1)]


class ValidateSlots(ValidationAction):
    def validate_name(self, value, dispatcher, tracker, domain):
        if value == "nobody":
            dispatcher.utter_message("That is no name.")
            return {"name": None}
        return {"name": value.title()}


class CheckStock(Action):
    def name(self):
        return "action_check_stock"

    def run(self, dispatcher, tracker, domain):
        return [SlotSet("in_stock", {"tea": True, "mocha": False}.get(tracker.get_slot("drink")))]


class Menu(Action):
    def name(self):
        return "action_menu"

    def run(self, dispatcher, tracker, domain):
        buttons = [{"title": "Pay", "payload": "/pay"}]
        dispatcher.utter_message(response="utter_menu", special="chai", buttons=buttons)
        return [FollowupAction("utter_offer")] if tracker.get_slot("member") else []


class ToggleOpen(Action):
    def name(self):
        return "action_toggle_open"

    def run(self, dispatcher, tracker, domain):
        return [SlotSet("open", not tracker.get_slot("open"))]


class Forget(Action):
    def name(self):
        return "action_forget"

    def run(self, dispatcher, tracker, domain):
        return [AllSlotsReset(), SlotSet("extras", "water")]


class Oops(Action):
    def name(self):
        return "action_oops"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("Never mind.")
        return [UserUtteranceReverted()]


class Pause(Action):
    def name(self):
        return "action_pause"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("Fetching someone.")
        return [ConversationPaused()]


class Usual(Action):
    def name(self):
        return "action_usual"

    def run(self, dispatcher, tracker, domain):
        order = {
            "intent": {"name": "order", "confidence": 1.0},
            "entities": [{"entity": "size", "value": "small"}],
        }
        return [ActionExecuted("action_listen"), UserUttered("a small one", order)]


class Quit(Action):
    def name(self):
        return "action_quit"

    def run(self, dispatcher, tracker, domain):
        return [Restarted()] if tracker.get_slot("name") else [FollowupAction("action_listen")]


class Crash(Action):
    def name(self):
        return "action_crash"

    def run(self, dispatcher, tracker, domain):
        raise ValueError("on purpose")


class Spin(Action):
    def name(self):
        return "action_spin"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("Again.")
        return [FollowupAction("action_spin")]

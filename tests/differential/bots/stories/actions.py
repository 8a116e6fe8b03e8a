from rasa_sdk import Action
from rasa_sdk.events import FollowupAction, SlotSet


class Search(Action):
    def name(self):
        return "action_search"

    def run(self, dispatcher, tracker, domain):
        return [SlotSet("found", tracker.get_slot("title") == "Emma")]


class Joke(Action):
    def name(self):
        return "action_joke"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("A joke.")
        return [SlotSet("joked", True)]


class Renew(Action):
    def name(self):
        return "action_renew"

    def run(self, dispatcher, tracker, domain):
        return [FollowupAction("utter_renewed")]

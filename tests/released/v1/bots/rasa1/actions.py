from rasa_sdk import Action
from rasa_sdk.forms import FormAction


class RoomForm(FormAction):
    def name(self):
        return "room_form"

    @staticmethod
    def required_slots(tracker):
        return ["room", "nights", "breakfast", "note"]

    def slot_mappings(self):
        return {
            "nights": self.from_entity("nights", intent="inform"),
            "breakfast": [self.from_intent(True, "affirm"), self.from_intent(False, "deny")],
            "note": self.from_text(not_intent="thank"),
        }

    def validate_nights(self, value, dispatcher, tracker, domain):
        if value > 14:
            dispatcher.utter_message(text="Two weeks at most.")
            return {"nights": None}
        return {"nights": value}

    def submit(self, dispatcher, tracker, domain):
        dispatcher.utter_message(template="utter_booked")
        return []


class ShowDomain(Action):
    def name(self):
        return "action_show_domain"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(json_message=domain)
        return []

from rasa_sdk import Action, FormValidationAction
from rasa_sdk.events import ActionExecutionRejected, ActiveLoop, AllSlotsReset, FollowupAction


class ValidateHire(FormValidationAction):
    def name(self):
        return "validate_hire_form"

    async def required_slots(self, domain_slots, dispatcher, tracker, domain):
        if tracker.get_slot("town") == "Hull":
            return [slot for slot in domain_slots if slot != "riders"]
        return [*domain_slots, "helmet"] if tracker.get_slot("insured") is False else domain_slots

    def extract_helmet(self, dispatcher, tracker, domain):
        colour = next(tracker.get_latest_entity_values("helmet"), None)
        return {"helmet": colour} if colour else {}

    def validate_town(self, value, dispatcher, tracker, domain):
        dispatcher.utter_message(f"Looked up {value}.")
        return {"town": None if value == "Atlantis" else value.title()}

    def validate_days(self, value, dispatcher, tracker, domain):
        if value > 14:
            dispatcher.utter_message("At most 14.")
            return {"days": None}
        return {"days": value, "insured": True} if value > 7 else {"days": value}

    def validate_riders(self, value, dispatcher, tracker, domain):
        if value > 14:
            dispatcher.utter_message("Ring us about groups.")
            return {"riders": None, "requested_slot": None}
        return {"riders": value}


class ValidateReview(Action):
    def name(self):
        return "validate_review_form"

    def run(self, dispatcher, tracker, domain):
        if tracker.slots_to_validate().get("stars") == 0:
            dispatcher.utter_message("Sorry to hear it.")
            return [ActiveLoop(None)]
        greeted = tracker.get_intent_of_latest_message() == "greet"
        return [ActionExecutionRejected("review_form")] if greeted else []


class AskDays(Action):
    def name(self):
        return "action_ask_days"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("After {requested_slot}: days in {town}?".format(**tracker.slots))
        return []


class Book(Action):
    def name(self):
        return "action_book"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("Booked a {kind} for {days} days.".format(**tracker.slots))
        return [AllSlotsReset()] if tracker.get_slot("insured") else [FollowupAction("review_form")]

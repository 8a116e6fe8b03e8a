from datetime import UTC, datetime

from assistant.sdk import (
    Action,
    FormValidationAction,
    ReminderScheduled,
    SlotSet,
    UserUtteranceReverted,
)


class Count(Action):
    def name(self):
        return "action_count"

    def run(self, dispatcher, tracker, domain):
        return [SlotSet("heard", tracker.get_slot("heard") + 1)]


class Find(Action):
    def name(self):
        return "action_find"

    def run(self, dispatcher, tracker, domain):
        if tracker.get_slot("code") == "AB1234":
            return [SlotSet("found", True), SlotSet("delay", 30)]
        return [SlotSet("found", False)]


class Lost(Action):
    def name(self):
        return "action_lost"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="I am lost.")
        return [UserUtteranceReverted()]


class Remind(Action):
    def name(self):
        return "action_remind"

    def run(self, dispatcher, tracker, domain):
        year = next(tracker.get_latest_entity_values("year"))
        when, entities = datetime(year, 1, 1, tzinfo=UTC), {"cabin": "business"}
        return [ReminderScheduled("ring", when, entities, f"in {year}", kill_on_user_message=False)]


class Crash(Action):
    def name(self):
        return "action_crash"

    def run(self, dispatcher, tracker, domain):
        raise RuntimeError("This action always fails.")


class ValidateTrip(FormValidationAction):
    def name(self):
        return "validate_trip_form"

    def validate_seats(self, value, dispatcher, tracker, domain):
        if value > 9:
            dispatcher.utter_message(text="Nine at most.")
            return {"seats": None}
        return {"seats": value}


class ShowDomain(Action):
    def name(self):
        return "action_show_domain"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(json_message=domain)
        return []

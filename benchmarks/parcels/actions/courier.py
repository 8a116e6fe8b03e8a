"""The courier's actions (model-written). Records go out as custom payloads, for tests to read."""

from datetime import date

from assistant.sdk import Action, FormValidationAction

MAX_PARCELS = 10
SUNDAY = 7
RECORDED_SLOTS = {
    "send_form": (
        "service",
        "parcels",
        "fragile",
        "sender",
        "recipient",
        "address",
        "day",
        "phone",
    ),
    "redeliver_form": ("tracking_code", "day", "hour", "phone"),
    "damage_form": ("tracking_code", "damage", "email"),
}


class ValidateSendForm(FormValidationAction):
    def name(self):
        return "validate_send_form"

    async def required_slots(self, domain_slots, dispatcher, tracker, domain):
        if not tracker.get_slot("fragile"):
            return domain_slots
        after = domain_slots.index("fragile") + 1
        return [*domain_slots[:after], "contents", *domain_slots[after:]]

    def validate_parcels(self, value, dispatcher, tracker, domain):
        if value is not None and not 1 <= float(value) <= MAX_PARCELS:
            dispatcher.utter_message(response="utter_parcel_limit")
            return {"parcels": None}
        return {"parcels": value}

    def validate_day(self, value, dispatcher, tracker, domain):
        if value is not None and date.fromisoformat(value).isoweekday() == SUNDAY:
            dispatcher.utter_message(response="utter_no_sundays")
            return {"day": None}
        return {"day": value}


class Submit(Action):
    def name(self):
        return "action_submit"

    def run(self, dispatcher, tracker, domain):
        if not tracker.get_slot("confirmed"):
            dispatcher.utter_message(response="utter_not_submitted")
            return []
        actions = (event["name"] for event in tracker.events[::-1] if event["event"] == "action")
        form = next(name for name in actions if name in RECORDED_SLOTS)
        record = {slot: tracker.get_slot(slot) for slot in RECORDED_SLOTS[form]}
        if record.get("fragile"):
            record["contents"] = tracker.get_slot("contents")
        dispatcher.utter_message(response="utter_submitted")
        dispatcher.utter_message(json_message={"task": form.removesuffix("_form"), **record})
        return []


class Handoff(Action):
    def name(self):
        return "action_handoff"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(response="utter_handoff")
        dispatcher.utter_message(json_message={"task": "handoff"})
        return []

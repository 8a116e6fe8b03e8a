import pytest

from assistant.sdk import ActionExecutionRejection, SlotSet

SOURCE = """
    from rasa_sdk.events import SlotSet
    from rasa_sdk.forms import FormAction, FormValidationAction, ValidationAction

    class Validator(FormValidationAction):
        def name(self): return "validate_hire"
        async def required_slots(self, slots_mapped_in_domain, dispatcher, tracker, domain):
            if tracker.get_slot("town") == "Ely":
                slots_mapped_in_domain.remove("day-count")
                slots_mapped_in_domain.append("helmet")
            return slots_mapped_in_domain
        def extract_helmet(self, dispatcher, tracker, domain):
            if tracker.latest_message.get("text") == "yes":
                return {"helmet": True}
        async def validate_day_count(self, value, dispatcher, tracker, domain):
            return {"day-count": value if value < 8 else None}

    class OutsideForms(ValidationAction):
        def validate_town(self, value, dispatcher, tracker, domain):
            return {"town": value.title()}

    class Hire(FormAction):
        def name(self): return "hire"
        @staticmethod
        def required_slots(tracker): return ["town", "days", "text"]
        def slot_mappings(self):
            return {
                "days": [self.from_entity("number"), self.from_intent(1, intent="today")],
                "text": self.from_text(not_intent="stop"),
            }
        def validate_town(self, value, dispatcher, tracker, domain):
            dispatcher.utter_message("checked")
            return {"town": value.title()}
        def validate_days(self, value, dispatcher, tracker, domain):
            return value if value < 8 else None
        def submit(self, dispatcher, tracker, domain):
            return [SlotSet("booked", tracker.get_slot("text"))]
"""
DOMAIN_3 = {"forms": {"hire": {"required_slots": ["town", "day-count"]}}}
DOMAIN_2 = {"forms": {"hire": {"required_slots": {"town": [], "day-count": []}}}}
DOMAIN_2_0 = {"forms": {"hire": {"town": [], "day-count": []}}}


def changes(reply):
    return [(e["name"], e["value"]) if e["event"] == "slot" else e["name"] for e in reply["events"]]


def said(reply):
    return [message["text"] or message["response"] for message in reply["responses"]]


@pytest.fixture
def validate(load, run):
    def validate_slots(domain, slots, text="", action="validate_hire"):
        events = [SlotSet(*item) for item in slots.items()]
        message = {"text": text}
        reply = run(
            load(SOURCE), action, domain, slots=slots, events=events, latest_message=message
        )
        return changes(reply)

    return validate_slots


@pytest.mark.parametrize("domain", [DOMAIN_3, DOMAIN_2, DOMAIN_2_0])
def test_validators_extractors_and_dynamic_slots(validate, domain):
    assert validate(domain, {"town": "Ayr", "day-count": 9}) == [
        ("town", "Ayr"),
        ("day-count", None),
    ]
    assert validate(domain, {"town": "Ely"}) == [("town", "Ely"), ("requested_slot", "helmet")]
    assert validate(domain, {"town": "Ely"}, "yes")[1:] == [
        ("helmet", True),
        ("requested_slot", None),
    ]


def test_only_2x_checks_a_slot_that_is_no_longer_required(validate):
    slots = {"town": "Ely", "day-count": 9}
    assert "day-count" not in dict(validate(DOMAIN_3, slots))
    assert ("day-count", None) in validate(DOMAIN_2, slots)


def test_a_validation_action_leaves_the_slots_of_forms_alone(validate):
    in_form = {"mappings": [{"conditions": [{"active_loop": "hire"}]}]}
    domain = {"slots": {"town": {"mappings": [{}]}, "days": in_form}}
    checked = validate(domain, {"town": "ely", "days": 2}, action="action_validate_slot_mappings")
    assert checked == [("town", "Ely")]


@pytest.fixture
def hire(load, run):
    def take_turn(slots, intent="inform", loop=None, **entities):
        active = {"name": "hire"} if slots.get("requested_slot") else {}
        message = {
            "text": "words",
            "intent": {"name": intent},
            "entities": [{"entity": name, "value": value} for name, value in entities.items()],
        }
        return run(
            load(SOURCE),
            "hire",
            slots={"text": None, **slots},
            latest_message=message,
            latest_action_name="action_listen",
            active_loop=active | (loop or {}),
        )

    return take_turn


def test_a_form_action_starts_and_validates_what_the_first_message_gave_once(hire):
    reply = hire({"town": "ely"}, town="ely")
    assert changes(reply) == ["hire", ("town", "Ely"), ("requested_slot", "days")]
    assert said(reply) == ["checked", "utter_ask_days"]
    assert reply["responses"][1]["town"] == "Ely"


def test_a_form_action_validates_slots_filled_earlier(hire):
    assert ("town", "Ely") in changes(hire({"town": "ely"}))


def test_a_form_action_follows_its_mappings_and_asks_again_after_a_bad_value(hire):
    slots = {"town": "Ely", "requested_slot": "days"}
    assert changes(hire(slots, "today")) == [("days", 1), ("requested_slot", "text")]
    assert changes(hire(slots, number=9)) == [("days", None), ("requested_slot", "days")]


def test_a_form_action_rejects_a_digression_and_asks_again_on_return(hire):
    slots = {"town": "Ely", "days": 1, "requested_slot": "text"}
    with pytest.raises(ActionExecutionRejection):
        hire(slots, "stop")
    assert said(hire(slots, "stop", loop={"is_interrupted": True})) == ["utter_ask_text"]


def test_a_form_action_submits_and_ends(hire):
    reply = hire({"town": "Ely", "days": 1, "requested_slot": "text"})
    assert changes(reply) == [
        ("text", "words"),
        ("booked", "words"),
        None,
        ("requested_slot", None),
    ]

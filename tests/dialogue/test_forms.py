import pytest

RULES = """
rules:
- rule: start
  steps: [{intent: hire}, {action: hire_form}, {active_loop: hire_form}]
- rule: submit
  condition: [{active_loop: hire_form}]
  steps:
  - action: hire_form
  - active_loop: null
  - slot_was_set: [{requested_slot: null}]
  - action: utter_booked
- {rule: joke, steps: [{intent: joke}, {action: utter_joke}]}
- rule: stop
  condition: [{active_loop: hire_form}]
  steps:
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_stopped
"""
COMMON = """
intents: [inform]
entities: [town, days]
responses:
  utter_ask_town: [{text: "Where?"}]
  utter_ask_days: [{text: "How long?"}]
  utter_booked: [{text: "{days} days in {town}."}]
"""
VERSION_3 = (
    COMMON
    + """
slots:
  town: {type: any, mappings: [{type: from_entity, entity: town}]}
  days: {type: any, mappings: [{type: from_entity, entity: days}]}
forms: {hire_form: {required_slots: [town, days]}}
"""
)
VERSION_2 = (
    COMMON
    + """
version: "2.0"
slots: {town: {type: any, auto_fill: false}, days: {type: any, auto_fill: false}}
forms:
  hire_form:
    town: [{type: from_entity, entity: town}]
    days: [{type: from_entity, entity: days}]
"""
)
VALIDATOR = """
class Validate(FormValidationAction):
    def name(self): return "validate_hire_form"
    def validate_town(self, value, dispatcher, tracker, domain):
        dispatcher.utter_message(f"Checked {value}.")
        return {"town": None if value == "Atlantis" else value.title()}
"""

both_versions = pytest.mark.parametrize("domain", [VERSION_2, VERSION_3], ids=["2.x", "3.x"])


@both_versions
def test_a_form_asks_for_what_is_missing_and_submits(bot, domain):
    chat = bot(RULES, domain)
    assert chat("/hire") == ["Where?"]
    assert chat('/inform{"days": 3}') == ["Where?"]
    assert chat('/inform{"town": "York"}') == ["3 days in York."]
    assert chat.tracker["active_loop"] == {}


@both_versions
def test_a_form_returns_after_a_digression_and_can_be_stopped(bot, domain):
    chat = bot(RULES, domain)
    assert chat('/hire{"town": "York"}', "/joke") == ["joke", "How long?"]
    assert chat("/stop") == ["stopped"]
    assert chat("/joke") == ["joke"]


@both_versions
def test_11595_a_slot_filled_by_the_opening_message_is_validated_once(bot, domain):
    chat = bot(RULES, domain + "actions: [validate_hire_form]", actions=VALIDATOR)
    assert chat('/hire{"town": "york"}') == ["Checked york.", "How long?"]
    assert chat('/inform{"town": "Atlantis"}') == ["Checked Atlantis.", "Where?"]
    assert chat('/inform{"town": "leeds", "days": 2}') == ["Checked leeds.", "2 days in Leeds."]


def test_a_2x_forms_mappings_apply_only_when_it_runs(bot):
    domain = f"""{COMMON}
version: "2.0"
slots: {{town: {{type: any, auto_fill: false}}, days: {{type: any, auto_fill: false}}}}
forms:
  hire_form:
    days: [{{type: from_trigger_intent, intent: hire, value: 1}}]
    town: [{{type: from_entity, entity: town, not_intent: joke}}]
"""
    chat = bot(RULES, domain)
    assert (chat('/inform{"town": "Ely"}'), chat.slots) == ([], {})
    assert chat("/hire", '/joke{"town": "Ely"}') == ["joke", "Where?"]
    assert chat('/inform{"town": ["Ayr", "Rye"]}') == ["1 days in ['Ayr', 'Rye']."]


def test_text_answers_go_to_the_requested_slot_unless_their_intent_is_ignored(bot):
    def asked(slot):
        condition = {"active_loop": "hire_form", "requested_slot": slot}
        return [{"type": "from_text", "conditions": [condition]}]

    chat = bot(
        RULES,
        COMMON
        + f"slots: {{town: {{type: any, mappings: {asked('town')}}}, "
        + f"days: {{type: any, mappings: {asked('days')}}}}}\n"
        + "forms: {hire_form: {required_slots: [town, days], ignored_intents: [joke]}}",
    )
    assert chat("/hire", "/joke") == ["joke", "Where?"]
    assert chat("{days}", "many") == ["many days in {days}."]


def test_10231_an_answer_fills_every_text_slot_that_has_no_condition(bot):
    anything = "{type: any, mappings: [{type: from_text, not_intent: hire}]}"
    forms = "forms: {hire_form: {required_slots: [town, days]}}"
    chat = bot(RULES, f"{COMMON}slots: {{town: {anything}, days: {anything}}}\n{forms}")
    assert chat("/hire", "York") == ["York days in York."]


def test_a_1x_form_runs_in_its_action_and_returns_after_rejecting(bot):
    chat = bot(
        """
        ## hire
        * hire
          - hire_form
          - form{"name": "hire_form"}
          - form{"name": null}
        ## with a joke
        * hire
          - hire_form
          - form{"name": "hire_form"}
        * joke
          - utter_joke
          - hire_form
          - form{"name": null}
        """,
        COMMON + "slots: {town: {type: unfeaturized}, days: {type: unfeaturized}}\n"
        "forms: [hire_form]",
        "policies: [{name: MemoizationPolicy}, {name: FormPolicy}]",
        """
        from rasa_sdk.forms import FormAction
        class Hire(FormAction):
            def name(self): return "hire_form"
            @staticmethod
            def required_slots(tracker): return ["town", "days"]
            def submit(self, dispatcher, tracker, domain):
                dispatcher.utter_template("utter_booked", tracker)
                return []
        """,
    )
    assert chat("/hire") == ["Where?"]
    assert chat("/joke") == ["joke", "Where?"]
    assert chat('/inform{"town": "York", "days": 2}') == ["2 days in York."]


def test_mappings_apply_outside_forms_too(bot):
    chat = bot(
        "rules: [{rule: r, steps: [{or: [{intent: affirm}, {intent: buy}]}, {action: utter_ok}]}]",
        """
        entities: [item]
        actions: [action_count]
        slots:
          agreed: {type: any, mappings: [{type: from_intent, intent: affirm, value: true}]}
          items: {type: list, mappings: [{type: from_entity, entity: item}]}
          count: {type: any, mappings: [{type: custom, action: action_count}]}
        """,
        actions="""
        class Count(Action):
            def name(self): return "action_count"
            def run(self, dispatcher, tracker, domain):
                return [SlotSet("count", (tracker.get_slot("count") or 0) + 1)]
        """,
    )
    chat('/buy{"item": ["bell", "lock"]}', "/affirm")
    assert chat.slots == {"agreed": True, "items": ["bell", "lock"], "count": 2}


def test_a_rule_for_a_form_that_has_just_rejected_the_message_falls_back(bot):
    chat = bot(RULES, VERSION_3 + "actions: [utter_default]")
    assert chat("/hire", "/hire") == ["default"]
    assert chat('/inform{"town": "York"}') == ["How long?"]


def test_an_asking_action_sees_the_slot_that_was_asked_for_before(bot):
    chat = bot(
        RULES,
        VERSION_3 + "actions: [action_ask_town]",
        actions="""
        class AskTown(Action):
            def name(self): return "action_ask_town"
            def run(self, dispatcher, tracker, domain):
                again = tracker.get_slot("requested_slot") == "town"
                dispatcher.utter_message("But where?" if again else "Where?")
                return []
        """,
    )
    assert [chat("/hire"), chat('/inform{"days": 3}')] == [["Where?"], ["But where?"]]

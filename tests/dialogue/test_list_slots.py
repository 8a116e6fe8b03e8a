"""A list slot that several entities fill."""

import json

import pytest

from assistant._conversation.events import UserUttered
from assistant._dialogue.slot_mappings import implied_slot_events
from assistant._project.model.domain import Domain, Slot, SlotMapping

RULES = """
rules:
- {rule: note, steps: [{intent: note}, {action: utter_toppings}]}
- {rule: open, steps: [{intent: order}, {action: pizza}, {active_loop: pizza}]}
- rule: close
  condition: [{active_loop: pizza}]
  steps: [{action: pizza}, {active_loop: null}, {action: utter_toppings}]
"""
MAPPINGS = [
    {"type": "from_entity", "entity": "meat"},
    {"type": "from_entity", "entity": "veg"},
    {"type": "from_entity", "entity": "veg", "not_intent": "other"},  # the same entity again
    {"type": "from_entity", "entity": "fish", "intent": "other"},
]
FORM_ACTION = """
from rasa_sdk.forms import FormAction
class Pizza(FormAction):
    def name(self): return "pizza"
    @staticmethod
    def required_slots(tracker): return ["toppings"]
    def slot_mappings(self):
        own = [self.from_entity(name) for name in ("meat", "veg", "veg")]
        return {"toppings": [*own, self.from_entity("fish", intent="other")]}
    def submit(self, dispatcher, tracker, domain): return []
"""
DIALECTS = {
    "1.x": {"version": "2.0", "forms": ["pizza"]},
    "2.x": {"version": "2.0", "forms": {"pizza": {"required_slots": {"toppings": MAPPINGS}}}},
    "3.x": {
        "slots": {"toppings": {"type": "list", "mappings": MAPPINGS}},
        "forms": {"pizza": {"required_slots": ["toppings"]}},
    },
}
DOMAIN = {
    "intents": ["inform", "other"],
    "entities": ["meat", "veg", "fish"],
    "slots": {"toppings": {"type": "list"}},
    "responses": {
        "utter_toppings": [{"text": "{toppings}"}],
        "utter_ask_toppings": [{"text": "Which toppings?"}],
    },
}
GIVEN = '{"veg": ["leek", "kale"], "fish": "cod", "meat": "ham"}'
NLU = """
## intent:order
- I want a pizza
- order a pizza with [ham](meat) and [leek](veg)
- a pizza with [kale](veg) please
## intent:note
- remember that I like [beef](meat)
- remember that I like [onion](veg) and [salami](meat)
## intent:inform
- [ham](meat)
- [kale](veg) and [beef](meat)
- [salami](meat), [onion](veg) and [leek](veg)
"""


@pytest.mark.parametrize("repair", [False, True])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_7896_a_list_takes_the_entities_of_all_its_mappings(bot, dialect, repair):
    config = json.dumps({"repair": repair, "policies": [{"name": "RulePolicy"}]})
    code = FORM_ACTION if dialect == "1.x" else None
    chat = bot(RULES, json.dumps(DOMAIN | DIALECTS[dialect]), config, code)
    assert chat("/order", "/inform" + GIVEN) == ["['leek', 'kale', 'ham']"]
    if dialect == "3.x":
        assert chat.anew()("/note" + GIVEN) == ["['leek', 'kale', 'ham']"]


@pytest.mark.slow
def test_repair_reads_both_kinds_from_words(bot):
    config = "repair: true\npolicies: [{name: RulePolicy}]"
    chat = bot(RULES, json.dumps(DOMAIN | DIALECTS["3.x"]), config, files={"data/nlu.md": NLU})
    for messages in (
        ["I want a pizza", "leek, ham and kale"],
        ["a pizza with leek, ham and kale"],
        ["remember that I like leek, ham and kale"],
    ):
        chat = chat.anew()
        assert chat(*messages) == ["['leek', 'ham', 'kale']"]


def test_a_storys_entities_imply_each_value_once_in_the_order_of_the_text():
    mappings = tuple(SlotMapping("from_entity", name) for name in ("meat", "veg", "veg"))
    domain = Domain(slots={"toppings": Slot("toppings", "list", mappings=mappings)})
    found = [("meat", "ham", 9), ("veg", "leek", 0), ("meat", "ham", 20)]
    entities = [dict(zip(("entity", "value", "start"), entity, strict=True)) for entity in found]
    [event] = implied_slot_events(UserUttered("", {"entities": entities}), domain)
    assert event.value == ["leek", "ham", "ham"]

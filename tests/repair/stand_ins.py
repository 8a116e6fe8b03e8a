"""Actions in place of those of the real bots in ../shared, which come without their code.

Each says its name. Those that a story depends on also set the slots that it expects.
"""

from pathlib import Path

import yaml

from assistant.sdk import Action, FormValidationAction, SlotSet

FORM_FOR = {
    "pay_cc": "cc_payment_form",
    "transfer_money": "transfer_money_form",
    "search_transactions": "transaction_search_form",
    "check_earnings": "transaction_search_form",
}


def slots_set_by(action, tracker):
    intent = tracker.latest_message["intent"].get("name")
    return {
        "action_switch_forms_ask": {"next_form_name": FORM_FOR.get(intent)},
        "action_switch_forms_deny": {"next_form_name": None},
        "action_switch_forms_affirm": {
            "next_form_name": None,
            "previous_form_name": tracker.active_loop.get("name"),
        },
        "action_switch_back_ask": {"previous_form_name": None},
    }.get(action, {})


def run(self, dispatcher, tracker, domain):
    dispatcher.utter_message(self.name())
    return [SlotSet(*item) for item in slots_set_by(self.name(), tracker).items()]


for name in yaml.safe_load(Path(__file__).with_name("domain.yml").read_text())["actions"]:
    members = {"name": lambda _, name=name: name, "__module__": __name__}
    if name.startswith("validate_"):
        globals()[name] = type(name, (FormValidationAction,), members)
    else:
        globals()[name] = type(name, (Action,), members | {"run": run})

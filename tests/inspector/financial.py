"""Stand-ins (model-written) for the actions of `../shared/bots/financial`, which has no code."""

ACTIONS = """
from assistant.sdk import Action
from assistant.sdk.events import SlotSet

SETS = {
    "action_switch_forms_ask": {"next_form_name": "transfer_money_form"},
    "action_switch_forms_affirm": {"next_form_name": None, "previous_form_name": "cc_payment_form"},
    "action_switch_back_ask": {"previous_form_name": None},
    "action_transfer_money": {},
}
class StandIn(Action):
    def __init__(self, name="action_pay_cc"): self._name = name
    def name(self): return self._name
    def run(self, dispatcher, tracker, domain):
        if self._name in SETS:
            dispatcher.utter_message(self._name)
        events = [SlotSet(*pair) for pair in SETS.get(self._name, {}).items()]
        is_first = self._name.startswith("validate_") and not tracker.get_slot("AA_CONTINUE_FORM")
        return [SlotSet("AA_CONTINUE_FORM", True)] if is_first else events
SILENT = ["action_session_start", "validate_cc_payment_form", "validate_transfer_money_form"]
for name in [*SETS, *SILENT]:
    globals()[name] = type(name, (StandIn,), {"__init__": lambda s, n=name: StandIn.__init__(s, n)})
"""
CHAT = [
    "/pay_cc",
    "/transfer_money",
    "/affirm",
    '/inform{"PERSON": "Ada"}',
    '/inform{"amount-of-money": 5}',
    "/affirm",
    "/deny",
]

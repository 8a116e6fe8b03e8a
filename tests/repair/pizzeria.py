"""A pizzeria's bot (model-written), with the validators and stories that Rasa's authors write."""

import assistant
from tests.bots import bot_files, write_files

DATA = """
nlu:
- intent: order
  examples: |
    - order a pizza
    - I want to order a pizza
    - can I get a pizza
    - one pizza please
- intent: subscribe
  examples: |
    - sign me up for the newsletter
    - I want to get your newsletter
    - add me to the mailing list
- intent: review
  examples: |
    - I want to leave a review
    - let me give some feedback
    - can I write a review
- intent: hours
  examples: |
    - when are you open?
    - what are your opening hours
    - what time do you close
- intent: late
  examples: |
    - my delivery is late
    - the driver has not arrived
    - the driver is very late
    - I am still waiting for my delivery
- intent: allergy
  examples: |
    - I have a nut allergy
    - I am allergic to gluten
    - my son is allergic to cheese
    - we have an allergy to milk
- intent: points
  examples: |
    - how many loyalty points do I have?
    - what is my points balance
    - show me my loyalty points
- intent: stop
  examples: |
    - stop
    - cancel that
    - forget it
    - I give up
- intent: affirm
  examples: |
    - yes
    - yeah
    - sure
    - correct
- intent: deny
  examples: |
    - no
    - nope
    - no thanks
    - no way
rules:
- {rule: order, steps: [{intent: order}, {action: pizza}, {active_loop: pizza}]}
- rule: ordered
  condition: [{active_loop: pizza}]
  steps: [{action: pizza}, {active_loop: null}, {action: utter_ordered}]
- {rule: subscribe, steps: [{intent: subscribe}, {action: signup}, {active_loop: signup}]}
- rule: subscribed
  condition: [{active_loop: signup}]
  steps: [{action: signup}, {active_loop: null}, {action: utter_subscribed}]
- {rule: review, steps: [{intent: review}, {action: feedback}, {active_loop: feedback}]}
- rule: reviewed
  condition: [{active_loop: feedback}]
  steps: [{action: feedback}, {active_loop: null}, {action: utter_reviewed}]
- {rule: call, steps: [{intent: call}, {action: callback}, {active_loop: callback}]}
- rule: will call
  condition: [{active_loop: callback}]
  steps: [{action: callback}, {active_loop: null}, {action: utter_will_call}]
- rule: does not call
  condition: [{active_loop: callback}]
  steps:
  - {intent: stop}
  - {action: action_deactivate_loop}
  - {active_loop: null}
  - {action: utter_no_call}
- {rule: late, steps: [{intent: late}, {action: utter_late}]}
- {rule: allergy, steps: [{intent: allergy}, {action: utter_allergy}]}
- {rule: hours, steps: [{intent: hours}, {action: utter_hours}]}
- {rule: points, steps: [{intent: points}, {action: action_points}]}
- {rule: crash, steps: [{intent: crash}, {action: action_crash}]}
- {rule: pause, steps: [{intent: pause}, {action: action_pause}]}
- {rule: remind, steps: [{intent: remind}, {action: action_remind}]}
- {rule: nudge, steps: [{intent: nudge}, {action: utter_nudge}]}
stories:
- story: goes on after all
  steps:
  - {intent: review}
  - {action: feedback}
  - {active_loop: feedback}
  - {intent: stop}
  - {action: utter_ask_continue}
  - {intent: affirm}
  - {action: feedback}
  - {active_loop: null}
  - {action: utter_reviewed}
- story: stops
  steps:
  - {intent: review}
  - {action: feedback}
  - {active_loop: feedback}
  - {intent: stop}
  - {action: utter_ask_continue}
  - {intent: deny}
  - {action: action_deactivate_loop}
  - {active_loop: null}
  - {action: utter_stopped}
"""
DOMAIN = """
intents: [inform]
entities: [size, points, count, email, stars]
slots:
  size: {type: categorical, values: [small, medium, large, giant], influence_conversation: false}
  count: {type: number, influence_conversation: false}
  service: {type: categorical, values: [delivery, pickup], influence_conversation: false}
  phone: {type: phone, influence_conversation: false}
  confirmed: {type: bool, influence_conversation: false}
  email: {type: email, influence_conversation: false}
  stars: {type: number, influence_conversation: false}
  receipt: {type: text, influence_conversation: false, mappings: [{type: custom}]}
  comment:
    type: text
    influence_conversation: false
    mappings:
    - type: from_text
      not_intent: allergy
      conditions: [{active_loop: feedback, requested_slot: comment}]
  points: {type: any, mappings: [{type: from_entity, entity: points}]}
forms:
  pizza: {required_slots: [size, count, service, confirmed], skippable_slots: [phone]}
  signup: {required_slots: [email]}
  callback: {required_slots: [phone]}
  feedback: {required_slots: [stars, receipt, comment], ignored_intents: [late]}
actions:
- validate_pizza
- validate_feedback
- action_ask_count
- action_points
- action_crash
- action_pause
- action_remind
responses:
  utter_ask_size: [{text: "Which size?"}]
  utter_ask_service: [{text: "Delivery or pickup?"}]
  utter_ask_phone: [{text: "What is your phone number?"}]
  utter_ask_confirmed: [{text: "Order {count} {size} for {service}?"}]
  utter_ask_email: [{text: "What is your email address?"}]
  utter_ask_stars: [{text: "How many stars?"}]
  utter_ask_receipt: [{text: "What is the code on your receipt?"}]
  utter_ask_comment: [{text: "Any comment?"}]
"""
ACTIONS = """
from datetime import datetime
class ValidatePizza(FormValidationAction):
    def name(self): return "validate_pizza"
    async def required_slots(self, domain_slots, dispatcher, tracker, domain):
        phone = ["phone"] if tracker.get_slot("service") == "delivery" else []
        return [*domain_slots[:-1], *phone, domain_slots[-1]]
    def validate_size(self, value, dispatcher, tracker, domain):
        if value == "giant":
            dispatcher.utter_message("sold out")
            return {"size": None}
        return {"size": value}
    def validate_count(self, value, dispatcher, tracker, domain):
        if value == 13:
            raise RuntimeError("the oven is down")
        if value == 14:
            raise ActionExecutionRejection(self.name())
        return {"count": min(value, 10)}
    def validate_phone(self, value, dispatcher, tracker, domain):
        return {"phone": value if value.startswith("0") else None}
class ValidateFeedback(FormValidationAction):
    def name(self): return "validate_feedback"
    def extract_receipt(self, dispatcher, tracker, domain):
        if tracker.get_slot("requested_slot") != "receipt":
            return {}
        return {"receipt": tracker.latest_message["text"]}
class AskCount(Action):
    def name(self): return "action_ask_count"
    def run(self, dispatcher, tracker, domain):
        if tracker.get_slot("points") == "broken":
            raise RuntimeError("the menu is down")
        dispatcher.utter_message(f"How many {tracker.get_slot('size')} ones?")
class Points(Action):
    def name(self): return "action_points"
    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("points")
        return [SlotSet("points", 7)]
class Crash(Action):
    def name(self): return "action_crash"
    def run(self, dispatcher, tracker, domain): raise RuntimeError("it is down")
class Pause(Action):
    def name(self): return "action_pause"
    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("paused")
        return [ConversationPaused()]
class Remind(Action):
    def name(self): return "action_remind"
    def run(self, dispatcher, tracker, domain):
        entities = {"size": "giant"}
        return [ReminderScheduled("nudge", datetime.now(), entities, kill_on_user_message=False)]
"""
CONFIG = """
language: en
repair: true
policies: [{name: AugmentedMemoizationPolicy}, {name: RulePolicy}]
"""
PIZZERIA = bot_files(DATA, DOMAIN, CONFIG, ACTIONS)


def trained_pizzeria(tmp_path_factory):
    """The folder of the bot, which is trained once for all modules. Copy it before changing it."""
    folder = tmp_path_factory.getbasetemp() / "pizzeria"
    if not (folder / "models").is_dir():
        assistant.train(write_files(folder, PIZZERIA))
    return folder

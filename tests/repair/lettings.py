"""A letting agent's bot, whose stories show a list. Its examples are model-written."""

from tests.bots import bot_files

DATA = """
nlu:
- intent: search
  examples: |
    - I need a [flat](kind) in [Leeds](town)
    - find me a [bungalow](kind) in [York](town)
    - any [flats](kind) to rent in [Bath](town)?
    - looking for a [bungalow](kind) near [Derby](town)
    - show me [apartments](kind) in [Hull](town)
    - I want to rent a [flat](kind)
    - do you have a [bungalow](kind) to let
    - we are after a [flat](kind) with a [garden](extra)
    - a [bungalow](kind) in [Exeter](town) with a [garage](extra)
    - find [flats](kind) that have a [balcony](extra)
- intent: inform
  examples: |
    - [Leeds](town)
    - [Bristol](town)
    - in [Norwich](town)
    - try [Luton](town)
    - what about [Oxford](town)
    - not [Bath](town), I meant [Wigan](town)
    - not in [Derby](town), in [Ely](town)
    - [Hull](town), sorry, [Poole](town)
    - with a [garden](extra)
    - no [garage](extra)
    - a [flat](kind)
- intent: details
  examples: |
    - tell me about the first one
    - more on number 2
    - what about #3
    - describe it
- intent: ask/rent
  examples: |
    - how much is the first one
    - what is the rent of #2
    - what does it cost
    - price of number 3
- intent: ask/pets
  examples: |
    - are pets allowed in the second one
    - can I keep a dog at #1
    - does it take cats
- intent: compare
  examples: |
    - compare the first and the third
    - which is better, #1 or #2
    - compare them
    - what is the difference between 2 and 3
- intent: leak
  examples: |
    - I can smell gas
    - there is a gas leak in the kitchen
    - the boiler is hissing and it stinks of gas
    - gas is escaping
    - the carbon monoxide alarm is going off
- intent: hours
  examples: |
    - when is your office open
    - what are your opening hours
- intent: view
  examples: |
    - book a viewing
    - I'd like to arrange a visit
- intent: thanks
  examples: |
    - thanks
    - thank you
- synonym: flat
  examples: |
    - flats
    - apartments
- lookup: extra
  examples: |
    - garden
    - garage
    - balcony
stories:
- story: the town is missing
  steps:
  - or: [{intent: search}, {intent: inform}]
  - action: utter_ask_town
  - or: [{intent: inform, entities: [{town: Leeds}]}, {intent: search, entities: [{town: Leeds}]}]
  - action: action_list
- story: another town
  steps:
  - or: [{intent: inform, entities: [{town: Leeds}]}, {intent: search, entities: [{town: Leeds}]}]
  - action: action_list
  - or: [{intent: inform, entities: [{town: York}]}, {intent: search, entities: [{town: York}]}]
  - action: action_list
rules:
- {rule: details, steps: [{intent: details}, {action: action_answer}]}
- {rule: ask, steps: [{intent: ask}, {action: action_answer}]}
- {rule: compare, steps: [{intent: compare}, {action: action_answer}]}
- {rule: leak, steps: [{intent: leak}, {action: utter_leak}]}
- {rule: hours, steps: [{intent: hours}, {action: utter_hours}]}
- {rule: thanks, steps: [{intent: thanks}, {action: utter_thanks}]}
- {rule: view, steps: [{intent: view}, {action: viewing}, {active_loop: viewing}]}
- rule: booked
  condition: [{active_loop: viewing}]
  steps: [{action: viewing}, {active_loop: null}, {action: utter_booked}]
"""
DOMAIN = """
intents: [search, {inform: {variant_of: search}}, {leak: {urgent_from: 0.3}}]
entities:
- {town: {influence_conversation: false}}
- {kind: {influence_conversation: false}}
- {extra: {roles: [negated], influence_conversation: false}}
- {home: {from_buttons: [details, ask, compare], influence_conversation: false}}
slots:
  town: {type: text, mappings: [{type: from_entity, entity: town, intent: [search, inform]}]}
  kind: {type: any, mappings: [{type: from_entity, entity: kind, intent: [search, inform]}]}
  extra: {type: any, mappings: [{type: from_entity, entity: extra}]}
  without: {type: any, mappings: [{type: from_entity, entity: extra, role: negated}]}
  notes: {type: text, influence_conversation: false}
  day: {type: date}
forms: {viewing: {required_slots: [notes, day]}}
actions: [action_list, action_answer]
responses:
  utter_ask/rent: [{text: rent}]
  utter_ask/pets: [{text: pets}]
  utter_ask_notes: [{text: "Is there anything that we should know?"}]
  utter_ask_day: [{text: "Which day?"}]
"""
ACTIONS = """
import json

NAMES = "Maple Court|Maple Lodge|Kingfisher Wharf|{} Heights|Old Dairy|The Quadrant|Pet Lane"

class List(Action):
    def name(self):
        return "action_list"

    def run(self, dispatcher, tracker, domain):
        town = tracker.get_slot("town")
        buttons = [
            {"title": name, "payload": "/details" + json.dumps(dict(home=f"{town}{n}", kind=kind))}
            for n, name in enumerate(NAMES.format(town).split("|"), 1)
            for kind in ["flat" if n < 5 else "bungalow"]
        ]
        text = "; ".join(f"{button['title']}, {town}" for button in buttons)
        dispatcher.utter_message(text=text, buttons=buttons)
        return []

class Answer(Action):
    def name(self):
        return "action_answer"

    def run(self, dispatcher, tracker, domain):
        message = tracker.latest_message
        topic = message["intent"]["name"]
        if topic == "ask":
            topic = message["response_selector"]["ask"]["response"]["intent_response_key"][4:]
        homes = map(str, tracker.get_latest_entity_values("home"))
        dispatcher.utter_message(text=" ".join([topic, *homes]))
        return []
"""
LETTINGS = bot_files(DATA, DOMAIN, "repair: true", ACTIONS)

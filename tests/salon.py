"""A hair salon's bot (model-written), for testing the tools on a bot with conversation repair."""

from tests.bots import bot_files

DATA = """
nlu:
- intent: book
  examples: |
    - book a haircut
    - I want to book an appointment
    - I need a haircut
    - can I get my hair cut
- intent: subscribe
  examples: |
    - sign me up for the newsletter
    - I want to get your newsletter
    - add me to the mailing list
- intent: parking
  examples: |
    - is there parking?
    - where can I park
    - do you have a car park
- intent: clock
  examples: |
    - what does your clock say
    - read me the clock
rules:
- {rule: book, steps: [{intent: book}, {action: booking}, {active_loop: booking}]}
- rule: booked
  condition: [{active_loop: booking}]
  steps: [{action: booking}, {active_loop: null}, {action: utter_booked}]
- {rule: subscribe, steps: [{intent: subscribe}, {action: signup}, {active_loop: signup}]}
- rule: subscribed
  condition: [{active_loop: signup}]
  steps: [{action: signup}, {active_loop: null}, {action: utter_subscribed}]
- {rule: parking, steps: [{intent: parking}, {action: utter_parking}]}
- {rule: clock, steps: [{intent: clock}, {action: action_clock}]}
"""
DOMAIN = """
slots:
  day: {type: date}
  hour: {type: time}
  customer: {type: name}
  email: {type: email}
  confirmed: {type: bool, influence_conversation: false}
forms:
  booking: {required_slots: [day, hour, customer, confirmed]}
  signup: {required_slots: [email]}
actions: [action_clock, action_ask_customer, validate_booking]
responses:
  utter_ask_day: [{text: "Which day?"}]
  utter_ask_hour: [{text: "What time on {day}?"}]
  utter_ask_email: [{text: "What is your email address?"}]
  utter_ask_confirmed: [{text: "Book {customer} on {day} at {hour}?"}]
"""
ACTIONS = """
from datetime import datetime
class Clock(Action):
    def name(self): return "action_clock"
    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(f"It is {datetime.now():%Y-%m-%d %H:%M:%S}.")
class AskCustomer(Action):
    def name(self): return "action_ask_customer"
    def run(self, dispatcher, tracker, domain): dispatcher.utter_message("What is your name?")
class Validate(FormValidationAction):
    def name(self): return "validate_booking"
    def validate_hour(self, value, dispatcher, tracker, domain):
        return {"hour": None if value == "12:00" else value and value.replace(":30", ":00")}
"""
CONFIG = """
language: en
repair: true
policies: [{name: RulePolicy}]
"""
SALON = bot_files(DATA, DOMAIN, CONFIG, ACTIONS)

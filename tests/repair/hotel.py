"""A hotel's bot (model-written), with every type of slot and no story for going off the script."""

from tests.bots import bot_files

DATA = """
nlu:
- intent: book_room
  examples: |
    - book a room
    - I want to reserve a room
    - can I get a room for the weekend
    - I need somewhere to stay
    - make a reservation
- intent: cancel_booking
  examples: |
    - cancel my reservation
    - I need to cancel my booking
    - please call off our reservation
    - we are not coming, delete the booking
- intent: order_taxi
  examples: |
    - order a taxi
    - I need a cab to the airport
    - can you get me a taxi
    - arrange a car to pick me up
- intent: report_fault
  examples: |
    - I want to report a fault
    - send someone from maintenance
    - I need a repair for a [leaking tap](fault)
    - please send an engineer about the [broken lamp](fault)
    - this is [Ada Byrne](guest), something in my room needs fixing
- intent: human
  examples: |
    - talk to a human
    - let me speak to reception
    - I want a real person
- intent: faq/parking
  examples: |
    - is there parking?
    - where can I park
    - do you have a garage
    - how much is parking
- intent: faq/pool
  examples: |
    - is there a pool?
    - when is the swimming pool open
    - is the pool open on Sundays
    - can we swim there
- intent: faq/breakfast
  examples: |
    - what time is breakfast
    - what is served at breakfast
    - how much does breakfast cost
    - where is the breakfast room
rules:
- {rule: faq, steps: [{intent: faq}, {action: utter_faq}]}
- {rule: human, steps: [{intent: human}, {action: utter_human}]}
""" + "".join(
    f"""
- {{rule: {intent}, steps: [{{intent: {intent}}}, {{action: {form}}}, {{active_loop: {form}}}]}}
- rule: after {form}
  condition: [{{active_loop: {form}}}]
  steps: [{{action: {form}}}, {{active_loop: null}}, {{action: utter_done}}]
"""
    for intent, form in [
        ("book_room", "stay"),
        ("cancel_booking", "cancellation"),
        ("order_taxi", "taxi"),
        ("report_fault", "maintenance"),
    ]
)
DOMAIN = """
entities: [fault, guest]
slots:
  room: {type: categorical, values: [Single, Double, Garden Suite], influence_conversation: false}
  check_in: {type: date}
  check_out: {type: date}
  guests: {type: number}
  guest: {type: name}
  email: {type: email}
  breakfast: {type: bool, influence_conversation: false}
  wishes: {type: text, influence_conversation: false}
  day: {type: date}
  hour: {type: time}
  phone: {type: phone}
  fault: {type: text, influence_conversation: false}
  confirmed: {type: bool, influence_conversation: false}
forms:
  stay:
    required_slots: [room, check_in, check_out, guests, guest, email, breakfast, wishes, confirmed]
    skippable_slots: [email]
  taxi: {required_slots: [day, hour, phone, confirmed]}
  cancellation: {required_slots: [email, confirmed]}
  maintenance: {required_slots: [fault, confirmed]}
responses:
  utter_ask_room:
  - text: Which room?
    buttons:
    - {title: Single, payload: Single}
    - {title: Double, payload: Double}
    - {title: Garden Suite, payload: Garden Suite}
  utter_ask_check_in: [{text: "What day will you check in?"}]
  utter_ask_check_out: [{text: "What day will you check out?"}]
  utter_ask_guests: [{text: "How many guests?"}]
  utter_ask_guest: [{text: "What is your name?"}]
  utter_ask_email: [{text: "What is your email address?"}]
  utter_ask_breakfast: [{text: "Would you like breakfast?"}]
  utter_ask_wishes: [{text: "Any wishes?"}]
  utter_ask_day: [{text: "Which day?"}]
  utter_ask_hour: [{text: "What time?"}]
  utter_ask_phone: [{text: "What is your phone number?"}]
  utter_ask_fault: [{text: "What is the problem?"}]
  utter_ask_stay_confirmed: [{text: "Reserve a {room} for {guest} ({email})?"}]
  utter_ask_taxi_confirmed: [{text: "Order a taxi on {day} at {hour}?"}]
  utter_ask_cancellation_confirmed: [{text: "Cancel the booking for {email}?"}]
  utter_ask_maintenance_confirmed: [{text: "Report {fault}?"}]
  utter_why_phone: [{text: The driver rings on arrival.}]
  utter_options_hour: [{text: Any time from 5 am.}]
  utter_faq/parking: [{text: parking}]
  utter_faq/pool: [{text: pool}]
  utter_faq/breakfast: [{text: breakfast}]
"""
CONFIG = """
language: en
repair: true
policies: [{name: RulePolicy}]
"""
HOTEL = bot_files(DATA, DOMAIN, CONFIG)

# What brings each form to the question for each of its slots, in turn.
ANSWERS = {
    "/book_room": {
        "room": "Double",
        "check_in": "8 January",
        "check_out": "10 January",
        "guests": "2",
        "guest": "Nadia Rahman",
        "email": "nadia@example.com",
        "breakfast": "yes",
        "wishes": "a high floor",
    },
    "/order_taxi": {"day": "8 January", "hour": "3pm", "phone": "020 7946 0018"},
    "/cancel_booking": {"email": "nadia@example.com"},
    "/report_fault": {"fault": "the kettle is dead"},
}

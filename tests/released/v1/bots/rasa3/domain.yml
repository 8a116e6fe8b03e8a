version: "3.1"
intents:
- greet: {use_entities: []}
- book: {use_entities: [city]}
- inform: {ignore_entities: [dish]}
- affirm
- deny
- thank
- complain
- faq
- order: {use_entities: [dish]}
- status
- stop
- menu
- remind
- ring
- crash
- show_domain
entities:
- city: {roles: [from, to]}
- dish: {groups: ["1", "2"]}
- code: {influence_conversation: false}
- cabin
- number
- year
slots:
  origin:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: city, role: from}]
  destination:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: city, role: to, intent: [book, inform]}]
  seats:
    type: float
    min_value: 1
    max_value: 9
    influence_conversation: false
    mappings: [{type: from_entity, entity: number, conditions: [{active_loop: trip_form}]}]
  window:
    type: bool
    influence_conversation: false
    mappings:
    - type: from_intent
      intent: affirm
      value: true
      conditions: [{active_loop: trip_form, requested_slot: window}]
    - type: from_intent
      intent: deny
      value: false
      conditions: [{active_loop: trip_form, requested_slot: window}]
  note:
    type: text
    influence_conversation: false
    mappings:
    - type: from_text
      not_intent: [stop]
      conditions: [{active_loop: trip_form, requested_slot: note}]
  reason:
    type: any
    mappings:
    - {type: from_trigger_intent, intent: book, value: holiday, conditions: [{active_loop: trip_form}]}
  cabin:
    type: categorical
    values: [economy, business]
    initial_value: economy
    mappings: [{type: from_entity, entity: cabin}]
  dishes:
    type: list
    mappings: [{type: from_entity, entity: dish, group: "1"}]
  code:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: code, conditions: [{active_loop: null}]}]
  delay:
    type: float
    min_value: 10
    max_value: 50
    mappings: [{type: custom}]
  found:
    type: bool
    mappings: [{type: custom}]
  heard:
    type: any
    initial_value: 0
    mappings: [{type: custom, action: action_count}]
forms:
  trip_form:
    ignored_intents: [thank]
    required_slots: [origin, destination, seats, window, note]
actions:
- action_count
- action_find
- action_lost
- action_remind
- action_crash
- validate_trip_form
- action_show_domain: {send_domain: true}
responses:
  utter_greet:
  - {text: Hello., id: plain}
  - {text: Hello in Python., channel: python}
  - {text: Hello on Telegram., channel: telegram}
  - text: Welcome to the lounge.
    channel: python
    condition: [{type: slot, name: cabin, value: business}]
  utter_ask_origin: [{text: "From where?"}]
  utter_ask_trip_form_destination: [{text: "To where?"}]
  utter_ask_seats: [{text: "How many seats?"}]
  utter_ask_window:
  - text: "A window?"
    buttons: [{title: "Yes", payload: /affirm}, {title: "No", payload: /deny}]
  utter_ask_note: [{text: "Any note?"}]
  utter_booked: [{text: "{origin} to {destination}, {seats} seats, window {window}: {note}"}]
  utter_stopped: [{text: Stopped.}]
  utter_welcome: [{text: You are welcome.}]
  utter_sorry: [{text: Sorry.}]
  utter_handover: [{text: A person will take over.}]
  utter_found: [{text: "Booking {code} is late."}]
  utter_not_found: [{text: No such booking.}]
  utter_more: [{text: "Anything else?"}]
  utter_bye: [{text: Goodbye.}]
  utter_ordered: [{text: "Ordered {dishes}."}]
  utter_first: [{text: Nothing to confirm yet.}]
  utter_ring: [{text: "Time to leave for {destination}."}]
  utter_default: [{text: I give up.}]
  utter_ask_rephrase: [{text: Say it in other words.}]
  utter_action_failed: [{text: That failed.}]
  utter_menu:
  - text: The menu.
    image: https://example.test/menu.png
    attachment: https://example.test/menu.pdf
    custom: {kind: menu, pages: [1, 2]}
    elements: [{title: Soup, subtitle: hot}]
    buttons:
    - title: Lounge
      payload: '/greet{{"cabin": "business", "padding": "too long for a button of Telegram"}}'
  utter_faq/luggage: [{text: One bag.}]
  utter_faq/pets: [{text: Small pets fly free.}]
  utter_faq/wifi: [{text: There is no network.}]
session_config:
  session_expiration_time: 0
  carry_over_slots_to_new_session: false

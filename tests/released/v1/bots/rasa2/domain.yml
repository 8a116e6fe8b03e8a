version: "2.0"
intents: [greet, book, inform, affirm, deny, thank, stop, show_domain]
entities:
- cuisine
- number
- name
- dish: {groups: [first, second]}
- town: {roles: [home, away]}
slots:
  cuisine: {type: text, influence_conversation: false}
  name: {type: text}
  guests: {type: float, max_value: 20, influence_conversation: false}
  number: {type: any, auto_fill: false}
  dishes: {type: list, influence_conversation: false}
  place: {type: text, influence_conversation: false}
  outside: {type: bool, influence_conversation: false}
  note: {type: unfeaturized}
  reason: {type: any}
forms:
  table_form:
    ignored_intents: [thank]
    required_slots:
      reason: [{type: from_trigger_intent, intent: book, value: dinner}]
      cuisine:
      guests: [{type: from_entity, entity: number, intent: [inform, book]}]
      dishes: [{type: from_entity, entity: dish, group: first}]
      place: [{type: from_entity, entity: town, role: away}]
      outside:
      - {type: from_intent, intent: affirm, value: true}
      - {type: from_intent, intent: deny, value: false}
      note: [{type: from_text, not_intent: stop}]
actions: [validate_table_form, action_show_domain]
responses:
  utter_greet: [{text: Hello.}]
  utter_name: [{text: "Hello, {name}."}]
  utter_again: [{text: Hello again.}]
  utter_welcome: [{text: You are welcome.}]
  utter_stopped: [{text: Stopped.}]
  utter_ask_cuisine: [{text: "Which cuisine?"}]
  utter_ask_guests: [{text: "How many?"}]
  utter_ask_dishes: [{text: "Which dishes?"}]
  utter_ask_place: [{text: "Where?"}]
  utter_ask_outside: [{text: "Outside?"}]
  utter_ask_note: [{text: "Any note?"}]
  utter_booked: [{text: "{reason}: {cuisine} for {guests}, {dishes} in {place}, {outside}: {note}"}]
session_config:
  session_expiration_time: 0
  carry_over_slots_to_new_session: true

version: "3.1"
intents:
- greet
- hello
- order
- pay
- tip
- basket
- join
- leave
- note
- menu
- stock
- forget
- oops
- human
- crash
- spin
- usual
- quit
- unknown
- weather: {use_entities: []}
- recommend: {ignore_entities: [size]}
entities: [drink, size, amount, extra, name, member]
slots:
  name: {type: text, mappings: [{type: from_entity, entity: name}]}
  drink:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: drink, not_intent: [weather, recommend]}]
  size:
    type: categorical
    values: [small, Large]
    mappings: [{type: from_entity, entity: size, intent: [order, pay]}]
  amount: {type: float, min_value: 0, max_value: 10, mappings: [{type: from_entity, entity: amount}]}
  extras: {type: list, mappings: [{type: from_entity, entity: extra}]}
  member:
    type: bool
    mappings:
    - {type: from_entity, entity: member}
    - {type: from_intent, intent: join, value: true}
    - {type: from_intent, intent: leave, value: false}
  open: {type: bool, initial_value: true, mappings: [{type: custom}]}
  in_stock: {type: bool, mappings: [{type: custom}]}
  note: {type: any, mappings: [{type: from_text, intent: note}]}
  orders: {type: any, initial_value: 0, mappings: [{type: custom, action: action_count_orders}]}
actions:
- action_count_orders
- action_validate_slot_mappings
- action_check_stock
- action_menu
- action_toggle_open
- action_forget
- action_oops
- action_pause
- action_crash
- action_spin
- action_usual
- action_quit
session_config: {session_expiration_time: 60, carry_over_slots_to_new_session: true}
responses:
  utter_hi: [{text: "Hi {name}."}]
  utter_ordered:
  - text: "A big {drink} for a member."
    condition: [{type: slot, name: size, value: large}, {type: slot, name: member, value: true}]
  - {text: "A small {drink}.", condition: [{type: slot, name: size, value: small}]}
  - text: "A {drink}, order {orders}."
  utter_basket: [{text: "With {extras}.\n\nAnything else?"}]
  utter_menu:
  - text: "Today: {special}."
    buttons: [{title: "Again, {name}", payload: '/order{{"drink": "{drink}"}}'}]
  utter_weather: [{text: Sunny, image: "sun.png", custom: {for: "{name}"}}]
  utter_noted: [{text: "Noted {note}"}, {text: On Slack, channel: slack}]
  utter_on_account: [{text: on_account}]
  utter_hi_member: [{text: hi_member}]
  utter_welcome: [{text: welcome}]
  utter_default: [{text: default}]
  utter_restart: [{text: restart}]
  utter_back: [{text: back}]
  utter_pay_small: [{text: pay_small}]
  utter_pay_large: [{text: pay_large}]
  utter_pay_other: [{text: pay_other}]
  utter_pay: [{text: pay}]
  utter_no_tip: [{text: no_tip}]
  utter_full_tip: [{text: full_tip}]
  utter_half_tip: [{text: half_tip}]
  utter_tip: [{text: tip}]
  utter_empty: [{text: empty}]
  utter_joined: [{text: joined}]
  utter_perks: [{text: perks}]
  utter_left: [{text: left}]
  utter_available: [{text: available}]
  utter_sold_out: [{text: sold_out}]
  utter_offer: [{text: offer}]
  utter_recommend: [{text: recommend}]
  utter_recommend_drink: [{text: recommend_drink}]
  utter_closed: [{text: closed}]
  utter_goodbye: [{text: goodbye}]

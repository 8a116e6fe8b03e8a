version: "3.1"
intents: [greet, book, cancel, inform, affirm, deny, thanks, why, hours, feedback, unknown, mumble]
entities: [day, guests, vip]
slots:
  day: {type: text, mappings: [{type: from_entity, entity: day}]}
  guests: {type: any, mappings: [{type: from_entity, entity: guests}]}
  vip: {type: bool, mappings: [{type: from_entity, entity: vip}]}
  opinion:
    type: any
    mappings: [{type: from_text, conditions: [{active_loop: feedback_form, requested_slot: opinion}]}]
  requested_slot:
    type: categorical
    values: [day, guests]
    influence_conversation: true
    mappings: [{type: custom}]
forms:
  table_form: {required_slots: [day, guests]}
  feedback_form: {required_slots: [opinion], ignored_intents: [hours]}
actions: [action_lost, action_clear, action_session_start]
session_config: {session_expiration_time: 60, carry_over_slots_to_new_session: true}
responses:
  utter_confirm: [{text: "{guests} on {day}?"}]
  utter_hi: [{text: hi}]
  utter_hi_vip: [{text: hi_vip}]
  utter_booked: [{text: booked}]
  utter_dropped: [{text: dropped}]
  utter_sure: [{text: sure}]
  utter_cancelled: [{text: cancelled}]
  utter_kept: [{text: kept}]
  utter_welcome: [{text: welcome}]
  utter_why_day: [{text: why_day}]
  utter_why_guests: [{text: why_guests}]
  utter_hours: [{text: hours}]
  utter_ask_day: [{text: ask_day}]
  utter_ask_guests: [{text: ask_guests}]
  utter_ask_opinion: [{text: ask_opinion}]
  utter_noted: [{text: noted}]

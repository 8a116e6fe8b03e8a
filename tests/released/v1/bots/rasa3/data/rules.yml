version: "3.1"
rules:
- {rule: greet, steps: [{intent: greet}, {action: utter_greet}]}
- {rule: faq, steps: [{intent: faq}, {action: utter_faq}]}
- {rule: complain, steps: [{intent: complain}, {action: utter_sorry}]}
- {rule: menu, steps: [{intent: menu}, {action: utter_menu}]}
- {rule: remind, steps: [{intent: remind}, {action: action_remind}]}
- {rule: ring, steps: [{intent: ring}, {action: utter_ring}]}
- {rule: crash, steps: [{intent: crash}, {action: action_crash}]}
- {rule: show, steps: [{intent: show_domain}, {action: action_show_domain}]}
- rule: only at the start
  conversation_start: true
  steps: [{intent: affirm}, {action: utter_first}]
- rule: order
  steps:
  - intent: order
    entities: [{entity: dish, value: fish, group: "1"}]
  - slot_was_set: [{dishes: [fish]}]
  - action: utter_ordered
- rule: two stages
  steps:
  - intent: nlu_fallback
  - action: action_two_stage_fallback
  - active_loop: action_two_stage_fallback
- rule: open the form
  steps: [{intent: book}, {action: trip_form}, {active_loop: trip_form}]
- rule: submit the form
  condition: [{active_loop: trip_form}]
  steps:
  - action: trip_form
  - active_loop: null
  - slot_was_set: [{requested_slot: null}]
  - action: utter_booked
- rule: thanks in the form
  condition: [{active_loop: trip_form}]
  steps: [{intent: thank}, {action: utter_welcome}, {action: trip_form}, {active_loop: trip_form}]
- rule: look up, and leave the rest to the stories
  steps: [{intent: status}, {action: action_find}]
  wait_for_user_input: false

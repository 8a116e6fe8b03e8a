version: "2.0"
rules:
- {rule: show, steps: [{intent: show_domain}, {action: action_show_domain}]}
- {rule: thank, steps: [{intent: thank}, {action: utter_welcome}]}
- rule: open the form
  steps: [{intent: book}, {action: table_form}, {active_loop: table_form}]
- rule: submit the form
  condition: [{active_loop: table_form}]
  steps:
  - action: table_form
  - active_loop: null
  - slot_was_set: [{requested_slot: null}]
  - action: utter_booked
- rule: leave the form
  condition: [{active_loop: table_form}]
  steps:
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_stopped
stories:
- story: greet
  steps: [{intent: greet}, {action: utter_greet}, {intent: affirm}, {action: utter_again}]
- story: greet by name
  steps:
  - intent: greet
    entities: [{name: Mx Lee}]
  - action: utter_name
- story: the bot begins
  steps: [{action: utter_again}, {intent: deny}, {action: utter_stopped}]

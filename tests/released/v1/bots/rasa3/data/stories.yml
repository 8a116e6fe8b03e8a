version: "3.1"
stories:
- story: look up
  steps: [{intent: status}, {action: action_find}, {checkpoint: looked}]
- story: found
  steps:
  - checkpoint: looked
  - slot_was_set: [{found: true}, {delay: 30}]
  - action: utter_found
  - action: utter_more
  - or: [{intent: deny}, {intent: thank}]
  - action: utter_bye
- story: not found
  steps:
  - checkpoint: looked
  - slot_was_set: [{found: false}]
  - action: utter_not_found
- story: upgrade
  steps:
  - intent: inform
    entities: [{cabin: business}]
  - slot_was_set: [{cabin: business}]
  - action: utter_more
- story: leave the form
  steps:
  - intent: book
  - action: trip_form
  - active_loop: trip_form
  - intent: stop
  - action: utter_more
  - intent: deny
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_stopped
- story: nearly leave the form
  steps:
  - intent: book
  - action: trip_form
  - active_loop: trip_form
  - intent: stop
  - action: utter_more
  - intent: affirm
  - action: trip_form

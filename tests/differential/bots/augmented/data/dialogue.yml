version: "3.1"
rules:
- rule: hours
  steps: [{intent: hours}, {action: utter_hours}]
- rule: start feedback, a form that no story has
  steps: [{intent: feedback}, {action: feedback_form}, {active_loop: feedback_form}]
- rule: finish feedback
  condition: [{active_loop: feedback_form}]
  steps: [{action: feedback_form}, {active_loop: null}, {action: utter_noted}]
stories:
- story: greet
  steps: [{intent: greet}, {action: utter_hi}]
- story: greet a regular
  steps: [{intent: greet, entities: [{vip: true}]}, {action: utter_hi_vip}]
- story: thanks
  steps: [{intent: thanks}, {action: utter_welcome}]
- story: start booking
  steps: [{intent: book}, {action: table_form}, {active_loop: table_form}, {checkpoint: booking}]
- story: book smoothly
  steps:
  - checkpoint: booking
  - slot_was_set: [{day: Monday}, {requested_slot: null}]
  - active_loop: null
  - action: utter_confirm
  - checkpoint: confirming
- story: why the day
  steps:
  - checkpoint: booking
  - slot_was_set: [{requested_slot: day}]
  - intent: why
  - action: utter_why_day
  - action: table_form
  - slot_was_set: [{day: Monday}, {requested_slot: null}]
  - active_loop: null
  - action: utter_confirm
  - checkpoint: confirming
- story: why the guests
  steps:
  - checkpoint: booking
  - slot_was_set: [{day: Monday}, {requested_slot: guests}]
  - intent: why
  - action: utter_why_guests
  - action: table_form
  - slot_was_set: [{requested_slot: null}]
  - active_loop: null
  - action: utter_confirm
  - checkpoint: confirming
- story: give up booking
  steps:
  - checkpoint: booking
  - slot_was_set: [{requested_slot: day}]
  - intent: cancel
  - action: action_deactivate_loop
  - active_loop: null
  - slot_was_set: [{requested_slot: null}]
  - action: utter_dropped
- story: confirm
  steps:
  - checkpoint: confirming
  - intent: affirm
  - action: utter_booked
  - action: action_clear
  - slot_was_set: [{day: null}]
- story: decline
  steps: [{checkpoint: confirming}, {intent: deny}, {action: utter_dropped}]
- story: cancel
  steps: [{intent: cancel}, {action: utter_sure}, {intent: affirm}, {action: utter_cancelled}]
- story: nearly cancel
  steps: [{intent: cancel}, {action: utter_sure}, {intent: deny}, {action: utter_kept}]

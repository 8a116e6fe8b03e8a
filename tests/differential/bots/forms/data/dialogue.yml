version: "3.1"
rules:
- rule: greet
  steps: [{intent: greet}, {action: utter_hi}]
- rule: joke
  steps: [{intent: joke}, {action: utter_joke}]
- rule: start hiring
  steps: [{or: [{intent: hire}, {intent: hire_tandem}]}, {action: hire_form}, {active_loop: hire_form}]
- rule: finish hiring
  condition: [{active_loop: hire_form}]
  steps:
  - action: hire_form
  - active_loop: null
  - slot_was_set: [{requested_slot: null}]
  - action: action_book
- rule: explain a question
  condition: [{active_loop: hire_form}]
  steps: [{intent: why}, {action: utter_because}, {action: hire_form}, {active_loop: hire_form}]
- rule: ask again
  condition: [{active_loop: hire_form}]
  steps: [{intent: skip}, {action: hire_form}, {active_loop: hire_form}]
- rule: start a review
  steps: [{intent: review}, {action: review_form}, {active_loop: review_form}]
- rule: finish a review
  condition: [{active_loop: review_form}]
  steps:
  - action: review_form
  - active_loop: null
  - slot_was_set: [{requested_slot: null}]
  - action: utter_thanks
- rule: stop a review
  condition: [{active_loop: review_form}]
  steps: [{intent: stop}, {action: action_deactivate_loop}, {active_loop: null}, {action: utter_stopped}]
- rule: answer and wait
  condition: [{active_loop: review_form}]
  steps: [{intent: price}, {action: utter_price}]
stories:
- story: stop hiring
  steps:
  - intent: hire
  - action: hire_form
  - active_loop: hire_form
  - intent: stop
  - action: utter_sure
  - intent: affirm
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_stopped
- story: nearly stop hiring
  steps:
  - intent: hire
  - action: hire_form
  - active_loop: hire_form
  - intent: stop
  - action: utter_sure
  - intent: deny
  - action: hire_form
  - active_loop: null
  - action: action_book
- story: ask the price while hiring
  steps:
  - intent: hire
  - action: hire_form
  - active_loop: hire_form
  - intent: price
  - action: utter_price
  - action: hire_form
  - active_loop: null
  - action: action_book
  - intent: price
  - action: utter_price

# Model-written.
version: "3.1"
rules:
- rule: greet
  steps: [{intent: greet}, {action: utter_greet}]
- rule: thanks
  steps: [{intent: thanks}, {action: utter_thanks}]
- rule: goodbye
  steps: [{intent: goodbye}, {action: utter_goodbye}]
- rule: menu
  steps: [{intent: menu}, {action: utter_menu}]
- rule: faq
  steps: [{intent: faq}, {action: utter_faq}]
- rule: hand over to a person
  steps: [{intent: handoff}, {action: action_deactivate_loop}, {active_loop: null}, {action: action_handoff}]
- rule: open send_form
  steps: [{intent: send_parcel}, {action: send_form}, {active_loop: send_form}]
- rule: submit send_form
  condition: [{active_loop: send_form}]
  steps: [{action: send_form}, {active_loop: null}, {action: action_submit}]
- rule: open redeliver_form
  steps: [{intent: redeliver}, {action: redeliver_form}, {active_loop: redeliver_form}]
- rule: submit redeliver_form
  condition: [{active_loop: redeliver_form}]
  steps: [{action: redeliver_form}, {active_loop: null}, {action: action_submit}]
- rule: open damage_form
  steps: [{intent: report_damage}, {action: damage_form}, {active_loop: damage_form}]
- rule: submit damage_form
  condition: [{active_loop: damage_form}]
  steps: [{action: damage_form}, {active_loop: null}, {action: action_submit}]

# These rules are model-written. They answer what can be said at any moment, and the stories
# carry on afterwards as if it had not been said.
version: "3.1"

rules:
  - rule: an emergency
    steps:
      - intent: emergency
      - action: utter_call_911

  - rule: medical advice
    steps:
      - intent: medical_advice
      - action: utter_no_medical_advice
      - action: action_repeat_question

  - rule: help
    steps:
      - intent: help
      - action: utter_help
      - action: action_repeat_question

  - rule: small talk
    steps:
      - intent: how_are_you
      - action: utter_fine
      - action: action_repeat_question

  - rule: out of scope
    steps:
      - intent: out_of_scope
      - action: utter_out_of_scope
      - action: action_repeat_question

  - rule: where the data is from
    steps:
      - intent: ask_about_data
      - action: action_tell_of_data
      - action: action_repeat_question

  - rule: a yes or a no
    steps:
      - or:
          - intent: affirm
          - intent: deny
      - action: utter_acknowledge

# These rules are model-written. They answer what can be said at any moment, and the stories
# carry on afterwards as if it had not been said.
version: "3.1"

rules:
  - rule: an emergency
    steps:
      - intent: emergency
      - action: utter_call_911

  - rule: an emergency that also asks for a facility in a known place
    steps:
      - intent: emergency
      - slot_was_set: [plain_request: search]
      - action: utter_call_911
      - action: action_facility_search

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

  - rule: more results
    steps:
      - intent: show_more
      - action: action_show_more

  - rule: details
    steps:
      - intent: ask_details
      - action: action_show_details

  - rule: not understood
    steps:
      - intent: nlu_fallback
      - action: utter_default

  # A town's name can sound like anything: Hope, Liberal, Truth or Consequences.
  - rule: a search that was taken for something else
    steps:
      - or:
          - intent: nlu_fallback
          - intent: out_of_scope
          - intent: medical_advice
          - intent: help
          - intent: how_are_you
          - intent: ask_about_data
          - intent: show_more
          - intent: ask_details
          - intent: greet
          - intent: goodbye
          - intent: thanks
          - intent: affirm
          - intent: deny
      - slot_was_set: [plain_request: search]
      - action: action_facility_search

  - rule: a listed facility's name that was taken for something else
    steps:
      - or:
          - intent: nlu_fallback
          - intent: out_of_scope
          - intent: search_provider
          - intent: inform
      - slot_was_set: [plain_request: details]
      - action: action_show_details

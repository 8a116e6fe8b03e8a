version: "3.1"
intents: [greet, hire, hire_tandem, review, inform, affirm, deny, stop, joke, why, price, skip, unknown]
entities: [town, number, helmet, extra]
slots:
  kind:
    type: any
    mappings:
    - {type: from_trigger_intent, intent: hire, value: bike}
    - {type: from_trigger_intent, intent: hire_tandem, value: tandem, conditions: [{active_loop: hire_form}]}
  town: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: town}]}
  days:
    type: any
    mappings: [{type: from_entity, entity: number, conditions: [{active_loop: hire_form}]}]
  riders:
    type: any
    mappings: [{type: from_entity, entity: number, conditions: [{active_loop: hire_form}]}]
  insured:
    type: bool
    influence_conversation: false
    mappings:
    - type: from_intent
      intent: affirm
      value: true
      conditions: [{active_loop: hire_form, requested_slot: insured}]
    - type: from_intent
      intent: deny
      value: false
      conditions: [{active_loop: hire_form, requested_slot: insured}]
  helmet: {type: any, mappings: [{type: custom}]}
  stars:
    type: float
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: number, conditions: [{active_loop: review_form, requested_slot: stars}]}
  liked:
    type: list
    influence_conversation: false
    mappings: [{type: from_entity, entity: extra, conditions: [{active_loop: review_form}]}]
  comment:
    type: any
    mappings:
    - {type: from_text, not_intent: why, conditions: [{active_loop: review_form, requested_slot: comment}]}
  lucky_number:
    type: any
    mappings: [{type: from_entity, entity: number, conditions: [{active_loop: null}]}]
forms:
  hire_form:
    required_slots: [town, days, riders, insured]
  review_form:
    ignored_intents: [joke, stop]
    required_slots: [stars, liked, comment]
actions: [validate_hire_form, validate_review_form, action_ask_days, action_book]
session_config: {session_expiration_time: 60, carry_over_slots_to_new_session: true}
responses:
  utter_thanks: [{text: "{stars} stars for {liked}: {comment}"}]
  utter_ask_hire_form_insured: [{text: "Insure the {kind}?"}]
  utter_hi: [{text: hi}]
  utter_default: [{text: default}]
  utter_joke: [{text: joke}]
  utter_because: [{text: because}]
  utter_price: [{text: price}]
  utter_stopped: [{text: stopped}]
  utter_sure: [{text: sure}]
  utter_ask_town: [{text: ask_town}]
  utter_ask_riders: [{text: ask_riders}]
  utter_ask_insured: [{text: ask_insured}]
  utter_ask_helmet: [{text: ask_helmet}]
  utter_ask_stars: [{text: ask_stars}]
  utter_ask_liked: [{text: ask_liked}]
  utter_ask_review_form_comment: [{text: ask_review_form_comment}]

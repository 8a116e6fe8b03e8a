version: "3.1"
rules:
- rule: hours, which no story has
  steps: [{intent: hours}, {action: utter_hours}]
- rule: bye, which a story has too
  steps: [{intent: bye}, {action: utter_bye}]
- rule: joke
  steps: [{intent: joke}, {action: action_joke}, {slot_was_set: [{joked: true}]}]
- rule: one joke is enough
  condition: [{slot_was_set: [{joked: true}]}]
  steps: [{intent: joke}, {action: utter_no_more_jokes}]
- rule: doubt
  steps:
  - intent: nlu_fallback
  - action: action_two_stage_fallback
  - active_loop: action_two_stage_fallback
stories:
- story: greet
  steps: [{intent: greet}, {action: utter_hi}, {checkpoint: greeted}]
- story: borrow something
  steps:
  - checkpoint: greeted
  - intent: borrow
  - action: utter_which
  - {intent: inform, entities: [{title: Emma}]}
  - action: action_search
  - checkpoint: searched
- story: borrow a title at once
  steps:
  - {intent: borrow, entities: [{title: Emma}]}
  - action: action_search
  - checkpoint: searched
- story: found
  steps:
  - checkpoint: searched
  - slot_was_set: [{found: true}]
  - action: utter_found
  - or: [{intent: affirm}, {intent: thanks}]
  - action: utter_lent
  - checkpoint: done
- story: missing
  steps:
  - checkpoint: searched
  - slot_was_set: [{found: false}]
  - action: utter_missing
  - action: utter_reserve
  - checkpoint: offered
- story: reserve
  steps: [{checkpoint: offered}, {intent: affirm}, {action: utter_reserved}, {checkpoint: done}]
- story: do not reserve
  steps: [{checkpoint: offered}, {intent: deny}, {action: utter_fine}]
- story: thanks
  steps: [{checkpoint: done}, {intent: thanks}, {action: utter_welcome}, {intent: bye}, {action: utter_bye}]
- story: renew
  steps:
  - intent: renew
  - action: utter_which_card
  - or: [{intent: inform, entities: [{card: adult}]}, {intent: inform, entities: [{card: child}]}]
  - checkpoint: carded
- story: renew for an adult
  steps:
  - {checkpoint: carded, slot_was_set: [{card: adult}]}
  - action: action_renew
  - action: utter_renewed
  - action: utter_more
  - intent: deny
  - action: utter_fine
- story: renew for a child
  steps:
  - {checkpoint: carded, slot_was_set: [{card: child}]}
  - action: utter_ask_parent
- story: one way to be thanked
  steps: [{intent: thanks}, {action: utter_welcome}]
- story: another way, so that neither is recalled
  steps: [{intent: thanks}, {action: utter_fine}]

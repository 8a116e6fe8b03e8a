version: "3.1"
intents: [greet, borrow, renew, affirm, deny, thanks, bye, hours, joke, inform, unknown]
entities: [title, card]
slots:
  title: {type: text, mappings: [{type: from_entity, entity: title}]}
  card: {type: categorical, values: [adult, child], mappings: [{type: from_entity, entity: card}]}
  agreed: {type: any, mappings: [{type: from_intent, intent: affirm, value: true}]}
  found: {type: bool, mappings: [{type: custom}]}
  joked: {type: bool, mappings: [{type: custom}]}
actions: [action_search, action_joke, action_renew]
session_config: {session_expiration_time: 60, carry_over_slots_to_new_session: false}
responses:
  utter_found: [{text: "We have {title}."}]
  utter_hi: [{text: hi}]
  utter_default: [{text: default}]
  utter_ask_rephrase: [{text: ask_rephrase}]
  utter_which: [{text: which}]
  utter_missing: [{text: missing}]
  utter_lent: [{text: lent}]
  utter_reserve: [{text: reserve}]
  utter_reserved: [{text: reserved}]
  utter_fine: [{text: fine}]
  utter_welcome: [{text: welcome}]
  utter_bye: [{text: bye}]
  utter_hours: [{text: hours}]
  utter_no_more_jokes: [{text: no_more_jokes}]
  utter_which_card: [{text: which_card}]
  utter_renewed: [{text: renewed}]
  utter_ask_parent: [{text: ask_parent}]
  utter_more: [{text: more}]

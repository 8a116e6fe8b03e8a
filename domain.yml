# The Medicare Locator. docs/medicare-locator.md explains how its parts fit together.
version: "3.1"

intents:
  - greet
  - goodbye
  - thanks
  - affirm
  - deny
  - help
  - how_are_you
  - restart
  - emergency: {urgent_from: 0.3, title: This is an emergency}
  - medical_advice: {title: A medical question}
  - out_of_scope
  - ask_about_data: {title: Where the data is from}
  - search_provider: {title: Search for a facility}
  - inform: {variant_of: search_provider, title: Search in this place}
  # These describe a need, and name no kind of facility.
  - need_hospital: {variant_of: search_provider, title: Find a hospital}
  - need_nursing_home: {variant_of: search_provider, title: Find a nursing home}
  - need_home_health: {variant_of: search_provider, title: Find care at home}
  - filter_list: {variant_of: search_provider, title: Narrow the list}
  - sort_by_distance: {variant_of: search_provider, title: Nearest first}
  - sort_by_stars: {variant_of: search_provider, title: Best rated first}
  - sort_by_farthest: {variant_of: search_provider, title: Farthest first}
  - sort_by_fewest_stars: {variant_of: search_provider, title: Lowest rated first}
  - clear_filters: {title: Drop the filters}
  - show_more: {title: Show more}
  - show_list: {title: Show the list}
  - go_back: {title: Go back}
  - previous_list: {title: The list before}
  - compare: {title: Compare two}
  - ask_details:
      titles:
        all: Its details
        phone: Its phone number
        address: Its address
        rating: Its rating
        other: Something else about it

# The policies go by the slots alone.
entities:
  - facility_type: {roles: [current], influence_conversation: false}
  - location: {roles: [patient, writer], influence_conversation: false}
  - feature: {roles: [negated], influence_conversation: false}
  - stars: {influence_conversation: false}
  - stars_above: {influence_conversation: false}
  - distance: {influence_conversation: false}
  - order: {influence_conversation: false}
  - limit: {influence_conversation: false}
  - facility_name: {influence_conversation: false}
  - facility_id: {from_buttons: [ask_details, compare], influence_conversation: false}

slots:
  facility_type:
    type: text
    mappings:
      - {type: from_intent, intent: need_hospital, value: hospital}
      - {type: from_intent, intent: need_nursing_home, value: nursing home}
      - {type: from_intent, intent: need_home_health, value: home health agency}
      - type: from_entity
        entity: facility_type
        intent: &searching
          - search_provider
          - inform
          - need_hospital
          - need_nursing_home
          - need_home_health
          - filter_list
          - sort_by_distance
          - sort_by_stars
          - sort_by_farthest
          - sort_by_fewest_stars
  # The first mapping that applies wins: the place asked for, the patient's, and then the writer's.
  location:
    type: text
    mappings:
      - {type: from_entity, entity: location, intent: *searching}
      - {type: from_entity, entity: location, role: patient, intent: *searching}
      - {type: from_entity, entity: location, role: writer, intent: *searching}

  # The facilities that a question names, where they are not in the list.
  names:
    type: list
    mappings:
      - {type: from_entity, entity: facility_name, intent: [ask_details, compare]}
      - {type: from_entity, entity: facility_name, intent: [search_provider, inform]}

  # These filters wait for the next search, which takes them over.
  features:
    type: list
    influence_conversation: false
    mappings: [{type: from_entity, entity: feature, intent: *searching}]
  unwanted:
    type: list
    influence_conversation: false
    mappings: [{type: from_entity, entity: feature, role: negated, intent: *searching}]
  stars:
    type: list
    influence_conversation: false
    mappings: [{type: from_entity, entity: stars, intent: *searching}]
  stars_above:
    type: any
    mappings: [{type: from_entity, entity: stars_above, intent: *searching}]
  miles:
    type: any
    mappings: [{type: from_entity, entity: distance, intent: *searching}]
  order:
    type: any
    mappings:
      - {type: from_intent, intent: sort_by_distance, value: distance}
      - {type: from_intent, intent: sort_by_stars, value: stars}
      - {type: from_intent, intent: sort_by_farthest, value: farthest}
      - {type: from_intent, intent: sort_by_fewest_stars, value: fewest_stars}
      - {type: from_entity, entity: order, intent: *searching}

  # The last few searches, for "go back".
  searches: &set_by_actions
    type: any
    mappings: [{type: custom}]
  # The ids of the facilities on show, and of those that the last two answers were about.
  listed: *set_by_actions
  discussed: *set_by_actions
  # The last town's name, so that "Illinois" alone can pick another of that name.
  town: *set_by_actions
  # The state that the bot has just asked about, as in "Where in Maine?".
  state: *set_by_actions

actions:
  - action_validate_slot_mappings
  - action_facility_search
  - action_change_list
  - action_show_details
  - action_compare
  - action_tell_of_data
  - action_repeat_question

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false

responses:
  utter_greet:
    - text: Hello! I can find hospitals, nursing homes and home health agencies that take Medicare. What are you looking for?

  utter_goodbye:
    - text: Goodbye, and take care.

  utter_welcome:
    - text: You're welcome. Goodbye, and take care.

  utter_acknowledge:
    - text: All right. Tell me a kind of facility or a place whenever you want to search.

  utter_fine:
    - text: I'm a bot, and doing fine. Thank you for asking.

  utter_restart:
    - text: Let's start over. What are you looking for, and where?

  utter_help:
    - text: I'm a bot that looks up hospitals, nursing homes and home health agencies in Medicare's lists, by city or ZIP code. Try "a hospital in San Francisco".

  utter_call_911:
    - text: If this is an emergency, call 911 now. For thoughts of suicide or a mental health crisis, call or text 988. I can't send help.

  utter_no_medical_advice:
    - text: I can't give medical advice, so please ask a doctor or a pharmacist. If it may be an emergency, call 911.

  utter_out_of_scope:
    - text: I can't help with that. I only find hospitals, nursing homes and home health agencies. For questions about Medicare itself, call 1-800-633-4227.

  utter_default:
    - text: Sorry, I didn't understand. Try "a hospital in San Francisco", or give me a city or ZIP code. In an emergency, call 911.

  utter_repair_clarify:
    - text: "I'm not sure that I understood. In an emergency, call 911. Did you mean:"

  utter_ask_facility_type:
    - text: What kind of facility do you need?
      buttons: &kinds
        - title: Hospital
          payload: '/inform{{"facility_type": "hospital"}}'
        - title: Nursing home
          payload: '/inform{{"facility_type": "nursing home"}}'
        - title: Home health agency
          payload: '/inform{{"facility_type": "home health agency"}}'

  utter_ask_location:
    - text: What location should I search? Give me a city, a county or a ZIP code.

  # The actions send the rest, and supply their {values}.

  utter_found:
    - text: "I found {found} in {place}{filters}, best first:\n{facilities}"

  utter_found_and_nearby:
    - text: "I found {found} in {place}{filters}, and then the nearest others:\n{facilities}"

  utter_found_nearby:
    - text: "I found no {kinds} in {place} itself{filters}. These are the nearest:\n{facilities}"

  utter_found_more:
    - text: "More {kinds} in and around {place}{filters}:\n{facilities}"

  utter_found_by_distance:
    - text: "The {kinds} in and around {place}{filters}, nearest first:\n{facilities}"

  utter_found_by_stars:
    - text: "The {kinds} in and around {place}{filters}, most stars first:\n{facilities}"

  utter_found_by_farthest:
    - text: "The {kinds} in and around {place}{filters}, farthest first:\n{facilities}"

  utter_found_by_fewest_stars:
    - text: "The {kinds} in and around {place}{filters}, fewest stars first:\n{facilities}"

  utter_offer_details:
    - text: Distances are straight lines from the center, by ZIP code. Pick one, or ask me to filter, sort or compare them.

  utter_offices:
    - text: These are the agencies' offices. Ask each one whether it serves your address.

  utter_emergency_reminder:
    - text: In an emergency, call 911.

  utter_took_to_mean:
    - text: I took "{typed}" to mean {place}.

  utter_unknown_kind:
    - text: Sorry, I have no list of those. Would one of these help?
      buttons: *kinds

  utter_none_found:
    - text: I found no {kinds} in or near {place}{filters}. Try another place, or a wider search.

  utter_one_place:
    - text: I search one place at a time, so ask for the other next.

  utter_nothing_to_change:
    - text: I can narrow the list by stars, miles, emergency services or kind of hospital, or search for another kind of facility or place. What would you like?

  utter_cannot_filter:
    - text: My data doesn't tell that about these, so I have left that filter out.

  utter_no_more:
    - text: Those are all the {kinds} that I list for {place}{filters}. Try another place.

  utter_unknown_place:
    - text: I know no place called "{place}" in the US. Check the spelling, or try a town nearby.

  utter_not_in_sample:
    - text: I have nothing for "{place}".

  utter_ask_town_in_state:
    - text: Where in {state}? Give me a city or a ZIP code.

  utter_ask_which_town:
    - text: Which {town} do you mean? Pick one, or tell me the state.

  utter_other_towns:
    - text: I took that to be {place}. If you meant another {town}, tell me its state.

  # The examples of `ask_details/phone` teach which question gets that answer, and so on.
  utter_ask_details/all:
    - text: "{details}\nSource: CMS, {origin}. Call ahead to confirm."
  utter_ask_details/phone:
    - text: You can call {name} at {fact}.
  utter_ask_details/address:
    - text: "{name} is at {fact}."
  utter_ask_details/rating:
    - text: "Medicare's rating of {name}: {fact}."
  utter_ask_details/distance:
    - text: "{name} is {fact} from the center of {center}, in a straight line."
  utter_ask_details/emergency:
    - text: "{name} has {fact}."
  utter_ask_details/type:
    - text: "CMS lists {name} under this type: {fact}."
  utter_ask_details/ownership:
    - text: "CMS gives the ownership of {name} as: {fact}."
  utter_ask_details/beds:
    - text: "{name} has {fact} certified beds. My data doesn't tell how many are free."
  utter_ask_details/programs:
    - text: "{name} is certified for {fact}."
  utter_ask_details/services:
    - text: "CMS lists these for {name}: {fact}. My data doesn't tell about any other service."
  utter_ask_details/other: &not_in_data
    - text: My data doesn't tell that about {name}. It is best to ask them.

  utter_not_in_data: *not_in_data

  utter_facility:
    - text: "{details}"

  utter_leads_by_stars:
    - text: "{name} has more stars."

  utter_leads_by_distance:
    - text: "{name} is nearer."

  utter_which_facility:
    - text: "{count} facilities fit that name. If yours is not below, tell me its name and town.\n{facilities}"

  utter_unknown_name:
    - text: I found no facility called "{name}". CMS may list it under another name, so try a search in its town.

  utter_ask_which_two:
    - text: Which two? Give me their numbers, from 1 to {count}.

  utter_ask_which_one:
    - text: Which one? Give me its number, from 1 to {count}.

  utter_nothing_listed:
    - text: I haven't listed any facilities yet. Try "a hospital in San Francisco".

  utter_no_longer_listed:
    - text: That one is not in my data any more. Please search again.

  utter_about_data:
    - text: "My lists and star ratings are those of the Centers for Medicare & Medicaid Services (CMS):\n{lists}"

  utter_no_list:
    - text: Sorry, I have no list of {kinds} at the moment.

  utter_data_problem:
    - text: "I could not get my data:\n{problems}"

  utter_sample_notice:
    - text: This answer comes from a small built-in sample of CMS's data, for San Francisco and Chicago only. To search the whole country, run "python -m actions.refresh", or set MEDICARE_DATA to a folder with CMS's CSV files.

  utter_sample_while_downloading:
    - text: This answer comes from a small built-in sample of CMS's data, for San Francisco and Chicago only. I am downloading the national lists now, so ask again in a minute.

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
  - emergency
  - medical_advice
  - out_of_scope
  - search_provider
  - inform
  - show_more
  - ask_details
  - ask_about_data

# The policies go by the slots alone. No example marks the last two, so they are built in.
entities:
  - facility_type: {influence_conversation: false}
  - location: {influence_conversation: false}
  - facility_id: {influence_conversation: false}
  - ordinal: {influence_conversation: false}
  - number: {influence_conversation: false}

slots:
  facility_type:
    type: text
    mappings:
      - {type: from_entity, entity: facility_type, intent: [search_provider, inform]}
  location:
    type: text
    mappings:
      - {type: from_entity, entity: location, intent: [search_provider, inform]}
  # What the message asks for, whatever its intent seems, if it names a known place or facility.
  # It comes after those two, so that its action has the last word on them.
  plain_request:
    type: categorical
    values: [search, details]
    mappings:
      - {type: custom, action: action_read_request}
  # The towns that share the last name searched for, so that "Illinois" alone can pick one.
  towns: &set_by_the_search
    type: any
    mappings:
      - {type: custom}
  # The state that the bot has just asked about, as in "Where in Maine?".
  state: *set_by_the_search
  # The ids of the facilities on the last page, and how many all pages have shown.
  listed: *set_by_the_search
  shown: *set_by_the_search
  # After San Francisco, "Oakland" is the one across the bay.
  last_position: *set_by_the_search

actions:
  - action_read_request
  - action_facility_search
  - action_show_more
  - action_show_details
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

  utter_ask_facility_type:
    - text: What kind of facility do you need?
      buttons:
        - title: Hospital
          payload: '/inform{{"facility_type": "hospital"}}'
        - title: Nursing home
          payload: '/inform{{"facility_type": "nursing home"}}'
        - title: Home health agency
          payload: '/inform{{"facility_type": "home health agency"}}'

  utter_ask_location:
    - text: What location should I search? Give me a city or a ZIP code.

  # The actions send the rest, and supply their {values}.

  utter_found:
    - text: "I found {found} in {place}, best first:\n{facilities}"

  utter_found_and_nearby:
    - text: "I found {found} in {place}, and then the nearest others:\n{facilities}"

  utter_found_nearby:
    - text: "I found no {kinds} in {place} itself. These are the nearest:\n{facilities}"

  utter_found_more:
    - text: "More {kinds} in and around {place}:\n{facilities}"

  utter_offer_details:
    - text: Distances are straight lines from the center, by ZIP code. Pick one for details.

  utter_offices:
    - text: These are the agencies' offices. Ask each one whether it serves your address.

  utter_emergency_reminder:
    - text: In an emergency, call 911.

  utter_took_to_mean:
    - text: I took "{typed}" to mean {place}.

  utter_unknown_kind:
    - text: Sorry, I have no list of those.

  utter_none_found:
    - text: I found no {kinds} in or near {place}. Try another place, or another kind of facility.

  utter_no_more:
    - text: Those are all the {kinds} that I list for {place}. Try another place.

  utter_unknown_place:
    - text: I know no place called "{place}" in the US. Check the spelling, or give me a ZIP code or a town nearby.

  utter_not_in_sample:
    - text: I have nothing for "{place}".

  utter_ask_town_in_state:
    - text: Where in {state}? Give me a city or a ZIP code.

  utter_ask_which_town:
    - text: Which {town} do you mean? Pick one, or tell me the state.

  utter_other_towns:
    - text: If you meant another {town}, tell me its state.

  utter_details:
    - text: "{details}\nSource: CMS, {origin}. Call ahead to confirm."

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

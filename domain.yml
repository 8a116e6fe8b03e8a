# The Medicare Locator. With no `version` key, an entity fills the slot of the same name.

intents:
  - greet
  - goodbye
  - thanks
  - affirm
  - deny
  - help
  - emergency
  - medical_advice
  - out_of_scope
  - search_provider
  - inform

entities:
  - facility_type
  - location

slots:
  facility_type:
    type: text
  location:
    type: text
  # "Springfield" after a search there, so that "Illinois" alone can say which one is meant.
  shared_name:
    type: any

actions:
  - action_facility_search

responses:
  utter_greet:
    - text: Hello! I can find hospitals, nursing homes and home health agencies that take Medicare. What are you looking for?

  utter_goodbye:
    - text: Goodbye, and take care.

  utter_welcome:
    - text: You're welcome. Goodbye, and take care.

  utter_acknowledge:
    - text: All right. Tell me a kind of facility or a place whenever you want to search.

  utter_help:
    - text: I look up hospitals, nursing homes and home health agencies in Medicare's lists, by city or ZIP code. Try "a hospital in San Francisco".

  utter_call_911:
    - text: If this is an emergency, call 911 now. For thoughts of suicide or a mental health crisis, call or text 988. I can't send help.

  utter_no_medical_advice:
    - text: I can't give medical advice, so please ask a doctor or a pharmacist. If it may be an emergency, call 911.

  utter_out_of_scope:
    - text: I can't help with that. I only find hospitals, nursing homes and home health agencies.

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

  # action_facility_search sends the rest, and supplies their {values}.

  utter_found_all:
    - text: "I found {found} in {place}:\n{facilities}"

  utter_found_many:
    - text: "I found {found} in {place}. Here are the first {shown}:\n{facilities}"

  utter_emergency_reminder:
    - text: In an emergency, call 911.

  utter_unknown_kind:
    - text: Sorry, I have no list of those.

  utter_none_found:
    - text: I found no {kinds} in {place}. Try a larger town nearby, or another kind of facility.

  utter_none_in_zip_code:
    - text: I found no {kinds} in ZIP code {zip_code} itself.

  utter_unknown_place:
    - text: I found nothing in "{place}". Check the spelling, or give me a ZIP code or a larger town nearby.

  utter_ask_town_in_state:
    - text: Where in {state}? Give me a city or a ZIP code.

  utter_ask_which_town:
    - text: There are {kinds} in more than one {town}. Which do you mean?

  utter_other_towns:
    - text: Did you mean another {town}?

  utter_no_list:
    - text: Sorry, I have no list of {kinds} at the moment.

  utter_data_problem:
    - text: "I could not read my data:\n{problems}"

  utter_sample_notice:
    - text: This answer comes from a small built-in sample of CMS's data, for San Francisco and Chicago only. To search the whole country, set MEDICARE_DATA to a folder with CMS's CSV files.

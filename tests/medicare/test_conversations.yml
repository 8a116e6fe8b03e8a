# These conversations are model-written. They run on the invented facilities of conftest.py.
test_cases:
  - test_case: a town however it is typed
    steps:
      - user: hospitals in st louis mo
      - bot: [2 hospitals in Saint Louis, "1. St. Mary's Hospital of the Ozarks", "2 NW 3rd Ave"]
      - bot: [not rated, (314) 555-0102, · emergency services, no emergency services, 5 of 5 stars]
      - user: I need a hospital in Saint Louis
      - bot: Quiet Clinic
      - user: Coeur d'Alene, ID
      - bot: Lakeside Hospital
      - user: is there a hospital close to coeur dalene idaho?
      - bot: Lakeside Hospital
      - user: port washington ny
      - bot: Café Hill Hospital

  - test_case: a typo is named
    steps:
      - user: find me a hospital in San Fransisco
      - bot: ['I took "San Fransisco" to mean San Francisco, CA', Bay Hospital]

  - test_case: a ZIP code when asked, with those inside it first
    steps:
      - user: I need a hospital
      - utter: utter_ask_location
      - user: "63110"
      - bot: ["1 hospital in Saint Louis, MO 63110, and then the nearest", "2. Quiet Clinic"]

  - test_case: a town with none gets the nearest, with distances
    steps:
      - user: any hospitals in Berkeley, CA?
      - bot: [no hospitals in Berkeley, 1. Estuary Hospital, 2. Bay Hospital, miles]

  - test_case: a town whose name is a word
    steps:
      - user: I'm looking for a nursing home
      - user: Liberal
      - bot: Prairie Manor

  - test_case: more, and details by position, number, name and button
    steps:
      - user: nursing homes in Chicago
      - bot: [10 nursing homes, 8. Manor 8, "[Show more]"]
      - bot_not: Manor 9
      - user: the second one
      - bot: ["Manor 2\nType: Nursing home", "Phone: (312) 555-0002"]
      - user: number 12
      - utter: utter_ask_which_one
      - user: show me more
      - bot: 1. Manor 9
      - bot_not: [Manor 8, "[Show more]"]
      - user: tell me about the last one
      - bot: "Lakeview Gardens\nType"
      - user: more
      - utter: utter_no_more
      - user: tell me about Lakeview Gardens
      - bot: "Lakeview Gardens\nType"
      - user: '/ask_details{"facility_id": "gone"}'
      - utter: utter_no_longer_listed

  - test_case: details before any list
    steps:
      - user: the first one
      - utter: utter_nothing_listed

  - test_case: which Springfield, by state, by position and by button
    steps:
      - user: hospital in Springfield
      - bot: [Which Springfield, "[Springfield, IL]", "[Springfield, MA]"]
      - user: the one in Massachusetts
      - bot: River Hospital
      - user: hospital in springfield
      - user: the first one
      - bot: McKay VA Medical Ctr
      - user: '/inform{"location": "Springfield, MA"}'
      - bot: River Hospital

  - test_case: another Springfield after all
    steps:
      - user: hospital in Springfield
      - user: Illinois
      - user: no, Massachusetts
      - bot: River Hospital

  - test_case: a state, and then a town in it
    steps:
      - user: nursing homes in Maryland
      - bot: Where in Maryland?
      - user: Oakland
      - bot: Other Oak Manor

  - test_case: two kinds or two places in one message
    steps:
      - user: I need a nursing home in Liberal, KS, I don't want a hospital
      - bot: Prairie Manor
      - user: a nursing home near the hospital in Oakland, CA
      - bot: Oak Tree Manor
      - user: not Oakland, Chicago
      - bot: 10 nursing homes in Chicago
      - user: hospital in San Francisco for my mother who lives in Chicago
      - bot: 1 hospital in San Francisco
      - user: not San Francisco, Saint Louis
      - bot: 2 hospitals in Saint Louis
      - user: not 63110, Oakland CA
      - bot: 1. Estuary Hospital

  - test_case: boroughs that no address names
    steps:
      - user: hospitals in Queens
      - bot: Queens County, NY
      - user: hospitals in Manhattan, NY
      - bot: New York, NY

  - test_case: unknown places, and no invented facility
    steps:
      - user: I need a hospital in Narnia
      - bot: I know no place called "Narnia"
      - slot_was_not_set: [location, listed]
      - user: Springfield, Alaska
      - utter: utter_unknown_place
      - user: "00000"
      - utter: utter_unknown_place
      - user: Kansas
      - bot: Where in Kansas?
      - user: Honolulu, HI
      - utter: utter_none_found

  - test_case: changes of mind
    steps:
      - user: I need a hospital in San Francisco
      - user: actually, in Oakland
      - bot: 1. Estuary Hospital
      - user: and nursing homes?
      - bot: 1. Oak Tree Manor
      - user: not a nursing home, a home health agency
      - bot: [Visiting Friends, Ask each one whether it serves your address]

  - test_case: chit-chat in the middle of a search
    steps:
      - user: I need a nursing home
      - user: how are you today?
      - utter: [utter_fine, utter_ask_location]
      - user: will it rain in Chicago tomorrow?
      - utter: [utter_out_of_scope, utter_ask_location]
      - user: any veterinary hospital in Chicago?
      - utter: utter_out_of_scope
      - user: Oakland CA
      - bot: Oak Tree Manor

  - test_case: starting over
    steps:
      - user: hospitals in San Francisco
      - user: let's start over
      - utter: utter_restart
      - slot_was_not_set: [location, facility_type]
      - user: I need a nursing home
      - utter: utter_ask_location

  - test_case: no medical advice, and 911 in an emergency
    steps:
      - user: what should I take for a fever?
      - utter: utter_no_medical_advice
      - user: my dad collapsed and isn't breathing
      - utter: utter_call_911
      - user: I think she's having a stroke, we need a hospital in Oakland, CA
      - utter: utter_call_911
      - bot: Estuary Hospital

  - test_case: the data's date
    steps:
      - user: how recent is your information?
      - bot: "hospitals: from hospitals.csv, saved on"

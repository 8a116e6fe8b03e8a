# These conversations are model-written. They run on the invented facilities of lists.py.
test_cases:
  - test_case: filters add up, and are dropped
    steps:
      - user: hospital near fresno ca
      - bot: ["1. Raisin General", "3. Calm Waters", "4. Orchard Hospital"]
      - user: only 5 star ones please
      - bot: ["(5 stars)", "1. Calm Waters"]
      - bot_not: Raisin
      - user: anything better than 3 stars
      - bot: ["1. Calm Waters", "2. Orchard Hospital"]
      - bot_not: Raisin
      - user: fine, three stars will do
      - bot: ["1. Raisin General", "3. Orchard Hospital"]
      - bot_not: Sequoia
      - user: and it must have an emergency room
      - bot_not: Calm Waters
      - user: no further than 12 miles from town
      - bot: "(3 stars or more, within 12 miles, emergency services)"
      - bot_not: Orchard
      - user: please take the distance limit away
      - bot: "(3 stars or more, emergency services)"
      - user: please remove all those filters
      - bot: ["2. Sequoia Clinic", "4. Orchard Hospital"]

  - test_case: kinds of hospital, wanted and ruled out
    steps:
      - user: psychiatric hospitals in Fresno, CA
      - bot: 1. Calm Waters
      - bot_not: Raisin
      - user: are there any children's ones?
      - bot: 1. Orchard Hospital
      - user: remove every filter
      - user: please leave out the psychiatric one
      - bot: [not psychiatric, Raisin General]
      - bot_not: Calm Waters

  - test_case: an emergency room is a hospital that has one
    steps:
      - user: find an emergency room in Fresno, CA
      - bot: Raisin General
      - bot_not: Calm Waters

  - test_case: a filter that the data cannot apply, and one that the bot lacks
    steps:
      - user: home health in Oakland, CA
      - user: show only the nonprofit ones
      - utter: utter_cannot_filter
      - user: can you narrow that down a bit
      - utter: utter_nothing_to_change

  - test_case: sorting, and going back
    steps:
      - user: hospitals in Fresno, CA
      - user: which is closest
      - bot: [nearest first, 1. Sequoia Clinic]
      - user: what's its number?
      - bot: (559) 555-0102
      - user: go back to the list
      - bot: 1. Sequoia Clinic
      - user: which has the best rating?
      - bot: ["1. Calm Waters", "2. Orchard Hospital"]
      - user: show the previous list
      - bot: 1. Sequoia Clinic

  - test_case: sorting from the other end, and by what the data lacks
    steps:
      - user: hospitals in Fresno, CA
      - user: four stars or better only
      - user: and who has the least stars?
      - bot: [fewest stars first, 1. Sequoia Clinic, 4. Calm Waters]
      - user: which one is furthest out
      - bot: [farthest first, 1. Orchard Hospital]
      - user: rank by price
      - utter: utter_not_in_data
      - user: nursing homes in Oakland, CA
      - user: how many did you find
      - bot: I found 1 nursing home

  - test_case: a distance has its unit
    steps:
      - user: hospitals in Fresno, CA
      - user: no more than 16 kilometres
      - bot: (within 10 miles)
      - bot_not: Orchard
      - user: he has a 3 inch wound and needs home health in Fresno CA
      - bot: Valley Callers
      - bot_not: within

  - test_case: questions on a facility
    steps:
      - user: hospitals in Fresno, CA
      - user: is it any good?
      - utter: utter_ask_which_one
      - user: the third one
      - bot: ["Calm Waters\nType: Psychiatric", "Ownership: Government - State"]
      - user: is it any good?
      - bot: "rating of Calm Waters: 5 of 5 stars"
      - user: say that again
      - bot: "rating of Calm Waters: 5 of 5 stars"
      - user: has it got an emergency room?
      - bot: Calm Waters has no emergency services
      - user: does it take medicaid?
      - utter: utter_not_in_data
      - bot: (559) 555-0103
      - user: who owns Raisin?
      - bot: [Raisin General, Proprietary]
      - user: what's the address and what's the phone number of the last one
      - bot: [4 Plum St, (559) 555-0104]
      - user: how far away is it?
      - bot: Orchard Hospital is about
      - user: what about the one on Grove Road?
      - bot: "Sequoia Clinic\nType"

  - test_case: the further columns of nursing homes and agencies
    steps:
      - user: nursing homes in Fresno, CA
      - user: does the first one take Medicaid?
      - bot: Fig Garden Rest is certified for Medicare and Medicaid
      - user: how many beds does Almond Court have
      - bot: 48 certified beds
      - user: what does a month there cost?
      - utter: utter_not_in_data
      - user: now home health
      - user: which services do they have?
      - bot: "Valley Callers: nursing care, physical therapy."
      - user: who is the owner?
      - utter: utter_not_in_data

  - test_case: comparing two
    steps:
      - user: hospitals in Fresno, CA
      - user: compare the first two
      - bot: [Raisin General has more stars, Sequoia Clinic is nearer]
      - bot_not: Calm Waters
      - user: tell me about Orchard
      - user: how does that compare with the third?
      - bot: [Orchard Hospital, Calm Waters has more stars]
      - bot_not: Sequoia

  - test_case: two kinds, and two requests
    steps:
      - user: hospitals and nursing homes in Fresno
      - bot: ["1. Raisin General", "5. Fig Garden Rest"]
      - user: number 6
      - bot: "Almond Court\nType"
      - user: what's the address of the first nursing home?
      - bot: 5 Fig Ave
      - user: and the phone number of the last hospital?
      - bot: (559) 555-0104
      - user: hospitals and home health in Fresno CA, and what's the address of the first home health agency?
      - bot: Valley Callers is at 7 Main St
      - user: and the second hospital?
      - bot: Sequoia Clinic
      - bot_not: Raisin
      - user: where is the first agency
      - bot: Valley Callers is at 7 Main St
      - user: show me hospitals in St. Louis, MO, and what's the phone number of the second one?
      - bot: You can call Quiet Clinic at (314) 555-0101
      - user: nursing homes in Liberal, KS
      - user: hospitals in Oakland, CA
      - user: get me the first one's address and then show nursing homes
      - bot: [8 Port St, Oak Tree Manor]
      - user: back to Liberal
      - bot: Prairie Manor

  - test_case: a described need, and whose place is meant
    steps:
      - user: he lives in chicago but I'm in denver
      - utter: utter_ask_facility_type
      - user: somewhere for grandma, she has dementia
      - bot: nursing homes in Chicago
      - user: rehab place near Liberal Kansas
      - bot: Prairie Manor
      - user: actually she's in Oakland, CA
      - user: someone to come to the house and help with his wound dressing
      - bot: Visiting Friends
      - bot_not: "988"
      - user: no, not home health
      - utter: utter_ask_facility_type

  - test_case: a county
    steps:
      - user: nursing homes in Cook County Illinois
      - bot: 10 nursing homes in Cook County, IL
      - user: hospitals in Fresno County
      - bot: [4 hospitals in Fresno County, Orchard Hospital]

  - test_case: a facility by its name
    steps:
      - user: the number for Sequoia Clinic
      - bot: (559) 555-0102
      - user: and where is it?
      - bot: 2 Grove Rd
      - user: tell me about Raisin General
      - utter: utter_which_facility
      - bot: [Fresno, Tampa]
      - user: what's the phone number for Raisin General in Tampa, FL?
      - bot: (813) 555-0109
      - user: tell me about Mirkwood Memorial Hospital
      - utter: utter_unknown_name

  - test_case: an emergency, whatever is being asked
    steps:
      - user: I'm after a nursing home
      - user: wait, she's stopped breathing
      - utter: utter_call_911
      - user: Fresno, CA
      - bot: Fig Garden Rest
      - user: how far is the first one? my father is having a seizure
      - utter: utter_call_911

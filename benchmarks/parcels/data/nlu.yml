# Model-written.
version: "3.1"
nlu:
- regex: tracking_code
  examples: |
    - [A-Za-z]{2}\d{6}
- intent: greet
  examples: |
    - hi
    - hello
    - hey there
    - morning
    - good evening
    - hello Kestrel
    - howdy
    - hi, is this the courier?
- intent: thanks
  examples: |
    - thanks
    - thank you kindly
    - many thanks
    - ta
    - thanks for the help
    - that's helpful, thank you
    - I appreciate it
    - lovely, thanks
- intent: goodbye
  examples: |
    - bye
    - bye bye
    - see you later
    - goodbye then
    - I'm off now
    - good night
    - that's everything for today
    - until next time
- intent: menu
  examples: |
    - menu
    - show me the menu
    - main menu
    - what can I do here
    - what do you help with
    - I need some help
    - where do I start
    - list the things you do
- intent: send_parcel
  examples: |
    - I want to send a parcel
    - send a package
    - can you pick up a box from me
    - book a collection
    - I need to ship something
    - I have two parcels to send
    - I'd like to post a gift to my sister
    - arrange a pickup for Monday
- intent: redeliver
  examples: |
    - I missed my delivery
    - book a redelivery
    - can you deliver my parcel again
    - I was out when the driver came
    - redeliver [KC204816](tracking_code) please
    - I got a card saying you tried to deliver
    - please bring [PX771203](tracking_code) back on Thursday
    - rearrange my delivery
- intent: report_damage
  examples: |
    - my parcel arrived damaged
    - I want to report damage
    - the item came broken
    - I need to make a claim
    - parcel [KC550912](tracking_code) is damaged
    - you broke my package
    - file a damage claim for [rt118342](tracking_code)
    - my delivery turned up in bad condition
- intent: handoff
  examples: |
    - can I speak with a human
    - put me through to customer service
    - I want a real person
    - live agent
    - let me talk to your staff
    - get me a manager
    - I don't want to chat with a bot
    - is there someone I can talk to
- intent: faq/prices
  examples: |
    - how much does shipping cost
    - what are your rates
    - how much is express
    - prices
    - what do you charge per parcel
    - what's the cheapest rate
    - how much to send a box
    - what is the postage
- intent: faq/size_limits
  examples: |
    - what is the maximum weight
    - how big can a parcel be
    - is there a size limit
    - can you take 25 kg
    - how heavy can it be
    - max dimensions
    - do you take oversized boxes
    - weight limit
- intent: faq/banned_items
  examples: |
    - what can't I send
    - are batteries allowed
    - do you carry alcohol
    - prohibited items
    - is anything banned
    - am I allowed to post perfume
    - what items do you refuse
    - are there restrictions on liquids
- intent: faq/insurance
  examples: |
    - is my parcel insured
    - do you offer insurance
    - what if it gets lost
    - how much cover is included
    - what is the compensation limit
    - are valuables covered
    - can I insure it
    - is insurance included
- intent: faq/depot_hours
  examples: |
    - when is the depot open
    - depot opening hours
    - what time does the depot shut
    - is the depot open on Saturday
    - how early do you open
    - opening times
    - are you open at the weekend
    - how late is the depot open
- intent: faq/depot_location
  examples: |
    - where is the depot
    - depot address
    - how do I get to the depot
    - where are you based
    - which road is the depot on
    - where is your warehouse
    - directions to the depot
    - where can I find your office

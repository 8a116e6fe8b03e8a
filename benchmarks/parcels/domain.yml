# Model-written. A courier's bot, for measuring conversation repair.
version: "3.1"
intents: [greet, thanks, goodbye, menu, send_parcel, redeliver, report_damage, handoff, faq]
entities: [tracking_code]
slots:
  service: {type: categorical, values: [Economy, Standard, Express], influence_conversation: false}
  parcels: {type: number}
  fragile: {type: bool, influence_conversation: false}
  contents: {type: text, influence_conversation: false}
  sender: {type: name}
  recipient: {type: name}
  address: {type: text, influence_conversation: false}
  day: {type: date}
  hour: {type: time}
  phone: {type: phone}
  email: {type: email}
  damage: {type: text, influence_conversation: false}
  tracking_code:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: tracking_code}]
  confirmed: {type: bool, influence_conversation: false}
forms:
  send_form:
    # validate_send_form adds `contents` after `fragile`, for a fragile parcel.
    required_slots: [service, parcels, fragile, sender, recipient, address, day, phone, confirmed]
    skippable_slots: [phone]
  redeliver_form:
    required_slots: [tracking_code, day, hour, phone, confirmed]
    skippable_slots: [hour]
  damage_form:
    required_slots: [tracking_code, damage, email, confirmed]
actions: [action_submit, action_handoff, validate_send_form]
responses:
  utter_greet: [{text: "Hi, this is Kestrel Couriers."}]
  utter_thanks: [{text: Glad to be of use.}]
  utter_goodbye: [{text: Take care!}]
  utter_menu:
  - text: Here is what I can arrange.
    buttons:
    - {title: Send a parcel, payload: /send_parcel}
    - {title: Book a redelivery, payload: /redeliver}
    - {title: Report damage, payload: /report_damage}
  utter_handoff: [{text: A colleague will take over from here.}]
  utter_submitted: [{text: That's in our system.}]
  utter_not_submitted: [{text: Nothing has been submitted.}]

  utter_ask_service:
  - text: Which service would you like?
    buttons:
    - {title: Economy, payload: Economy}
    - {title: Standard, payload: Standard}
    - {title: Express, payload: Express}
  utter_ask_parcels: [{text: "How many parcels are there?"}]
  utter_ask_fragile: [{text: "Is it fragile?"}]
  utter_ask_contents: [{text: "What is inside?"}]
  utter_ask_sender: [{text: "What is the sender's name?"}]
  utter_ask_recipient: [{text: "What is the recipient's name?"}]
  utter_ask_address: [{text: "What address is it going to?"}]
  utter_ask_send_form_day: [{text: "Which day should we collect?"}]
  utter_ask_redeliver_form_day: [{text: "Which day should we come back?"}]
  utter_ask_hour: [{text: "What time suits you?"}]
  utter_ask_phone: [{text: "What phone number can the driver ring?"}]
  utter_ask_tracking_code: [{text: "What is the tracking code?"}]
  utter_ask_damage: [{text: "Please describe the damage."}]
  utter_ask_email: [{text: "What is your email address?"}]
  utter_ask_send_form_confirmed:
  - text: "{parcels} by {service}, from {sender} to {recipient} at {address}, collected on {day}. Shall I book the collection?"
  utter_ask_redeliver_form_confirmed:
  - text: "We'll bring {tracking_code} again on {day}, and ring {phone}. Shall I book the redelivery?"
  utter_ask_damage_form_confirmed:
  - text: "The claim for {tracking_code} says: {damage}. We'll reply to {email}. Shall I file the claim?"

  utter_no_sundays: [{text: We don't collect on Sundays.}]
  utter_parcel_limit: [{text: One collection takes from 1 to 10 parcels.}]
  utter_why_phone: [{text: The driver rings if nobody comes to the door.}]
  utter_why_email: [{text: The decision on your claim comes in writing.}]
  utter_why_fragile: [{text: Fragile parcels travel in a padded cage.}]
  utter_why_sender: [{text: It goes on the return label.}]
  utter_options_hour: [{text: Drivers are out between 8am and 7pm.}]

  utter_default: [{text: "Sorry, I couldn't follow that."}]
  utter_repair_corrected: [{text: "I've updated that: {changes}."}]
  utter_repair_resumed: [{text: Now back to where we were.}]
  utter_repair_cancelled: [{text: "All right, I've dropped that."}]
  utter_repair_why: [{text: It's part of the paperwork for the job.}]
  utter_repair_wait: [{text: No rush.}]
  utter_repair_needed: [{text: I can't go on without that.}]
  utter_repair_stuck: [{text: "We seem to be stuck. You can stop here, or ask for a person."}]
  utter_repair_clarify: [{text: "Did you mean one of these?"}]

  utter_faq/prices: [{text: "Economy is $6 a parcel, Standard is $9 and Express is $15."}]
  utter_faq/size_limits: [{text: A parcel may weigh 30 kg and measure 150 cm on its longest side.}]
  utter_faq/banned_items: [{text: "We don't carry aerosols, alcohol, loose batteries, cash or animals."}]
  utter_faq/insurance: [{text: Every parcel is covered up to $100.}]
  utter_faq/depot_hours: [{text: The depot is open from 7am to 8pm every day but Sunday.}]
  utter_faq/depot_location: [{text: The depot is at 40 Foundry Way.}]

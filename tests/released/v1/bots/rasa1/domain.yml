intents:
- greet: {triggers: utter_greet}
- show_domain: {triggers: action_show_domain}
- book: {use_entities: false}
- inform
- affirm
- deny
- thank
- wrong
entities: [room, nights, guest]
slots:
  room: {type: unfeaturized}
  nights: {type: unfeaturized, auto_fill: false}
  guest: {type: text}
  breakfast: {type: unfeaturized}
  note: {type: unfeaturized}
forms: [room_form]
actions: [utter_greet, action_show_domain]
templates:
  utter_greet: [{text: Hello.}]
  utter_guest: [{text: "Noted, {guest}."}]
  utter_welcome: [{text: You are welcome.}]
  utter_bye: [{text: Goodbye.}]
  utter_lost: [{text: I am lost.}]
  utter_give_up: [{text: I give up.}]
  utter_ask_rephrase: [{text: Say it in other words.}]
  utter_ask_room: [{text: "Which room?"}]
  utter_ask_nights: [{text: "How many nights?"}]
  utter_ask_breakfast: [{text: "Breakfast?"}]
  utter_ask_note: [{text: "Any note?"}]
  utter_booked: [{text: "A {room} for {nights} nights, breakfast {breakfast}: {note}"}]

version: "3.1"
intents: [greet, thank, show_domain]
actions: [action_show_domain]
responses:
  utter_greet: [{text: Hello.}]
  utter_lost: [{text: I am lost.}]
session_config:
  session_expiration_time: 90

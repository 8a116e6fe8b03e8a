# Everything that the bot knows of: what users can mean, what it remembers, and what it can do.

intents:
  - greet
  - goodbye
  - thanks
  - help
  - ask_watering
  - name_plant

entities:
  - plant

# An entity fills the slot of the same name.
slots:
  plant:
    type: text

# Written in Python, in actions/.
actions:
  - action_watering_advice

responses:
  utter_greet:
    - text: Hello! I know how often to water houseplants. Ask me about one of yours.
    - text: Hi! Tell me about a houseplant, and I'll tell you when to water it.

  utter_ask_plant:
    - text: Which plant is it?
      buttons:
        - title: Cactus
          payload: '/name_plant{{"plant": "cactus"}}'
        - title: Fern
          payload: '/name_plant{{"plant": "fern"}}'
        - title: Orchid
          payload: '/name_plant{{"plant": "orchid"}}'

  utter_unknown_plant:
    - text: I don't know "{plant}" yet. I can help with {known}.

  utter_help:
    - text: I'm a bot that knows when to water houseplants. Try "How often should I water my fern?"

  utter_welcome:
    - text: You're welcome!

  utter_goodbye:
    - text: Goodbye, and happy growing!

  # Sent when the bot does not understand.
  utter_default:
    - text: Sorry, I didn't understand. Try "How often should I water my fern?"

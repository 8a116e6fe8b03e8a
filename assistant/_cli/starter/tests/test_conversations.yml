# Whole conversations, with the real actions. `assistant test` runs them, and so does pytest.

test_cases:
  - test_case: advice for a plant that the bot knows
    steps:
      - user: how often should I water my fern?
      - action: action_watering_advice
      - bot: twice a week
      - slot_was_not_set: plant

  - test_case: the bot asks which plant
    steps:
      - user: when do I water my plant?
      - utter: utter_ask_plant
      - user: it's a cactus
      - bot: about once a month

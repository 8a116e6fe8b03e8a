version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - good morning
    - hello oov
- intent: thank
  examples: |
    - thanks
    - thank you very much
- intent: affirm
  examples: |
    - yes
    - yes please
- intent: deny
  examples: |
    - no
    - no way
- intent: complain
  examples: |
    - this is terrible
    - the café is awful
- intent: book
  examples: |
    - fly from [Berlin]{"entity": "city", "role": "from"} to [Paris]{"entity": "city", "role": "to"}
    - a flight from [Rome]{"entity": "city", "role": "from"} to [Oslo]{"entity": "city", "role": "to"}
    - book a flight to [the big apple]{"entity": "city", "role": "to", "value": "New York"}
    - flights leaving from [Lisbon]{"entity": "city", "role": "from"}
    - book a flight
- intent: inform
  examples: |
    - to [Oslo]{"entity": "city", "role": "to"}
    - from [Paris]{"entity": "city", "role": "from"}
    - 2 seats
    - in [business](cabin) class
- intent: order
  examples: |
    - [fish]{"entity": "dish", "group": "1"} for me and [pasta]{"entity": "dish", "group": "2"} for her
    - [rice]{"entity": "dish", "group": "1"} for me and [soup]{"entity": "dish", "group": "2"} for him
    - two [salad]{"entity": "dish", "group": "1"}s for me
- intent: status
  examples: |
    - where is booking [AB1234](code)
    - look up booking [XY9876](code)
- intent: faq/luggage
  examples: |
    - how much luggage can I take
    - what is the baggage allowance
- intent: faq/pets
  examples: |
    - can I bring my dog
    - are pets allowed
- intent: faq/wifi
  examples: |
    - is there wifi
    - can I get online
- synonym: New York
  examples: |
    - NYC
- regex: code
  examples: |
    - [A-Z]{2}\d{4}
- lookup: city
  examples: |
    - Berlin
    - Madrid
    - New York
    - Nice

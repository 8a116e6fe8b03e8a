parse:
- hello
- Hello whatsit
- good mornin to you
- the cafe is so awful
- fly from Madrid to NYC
- book a flight to the big apple
- a flight from Nice to Vienna on 5/6/2020 at 3pm
- soup, rice for me and fish for him
- three salads for me
- find booking qt5501
- can I bring a cat
- zzz qqq
- ""
chats:
  form:
  - flights leaving from Lisbon
  - to Oslo
  - /inform{"number":12}
  - 2 seats
  - is there wifi
  - "no"
  - thanks
  - no nuts
  form filled at once: [fly from Berlin to Paris, 2 seats, "yes", hello]
  form left: [/book, /stop, /deny]
  form nearly left: [/book, /stop, /affirm, from Paris]
  checkpoint and first of or: [where is booking AB1234, /deny]
  checkpoint and second of or: [where is booking AB1234, /thank]
  other checkpoint: [look up booking XY9876]
  learned: [in business class, where is booking AB1234, /thank]
  responses: [hello, in business class, hello, /menu, are pets allowed, how much luggage]
  list slot: [two salads for me]
  lost: [/ring, /order, /stop]
  start only: [/affirm, /affirm]
  custom policy: [/complain, /complain]
  two stages given up: [/nlu_fallback, /out_of_scope, /nlu_fallback, /out_of_scope]
  two stages affirmed: [good mornin to you, /complain]
  failure: [/crash]
  new session: [in business class, /session_start, /greet]

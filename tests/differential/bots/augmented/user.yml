intents: [greet, book, cancel, inform, affirm, deny, thanks, why, hours, feedback, unknown]
entities:
  day: [Monday, Friday]
  guests: [2, 6]
  vip: [true, false]
scripts:
- [/greet, /book, '/inform{"day": "Monday"}', '/inform{"guests": 2}', /affirm, /thanks]
- [/book, /why, '/inform{"day": "Friday", "guests": 2}', /deny, /cancel, /affirm]
- [/book, '/inform{"day": "Friday"}', /why, /hours, '/inform{"guests": 6}', /affirm]
- ['/greet{"vip": true}', /cancel, /hours, /deny, /book, /cancel]
- [/cancel, /feedback, /hours, /inform, /affirm]
- ['/greet{"vip": true}', /session_start, /thanks]
rare: [/mumble]
answers:
  day: ['/inform{"day": "Monday"}']
  guests: ['/inform{"guests": 4}']
  opinion: [/inform]

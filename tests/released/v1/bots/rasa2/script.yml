parse:
- HELLO there
- a table for four on 5/6/2020 at 3pm
- Hellenic food
- thai food in Thailand
- hello, Mx Lee
chats:
  form:
  - a table
  - Hellenic food
  - 30 people
  - 2 people or 3 people
  - 4 people
  - food dish=soup/first dish=rice/second
  - food town=Leeds/away town=York/home
  - no way
  - thanks
  - no nuts
  form filled early: [Thai food, a table for four, '/affirm{"number":6}', /stop]
  form filled out of turn: [a table, 4 people, Thai food]
  form rejects: [a table, food town=York/home, Thai food]
  auto-fill: ["hello, Mx Lee", /session_start, 3 people]
  forgetful: [hello, hello, "yes", /deny, hello]

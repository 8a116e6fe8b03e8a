parse: [hello, helo, I need a suite, zzz qqq]
chats:
  form:
  - book a room
  - a suite
  - thanks
  - /inform{"nights":30}
  - /inform{"nights":3}
  - yes please
  - no nuts
  form filled early: ['/book{"room":"single","nights":2}', '/inform{"nights":2}', /deny, no nuts]
  trigger and auto-fill: [hello, '/inform{"room":"suite","nights":2}']
  or: ['/affirm{"guest":"Lee"}']
  two stages given up: [zzz qqq, /wrong, zzz qqq, /wrong]
  two stages affirmed: [zzz qqq, /book, a suite]
  lost: [/deny]

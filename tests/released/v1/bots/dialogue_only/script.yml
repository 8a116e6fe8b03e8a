parse: [hello, /greet]
chats:
  sure: [/greet, /thank]
  unsure: [/greet@0.5]

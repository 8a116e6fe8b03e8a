intents: [greet, hello, order, pay, tip, basket, join, leave, note, menu, stock, forget, oops,
  unknown, weather, recommend, usual, quit]
entities:
  drink: [tea, mocha, cola, [tea, mocha]]
  size: [small, large, LARGE, huge]
  amount: [0, 5, "5", 10, 25, -1, 3.5, lots]
  extra: [milk, [milk, sugar]]
  name: [ann, Bob, nobody, ""]
  member: [true, false, "true", 1, 0, maybe]
scripts:
- [/hello, '/order{"drink": "tea", "size": "large"}', /stock, /pay, '/tip{"amount": 5}']
- ['/greet{"name": "ann"}', /join, /menu, '/order{"size": "LARGE"}', /leave, /order]
- ['/recommend{"drink": "tea", "size": "small"}', '/basket{"extra": "milk"}', /forget, /basket]
- [/hello, /session_start, /hello, /restart, /hello, /back, /hello]
- ['/hello{"member": true}', '/usual{"name": "ann"}', /pay, /quit]
- [/join, /session_start, /hello]
rare: [/human, /crash, /spin]

intents: [greet, borrow, renew, affirm, deny, thanks, bye, hours, joke, inform, unknown,
  nlu_fallback, out_of_scope]
entities:
  title: [Emma, Ulysses]
  card: [adult, child, staff]
scripts:
- [/greet, /borrow, '/inform{"title": "Emma"}', /affirm, /thanks, /bye]
- [/greet, /hours, /borrow, /joke, '/inform{"title": "Ulysses"}', /affirm, /thanks, /bye]
- ['/borrow{"title": "Ulysses"}', /nlu_fallback, /deny]
- ['/borrow{"title": "Emma"}', /nlu_fallback, /out_of_scope, /thanks, /thanks]
- [/renew, /nlu_fallback, '/inform{"card": "adult"}', /deny]
- [/nlu_fallback, /out_of_scope, /out_of_scope, /nlu_fallback, /affirm]
- [/renew, '/inform{"card": "child"}']
- [/greet, /nlu_fallback, /out_of_scope, /nlu_fallback, /out_of_scope, /borrow]
- [/nlu_fallback, /out_of_scope, /nlu_fallback, /greet, /nlu_fallback, /nlu_fallback, /borrow]

version: "2.0"
nlu:
- {intent: greet, examples: "- hello"}
- {intent: book, examples: "- a table"}
- {intent: inform, examples: "- food\n- people"}
- {intent: affirm, examples: "- yes"}
- {intent: deny, examples: "- no way"}
- {intent: thank, examples: "- thanks"}
- {lookup: cuisine, examples: "- Thai\n- Greek"}
- {synonym: Greek, examples: "- Hellenic"}
- {regex: name, examples: "- Mx [A-Z][a-z]+"}

version: "3.1"
stories:
- {story: greet, steps: [{intent: greet}, {action: utter_greet}]}
- {story: show, steps: [{intent: show_domain}, {action: action_show_domain}]}

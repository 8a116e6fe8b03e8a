version: "3.1"
rules:
- rule: first greeting
  conversation_start: true
  steps: [{intent: hello}, {action: utter_welcome}]
- rule: greeting
  steps: [{or: [{intent: greet}, {intent: hello}]}, {action: utter_hi}]
- rule: greeting for members, which overlaps with the first
  condition: [{slot_was_set: [{member: true}]}]
  steps: [{intent: hello}, {action: utter_hi_member}]
- rule: the usual, which the action turns into an order
  steps: [{intent: usual}, {action: action_usual}]
- rule: quit
  steps: [{intent: quit}, {action: action_quit}]
- rule: pay on account, which overlaps with paying by size
  condition: [{slot_was_set: [{name: Ann}]}]
  steps: [{intent: pay}, {action: utter_on_account}]
- rule: order
  steps: [{intent: order}, {action: utter_ordered}]
- rule: order when closed
  condition: [{slot_was_set: [{open: false}]}]
  steps: [{intent: order}, {action: utter_closed}]
- rule: pay small
  condition: [{slot_was_set: [{size: small}]}]
  steps: [{intent: pay}, {action: utter_pay_small}]
- rule: pay large
  condition: [{slot_was_set: [{size: large}]}]
  steps: [{intent: pay}, {action: utter_pay_large}]
- rule: pay another size
  condition: [{slot_was_set: [{size: huge}]}]
  steps: [{intent: pay}, {action: utter_pay_other}]
- rule: pay
  steps: [{intent: pay}, {action: utter_pay}]
- rule: no tip
  condition: [{slot_was_set: [{amount: 0}]}]
  steps: [{intent: tip}, {action: utter_no_tip}]
- rule: half tip
  condition: [{slot_was_set: [{amount: 5}]}]
  steps: [{intent: tip}, {action: utter_half_tip}]
- rule: full tip
  condition: [{slot_was_set: [{amount: 10}]}]
  steps: [{intent: tip}, {action: utter_full_tip}]
- rule: tip unsaid
  condition: [{slot_was_set: [{amount: null}]}]
  steps: [{intent: tip}, {action: utter_tip}]
- rule: basket
  condition: [{slot_was_set: [{extras: [milk]}]}]
  steps: [{intent: basket}, {action: utter_basket}]
- rule: empty basket
  steps: [{intent: basket}, {action: utter_empty}]
- rule: join
  steps: [{intent: join}, {action: utter_joined}]
  wait_for_user_input: false
- rule: perks for those we know
  condition: [{slot_was_set: [{name: Ann}]}]
  steps: [{action: utter_joined}, {action: utter_perks}]
- rule: leave
  steps: [{intent: leave}, {action: utter_left}, {action: action_toggle_open}]
- rule: note
  steps: [{intent: note}, {action: utter_noted}]
- rule: weather
  steps: [{intent: weather}, {action: utter_weather}]
- rule: recommend
  steps: [{intent: recommend}, {action: utter_recommend}]
- rule: recommend with a drink
  steps: [{intent: recommend, entities: [drink]}, {action: utter_recommend_drink}]
- rule: in stock
  steps:
  - intent: stock
  - action: action_check_stock
  - slot_was_set: [{in_stock: true}]
  - action: utter_available
- rule: sold out
  steps:
  - intent: stock
  - action: action_check_stock
  - slot_was_set: [{in_stock: false}]
  - action: utter_sold_out
- rule: menu, which has a follow-up
  steps: [{intent: menu}, {action: action_menu}]
- rule: after the follow-up
  steps: [{action: utter_offer}, {action: utter_goodbye}]
- rule: forget
  steps: [{intent: forget}, {action: action_forget}]
- rule: oops
  steps: [{intent: oops}, {action: action_oops}]
- rule: human
  steps: [{intent: human}, {action: action_pause}]
- rule: crash
  steps: [{intent: crash}, {action: action_crash}, {action: utter_goodbye}]
- rule: spin
  steps: [{intent: spin}, {action: action_spin}]

# Model-written.
version: "3.1"
rules:
- rule: saludar
  steps: [{intent: saludar}, {action: utter_saludar}]
- rule: agradecer
  steps: [{intent: agradecer}, {action: utter_agradecer}]
- rule: despedirse
  steps: [{intent: despedirse}, {action: utter_despedirse}]
- rule: faq
  steps: [{intent: faq}, {action: utter_faq}]
- rule: abrir pedido_form
  steps: [{intent: pedir_flores}, {action: pedido_form}, {active_loop: pedido_form}]
- rule: cerrar pedido_form
  condition: [{active_loop: pedido_form}]
  steps: [{action: pedido_form}, {active_loop: null}, {action: utter_fin_pedido}]
- rule: abrir boletin_form
  steps: [{intent: suscribirse}, {action: boletin_form}, {active_loop: boletin_form}]
- rule: cerrar boletin_form
  condition: [{active_loop: boletin_form}]
  steps: [{action: boletin_form}, {active_loop: null}, {action: utter_fin_boletin}]
- rule: abrir cita_form
  steps: [{intent: pedir_cita}, {action: cita_form}, {active_loop: cita_form}]
- rule: cerrar cita_form
  condition: [{active_loop: cita_form}]
  steps: [{action: cita_form}, {active_loop: null}, {action: utter_fin_cita}]

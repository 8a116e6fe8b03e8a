# Model-written. A florist's bot, for testing conversation repair in Spanish.
version: "3.1"
intents: [saludar, agradecer, despedirse, pedir_flores, suscribirse, pedir_cita, faq]
slots:
  flor: {type: categorical, values: [Rosas, Tulipanes, Girasoles], influence_conversation: false}
  cantidad: {type: number}
  nombre: {type: name}
  telefono: {type: phone}
  tarjeta: {type: text, influence_conversation: false}
  correo: {type: email}
  dia: {type: date}
  hora: {type: time}
  confirmado: {type: bool, influence_conversation: false}
forms:
  pedido_form:
    required_slots: [flor, cantidad, nombre, telefono, tarjeta, confirmado]
    skippable_slots: [tarjeta]
  boletin_form:
    required_slots: [correo, confirmado]
  cita_form:
    required_slots: [dia, hora, confirmado]
responses:
  utter_saludar: [{text: "¡Hola! Esto es la Floristería Azahar."}]
  utter_agradecer: [{text: A ti.}]
  utter_despedirse: [{text: "¡Hasta pronto!"}]
  utter_ask_flor:
  - text: "¿Qué flores quieres?"
    buttons:
    - {title: Rosas, payload: Rosas}
    - {title: Tulipanes, payload: Tulipanes}
    - {title: Girasoles, payload: Girasoles}
  utter_ask_cantidad: [{text: "¿Cuántas flores pongo en el ramo?"}]
  utter_ask_nombre: [{text: "¿A nombre de quién va el pedido?"}]
  utter_ask_telefono: [{text: "¿Cuál es tu teléfono?"}]
  utter_ask_tarjeta: [{text: "¿Qué escribimos en la tarjeta?"}]
  utter_ask_correo: [{text: "¿Cuál es tu correo electrónico?"}]
  utter_ask_pedido_form_confirmado:
  - text: "{cantidad} {flor} a nombre de {nombre} ({telefono}). ¿Confirmo el pedido?"
  utter_ask_boletin_form_confirmado: [{text: "¿Te apunto al boletín con {correo}?"}]
  utter_ask_dia: [{text: "¿Qué día quieres venir?"}]
  utter_ask_hora: [{text: "¿A qué hora?"}]
  utter_ask_cita_form_confirmado: [{text: "¿Te reservo el {dia} a las {hora}?"}]
  utter_fin_cita:
  - condition: [{type: slot, name: confirmado, value: true}]
    text: Cita reservada.
  - text: No he reservado nada.
  utter_fin_pedido:
  - condition: [{type: slot, name: confirmado, value: true}]
    text: Pedido confirmado.
  - text: No he encargado nada.
  utter_fin_boletin:
  - condition: [{type: slot, name: confirmado, value: true}]
    text: Ya estás en la lista.
  - text: No te he apuntado.
  utter_why_telefono: [{text: Para avisarte cuando el ramo esté listo.}]
  utter_faq/horario: [{text: "Abrimos de 9 a 20, de lunes a sábado."}]
  utter_faq/direccion: [{text: "Estamos en la calle del Olmo, 7."}]
  utter_faq/pago: [{text: "Aceptamos efectivo, Visa y Bizum."}]

  utter_default: [{text: "Perdona, no te he entendido."}]
  utter_repair_corrected: [{text: "Lo he cambiado: {changes}."}]
  utter_repair_change: [{text: "¿Qué quieres cambiar?"}]
  utter_repair_options: [{text: "Puedes elegir entre: {options}."}]
  utter_repair_resumed: [{text: Volvamos a lo de antes.}]
  utter_repair_cancelled: [{text: "De acuerdo, lo dejamos."}]
  utter_repair_why: [{text: Me hace falta para completar la solicitud.}]
  utter_repair_wait: [{text: "Sin prisa, aquí sigo."}]
  utter_repair_needed: [{text: Sin ese dato no puedo seguir.}]
  utter_repair_stuck: [{text: "Parece que no nos entendemos. ¿Quieres dejarlo?"}]
  utter_repair_clarify: [{text: "¿Te refieres a algo de esto?"}]

# Model-written. No message here is a training example of this bot.
test_cases:
  - test_case: an earlier answer is corrected
    steps:
      - user: quería encargar un ramo de flores
      - user: rosas
      - user: no, perdona, mejor tulipanes
      - utter: [utter_repair_corrected, utter_ask_cantidad]
      - slot_was_set: [{flor: Tulipanes}]

  - test_case: a yes that changes a value is not consent
    steps:
      - user: quisiera hacer un pedido de flores
      - user: girasoles
      - user: "5"
      - user: Lucía Ferrer
      - user: "612345678"
      - user: Feliz cumpleaños, abuela
      - user: sí, pero que sean 7
      - utter: [utter_repair_corrected, utter_ask_pedido_form_confirmado]
      - slot_was_set: [{cantidad: 7}]
      - slot_was_not_set: confirmado
      - user: sí, adelante
      - bot: Pedido confirmado

  - test_case: the wrong slot is named
    steps:
      - user: necesito encargar flores
      - user: tulipanes
      - user: "10"
      - user: Andrés Molina
      - user: "655102030"
      - user: Con todo mi cariño
      - user: el teléfono está mal
      - utter: utter_ask_telefono
      - user: "655102031"
      - utter: utter_ask_pedido_form_confirmado
      - bot: "655102031"

  - test_case: a value is ruled out
    steps:
      - user: me gustaría comprar un ramo
      - user: cualquiera menos rosas
      - slot_was_not_set: flor
      - utter: utter_ask_flor
      - user: pues girasoles
      - slot_was_set: [{flor: Girasoles}]

  - test_case: two values in one message
    steps:
      - user: quiero pedir un ramo
      - user: 12 rosas, por favor
      - slot_was_set: [{flor: Rosas}, {cantidad: 12}]
      - utter: utter_ask_nombre

  - test_case: an answer and a question in one message
    steps:
      - user: quería unas flores para mi madre
      - user: tulipanes, ¿y puedo pagar con Bizum?
      - bot: Aceptamos efectivo
      - slot_was_set: [{flor: Tulipanes}]
      - utter: utter_ask_cantidad

  - test_case: two questions outside a form
    steps:
      - user: ¿dónde está la tienda y a qué hora abre?
      - bot: [calle del Olmo, Abrimos de 9 a 20]

  - test_case: an FAQ is not the text of the card
    steps:
      - user: quiero encargar flores
      - user: rosas
      - user: seis
      - slot_was_set: [{cantidad: 6}]
      - user: me llamo Pilar Navarro
      - slot_was_set: [{nombre: Pilar Navarro}]
      - user: "699887766"
      - user: oye, ¿hasta qué hora estáis abiertos?
      - bot: Abrimos de 9 a 20
      - slot_was_not_set: tarjeta
      - utter: utter_ask_tarjeta

  - test_case: a button is chosen by its place
    steps:
      - user: ¿me preparáis un ramo?
      - user: la segunda opción
      - slot_was_set: [{flor: Tulipanes}]
      - slot_was_not_set: cantidad
      - utter: utter_ask_cantidad

  - test_case: the last button is chosen
    steps:
      - user: vengo a encargar un ramo
      - user: la última
      - slot_was_set: [{flor: Girasoles}]

  - test_case: another task, and back to the first
    steps:
      - user: me gustaría pedir unas flores
      - user: rosas
      - user: antes de seguir, apúntame al boletín
      - utter: utter_ask_correo
      - user: marta.gil@example.com
      - user: sí
      - bot: Ya estás en la lista
      - utter: [utter_repair_resumed, utter_ask_cantidad]
      - slot_was_set: [{flor: Rosas}]

  - test_case: giving up clears the form
    steps:
      - user: quiero hacer un pedido
      - user: girasoles
      - user: "3"
      - user: déjalo, ya no quiero nada
      - utter: utter_repair_cancelled
      - slot_was_not_set: [flor, cantidad, nombre]

  - test_case: why, with and without the author's reason
    steps:
      - user: necesito comprar un ramo
      - user: tulipanes
      - user: "8"
      - user: ¿por qué me lo preguntas?
      - utter: [utter_repair_why, utter_ask_nombre]
      - slot_was_not_set: nombre
      - user: Iker Salas
      - user: ¿para qué necesitas mi número?
      - utter: [utter_why_telefono, utter_ask_telefono]

  - test_case: the last message is repeated
    steps:
      - user: ¿en qué dirección está la tienda?
      - bot: calle del Olmo
      - user: ¿me lo puedes repetir?
      - bot: calle del Olmo
      - bot_not: no te he entendido

  - test_case: asking for a moment
    steps:
      - user: quisiera encargar un ramo
      - user: rosas
      - user: "9"
      - user: espera un momento
      - utter: utter_repair_wait
      - slot_was_not_set: nombre
      - user: Rosa Blanco
      - slot_was_set: [{nombre: Rosa Blanco}, {flor: Rosas}]

  - test_case: the card can be skipped, and the phone cannot
    steps:
      - user: quería pedir flores
      - user: girasoles
      - user: "4"
      - user: Nuria Campos
      - user: prefiero no darlo
      - utter: utter_repair_needed
      - slot_was_not_set: telefono
      - user: "677001122"
      - user: prefiero saltarme esta pregunta
      - slot_was_not_set: tarjeta
      - utter: utter_ask_pedido_form_confirmado
      - user: vale, confírmalo
      - bot: Pedido confirmado

  - test_case: doubt is neither a yes nor a no
    steps:
      - user: me gustaría encargar flores
      - user: rosas
      - user: "12"
      - user: Tomás Vidal
      - user: "644556677"
      - user: Feliz aniversario
      - user: vale, espera
      - slot_was_not_set: confirmado
      - bot_not: [Pedido confirmado, No he encargado nada]
      - user: mmm, quizás
      - slot_was_not_set: confirmado
      - bot_not: [Pedido confirmado, No he encargado nada]
      - user: sí, claro
      - bot: Pedido confirmado

  - test_case: a clear no is a no
    steps:
      - user: quiero apuntarme al boletín
      - user: jorge@example.org
      - user: "no"
      - bot: No te he apuntado
      - slot_was_set: [{confirmado: false}]

  - test_case: a day and a time in words, and a correction
    now: 2027-01-04 09:00
    steps:
      - user: quisiera reservar una cita para el jueves
      - slot_was_set: [{dia: 2027-01-07}]
      - user: a las cinco y media
      - bot: 07/01/2027 a las 17:30
      - user: no, mejor pasado mañana
      - slot_was_set: [{dia: 2027-01-06}]
      - user: sí, perfecto
      - bot: Cita reservada

  - test_case: the day in a question changes nothing
    now: 2027-01-04 09:00
    steps:
      - user: querría concertar una cita
      - user: ¿estáis abiertos el sábado?
      - bot: Abrimos de 9 a 20
      - slot_was_not_set: dia
      - user: el viernes no puedo
      - slot_was_not_set: dia
      - user: el 12 de enero a las 10
      - slot_was_set: [{dia: 2027-01-12}, {hora: "10:00"}]

# Model-written.
version: "3.1"
nlu:
- intent: saludar
  examples: |
    - hola
    - buenos días
    - buenas tardes
    - buenas
    - hola, ¿qué tal?
    - muy buenas
    - saludos
    - hola, ¿hay alguien?
- intent: agradecer
  examples: |
    - gracias
    - muchas gracias
    - mil gracias
    - te lo agradezco
    - muy amable
    - gracias por todo
    - gracias por la ayuda
    - genial, gracias
- intent: despedirse
  examples: |
    - adiós
    - hasta luego
    - chao
    - nos vemos
    - hasta mañana
    - me voy ya
    - que tengas buen día
    - hasta otra
- intent: pedir_flores
  examples: |
    - quiero pedir flores
    - quiero encargar un ramo
    - me gustaría hacer un pedido
    - necesito un ramo para un cumpleaños
    - quiero comprar rosas
    - ¿puedo encargar unas flores?
    - ponme seis tulipanes
    - busco flores para regalar
- intent: suscribirse
  examples: |
    - quiero suscribirme al boletín
    - apúntame a la lista de correo
    - quiero recibir las ofertas
    - mandadme las novedades por correo
    - dame de alta en el boletín
    - ¿cómo me suscribo?
    - me interesa la newsletter
    - avisadme de las promociones
- intent: faq/horario
  examples: |
    - ¿qué horario tenéis?
    - ¿a qué hora abrís?
    - ¿a qué hora cerráis?
    - ¿abrís los domingos?
    - horario de la tienda
    - ¿está abierto por la tarde?
    - ¿cerráis a mediodía?
    - ¿qué días abre la floristería?
- intent: faq/direccion
  examples: |
    - ¿dónde estáis?
    - ¿cuál es la dirección?
    - ¿cómo llego a la tienda?
    - ¿en qué calle estáis?
    - ubicación
    - ¿dónde queda la floristería?
    - ¿estáis en el centro?
    - dirección de la tienda
- intent: faq/pago
  examples: |
    - ¿cómo puedo pagar?
    - ¿aceptáis Visa?
    - formas de pago
    - ¿se puede pagar en efectivo?
    - ¿tenéis Bizum?
    - ¿puedo pagar al recoger?
    - ¿admitís tarjeta de crédito?
    - ¿vale una transferencia?
- intent: pedir_cita
  examples: |
    - quiero pedir cita
    - necesito una cita con la florista
    - ¿me dais cita para hablar de una boda?
    - reservar una cita
    - me gustaría concertar una reunión
    - quiero una cita para el lunes

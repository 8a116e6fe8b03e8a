openapi: 3.1.0
info:
  title: assistant
  version: set when served
  description: The routes of `assistant run --enable-api`. Those that Rasa 3 has keep its shapes.
security: [{}, {token: []}, {bearer: []}]

paths:
  /:
    get:
      summary: A greeting with the version
      security: []
      responses:
        "200": {description: The greeting, content: {text/plain: {schema: {type: string}}}}
  /health:
    get:
      summary: Whether the process answers
      security: []
      responses: &fine
        "200":
          description: It does
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}
        default: &failure {$ref: "#/components/responses/Failure"}
  /ready:
    get:
      summary: Whether a turn could be stored
      security: []
      responses: *fine
  /metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        "200": {description: The metrics, content: {text/plain: {schema: {type: string}}}}
        default: *failure
  /version:
    get:
      summary: The release
      security: []
      responses:
        "200":
          description: The release, and the oldest whose models it opens
          content:
            application/json:
              schema:
                type: object
                required: [version, minimum_compatible_version]
                properties: {version: {type: string}, minimum_compatible_version: {type: string}}
  /openapi.json:
    get:
      summary: This document
      security: []
      responses:
        "200": {description: The document, content: {application/json: {schema: {type: object}}}}
  /status:
    get:
      summary: The model in use
      responses:
        "200":
          description: Its file, and a digest of what it was trained from
          content:
            application/json:
              schema:
                type: object
                required: [model_file, model_id, num_active_training_jobs]
                properties:
                  model_file: {type: string}
                  model_id: {type: string}
                  num_active_training_jobs: {const: 0}
        default: *failure
  /domain:
    get:
      summary: The model's domain
      responses:
        "200":
          description: In the form that `Accept` asks for
          content:
            application/json:
              schema: {type: object, required: [intents, entities, slots, responses, actions, forms]}
            application/x-yaml: {schema: {type: string}}
        default: *failure

  /webhooks/rest/webhook:
    post:
      summary: Send a message, and get the replies
      security: []
      parameters:
        - {name: stream, in: query, description: One reply a line, schema: {type: boolean}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [message]
              properties:
                message: &text {type: string, maxLength: 10000}
                sender: {type: [string, integer, "null"], default: default}
                metadata: {type: [object, "null"]}
                input_channel: {type: [string, "null"]}
            example: {sender: ann, message: /greet}
      responses:
        "200":
          description: The replies, once the turn is stored
          content:
            application/json: {schema: &replies {type: array, items: {$ref: "#/components/schemas/Reply"}}}
            text/event-stream: {schema: {type: string}}
        default: *failure

  /conversations/{conversation_id}/tracker:
    parameters: [&conversation {$ref: "#/components/parameters/Conversation"}]
    get:
      summary: A conversation's state and events
      parameters:
        - &shown {$ref: "#/components/parameters/IncludeEvents"}
        - &until {name: until, in: query, description: Leave out events after this Unix time, schema: {type: number}}
      responses: &tracker
        "200":
          description: The conversation
          content: {application/json: {schema: &state {$ref: "#/components/schemas/Tracker"}}}
        default: *failure
  /conversations/{conversation_id}/tracker/events:
    parameters: [*conversation]
    post:
      summary: Append events
      parameters:
        - *shown
        - &output
          name: output_channel
          in: query
          description: Also send the replies through this channel; `latest` is that of the last message
          schema: {type: string}
        - name: execute_side_effects
          in: query
          description: Send the `bot` events through `output_channel`
          schema: {type: boolean}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - &event {$ref: "#/components/schemas/Event"}
                - {type: array, minItems: 1, items: *event}
            example: {event: slot, name: town, value: Leeds}
      responses: *tracker
    put:
      summary: Replace all events
      parameters: [*shown]
      requestBody: &events
        required: true
        content:
          application/json:
            schema: {type: array, items: *event}
            example:
              - {event: action, name: action_listen}
              - {event: user, text: Hello, parse_data: {intent: {name: greet, confidence: 1}}}
      responses: *tracker
  /conversations/{conversation_id}/story:
    parameters: [*conversation]
    get:
      summary: The conversation as a test story
      parameters:
        - *until
        - {name: all_sessions, in: query, description: A story for each session, schema: {type: boolean}}
      responses:
        "200": {description: YAML, content: {text/plain: {schema: {type: string}}}}
        default: *failure
  /conversations/{conversation_id}/messages:
    parameters: [*conversation]
    post:
      summary: Add a message, without answering it
      parameters: [*shown]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text, sender]
              properties: {text: *text, sender: {const: user}, parse_data: {type: [object, "null"]}}
            example: {text: /greet, sender: user}
      responses: *tracker
  /conversations/{conversation_id}/trigger_intent:
    parameters: [*conversation]
    post:
      summary: Act as if the user had sent an intent
      parameters: [*shown, *output]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties: {name: {type: string}, entities: {type: [object, array, "null"]}}
            example: {name: greet, entities: {town: Leeds}}
      responses: &outcome
        "200":
          description: The conversation, and what the bot said
          content:
            application/json:
              schema:
                type: object
                required: [tracker, messages]
                properties: {tracker: *state, messages: *replies}
        default: *failure
  /conversations/{conversation_id}/execute:
    parameters: [*conversation]
    post:
      summary: Run one action
      parameters: [*shown, *output]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                policy: {type: [string, "null"]}
                confidence: {type: [number, "null"]}
            example: {name: utter_greet}
      responses: *outcome
  /conversations/{conversation_id}/predict:
    parameters: [*conversation]
    post:
      summary: The next action, without running it
      parameters: [*shown]
      responses: &prediction
        "200":
          description: The chosen action comes first; the others score 0
          content:
            application/json:
              schema:
                type: object
                required: [scores, policy, confidence, tracker]
                properties:
                  scores:
                    type: array
                    items:
                      type: object
                      required: [action, score]
                      properties: {action: {type: string}, score: {type: number}}
                  policy: {type: [string, "null"]}
                  confidence: {type: number}
                  tracker: *state
        default: *failure
  /conversations:
    get:
      summary: A page of conversations
      description: Without `status`, the latest first. With it, the longest wait first.
      parameters:
        - name: status
          in: query
          description: "`handoff` is both of the others"
          schema: {enum: [waiting, claimed, handoff]}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
        - {name: cursor, in: query, description: The `next_cursor` of the page before, schema: {type: string}}
      responses:
        "200":
          description: The page
          content:
            application/json:
              schema:
                type: object
                required: [conversations, next_cursor]
                properties:
                  next_cursor: {type: [string, "null"]}
                  conversations:
                    type: array
                    items:
                      allOf: [&handoff {$ref: "#/components/schemas/Handoff"}]
                      required: [latest_event_time]
                      properties:
                        latest_event_time: {type: number}
                        channel: {type: [string, "null"]}
                        last_message: {type: string, description: The start of the user's}
                        unanswered: {type: boolean, description: No agent has written since}
        default: *failure
  /conversations/{conversation_id}/handoff:
    parameters: [*conversation]
    get:
      summary: A conversation as an agent reads it
      responses:
        "200":
          description: Who has it, its slots, and its last 1,000 messages
          content:
            application/json:
              schema:
                allOf: [*handoff]
                required: [channel, form, requested_slot, slots, messages]
                properties:
                  channel: {type: [string, "null"]}
                  form: {type: [string, "null"]}
                  requested_slot: {}
                  slots: {type: object}
                  messages:
                    type: array
                    items:
                      type: object
                      required: [from, time]
                      properties:
                        from: {enum: [user, bot, agent]}
                        time: {type: number}
                        agent: {type: [string, "null"]}
                        text: {type: string}
                        buttons: {type: array, items: {type: string}}
                        image: {}
                        attachment: {}
                        custom: {}
        default: *failure
  /conversations/{conversation_id}/handoff/claim:
    parameters: [*conversation]
    post:
      summary: Claim a conversation that waits; 409 if the bot or another agent has it
      requestBody: &agent
        content:
          application/json:
            schema:
              type: object
              properties:
                agent: &name {type: string, maxLength: 100, description: By default the JWT's `username`}
            example: {agent: Kim}
      responses: &claimed
        "200": {description: Who has it now, content: {application/json: {schema: *handoff}}}
        default: *failure
  /conversations/{conversation_id}/handoff/reply:
    parameters: [*conversation]
    post:
      summary: Send the user a message, and claim the conversation if nobody has
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [text], properties: {agent: *name, text: *text}}
            example: {agent: Kim, text: "How can I help?"}
      responses: *claimed
  /conversations/{conversation_id}/handoff/end:
    parameters: [*conversation]
    post:
      summary: Hand the conversation back to the bot
      requestBody: *agent
      responses: *claimed
  /inbox:
    get:
      summary: The page for agents
      responses:
        "200": {description: The page, content: &page {text/html: {schema: {type: string}}}}
        "401": {description: "The same page, which asks for a token", content: *page}
  /conversations/{conversation_id}:
    parameters: [*conversation]
    delete:
      summary: Delete a conversation, with all its sessions and reminders
      responses: &done
        "204": {description: Done}
        default: *failure

  /model/predict:
    post:
      summary: The next action after these events
      parameters: [*shown]
      requestBody: *events
      responses: *prediction
  /model/parse:
    post:
      summary: The intent and entities of a text
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [text], properties: {text: *text}}
            example: {text: /greet}
      responses:
        "200":
          description: What was understood
          content: {application/json: {schema: {$ref: "#/components/schemas/Parse"}}}
        default: *failure
  /model:
    put:
      summary: Replace the model; if the new one is refused, the old one stays
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                model_file:
                  type: [string, "null"]
                  description: An archive or a folder on the server; by default that of `-m`
            example: {model_file: models}
      responses: *done

components:
  securitySchemes:
    token: {type: apiKey, in: query, name: token}
    bearer: {type: http, scheme: bearer, description: "The token, or a JWT"}
  parameters:
    Conversation:
      {name: conversation_id, in: path, required: true, schema: {type: string, maxLength: 255}}
    IncludeEvents:
      name: include_events
      in: query
      schema: {enum: [AFTER_RESTART, ALL, APPLIED, NONE], default: AFTER_RESTART}
  responses:
    Failure:
      description: A refusal; `message` has the cause
      content:
        application/json:
          schema:
            type: object
            required: [version, status, message, reason, code]
            properties:
              version: {type: string}
              status: {const: failure}
              message: {type: string}
              reason: {type: string}
              code: {type: integer}
  schemas:
    Handoff:
      type: object
      required: [sender_id, status]
      properties:
        sender_id: {type: string}
        status: {enum: [bot, waiting, claimed]}
        agent: {type: [string, "null"]}
        since: {type: number, description: When the handoff began}
        deadline: {type: number, description: When the bot resumes unless an agent acts}
    Reply:
      type: object
      required: [recipient_id]
      properties:
        recipient_id: {type: string}
        text: {type: string}
        buttons: {type: array}
        image: {type: string}
        attachment: {}
        custom: {}
    Event:
      type: object
      required: [event]
      properties: {event: {type: string}, timestamp: {type: [number, "null"]}}
    Intent:
      type: object
      required: [name, confidence]
      properties: {name: {type: [string, "null"]}, confidence: {type: number}}
    Parse:
      type: object
      required: [text, intent, intent_ranking, entities]
      properties:
        text: {type: string}
        intent: {$ref: "#/components/schemas/Intent"}
        intent_ranking: {type: array, items: {$ref: "#/components/schemas/Intent"}}
        entities:
          type: array
          items:
            type: object
            required: [entity, value]
            properties: {entity: {type: string}, start: {type: integer}, end: {type: integer}}
    Tracker:
      type: object
      required: [sender_id, slots, latest_message, events, paused, active_loop, latest_action_name]
      properties:
        sender_id: {type: string}
        slots: {type: object}
        latest_message: {type: object}
        latest_event_time: {type: [number, "null"]}
        followup_action: {type: [string, "null"]}
        paused: {type: boolean}
        events: {type: array, items: *event}
        latest_input_channel: {type: [string, "null"]}
        active_loop: {type: object}
        latest_action: {type: object}
        latest_action_name: {type: [string, "null"]}

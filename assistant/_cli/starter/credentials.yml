# The channels that `assistant run` opens.

# POST {"sender": "me", "message": "hello"} to /webhooks/rest/webhook. It needs no settings.
rest:

language: en

# Corrections, "the second one", "say that again", and two requests in one message.
repair: true

# Left empty, these take the defaults, which need no tuning.
pipeline:
policies:

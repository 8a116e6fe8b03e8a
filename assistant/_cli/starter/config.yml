language: en

# Users can correct themselves, ask two things at once, and answer buttons in words.
repair: true

# Left empty, these take the defaults, which need no tuning.
pipeline:
policies:

language: en

# Left empty, these take the defaults, which need no tuning.
pipeline:
policies:

# The Medicare Locator's channels. docs/webchat.md has the web chat's settings.
rest:

webchat:
  title: Medicare Locator
  greeting: I find hospitals, nursing homes and home health agencies that take Medicare. Try "a hospital in San Francisco". In an emergency, call 911.

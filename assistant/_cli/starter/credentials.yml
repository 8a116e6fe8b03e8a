# The channels that `assistant run` opens.

# POST {"sender": "me", "message": "hello"} to /webhooks/rest/webhook. It needs no settings.
rest:

# A chat page at /chat. To put it on a site: <script src="https://HOST/chat/widget.js" async></script>
webchat:
  title: Plant care
  color: "#1f7a4d"
  greeting: Hello! Ask me how often to water one of your houseplants.

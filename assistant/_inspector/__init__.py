"""The local web page that shows a bot's reasons, and teaches it."""

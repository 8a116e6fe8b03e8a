"""The HTTP server: channels and the API."""

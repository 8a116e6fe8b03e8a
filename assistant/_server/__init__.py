"""The HTTP servers: the API with its monitoring, and the action server."""

"""Conversational assistants that train in seconds."""

"""Conversation repair: turns a message, and the question that it answers, into commands."""

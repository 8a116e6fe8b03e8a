"""Turns text into tokens, pattern matches and vectors."""

"""Reads the domain of any Rasa version."""

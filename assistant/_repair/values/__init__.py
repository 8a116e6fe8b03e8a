"""Finds the values in a message, and decides which is meant for which slot."""

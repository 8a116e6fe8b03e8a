"""Loads an author's own code, and reads the options that a config gives it."""

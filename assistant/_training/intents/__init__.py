"""Trains the intent classifier and the response selector."""

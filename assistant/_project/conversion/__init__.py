"""Turns a Rasa 1.x or 2.x project into 3.x YAML."""

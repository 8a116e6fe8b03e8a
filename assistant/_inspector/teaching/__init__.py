"""Saves lessons to the project, and checks that the bot has learned them."""

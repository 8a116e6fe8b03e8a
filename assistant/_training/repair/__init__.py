"""Trains conversation repair from built-in examples and the bot's own."""

"""Draws the stories and rules, and a chat's path through them."""

"""Finds a message's references to the items of a list: by position, by number or by title."""

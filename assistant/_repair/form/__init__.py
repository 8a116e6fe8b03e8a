"""Understands a message that comes while a form is open."""

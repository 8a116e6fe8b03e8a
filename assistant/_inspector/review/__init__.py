"""Finds what went wrong in stored conversations, and counts it."""

"""Trains the pipeline that understands messages."""

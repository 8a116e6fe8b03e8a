"""Trains the entity tagger."""

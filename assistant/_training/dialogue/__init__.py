"""Trains the policies."""

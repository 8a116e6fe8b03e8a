"""Trains the learned policy."""

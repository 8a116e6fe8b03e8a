"""Fits the intent classifier's hyperparameters on training splits."""

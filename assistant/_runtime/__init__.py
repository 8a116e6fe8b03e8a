"""Loads a model archive and runs turns."""

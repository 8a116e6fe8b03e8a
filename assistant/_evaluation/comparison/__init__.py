"""Replays test data and stored conversations on two models, and reports where they differ."""

"""Turns a project into a model archive. Only this package and `assistant.sources` need torch."""

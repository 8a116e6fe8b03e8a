"""Masks personal data in conversations."""

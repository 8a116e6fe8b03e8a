"""Tests a bot with a user that is simulated from the project's own files."""

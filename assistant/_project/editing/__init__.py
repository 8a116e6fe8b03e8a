"""Adds to an author's files, and leaves the rest of each as it was."""

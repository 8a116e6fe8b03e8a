"""A user who is made of a project's own files, and the faults that such a user finds."""

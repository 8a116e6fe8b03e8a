"""The error that users are meant to read."""


class AssistantError(Exception):
    """Something the user can mend. The message gives the place, the cause and the fix."""

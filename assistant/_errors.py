"""The error that users are meant to read."""


class AssistantError(Exception):
    """Something the user can mend. The message gives the place, the cause and the fix."""


class UnavailableError(AssistantError):
    """A temporary failure (503): the store is down, or the bot is overloaded."""


class BusyError(AssistantError):
    """Too many turns are waiting on one conversation."""

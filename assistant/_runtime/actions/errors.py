"""The failures of actions, and their description for the conversation's log."""

from pathlib import Path

from assistant._errors import AssistantError
from assistant._plugins.class_paths import place_of_error
from assistant._text import without_secrets, without_surrogates

# Where an action server's action raised, percent-encoded. The body is Rasa's, and has no room.
PLACE_HEADER = "X-Error-Place"

_LONGEST = 500  # characters of an error's message


class MissingCodeError(AssistantError):
    """The domain lists a custom action, but neither this process nor the action server has it."""


class RemoteActionError(AssistantError):
    """An action raised on the action server. Its `cause` may quote a user, so it is not logged."""

    def __init__(self, message: str, cause: str, place: str) -> None:
        super().__init__(message)
        self.cause, self.place = cause, place


def describe_failure(error: Exception, folder: Path) -> str:
    """The file and line in `folder` that raised an error, if any did, and its message."""
    if isinstance(error, RemoteActionError):
        place, cause = error.place or "the action server", error.cause
    else:
        kind = "" if isinstance(error, AssistantError) else f"{type(error).__name__}: "
        place, cause = place_of_error(error, folder) or "", f"{kind}{error}"
    described = ": ".join(filter(None, [place, without_secrets(cause)[:_LONGEST]]))
    return without_surrogates(described)

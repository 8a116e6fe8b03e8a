"""What a database must do to keep conversations. Every call may block."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from assistant._errors import AssistantError, UnavailableError

FORMAT_VERSION = 1


class Row(NamedTuple):
    """A stored event. Positions grow within a conversation, though not always by one."""

    position: int
    data: str


class NewEvent(NamedTuple):
    type_name: str
    timestamp: float
    intent_name: str | None
    action_name: str | None
    data: str


class Summary(NamedTuple):
    sender: str
    updated: float


class ConflictError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("Another process changed the conversation meanwhile. Send it again.")


class Backend(Protocol):
    title: str  # for messages, so with no secret in it
    threads: int  # how many calls may run at once
    errors: tuple[type[Exception], ...]  # those that mean that the database cannot be used now

    def prepare(self) -> None:
        """Creates what is missing, and checks the format's version."""

    def try_lock(self, sender: str) -> bool:
        """Against other processes, until `unlock` or this process's death."""

    def unlock(self, sender: str) -> None: ...

    def read(self, sender: str, start: int | None) -> list[Row]:
        """The rows from position `start` on; for None, from that before the latest session."""

    def append(
        self, sender: str, last: Row | None, events: Sequence[NewEvent], due: float | None
    ) -> Row:
        """All or nothing, and only if `last` still ends the conversation. Returns the new end.

        `due` is the time of the conversation's next reminder.
        """

    def replace(self, sender: str, events: Sequence[NewEvent], due: float | None) -> None:
        """All or nothing. With no events, the conversation is gone."""

    def due(self, now: float) -> list[str]:
        """The conversations that have a reminder to fire."""

    def summaries(self, before: float, limit: int) -> list[Summary]:
        """The conversations that last changed before this time, newest first.

        It may be slow, so it is called from a further thread.
        """

    def ping(self) -> None: ...

    def close(self) -> None: ...


def check_format(found: str, title: str) -> None:
    if not found.isdecimal() or int(found) > FORMAT_VERSION:
        raise AssistantError(
            f"The conversations in {title} have format {found}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade assistant, or name another store in endpoints.yml."
        )

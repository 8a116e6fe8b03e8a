"""The interface that each kind of store implements. Every call may block."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from assistant._errors import AssistantError, UnavailableError
from assistant._project.model.config import StoreSettings

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2  # 1 had no handoffs, and is raised by the first
DRIVER_SECONDS = 4  # for the drivers' own time-outs, which should speak before our deadline
SCAN_SECONDS = 300  # for a listing of all conversations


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


class Append(NamedTuple):
    """A turn's events, to be stored if `last` is still the conversation's last row."""

    sender: str
    last: Row | None
    events: Sequence[NewEvent]
    due: float | None  # the time of the conversation's next reminder or time-out
    deadline: float  # by `time.monotonic`; after it, the client has been told of a failure
    entry: str | None = None  # for the handoff queue; "" takes it out, and None means it was not in
    state: Callable[[], dict[str, Any]] | None = None  # the slots and such, if a store keeps them


class Summary(NamedTuple):
    sender: str
    updated: float


class LastEvent(NamedTuple):
    """The time and position of a conversation's last event, which differ after each write."""

    updated: float
    position: int  # 0 if the store cannot list it cheaply


class ConflictError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("Another process changed the conversation meanwhile. Send it again.")


class NothingStoredError(AssistantError):
    """A store that was opened for reading does not exist yet, or keeps nothing."""


class Backend(Protocol):
    title: str  # for messages, so with no secret in it
    is_shared: bool  # other processes can open it too
    writers: int  # how many writes may run at once
    group_size: int  # how many turns one call of `append` should get, if so many are waiting
    errors: tuple[type[Exception], ...]  # those that mean that the database cannot be used now

    def prepare(self, read_only: bool) -> None:
        """Creates what is missing, unless `read_only`, and checks the format's version."""

    def try_lock(self, sender: str) -> bool:
        """Locks out other processes, until `unlock` is called or this process dies."""

    def unlock(self, sender: str) -> None: ...

    def read(self, sender: str, start: int | None, limit: int) -> list[Row]:
        """Reads from position `start`, or for None, from the row before the latest session.

        A negative `start` counts rows back from the end.
        """

    def recent(self, limit: int) -> dict[str, float]:
        """At least the conversations of the newest `limit` events. It must be quick.

        Each comes with a number that changes with each of its turns.
        """

    def append(self, turns: Sequence[Append]) -> list[Row | None]:
        """Stores each turn atomically. Gives its new last row, or None if `last` is not last."""

    def replace(self, whole: Append) -> None:
        """Replaces all events atomically, whatever is last. With none, it deletes them."""

    def handoffs(self) -> dict[str, str]:
        """The entries of the handoff queue, by conversation."""

    def latest(self, rank: float, limit: int) -> list[tuple[float, Summary]]:
        """The conversations that were last written, with their ranks, from `rank` downwards.

        Those of one rank come by their ids, downwards too. It is quick, however many there are.
        """

    def due(self, now: float) -> list[str]:
        """The conversations that have a reminder to fire, or a handoff to time out."""

    def summaries(self, before: float, limit: int) -> list[Summary]:
        """The conversations that last changed before this time, newest first.

        It may be slow, so it is called from a thread of its own.
        """

    def last_events(self) -> dict[str, LastEvent]:
        """The last event of every conversation. It may be slow, but must not hold up a turn."""

    def read_whole(self, senders: Sequence[str]) -> dict[str, list[Row]]:
        """All rows of a few hundred conversations at most, in one exchange."""

    def probe(self, sender: str, events: Sequence[NewEvent]) -> None:
        """Raises unless a new conversation could be stored. It leaves nothing of it behind."""

    def interrupt(self) -> None:
        """Makes the calls that wait for the database fail, if it can. It must not block."""

    def disconnect(self) -> None:
        """Closes the connection of the calling thread, which is about to end."""

    def close(self) -> None:
        """Releases the rest. It must not block."""


def invalid_address(settings: StoreSettings, cause: str = "") -> AssistantError:
    fix = cause or "docs/operations.md lists its keys."
    return AssistantError(
        f"{settings.place}: the store's 'url', 'db' or 'query' is not valid. {fix}"
    )


def nothing_stored(title: str) -> NothingStoredError:
    return NothingStoredError(
        f"{title}: no conversations are stored yet. 'assistant run' keeps them."
    )


def refused(title: str, reason: str, fix: str) -> AssistantError:
    """The error for what a working store cannot hold. The operator's `fix` goes to the log."""
    logger.error("%s cannot hold a conversation: %s. %s", title, reason, fix)
    return AssistantError(f"Nothing was stored: {reason}. The log says what to do.")


def check_format(found: str, title: str) -> None:
    if not found.isdecimal() or int(found) > FORMAT_VERSION:
        raise AssistantError(
            f"The conversations in {title} have format {found}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade assistant, or name another store in endpoints.yml."
        )


def describe_error(error: BaseException) -> str:
    """The first line of a driver's error. A time-out has no text of its own."""
    return str(error).strip().partition("\n")[0] or "it does not answer"

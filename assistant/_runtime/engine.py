"""Runs conversations: one turn of each at a time, stored before its replies leave."""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from assistant._conversation.events import BotUttered, Event, ReminderScheduled, UserUttered
from assistant._conversation.json_forms import Json, replies_json
from assistant._conversation.tracker import Tracker
from assistant._errors import AssistantError
from assistant._model.archive import find_archive
from assistant._project.loading import load_endpoints
from assistant._project.model.config import Endpoints, StoreSettings
from assistant._project.problems import Problems
from assistant._runtime.bot import Bot, Surroundings
from assistant._runtime.conversations import Conversations
from assistant._runtime.inference import Inference
from assistant._runtime.intent_messages import entities_from
from assistant._runtime.model import Model
from assistant._runtime.scheduler import Scheduler
from assistant._runtime.turn import Turn, action_limit
from assistant._stores.opening import open_store
from assistant._stores.store import Store
from assistant._text import without_surrogates

logger = logging.getLogger(__name__)

MAX_MESSAGE_LENGTH = 10_000

# Which store to use: memory; that of endpoints.yml, or else memory; that, or else SQLite.
StorePolicy = Literal["memory", "configured", "durable"]


@dataclass(frozen=True)
class Delivery:
    """Replies that nobody is waiting for, with the channel and metadata of the last message."""

    sender: str
    channel: str | None
    metadata: dict[str, Any]
    replies: list[Json]


class Engine:
    def __init__(self, bot: Bot, surroundings: Surroundings, store: Store) -> None:
        self.bot = bot
        self.conversations = Conversations(store)
        self.deliver: Callable[[Delivery], Awaitable[None]] | None = None
        # Each is given the events of every turn, once they are stored, and its length in seconds.
        self.observers: list[Callable[[Sequence[Event], float], None]] = []
        self._surroundings = surroundings
        self._limit = action_limit()
        self._closers = [bot.custom.close, bot.speech.close]
        self._swapping = asyncio.Lock()
        self._scheduler: Scheduler | None = None
        self._own_reminders: set[str] | None = None
        self._inference = Inference()

    @classmethod
    def load(
        cls,
        model: Path,
        *,
        endpoints: Path | None = None,
        actions: str | None = None,
        seed: int | None = None,
        keeping: StorePolicy = "configured",
    ) -> "Engine":
        archive = find_archive(model)
        folder = project_folder(archive)
        surroundings = Surroundings(folder, read_endpoints(endpoints, folder), actions, seed)
        settings = StoreSettings() if keeping == "memory" else surroundings.endpoints.store
        store = open_store(settings, folder, durable=keeping == "durable")
        return cls(surroundings.load(archive), surroundings, store)

    @property
    def model(self) -> Model:
        return self.bot.model

    def start(self, serving: bool = True) -> None:
        """Begins to fire reminders and to expire conversations. Call it on the event loop.

        Unless `serving`, it leaves alone the reminders of conversations that it has no part in,
        since their replies would reach nobody.
        """
        self._own_reminders = None if serving else set()
        self._scheduler = Scheduler(self.conversations, self._remind, self._own_reminders)

    async def swap(self, model: Path) -> None:
        """Turns under way end on the old model, which also stays if the new one is refused."""
        async with self._swapping:
            bot = await asyncio.to_thread(lambda: self._surroundings.load(find_archive(model)))
            self._closers += [bot.custom.close, bot.speech.close]
            self.bot = bot

    async def parse(self, text: str) -> Json:
        check_message(text)
        return await self._inference.parse(self.model, without_surrogates(text))

    async def respond(
        self,
        text: str,
        sender: str,
        channel: str,
        metadata: dict[str, Any] | None = None,
        message_id: str | None = None,
    ) -> list[Json]:
        """A `message_id` that the session has had before is a retry, and gets no replies."""
        check_message(text)
        self.conversations.check_room(sender)
        text, identity = without_surrogates(text), message_id or uuid.uuid4().hex
        parsing = self._inference.parse(self.model, text)  # while the conversation is fetched
        try:
            async with self.turn(sender, channel) as (turn, replies):
                if message_id is None or not _has_heard(turn.tracker, message_id):
                    await turn.take(
                        UserUttered(text, await parsing, channel, identity, metadata=metadata or {})
                    )
        finally:
            parsing.cancel()
        return replies

    @asynccontextmanager
    async def turn(
        self, sender: str, channel: str | None
    ) -> AsyncIterator[tuple[Turn, list[Json]]]:
        """Locks a conversation. After the block, all is stored and the list holds the replies.

        With no `channel`, that of the last message is taken.
        """
        bot, replies, began = self.bot, list[Json](), time.perf_counter()
        async with self.conversations.open(sender, bot.model.domain) as tracker:
            start, last = len(tracker.events), tracker.current.message
            channel = channel or (last.input_channel if last else None) or ""
            yield Turn(tracker, channel, bot, self._limit, self._inference), replies
            added = tracker.events[start:]
            if (own := self._own_reminders) is not None:
                (own.add if tracker.reminders else own.discard)(sender)
        replies += replies_json([e for e in added if isinstance(e, BotUttered)], sender)
        for observe in self.observers if added else ():
            observe(added, time.perf_counter() - began)

    @asynccontextmanager
    async def conversation(self, sender: str) -> AsyncIterator[Tracker]:
        """Locks a conversation. What is added to the tracker is stored if the block succeeds."""
        async with self.conversations.open(sender, self.model.domain) as tracker:
            yield tracker

    async def _remind(self, sender: str) -> None:
        """Fires the earliest reminder, unless another process has done so meanwhile."""
        async with self.turn(sender, None) as (turn, replies):
            reminders = turn.tracker.reminders.values()
            first = min(reminders, key=lambda r: r.date_time.timestamp(), default=None)
            if first is None or first.date_time.timestamp() > time.time():
                return
            message = _reminder_message(first, turn.tracker)
            await turn.take(message)
        if replies and self.deliver:
            await self.deliver(Delivery(sender, message.input_channel, message.metadata, replies))

    async def close(self) -> None:
        """Waits for the turns in flight."""
        if self._scheduler:
            await self._scheduler.stop()
        while self.conversations.in_flight:
            await asyncio.sleep(0.01)
        for close in (*self._closers, self.conversations.store.close):
            await close()
        self._inference.close()


def check_message(text: str) -> None:
    if len(text) > MAX_MESSAGE_LENGTH:
        raise AssistantError(
            f"The message has {len(text):,} characters. Send at most {MAX_MESSAGE_LENGTH:,}."
        )


def _has_heard(tracker: Tracker, message_id: str) -> bool:
    return any(isinstance(e, UserUttered) and e.message_id == message_id for e in tracker.events)


def project_folder(archive: Path) -> Path:
    """The bot's folder: the one that holds `models`, or else the current one."""
    above = archive.absolute().parent.parent
    marks = [*above.glob("domain*"), *above.glob("config.y*ml")]
    is_project = archive.parent.name == "models" and marks
    return above if is_project and above != Path.cwd() else Path()


def read_endpoints(path: Path | None, folder: Path) -> Endpoints:
    if path is None:
        path = folder / "endpoints.yml"
        if not path.is_file():
            return Endpoints()
    problems = Problems()
    endpoints = load_endpoints(path, problems)
    problems.report(logger.warning)
    return endpoints


def _reminder_message(reminder: ReminderScheduled, tracker: Tracker) -> UserUttered:
    given = reminder.entities or []
    text = f"EXTERNAL: {reminder.intent}"
    parse_data = {
        "text": text,
        "intent": {"name": reminder.intent, "confidence": 1.0},
        "entities": entities_from(given) if isinstance(given, dict) else given,
    }
    last = tracker.current.message or UserUttered()
    # A channel finds its way back to the user through the metadata.
    metadata = last.metadata | {"is_external": True, "reminder": reminder.name}
    return UserUttered(text, parse_data, last.input_channel, metadata=metadata)

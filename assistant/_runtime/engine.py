"""Runs conversations: one turn of each at a time, stored before its replies leave."""

import asyncio
import logging
import time
import uuid
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from assistant._archive import find_archive
from assistant._dialogue.events import BotUttered, ReminderScheduled, UserUttered
from assistant._dialogue.tracker import Tracker
from assistant._errors import AssistantError
from assistant._project.config import Endpoints
from assistant._project.loading import load_endpoints
from assistant._project.problems import Problems
from assistant._runtime.actions import ActionRunner
from assistant._runtime.custom_actions import CustomActions, connect_actions
from assistant._runtime.intent_messages import entities_from
from assistant._runtime.model import Model
from assistant._runtime.speech import Speech
from assistant._runtime.turn import Turn, action_limit
from assistant._runtime.wire import Json, replies_json
from assistant._stores.memory import MemoryStore
from assistant._stores.store import Store

logger = logging.getLogger(__name__)

MAX_MESSAGE_LENGTH = 10_000
_CACHED_TRACKERS = 2_000


class Engine:
    def __init__(self, model: Model, store: Store, custom: CustomActions, speech: Speech) -> None:
        self.model = model
        # Takes the replies that nobody is waiting for, as after a reminder.
        self.deliver: Callable[[list[Json]], None] | None = None
        self._store = store
        self._custom = custom
        self._speech = speech
        self._actions = ActionRunner(model, custom, speech)
        self._limit = action_limit()
        self._trackers: OrderedDict[str, Tracker] = OrderedDict()
        self._timers: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._inference = ThreadPoolExecutor(thread_name_prefix="inference")

    @classmethod
    def load(
        cls,
        model: Path,
        *,
        endpoints: Path | None = None,
        actions: str | None = None,
        seed: int | None = None,
    ) -> "Engine":
        archive = find_archive(model)
        folder = project_folder(archive)
        configured = _read_endpoints(endpoints, folder)
        loaded = Model.load(archive, folder)
        custom = connect_actions(loaded, configured, actions, folder)
        return cls(loaded, MemoryStore(), custom, Speech(configured.nlg, seed))

    async def parse_batch(self, texts: list[str]) -> list[Json]:
        for text in texts:
            check_message(text)
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._inference, self.model.parse_batch, texts)

    async def respond(
        self, text: str, sender: str, channel: str, metadata: dict[str, Any] | None = None
    ) -> list[Json]:
        check_message(text)
        async with self.conversation(sender) as tracker:
            [parse_data] = await self.parse_batch([text])
            message = UserUttered(
                text, parse_data, channel, uuid.uuid4().hex, metadata=metadata or {}
            )
            return await self._take_turn(tracker, message)

    @asynccontextmanager
    async def conversation(self, sender: str) -> AsyncIterator[Tracker]:
        """Locks a conversation. What is added to the tracker is stored if the block succeeds."""
        async with self._store.lock(sender):
            # Out of the cache meanwhile, so that a turn that fails leaves no trace there.
            tracker = self._trackers.pop(sender, None) or Tracker(sender, self.model.domain)
            tracker.extend(await self._store.events(sender, len(tracker.events)))
            stored, reminders = len(tracker.events), tracker.reminders.copy()
            yield tracker
            if len(tracker.events) > stored:
                await self._store.append(sender, tracker.events[stored:])
            self._update_timers(sender, reminders, tracker.reminders)
            self._trackers[sender] = tracker
            if len(self._trackers) > _CACHED_TRACKERS:
                self._trackers.popitem(last=False)

    async def _take_turn(self, tracker: Tracker, message: UserUttered) -> list[Json]:
        start, channel = len(tracker.events), message.input_channel or ""
        turn = Turn(tracker, channel, self.model.ensemble, self._actions, self._speech, self._limit)
        await turn.take(message)
        said = [event for event in tracker.events[start:] if isinstance(event, BotUttered)]
        return replies_json(said, tracker.sender)

    def _update_timers(
        self, sender: str, before: dict[str, ReminderScheduled], now: dict[str, ReminderScheduled]
    ) -> None:
        for name in before | now:
            if before.get(name) is now.get(name):
                continue
            timer = self._timers.pop((sender, name), None)
            if timer and timer is not asyncio.current_task():
                timer.cancel()
            if name in now:
                self._timers[sender, name] = asyncio.create_task(self._remind(sender, now[name]))

    async def _remind(self, sender: str, reminder: ReminderScheduled) -> None:
        await asyncio.sleep(reminder.date_time.timestamp() - time.time())
        async with self.conversation(sender) as tracker:
            replies = await self._take_turn(tracker, _reminder_message(reminder, tracker))
        if replies and self.deliver:
            self.deliver(replies)

    async def close(self) -> None:
        for timer in self._timers.values():
            timer.cancel()
        await asyncio.gather(*self._timers.values(), return_exceptions=True)
        await self._custom.close()
        await self._speech.close()
        self._inference.shutdown()


def check_message(text: str) -> None:
    if len(text) > MAX_MESSAGE_LENGTH:
        raise AssistantError(
            f"The message has {len(text):,} characters. Send at most {MAX_MESSAGE_LENGTH:,}."
        )


def project_folder(archive: Path) -> Path:
    """The bot's folder: the one that holds `models`, or else the current one."""
    above = archive.absolute().parent.parent
    marks = [*above.glob("domain*"), *above.glob("config.y*ml")]
    is_project = archive.parent.name == "models" and marks
    return above if is_project and above != Path.cwd() else Path()


def _read_endpoints(path: Path | None, folder: Path) -> Endpoints:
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
    channel = tracker.now.message.input_channel if tracker.now.message else None
    metadata = {"is_external": True, "reminder": reminder.name}
    return UserUttered(text, parse_data, channel, metadata=metadata)

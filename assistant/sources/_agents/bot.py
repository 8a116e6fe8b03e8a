"""A trained assistant as an agent."""

import asyncio
import logging
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from assistant._analysis.transcripts import as_stories
from assistant._conversation import events as ev
from assistant._conversation.history import action_names, sessions
from assistant._conversation.replies import replies_json
from assistant._model.archive import find_archive
from assistant._project.model.config import StoreSettings
from assistant._project.model.domain import REQUESTED_SLOT
from assistant._project.model.stories import Story
from assistant._runtime.actions.custom import connect_actions
from assistant._runtime.bot import BotLoader
from assistant._runtime.engine import Engine
from assistant._runtime.limits import MAX_MESSAGE_LENGTH
from assistant._runtime.model import Model
from assistant._runtime.responses import ResponseGenerator
from assistant._runtime.settings import project_folder, read_endpoints
from assistant._stores.opening import open_store
from assistant.sources._agent import Agent, Message
from assistant.sources._agents.rest import input_text, merge_replies
from assistant.sources._simulation.stubs import Stubs

_TURNS = logging.getLogger("assistant._runtime.turn")


class Bot(Agent):
    """An assistant that keeps conversations in memory, whatever store the project names."""

    _runs_actions = True

    def __init__(
        self,
        model_file: str = "models",
        endpoints: str | None = None,
        actions: str | None = None,
        stub_actions: bool = False,
    ) -> None:
        archive = find_archive(Path(model_file))
        folder = project_folder(archive)
        services = read_endpoints(Path(endpoints) if endpoints else None, folder)
        if stub_actions:
            services = replace(services, nlg=None)
        self.events: list[ev.Event] = []
        self.called: set[str] = set()  # validators and the like leave no event
        custom = Stubs(folder) if stub_actions else connect_actions(services, actions)
        loader = BotLoader(folder, custom, ResponseGenerator(services.nlg, 0))
        self._engine = Engine(archive, loader, open_store(StoreSettings(), folder))
        self._engine.bot.actions.on_custom_action = self.called.add
        self._engine.observers.append(lambda events, _: self.events.extend(events))
        self._loop = asyncio.Runner()
        self._sender = ""
        self._logged: set[str] = set()

    @property
    def model(self) -> Model:
        return self._engine.model

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        if self.events:
            self._loop.run(self._engine.conversations.replace(self._sender, [], self.model.domain))
        self.events = []
        self.called.clear()
        self._sender = f"self-chat-{self.rng.getrandbits(64):016x}"  # it seeds the wordings

    def act(self) -> Message:
        text = input_text(self.observation)[:MAX_MESSAGE_LENGTH]
        _TURNS.addFilter(self._is_news)
        try:
            return self._loop.run(self._take_turn(text))
        finally:
            _TURNS.removeFilter(self._is_news)

    def _is_news(self, record: logging.LogRecord) -> bool:
        """Filters out repeated warnings, which a thousand chats would log a thousand times."""
        is_new = record.getMessage() not in self._logged
        self._logged.add(record.getMessage())
        return is_new or record.levelno < logging.WARNING

    async def _take_turn(self, text: str) -> Message:
        start = len(self.events)
        replies = await self._engine.respond(text, self._sender, "rest")
        async with self._engine.conversation(self._sender) as tracker:
            now, turn = tracker.current, self.events[start:]
        state: Message = {
            "intent": next(filter(ev.is_sent_message, turn)).intent,
            "actions": action_names(turn),
            "active_loop": now.loop_name,
            "requested_slot": now.slots[REQUESTED_SLOT],
            "slots": {name: value for name, value in now.slots.items() if value is not None},
        }
        if self.model.domain.repair:  # Duckling may have a time zone of its own
            clock = self.model.interpreter and self.model.interpreter.now()
            state["today"] = (clock or datetime.now()).date().isoformat()
        return merge_replies(replies_json(replies, self._sender)) | state

    def stories(self, name: str) -> list[Story]:
        model, parts = self.model, sessions(self.events)
        return as_stories(
            name, parts, with_words=False, domain=model.domain, dialogue=model.dialogue
        )

    def close(self) -> None:
        self._loop.run(self._engine.close())
        self._loop.close()

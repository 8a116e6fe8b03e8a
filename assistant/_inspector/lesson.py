"""The inspector's conversation, which can be corrected at any step and saved as training data."""

import asyncio
import copy
import time
import uuid
from collections.abc import Sequence
from dataclasses import asdict, replace

import msgspec

from assistant._analysis.explanations import BY_HAND, Explanation, explain, has_words
from assistant._analysis.transcripts import as_stories
from assistant._conversation import events as ev
from assistant._conversation import history
from assistant._conversation.history import turn_spans
from assistant._conversation.serialisation import Json
from assistant._dialogue.policies.prediction import Prediction
from assistant._errors import AssistantError
from assistant._inspector.markup import checked_name, example_from, full_intent, marked_up, segments
from assistant._inspector.workspace import Workspace
from assistant._project.model.stories import Story
from assistant._project.problems import suggest
from assistant._runtime import operations
from assistant._runtime.repair.turn import take_turn

_CHANNEL = "inspector"


class Lesson:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._engine = workspace.engine
        self._changing = asyncio.Lock()
        self._begin(None)

    def _begin(self, origin: str | None) -> None:
        self.origin = origin  # the id of the stored conversation that this one is a copy of
        self._sender = f"inspector-{uuid.uuid4().hex}"
        # Keyed by a turn's span and end time, so that a later model does not explain it anew.
        self._explained: dict[tuple[int, int, float], Explanation] = {}

    async def events(self) -> list[ev.Event]:
        return await operations.read(self._engine, self._sender)

    async def start(self, events: Sequence[ev.Event] = (), origin: str | None = None) -> None:
        """Starts a new conversation, from a copy of `events` without their reminders."""
        kept = [copy.copy(e) for e in events if not isinstance(e, ev.ReminderScheduled)]
        shift = time.time() - max((event.timestamp for event in kept), default=0)
        for event in kept:
            event.timestamp += shift
        async with self._changing:
            await self._keep([])
            self._begin(origin)
            await self._keep(kept)

    async def say(self, text: str) -> None:
        async with self._changing:
            await self._engine.respond(text, self._sender, _CHANNEL)

    async def take_back(self) -> None:
        async with self._changing:
            events = await self.events()
            await self._keep(events[: spans[-1][0] if (spans := turn_spans(events)) else 0])

    async def correct_message(self, at: int, written: str, intent: str) -> None:
        """Replays a turn with the given intent and entities."""
        example = example_from(written, intent)
        parsed = await self._engine.parse(example.text)
        taught = self._engine.model.extractors
        named = {mark.entity for mark in example.entities}
        built_in = [
            entity
            for entity in parsed["entities"]
            if entity.get("extractor") not in taught and entity["entity"] not in named
        ]
        marked = [
            {key: value for key, value in asdict(mark).items() if value is not None}
            | {"extractor": BY_HAND}
            for mark in example.entities
        ]
        named_outright = await self._engine.parse(f"/{intent}")
        if "response_selector" in named_outright and example.response_key:
            parsed["response_selector"] = named_outright["response_selector"]
        sure = {"name": example.intent, "confidence": 1.0}
        parsed |= {"intent": sure, "intent_ranking": [sure], "entities": marked + built_in}
        message = ev.UserUttered(example.text, parsed, _CHANNEL, metadata={"taught": intent})
        async with self._changing:
            await self._rewind_to(at, ev.UserUttered)
            async with self._engine.turn(self._sender, _CHANNEL) as turn:
                # As for an `/intent` message, repair takes the intent as certain.
                named_only = await turn.inference.analyse(turn.bot.model, f"/{intent}")
                await take_turn(turn, message, replace(named_only, parse=parsed))

    async def correct_action(self, at: int, action: str, text: str | None) -> None:
        """Replays a turn from `action`. With `text`, that is first added as a new response."""
        if text and action not in self._engine.model.domain.action_names():
            if not checked_name(action, "a response").startswith("utter_"):
                raise AssistantError(f"A response's name begins with 'utter_'. Try utter_{action}.")
            await self._workspace.add(lambda additions: additions.add_response(action, text))
            await self._workspace.retrain()
        if action not in (known := self._engine.model.domain.action_names()):
            advice = suggest(action, known, "For a new response, give its text.")
            raise AssistantError(f"The model has no action '{action}'. {advice}")
        async with self._changing:
            await self._rewind_to(at, ev.ActionEvent)
            async with self._engine.turn(self._sender, _CHANNEL) as turn:
                if await turn.act(Prediction(action, BY_HAND)):
                    await turn.decide_and_act()

    async def stories(self, name: str, *, as_test: bool) -> list[Story]:
        stories = as_stories(
            " ".join(name.split()) or "taught in the inspector",
            history.sessions(await self.events()),
            with_words=as_test,
            domain=self._engine.model.domain,
            dialogue=self._engine.model.dialogue,
        )
        if not stories:
            raise AssistantError("No turn is left for a story: a fallback forgets its message.")
        return stories

    async def turns(self) -> list[Json]:
        return await asyncio.to_thread(self._turns, await self.events())

    def _turns(self, events: list[ev.Event]) -> list[Json]:
        keys = {a: (a, b, events[b - 1].timestamp) for a, b in turn_spans(events)}
        explained = self._explained
        since = next((start for start, key in keys.items() if key not in explained), len(events))
        for turn in explain(self._engine.model, self._workspace.similarity, events, since):
            explained.setdefault(keys[turn.at], turn)
        return [self._json(explained[key]) for key in keys.values()]

    def _json(self, turn: Explanation) -> Json:
        shown: Json = msgspec.to_builtins(turn)
        if message := turn.message:
            taught = self._engine.model.extractors
            shown["message"] = {
                "segments": segments(message),
                "marked_up": marked_up(message, taught) if has_words(message) else None,
                "intent": message.metadata.get("taught") or full_intent(message),
                "entities": [(e["entity"], e.get("value")) for e in message.entities],
                "is_taught": "taught" in message.metadata,
            }
        return shown

    async def _rewind_to(self, at: int, *kinds: type) -> None:
        events = await self.events()
        if not (0 <= at < len(events) and isinstance(events[at], kinds)):
            raise AssistantError("The conversation has changed meanwhile. Try again.")
        await self._keep(events[:at])

    async def _keep(self, events: Sequence[ev.Event]) -> None:
        await self._engine.conversations.replace(self._sender, events, self._engine.model.domain)

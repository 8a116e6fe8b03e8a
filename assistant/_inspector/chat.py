"""The inspector's conversation, which can be corrected at any step."""

import asyncio
import copy
import time
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, replace

import msgspec

from assistant._analysis.explanations import BY_HAND, Explanation, explain, with_followed_stories
from assistant._analysis.requests import full_intent, has_words
from assistant._conversation import events as ev
from assistant._conversation.history import turn_spans
from assistant._conversation.selection import response_selector_for
from assistant._conversation.serialisation import Json
from assistant._conversation.tracker import Tracker
from assistant._dialogue.policies.prediction import Prediction
from assistant._dialogue.responses import utterance
from assistant._errors import AssistantError
from assistant._inspector.examples import (
    TAUGHT,
    LabelledText,
    example_from,
    labelled_message,
    segments,
)
from assistant._inspector.review.turn_tags import ExpectedIntents, ReviewedTurn, review_turns
from assistant._inspector.teaching.answers import add_response, check_action, check_response_key
from assistant._inspector.workspace import Workspace
from assistant._runtime import operations
from assistant._runtime.repair.turn import take_turn
from assistant._runtime.turn import Turn

_CHANNEL = "inspector"


class Chat:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._engine = workspace.engine
        self._changing = asyncio.Lock()
        self._begin(None, 0)

    def _begin(self, origin: str | None, shift: float) -> None:
        self.origin = origin  # the id of the stored conversation that this one is a copy of
        self.shift = shift  # the seconds by which the copy's events were moved
        self.version = uuid.uuid4().hex  # changes with whatever a page does to the chat
        self.saved_version = self.version
        self._sender = f"inspector-{self.version}"
        # Keyed by a turn's span and end time, so that a later model does not explain it anew.
        self._explained: dict[tuple[int, int, float], Explanation] = {}

    async def events(self) -> list[ev.Event]:
        return await operations.read(self._engine, self._sender)

    def check_version(self, seen: str | None) -> None:
        """Refuses a request from a page that shows an earlier state of the chat."""
        if seen not in (None, self.version):
            raise AssistantError(
                "The chat has changed since this was opened, perhaps in another tab. "
                "Nothing was done. Look at the chat, and try again."
            )

    @asynccontextmanager
    async def _change(self, seen: str | None = None) -> AsyncIterator[None]:
        async with self._changing:
            self.check_version(seen)
            yield
            self.version = uuid.uuid4().hex

    async def start(
        self, seen: str | None, events: Sequence[ev.Event] = (), origin: str | None = None
    ) -> None:
        """Starts a new conversation, from a copy of `events` without their reminders."""
        kept = [copy.copy(e) for e in events if not isinstance(e, ev.ReminderScheduled)]
        now = time.time()
        shift = now - max((event.timestamp for event in kept), default=now)
        for event in kept:
            event.timestamp += shift
        async with self._changing:
            self.check_version(seen)
            await self._keep([])
            self._begin(origin, shift)
            await self._keep(kept)

    async def say(self, text: str) -> None:
        async with self._change():
            await self._engine.respond(text, self._sender, _CHANNEL)

    async def take_back(self, seen: str | None) -> None:
        async with self._change(seen):
            events = await self.events()
            await self._keep(events[: spans[-1][0] if (spans := turn_spans(events)) else 0])

    async def correct_message(self, seen: str, at: int, labelled: LabelledText) -> None:
        """Replays a turn with the given intent and entities."""
        example, intent = example_from(labelled), labelled.intent
        check_response_key(self._workspace.project, example)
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
        if example.response_key:
            parsed["response_selector"] = response_selector_for(intent)
            self._engine.model.with_responses(parsed)
        sure = {"name": example.intent, "confidence": 1.0}
        parsed |= {"intent": sure, "intent_ranking": [sure], "entities": marked + built_in}
        identity, metadata = uuid.uuid4().hex, {TAUGHT: intent}
        message = ev.UserUttered(example.text, parsed, _CHANNEL, identity, metadata=metadata)
        async with self._change(seen):
            await self._keep(await self._before(at, ev.UserUttered))
            async with self._engine.turn(self._sender, _CHANNEL) as turn:
                # As for an `/intent` message, repair takes the intent as certain.
                named_only = await turn.inference.analyse(turn.bot.model, f"/{example.intent}")
                await take_turn(turn, message, replace(named_only, parse=parsed))

    async def correct_action(self, seen: str, at: int, action: str, text: str | None) -> list[str]:
        """Replays a turn from `action`. With `text`, that is first added as a new response.

        Returns the files that were changed.
        """
        workspace, paths = self._workspace, list[str]()
        async with self._change(seen):
            earlier = await self._before(at, ev.ActionEvent)
            _check_is_selected(action, earlier)
            if text:
                paths, _ = await workspace.edit(lambda edit: add_response(edit, action, text))
            is_trained = action in self._engine.model.domain.action_names()
            if not (is_trained or action in workspace.project.domain.responses):
                check_action(action, workspace.project.domain)
                raise AssistantError(f"'{action}' is not trained yet. Try again after training.")
            await self._keep(earlier)
            async with self._engine.turn(self._sender, _CHANNEL) as turn:
                await (_act if is_trained else self._say_from_files)(turn, action)
        return paths

    async def _say_from_files(self, turn: Turn, response: str) -> None:
        """Says a response that is no action of the model, so that no one waits for training."""
        tracker = Tracker(self._sender, self._workspace.project.domain)
        tracker.extend(turn.tracker.events)
        content = turn.bot.responses.generate_from_domain(response, tracker, _CHANNEL, {})
        said = [utterance(content)] if content else []
        turn.record([Prediction(response.partition("/")[0], BY_HAND).event(), *said])
        turn.listen(None)

    async def explanations(self) -> list[Explanation]:
        return await asyncio.to_thread(self._explanations, await self.events())

    async def turns(self) -> list[Json]:
        return await asyncio.to_thread(self._turns, await self.events())

    def _explanations(self, events: list[ev.Event]) -> list[Explanation]:
        keys = {a: (a, b, events[b - 1].timestamp) for a, b in turn_spans(events)}
        explained = self._explained
        since = next((start for start, key in keys.items() if key not in explained), len(events))
        for turn in explain(self._engine.model, self._workspace.similarity, events, since):
            explained.setdefault(keys[turn.at], turn)
        return with_followed_stories([explained[key] for key in keys.values()])

    def _turns(self, events: list[ev.Event]) -> list[Json]:
        reviewed = {id(turn.message): turn for turn in review_turns(events)}
        expected = self._workspace.expected_intents
        return [
            self._json(turn, reviewed.get(id(events[turn.at])), expected)
            for turn in self._explanations(events)
        ]

    def _json(
        self, turn: Explanation, reviewed: ReviewedTurn | None, expected: ExpectedIntents
    ) -> Json:
        shown: Json = msgspec.to_builtins(turn)
        shown["troubles"] = expected.troubles_of(reviewed) if reviewed else []
        shown["is_paused"] = turn.message is not None and reviewed is None
        shown["is_missed"] &= bool(reviewed and reviewed.was_not_understood)
        if message := turn.message:
            labelled = labelled_message(message, self._engine.model.extractors)
            shown["message"] = {
                "segments": segments(message),
                "labelled": msgspec.to_builtins(labelled) if has_words(message) else None,
                "intent": labelled.intent or None,
                "entities": [(e["entity"], e.get("value")) for e in message.entities],
                "is_taught": TAUGHT in message.metadata,
            }
        return shown

    async def _before(self, at: int, kind: type) -> list[ev.Event]:
        events = await self.events()
        if not (0 <= at < len(events) and isinstance(events[at], kind)):
            raise AssistantError("The chat has no such step. Reload the page.")
        return events[:at]

    async def _keep(self, events: Sequence[ev.Event]) -> None:
        await self._engine.conversations.replace(self._sender, events, self._engine.model.domain)


def _check_is_selected(action: str, earlier: Sequence[ev.Event]) -> None:
    """Refuses a retrieval response such as `utter_faq/hours` that the intent does not select."""
    messages = (e for e in reversed(earlier) if isinstance(e, ev.UserUttered))
    intent = action.removeprefix("utter_")
    if "/" in action and next(map(full_intent, messages), None) != intent:
        raise AssistantError(f"The intent picks that response. Correct the intent to {intent}.")


async def _act(turn: Turn, action: str) -> None:
    # A fallback after the action would only show that it is new, and would undo the turn.
    goes_on = await turn.act(Prediction(action, BY_HAND))
    if goes_on and await turn.decide_and_act(until=lambda chosen: chosen.is_fallback):
        turn.listen(None)

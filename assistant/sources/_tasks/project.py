"""Tasks from a bot's own stories, and from the conversations that it has stored."""

import asyncio
import random
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from pathlib import Path

from assistant._conversation import events as ev
from assistant._conversation.history import sessions, turn_spans, without_handoffs
from assistant._dialogue.responses import choose_variation, fill_text
from assistant._project.loading import load_test_stories
from assistant._project.problems import Problems
from assistant._runtime.settings import read_endpoints
from assistant._stores.opening import open_existing_store
from assistant.sources._simulation.scripts import Scripts, ScriptTurn, read_project
from assistant.sources._simulation.utterances import UtteranceGenerator
from assistant.sources._task import Episode, Task


class Stories(Task):
    """Stories, with texts from the NLU examples and responses. Test stories are held out."""

    def __init__(self, project: str = ".") -> None:
        self._folder = Path(project)
        self._project = read_project(self._folder)
        self._utterances = UtteranceGenerator(self._project)

    def episodes(self, split: str) -> Iterator[Episode]:
        project, tests, rng = self._project, self._folder / "tests", random.Random(0)
        problems = Problems()
        is_held_out = split != "train" and tests.exists()
        if not (held_out := is_held_out and load_test_stories([tests], project.domain, problems)):
            problems.raise_errors()  # or the training stories would pass for test stories
        routes = Scripts(held_out, ()) if held_out else Scripts(project.stories, project.rules)
        for goal in routes.goals:
            slots: dict[str, object] = {}
            yield [self._example(stop, slots, rng) for stop in routes.through(goal, rng)[0]]

    def _example(
        self, stop: ScriptTurn, slots: dict[str, object], rng: random.Random
    ) -> dict[str, object]:
        said = self._utterances.of(stop.step, rng)
        slots |= {entity.entity: entity.value for entity in said.entities} | stop.slots
        replies = []
        for action in stop.actions:
            is_family = action == f"utter_{said.intent.partition('/')[0]}"
            response = f"utter_{said.intent}" if is_family else action
            chosen = choose_variation(response, self._project.domain, slots, "rest", rng)
            text = chosen.content.get("text") if chosen else None
            replies.append(fill_text(str(text), slots) if text else f"[{action}]")
        return {"text": said.text, "labels": ["\n".join(replies)]}


class StoredConversations(Task):
    """One episode for each stored session. Every split has them all."""

    def __init__(self, project: str = ".", endpoints: str | None = None) -> None:
        self._folder = Path(project)
        self._settings = read_endpoints(Path(endpoints) if endpoints else None, self._folder).store

    def episodes(self, split: str) -> Iterator[Episode]:
        for events in asyncio.run(self._stored()):
            for session in sessions(without_handoffs(events)):
                turns = (session[start:stop] for start, stop in turn_spans(session))
                yield [
                    {"text": heard.text or "", "labels": ["\n".join(_said(turn))]}
                    for turn in turns
                    if isinstance(heard := turn[0], ev.UserUttered)
                ]

    async def _stored(self) -> list[list[ev.Event]]:
        async with aclosing(open_existing_store(self._settings, self._folder)) as store:
            return [events for _, events in reversed(await store.read_all())]


def _said(events: Sequence[ev.Event]) -> list[str]:
    return [event.text for event in events if isinstance(event, ev.BotUttered) and event.text]

"""Lists stored conversations for review, and groups the messages that were not understood."""

import asyncio
from collections import Counter
from pathlib import Path

from assistant._conversation.events import Event, UserUttered
from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._inspector.markup import marked_up
from assistant._inspector.turn_tags import WEIGHTS, ExpectedIntents, ReviewedTurn, review_turns
from assistant._inspector.workspace import Workspace
from assistant._runtime.settings import read_endpoints
from assistant._stores.backend import Summary
from assistant._stores.opening import open_existing_store
from assistant._stores.store import Store

MOST_CONVERSATIONS = 1000  # the newest
_MOST_GROUPED = 1000


class Review:
    def __init__(self, workspace: Workspace, endpoints: Path | None) -> None:
        self._workspace = workspace
        self._settings = read_endpoints(endpoints, Path()).store
        self._opened: Store | None = None

    @property
    def _store(self) -> Store:
        self._opened = self._opened or open_existing_store(self._settings, Path())
        return self._opened

    async def events(self, sender: str) -> list[Event]:
        if events := await self._store.history(sender):
            return events
        raise AssistantError("That conversation is no longer stored.")

    async def overview(self) -> Json:
        try:
            stored = await self._store.read_all(MOST_CONVERSATIONS)
        except AssistantError as error:
            return {"conversations": [], "groups": [], "note": str(error)}
        return await asyncio.to_thread(self._overview, stored)

    async def close(self) -> None:
        if self._opened:
            await self._opened.aclose()

    def _overview(self, stored: list[tuple[Summary, list[Event]]]) -> Json:
        expected = ExpectedIntents(self._workspace.engine.model.dialogue)
        judged = [(summary, [*review_turns(events, expected)]) for summary, events in stored]
        rows = [_row(summary, turns) for summary, turns in judged if turns]
        missed = [e.message for _, turns in judged for e in turns if e.was_not_understood]
        is_cut = len(stored) == MOST_CONVERSATIONS
        return {
            "conversations": sorted(rows, key=lambda row: -row["weight"]),
            "groups": self._groups(missed),
            "note": f"These are the newest {MOST_CONVERSATIONS:,}." if is_cut else None,
        }

    def _groups(self, missed: list[UserUttered]) -> list[Json]:
        """Clusters messages, the largest group first. Those that are now examples are left out."""
        workspace = self._workspace
        known = {_plain(example.text) for example in workspace.project.nlu.examples}
        counts = Counter(key for message in missed if (key := _plain(message.text)) not in known)
        messages = {_plain(message.text): message for message in missed}
        groups: list[list[Json]] = [
            [
                {
                    "text": messages[key].text,
                    "marked_up": marked_up(messages[key], workspace.engine.model.extractors),
                    "count": counts[key],
                }
                for key in keys
            ]
            for keys in workspace.similarity.groups(
                [k for k, _ in counts.most_common(_MOST_GROUPED)]
            )
        ]
        sized: list[Json] = [
            {"messages": group, "count": sum(m["count"] for m in group)} for group in groups
        ]
        return sorted(sized, key=lambda group: -group["count"])


def _plain(text: str | None) -> str:
    return " ".join((text or "").casefold().split())


def _row(summary: Summary, turns: list[ReviewedTurn]) -> Json:
    troubles = Counter(trouble for turn in turns for trouble in turn.troubles)
    worst = max(turns, key=lambda turn: sum(map(WEIGHTS.__getitem__, turn.troubles)))
    return {
        "sender": summary.sender,
        "updated": summary.updated,
        "turns": len(turns),
        "troubles": [(trouble, troubles[trouble]) for trouble in WEIGHTS if troubles[trouble]],
        "weight": sum(WEIGHTS[trouble] * count for trouble, count in troubles.items()),
        "quote": (worst.message.text or "")[:200],
    }

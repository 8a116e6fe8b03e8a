"""Groups the messages that were not understood, and remembers those that were dismissed."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from assistant._atomic import write_atomically
from assistant._conversation.serialisation import Json
from assistant._inspector.examples import labelled_from
from assistant._inspector.review.facts import Miss, normalised
from assistant._inspector.teaching.answers import answered_intents
from assistant._inspector.workspace import Workspace

DISMISSED = Path(".assistant/review-dismissed.txt")  # a line has the SHA-256 of a normalised text

_MOST_GROUPED = 1000


def group_misses(workspace: Workspace, misses: Sequence[tuple[str, int, Miss]]) -> Json:
    """Clusters messages, the largest group first. Examples of answered intents are left out."""
    answered, examples = answered_intents(workspace.project), workspace.project.nlu.examples
    known = {normalised(example.text) for example in examples if example.intent in answered}
    dismissed, extractors = _dismissed(), workspace.engine.model.extractors
    unknown = [(key, count, miss) for key, count, miss in misses if key not in known]
    waiting = [missed for missed in unknown if _digest(missed[0]) not in dismissed]
    messages: dict[str, Json] = {
        key: {
            "key": key,
            "count": count,
            "labelled": labelled_from(miss.text, miss.intent, miss.entities, extractors),
        }
        for key, count, miss in waiting[:_MOST_GROUPED]
    }
    groups: list[Json] = [
        {"messages": [messages[k] for k in keys], "count": sum(messages[k]["count"] for k in keys)}
        for keys in workspace.similarity.groups([*messages])
    ]
    return {
        "groups": sorted(groups, key=lambda group: -group["count"]),
        "left_out": len(waiting) - len(messages),
        "known": len(misses) - len(unknown),
        "dismissed": len(unknown) - len(waiting),
    }


def dismiss(keys: Iterable[str]) -> None:
    digests = sorted(_dismissed() | {*map(_digest, keys)})
    write_atomically(DISMISSED, "".join(f"{digest}\n" for digest in digests).encode())


def restore() -> None:
    DISMISSED.unlink(missing_ok=True)


def _dismissed() -> set[str]:
    return {*DISMISSED.read_text("latin-1").split()} if DISMISSED.exists() else set()


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()

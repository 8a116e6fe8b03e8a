"""Reads and writes ParlAI's file formats: `conversations` (JSON Lines) and `parlai` (text)."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from assistant._errors import AssistantError
from assistant._project.readers.source_file import read_text
from assistant.sources._agent import CONTEXT, Message, labels_of, text_of
from assistant.sources._task import Episode

_LIST_FIELDS = ("labels", "eval_labels", "label_candidates", "text_candidates")
_ORDER = ("id", "text", "labels", "label_candidates", "episode_done", "reward")
_EXACT = "exact"  # our field for what ParlAI's escapes would lose; ParlAI ignores it
_BOOLS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False, "": False}


@dataclass
class Chat:
    dialog: list[list[Message]]  # rounds
    context: list[Message] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_episode(cls, episode: Episode) -> "Chat":
        rounds = [[example, *({"text": t} for t in labels_of(example)[:1])] for example in episode]
        return cls(rounds)

    @property
    def messages(self) -> list[Message]:
        return [message for messages in self.dialog for message in messages]

    def episode(self) -> Episode:
        """Converts the first speaker's messages to texts, and the second's to labels."""
        examples = [
            ({"id": first["id"]} if "id" in first else {})
            | {"text": text_of(first), "labels": [text_of(second)]}
            for first, second in zip(self.messages[::2], self.messages[1::2], strict=False)
        ]
        if examples and self.context and (context := text_of(self.context[0])):
            examples[0]["text"] = f"{context}\n{examples[0]['text']}"
        return examples


def chat_line(chat: Chat) -> str:
    record = {"dialog": chat.dialog, "context": chat.context, **chat.extra}
    return json.dumps(record, default=lambda _: "<not serializable>") + "\n"


def read_chats(path: Path) -> list[Chat]:
    chats = []
    for place, line in _lines(path):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply")
            raise AssistantError(f"{place}: not JSON ({cause}). Write a chat a line.") from None
        dialog = record.pop("dialog", None) if isinstance(record, dict) else None
        if not isinstance(dialog, list) or not all(map(_are_messages, dialog)):
            raise AssistantError(
                f"{place}: 'dialog' must be a list of rounds, as in "
                '{"dialog": [[{"id": "a", "text": "Hi"}, {"id": "b", "text": "Hello"}]]}.'
            )
        if not _are_messages(context := record.pop("context", None) or []):
            raise AssistantError(f"{place}: 'context' must be a list of messages.")
        context += [m for messages in dialog for m in messages if m.get("id") == CONTEXT]
        rounds = [[m for m in messages if m.get("id") != CONTEXT] for messages in dialog]
        chats.append(Chat([messages for messages in rounds if messages], context, record))
    return chats


def _are_messages(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def episode_text(episode: Episode) -> str:
    lines = (_line(m | {"episode_done": at == len(episode)}) for at, m in enumerate(episode, 1))
    return "".join(f"{line}\n" for line in lines) + "\n" * bool(episode)


def _line(message: Message) -> str:
    keys = [*(key for key in _ORDER if key in message), *(k for k in message if k not in _ORDER)]
    fields, lost = [], {}
    for key in keys:
        value = message[key]
        if value is None or (key in ("episode_done", "reward") and not value):
            continue
        written = "|".join(map(_escaped, value)) if key in _LIST_FIELDS else _escaped(value)
        fields.append(f"{_escaped(key).replace(':', '_')}:{written}")
        if isinstance(value, str | list) and _value(key, written, "") != value:
            lost[key] = value
    if lost:
        fields.append(f"{_EXACT}:{quote(json.dumps(lost, default=str)).replace('_', '%5F')}")
    return "\t".join(fields)


def _escaped(value: object) -> str:
    text = re.sub(r"\r\n?|\n", r"\\n", str(value)).replace("\t", "\\t").replace("|", "__PIPE__")
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def _unescaped(text: str) -> str:
    return text.replace("\\t", "\t").replace("\\n", "\n").replace("__PIPE__", "|")


def _value(key: str, written: str, place: str) -> Any:
    if key in _LIST_FIELDS:
        return [*map(_unescaped, written.split("|"))]
    try:
        if key == "episode_done":
            return _BOOLS[written.strip().lower()]
        if key == "reward":
            return int(written) if re.fullmatch(r"\s*-?\d+\s*", written) else float(written)
    except (KeyError, ValueError):
        wanted = "a number" if key == "reward" else "True or False"
        raise AssistantError(f"{place}: '{key}' is '{written[:40]}'. Give {wanted}.") from None
    return _unescaped(written)


def read_episodes(path: Path) -> list[Episode]:
    episodes: list[Episode] = [[]]
    for place, line in _lines(path):
        example: Message = {}
        for part in filter(str.strip, line.split("\t")):
            key, colon, written = part.partition(":")
            if not colon:
                raise AssistantError(
                    f"{place}: '{part[:40]}' is no field. Write text:...<TAB>labels:..."
                )
            example[key.strip()] = _value(key.strip(), written, place)
        example |= _exact_values(example.pop(_EXACT, "{}"))
        if "text" not in example or not labels_of(example):
            raise AssistantError(
                f"{place}: a line needs 'text:' and 'labels:', with a tab between the fields."
            )
        is_done = example.pop("episode_done", False)
        episodes[-1].append(example)
        episodes += [[]] if is_done else []
    return [episode for episode in episodes if episode]


def _exact_values(field: str) -> Message:
    try:
        return {**json.loads(unquote(field))}
    except (ValueError, TypeError):  # the author's own field of that name
        return {_EXACT: field}


def read_any_format(path: Path) -> list[Chat]:
    if next(_lines(path), ("", ""))[1].lstrip().startswith("{"):
        return read_chats(path)
    return [*map(Chat.from_episode, read_episodes(path))]


def read_entries(path: Path) -> list[str]:
    if entries := [line.strip() for _, line in _lines(path)]:
        return entries
    raise AssistantError(f"{path}: the file is empty. Write one entry a line.")


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    """Yields the `path:number` and the text of each line that is not blank."""
    for number, line in enumerate(re.split(r"\r*\n|\r", read_text(path)), 1):
        if (line := line.lstrip("\ufeff")).strip(" \t\x1a\xa0"):
            yield f"{path}:{number}", line

"""Tasks from files in ParlAI's formats."""

import random
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from assistant._errors import AssistantError
from assistant.sources._agent import text_of
from assistant.sources._formats import Chat, read_chats, read_episodes
from assistant.sources._task import SPLITS, Episode, Task


class TextFile(Task):
    """A file, whatever the split, or a folder with `train.txt`, `valid.txt` and `test.txt`."""

    def __init__(self, path: str | None = None, fromfile_datapath: str | None = None) -> None:
        # In ParlAI, `fromfile:parlaiformat` names the teacher.
        self._path = _path(None if path == "parlaiformat" else path, fromfile_datapath, "fromfile")

    def episodes(self, split: str) -> list[Episode]:
        return read_episodes(_file(self._path, split, ".txt"))


class ConversationsFile(Task):
    def __init__(self, path: str | None = None, jsonfile_datapath: str | None = None) -> None:
        self._path = _path(path, jsonfile_datapath, "jsonfile")

    def episodes(self, split: str) -> list[Episode]:
        return [chat.episode() for chat in read_chats(_file(self._path, split, ".jsonl"))]

    def contexts(self, rng: random.Random) -> tuple[str, str] | None:
        if not self._with_contexts:
            return None
        first, second = rng.choice(self._with_contexts).context
        return text_of(first), text_of(second)

    def openers(self, split: str) -> list[str]:
        chats = read_chats(_file(self._path, split, ".jsonl"))
        return list(dict.fromkeys(text_of(chat.dialog[0][0]) for chat in chats if chat.dialog))

    @cached_property
    def _with_contexts(self) -> list[Chat]:
        chats = read_chats(_file(self._path, "train", ".jsonl"))
        return [chat for chat in chats if len(chat.context) == 2]


def files_of(tasks: Iterable[Task]) -> Iterator[Path]:
    """Those that the tasks may read, for any split."""
    for task in tasks:
        if isinstance(task, TextFile | ConversationsFile):
            suffix = ".txt" if isinstance(task, TextFile) else ".jsonl"
            yield from (task._path, *(task._path / f"{split}{suffix}" for split in SPLITS))


def _path(own: str | None, flagged: str | None, task: str) -> Path:
    if not (path := own or flagged):
        raise AssistantError(
            f"The task needs a file. Write {task}:PATH, or --{task}-datapath PATH."
        )
    return Path(path)


def _file(path: Path, split: str, suffix: str) -> Path:
    if not path.is_dir():
        return path
    if not (file := path / f"{split}{suffix}").exists():
        present = [name for name in SPLITS if (path / f"{name}{suffix}").exists()]
        advice = f"Give --datatype {' or '.join(present)}." if present else "Name a file."
        raise AssistantError(f"{path}: there is no {file.name} in this folder. {advice}")
    return file

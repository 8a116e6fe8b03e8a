"""Tasks from files in ParlAI's formats."""

import random
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from assistant._errors import AssistantError
from assistant.sources._agent import text_of
from assistant.sources._formats import read_chats, read_episodes
from assistant.sources._task import SPLITS, Episode, Task


class _FileTask(Task):
    """Reads one file for every split, or a folder with a file for each, such as `train.txt`."""

    def __init__(self, name: str, path: str | None, suffix: str) -> None:
        if not path:
            raise AssistantError(
                f"The task needs a file. Write {name}:PATH, or --{name}-datapath PATH."
            )
        self._path, self._suffix = Path(path), suffix
        self._splits = {split: self._path / f"{split}{suffix}" for split in SPLITS}

    def _file(self, split: str) -> Path:
        if not self._path.is_dir():
            return self._path
        if not (file := self._path / f"{split}{self._suffix}").exists():
            present = [name for name, path in self._splits.items() if path.exists()]
            advice = f"Give --datatype {' or '.join(present)}." if present else "Name a file."
            raise AssistantError(f"{self._path}: there is no {file.name} in this folder. {advice}")
        return file


class TextFile(_FileTask):
    def __init__(self, path: str | None = None, fromfile_datapath: str | None = None) -> None:
        path = None if path == "parlaiformat" else path  # in ParlAI, that names the teacher
        super().__init__("fromfile", path or fromfile_datapath, ".txt")

    def episodes(self, split: str) -> list[Episode]:
        return read_episodes(self._file(split))


class ConversationsFile(_FileTask):
    def __init__(self, path: str | None = None, jsonfile_datapath: str | None = None) -> None:
        super().__init__("jsonfile", path or jsonfile_datapath, ".jsonl")

    def episodes(self, split: str) -> list[Episode]:
        return [chat.episode() for chat in read_chats(self._file(split))]

    def contexts(self, rng: random.Random) -> tuple[str, str] | None:
        return rng.choice(self._contexts) if self._contexts else None

    def openers(self, split: str) -> list[str]:
        chats = read_chats(self._file(split))
        return list(dict.fromkeys(text_of(chat.dialog[0][0]) for chat in chats if chat.dialog))

    @cached_property
    def _contexts(self) -> list[tuple[str, str]]:
        split = next((name for name, path in self._splits.items() if path.exists()), "train")
        contexts = (chat.context for chat in read_chats(self._file(split)))
        return [(text_of(pair[0]), text_of(pair[1])) for pair in contexts if len(pair) == 2]


def files_of(tasks: Iterable[Task]) -> Iterator[Path]:
    """Yields the files that the tasks may read, for any split."""
    for task in tasks:
        if isinstance(task, _FileTask):
            yield from (task._path, *task._splits.values())

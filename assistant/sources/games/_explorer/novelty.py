"""Tells whether a command did something that the object tree does not show."""

import re
from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from assistant.sources.games._emulator import Emulator
from assistant.sources.games._explorer.facts import Facts

_SENTENCE = re.compile(r"[^.!?\n]{4,}")
_WORD = re.compile(r"[a-z]{3,}")
_STOCK_COMMANDS = 5  # a sentence that answers so many commands is a stock one
_MAX_WRITES = 24  # different ones to an address, beyond which it is scratch memory
_MAX_FLAGS = 4  # of one step


class Responses:
    """Counts the commands that got each sentence. The names of things in it do not count."""

    def __init__(self, emulator: Emulator) -> None:
        self._can_name, self._length = emulator.dictionary, emulator.word_length
        self._by_wording: dict[str, set[str]] = defaultdict(set)
        self._by_sentence: dict[str, set[str]] = {}

    def add(self, command: str, text: str) -> tuple[bool, bool]:
        """Returns whether the text has a new sentence, and whether it has only stock ones."""
        is_new, is_stock = False, True
        for sentence in _SENTENCE.findall(text):
            if (commands := self._by_sentence.get(sentence)) is None:
                words = (word for word in _WORD.findall(sentence.lower()) if word not in command)
                wording = " ".join(w for w in words if not self._can_name.get(w[: self._length]))
                commands = self._by_sentence[sentence] = self._by_wording[wording]
            if len(commands) < _STOCK_COMMANDS:
                is_new, is_stock = is_new or not commands, False
                commands.add(command)
        return is_new, is_stock


class Flags:
    """Watches the game's memory, and learns to ignore that of its parser and its timers."""

    def __init__(self, emulator: Emulator, facts: Facts) -> None:
        self._emulator, self._facts, self._start = emulator, facts, emulator.memory
        self._writes: dict[int, set[Hashable]] = defaultdict(set)
        self._watched = np.ones(len(emulator.memory), bool)
        self._watched[emulator.object_span] = False

    def written(self, text: str, *, is_stock: bool) -> list[tuple[int, int | None]]:
        """Returns the addresses that the last command wrote to, each with its value."""
        memory, found = self._emulator.memory, list[tuple[int, int | None]]()
        before = np.frombuffer(self._emulator.previous_memory, np.uint8)
        changed = (before != np.frombuffer(memory, np.uint8)) & self._watched
        for address in changed.nonzero()[0].tolist():
            if memory[address] == self._start[address]:  # any command may end a menu or a talk
                found += [(address, None)] if address in self._writes else []
                continue
            self._writes[address].add((text[:30], memory[address]))
            if is_stock or len(self._writes[address]) > _MAX_WRITES:
                self._watched[address] = False
                self._facts.noise |= self._facts.about(("flag", address))
            else:
                found.append((address, memory[address]))
        return found[:_MAX_FLAGS]

"""Finds the things that a command can name here, with the game's own dictionary and parser."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from assistant.sources.games._machine import Machine, Snapshot

_WORD = re.compile(r"[a-z][a-z'-]*[a-z]|\d+")
_NOT_THINGS = frozenset(
    """a an the and or of to in on at is it its you your me my all some any that this here there
    them him her but with from for into by up down out off one no not yes then again except
    north south east west northeast northwest southeast southwest""".split()  # noqa: SIM905
)


def masked(text: str, words: Iterable[str]) -> str:
    """A response, less what it only repeats of its command."""
    text = text.lower()
    for word in words:
        if len(word) > 2:
            text = text.replace(word, "")
    return re.sub(r"[\d\s]+", "", text)


class Scope:
    def __init__(self, machine: "Machine", start: "Snapshot") -> None:
        self._machine = machine
        self._can_name = machine.dictionary
        self._length = machine.word_length
        self._looks: dict[tuple[object, str], str | None] = {}
        # Most of a game's things are elsewhere, so the commonest responses mean just that.
        nouns = [word for word, can_name in self._can_name.items() if can_name and word.isalpha()]
        sample = nouns[:: max(1, len(nouns) // 40)]
        answers = Counter(self._examined(start, noun) for noun in sample)
        self._absences = {
            text for text, count in answers.items() if count > max(2, len(sample) / 6)
        }

    def words_in(self, text: str) -> list[str]:
        if notes := self._machine.notes:
            return [name for name in notes.names if name.lower() in text.lower()]
        words = dict.fromkeys(_WORD.findall(text.lower()))
        return [w for w in words if self._can_name.get(w[: self._length]) and w not in _NOT_THINGS]

    def held_and_about(
        self, snapshot: "Snapshot", inventory: str, texts: str, setting: object
    ) -> tuple[list[str], list[str]]:
        """A word for each thing that is carried, and for each other thing that `texts` name."""
        carried = self._things(snapshot, self.words_in(inventory), "carried")
        others = self._things(
            snapshot, (w for w in self.words_in(texts) if w not in carried), setting
        )
        return [*dict.fromkeys(carried.values())], [*dict.fromkeys(others.values())]

    def _things(
        self, snapshot: "Snapshot", words: Iterable[str], setting: object
    ) -> dict[str, str]:
        """For each of `words` that names something here, the one word that will stand for it.

        Words are examined once for each `setting`. Restore the machine afterwards.
        """
        if self._machine.notes:
            return {word: word for word in words}
        looks = {}
        for word in words:
            if (setting, word) not in self._looks:
                is_absent = self._examined(snapshot, word) in self._absences
                self._looks[setting, word] = None if is_absent else self._response
            if (look := self._looks[setting, word]) is not None:
                looks[word] = look
        # Words that get the same answer are synonyms. A noun stands for them, if there is one.
        adjectives = self._machine.adjectives
        nouns_last = sorted(looks, key=lambda word: word[: self._length] not in adjectives)
        last = {looks[word]: word for word in nouns_last}
        sizes = Counter(looks.values())
        return {word: last[look] if sizes[look] <= 4 else word for word, look in looks.items()}

    def _examined(self, snapshot: "Snapshot", word: str) -> str:
        self._machine.restore(snapshot)
        self._response = self._machine.step(f"examine {word}").text.strip().partition("\n")[0]
        return masked(self._response, [word])

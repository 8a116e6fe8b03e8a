"""Finds the objects that a command can name here, with the game's own dictionary and parser."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from assistant.sources.games._emulator import Emulator
from assistant.sources.games._frotz import Snapshot

_WORD = re.compile(r"[a-z][a-z'-]*[a-z]|\d+")
_MAX_SYNONYMS = 7
_STOP_WORDS = frozenset(
    """a an the and or of to in on at is it its you your me my all some any that this here there
    them him her but with from for into by up down out off one no not yes then again except
    north south east west northeast northwest southeast southwest""".split()  # noqa: SIM905
)


def normalized_response(text: str, words: Iterable[str]) -> str:
    """Lowercases a response, and removes digits, spaces and the `words` of its command."""
    text = text.lower()
    for word in words:
        if len(word) > 2:
            text = text.replace(word, "")
    return re.sub(r"[\d\s]+", "", text)


class Scope:
    def __init__(self, emulator: Emulator, start: Snapshot) -> None:
        self._emulator = emulator
        self._can_name = emulator.dictionary
        self._length = emulator.word_length
        self._descriptions: dict[tuple[object, str], str | None] = {}
        self._synonyms: dict[str, dict[str, None]] = defaultdict(dict)  # by description
        # Most of a game's objects are elsewhere, so the commonest responses mean "not here".
        nouns = [word for word, can_name in self._can_name.items() if can_name and word.isalpha()]
        sample = nouns[:: max(1, len(nouns) // 40)]
        responses = Counter(normalized_response(self._examine(start, n), [n]) for n in sample)
        self._not_here = {text for text, n in responses.items() if n > max(2, len(sample) / 6)}

    def words_in(self, text: str) -> list[str]:
        if info := self._emulator.textworld:
            return [name for name in info.names if name.lower() in text.lower()]
        words = dict.fromkeys(_WORD.findall(text.lower()))
        return [w for w in words if self._can_name.get(w[: self._length]) and w not in _STOP_WORDS]

    def carried_and_nearby(
        self, snapshot: Snapshot, inventory: str, texts: str, scene: object
    ) -> tuple[list[str], list[str]]:
        """Returns a word for each carried object, and for each other object that `texts` name."""
        carried = self._canonical_words(snapshot, self.words_in(inventory), "carried")
        rest = (word for word in self.words_in(texts) if word not in carried)
        others = self._canonical_words(snapshot, rest, scene)
        return [*dict.fromkeys(carried.values())], [*dict.fromkeys(others.values())]

    def objects(self, snapshot: Snapshot, text: str, scene: object) -> list[str]:
        """Returns a word for each object here that the text names: the same word in every scene."""
        words = self.words_in(text)
        if self._emulator.textworld:
            return words
        examined, adjectives = self._examined(snapshot, words, scene), self._emulator.adjectives
        for word in sorted(examined, key=lambda word: word[: self._length] in adjectives):
            self._synonyms[examined[word]][word] = None
        groups = ((word, self._synonyms[text]) for word, text in examined.items())
        # A description that very many words share is a stock one, and makes no synonyms.
        chosen = (
            word
            if len(group) > _MAX_SYNONYMS
            else next(w for w in group if examined.get(w) == examined[word])
            for word, group in groups
        )
        return [*dict.fromkeys(chosen)]

    def _examined(self, snapshot: Snapshot, words: Iterable[str], scene: object) -> dict[str, str]:
        """Returns the description of each word that names an object here.

        Words are examined once for each `scene`. Restore the emulator afterwards.
        """
        examined = {}
        for word in words:
            if (scene, word) not in self._descriptions:
                response = self._examine(snapshot, word)
                is_absent = normalized_response(response, [word]) in self._not_here
                self._descriptions[scene, word] = None if is_absent else response
            if (text := self._descriptions[scene, word]) is not None:
                examined[word] = text
        return examined

    def _canonical_words(
        self, snapshot: Snapshot, words: Iterable[str], scene: object
    ) -> dict[str, str]:
        """Maps each of `words` that names an object here to one word for that object."""
        if self._emulator.textworld:
            return {word: word for word in words}
        examined = self._examined(snapshot, words, scene)
        # Words that get the same answer are synonyms. A noun stands for them, if there is one.
        adjectives = self._emulator.adjectives
        nouns_last = sorted(examined, key=lambda word: word[: self._length] not in adjectives)
        last = {examined[word]: word for word in nouns_last}
        sizes = Counter(examined.values())
        return {word: last[text] if sizes[text] <= 4 else word for word, text in examined.items()}

    def _examine(self, snapshot: Snapshot, word: str) -> str:
        return self._emulator.peek(snapshot, f"examine {word}").partition("\n")[0]

"""Finds the labels of a message that is a training example, in twelve bytes a spelling."""

import hashlib
from collections.abc import Container, Iterator
from string import ascii_lowercase

from assistant._nlu.features.featurizer import Message
from assistant._nlu.features.tokens import fold
from assistant._nlu.files import Array
from assistant._nlu.settings import WordOptions

_MENDED_LENGTHS = range(5, 21)  # a shorter word is a letter away from too many others


def spell(message: Message, options: WordOptions) -> list[str]:
    return [fold(token.text, cased=not options.lowercase) for token in message.tokens]


def exact_keys(words: list[str]) -> list[int]:
    """Digests of the spellings of an example: as written, then less closing marks."""
    written = " ".join(words)
    spellings = [written, f"\n{written.rstrip(' .!?。') or written}"]
    digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in spellings)
    return [int.from_bytes(digest, "little", signed=True) for digest in digests]


class Examples:
    def __init__(self, keys: Array, labels: Array, known_words: Container[str]) -> None:
        """`keys` are sorted, and repeated where examples of several labels are spelled alike."""
        self._keys, self._labels, self._known = keys, labels, known_words

    def labels(self, words: list[str]) -> list[int]:
        for key in exact_keys(words):
            start, end = self._keys.searchsorted(key), self._keys.searchsorted(key, "right")
            if start < end:
                return list(self._labels[start:end])
        return []

    def labels_if_mistyped(self, words: list[str]) -> list[int]:
        """Those of the examples that one slip, in the only unknown word, turns into `words`."""
        unknown = [index for index, word in enumerate(words) if word not in self._known]
        unknown = [index for index in unknown if words[index].isalpha()]
        if len(unknown) != 1 or len(words[unknown[0]]) > _MENDED_LENGTHS.stop:
            return []
        before, (typed, *after) = words[: unknown[0]], words[unknown[0] :]
        meant = {w for w in _mendings(typed) if len(w) in _MENDED_LENGTHS and w in self._known}
        return sorted({label for word in meant for label in self.labels([*before, word, *after])})


def _mendings(word: str) -> Iterator[str]:
    """With a letter dropped, added or swapped with the next. People get the first one right."""
    for index in range(1, len(word)):
        head, tail = word[:index], word[index:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[0] + tail[2:]
        yield from (head + letter + tail for letter in ascii_lowercase)

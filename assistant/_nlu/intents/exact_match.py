"""Finds the labels of a message that equals an example, from the examples' 8-byte hashes."""

import hashlib
from collections.abc import Container, Iterator
from string import ascii_lowercase

from assistant._arrays import Array

_CORRECTED_LENGTHS = range(5, 21)  # a shorter word is a letter away from too many others


def exact_keys(words: list[str]) -> list[int]:
    """Hashes a text twice: as written, and without its closing punctuation."""
    written = " ".join(words)
    spellings = [written, f"\n{written.rstrip(' .!?。') or written}"]
    digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in spellings)
    return [int.from_bytes(digest, "little", signed=True) for digest in digests]


class ExactMatcher:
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
        """The labels of the examples that differ by one typo, in the only unknown word."""
        unknown = [index for index, word in enumerate(words) if word not in self._known]
        unknown = [index for index in unknown if words[index].isalpha()]
        if len(unknown) != 1 or len(words[unknown[0]]) > _CORRECTED_LENGTHS.stop:
            return []
        before, (typed, *after) = words[: unknown[0]], words[unknown[0] :]
        known = (word for word in _corrections(typed) if word in self._known)
        meant = {word for word in known if len(word) in _CORRECTED_LENGTHS}
        return sorted({label for word in meant for label in self.labels([*before, word, *after])})


def _corrections(word: str) -> Iterator[str]:
    """Drops, inserts or transposes a letter, except the first, which people get right."""
    for index in range(1, len(word)):
        head, tail = word[:index], word[index:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[0] + tail[2:]
        yield from (head + letter + tail for letter in ascii_lowercase)

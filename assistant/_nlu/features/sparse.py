"""TF-IDF vectors of words and of character runs, with the weights that training found."""

import math
from collections import Counter
from collections.abc import Container
from itertools import count, pairwise, repeat

import msgspec
import numpy as np

from assistant._nlu.features.featurizer import Message
from assistant._nlu.features.tokens import fold, strip_accents
from assistant._nlu.files import Array
from assistant._nlu.settings import WordOptions

_RUN_LENGTHS = (2, 3, 4)


class Analyzer:
    """Turns a message into the terms that are counted."""

    def __init__(self, options: WordOptions, known_words: Container[str] | None = None) -> None:
        self._options = options
        self._known_words = known_words
        self._stop_words = set(map(self._spell, options.stop_words))
        self._unknown_words = set(map(self._spell, options.unknown_words))
        self._unknown_token = self._spell(options.unknown_token or "")

    def word_terms(self, message: Message) -> list[str]:
        words = [self._or_unknown(word) for word in self._words(message)]
        pairs = [f"{first} {second}" for first, second in pairwise(words)]
        return [*words, *pairs, *(f"<{hit.name}>" for hit in message.hits)]

    def character_terms(self, message: Message) -> list[str]:
        # People leave accents out, so the runs never have them.
        padded = [f" {strip_accents(word)} " for word in self._words(message)]
        return [
            word[start : start + length]
            for word in padded
            for length in _RUN_LENGTHS
            for start in range(len(word) - length + 1)
        ]

    def _words(self, message: Message) -> list[str]:
        words = (self._spell(token.text) for token in message.tokens)
        return [word for word in words if word not in self._stop_words]

    def _spell(self, word: str) -> str:
        word = fold(word, cased=not self._options.lowercase)
        return strip_accents(word) if self._options.strip_accents else word

    def _or_unknown(self, word: str) -> str:
        if not self._unknown_token:
            return word
        unseen = self._known_words is not None and word not in self._known_words
        return self._unknown_token if unseen or word in self._unknown_words else word


class Vocabulary(msgspec.Struct, frozen=True):
    """How many of the counted texts have each term."""

    texts: int
    words: dict[str, int]
    characters: dict[str, int]
    word_share: float  # of a cosine; the rest is the character runs'


class Spelling:
    """A message's sublinear TF-IDF vector, in which unseen terms count towards the length.

    Otherwise one familiar word in a strange sentence would look like a whole training example.
    """

    def __init__(self, vocabulary: Vocabulary, options: WordOptions) -> None:
        words, characters = vocabulary.words, vocabulary.characters
        self._analyzer = Analyzer(options, words)
        self._word_share = vocabulary.word_share
        self._words = dict(zip(words, count()))
        self._characters = dict(zip(characters, count(len(words))))
        self.width = len(words) + len(characters)
        holders = np.array([*words.values(), *characters.values(), 1])  # the last is any unseen
        self._idf = (1 + np.log((1 + vocabulary.texts) / (1 + holders))).astype(np.float32)

    def vector(self, message: Message) -> tuple[Array, Array]:
        """The columns that are not zero, and their values."""
        words, runs = self._analyzer.word_terms(message), self._analyzer.character_terms(message)
        word_columns, word_values = self._weigh(words, self._words, self._word_share)
        run_columns, run_values = self._weigh(runs, self._characters, 1 - self._word_share)
        columns = np.concatenate([word_columns, run_columns])
        seen = columns >= 0
        return columns[seen], np.concatenate([word_values, run_values])[seen]

    def _weigh(self, terms: list[str], known: dict[str, int], share: float) -> tuple[Array, Array]:
        counts = Counter(terms)
        columns = np.fromiter(map(known.get, counts, repeat(-1)), np.int32)
        values = (1 + np.log(np.fromiter(counts.values(), np.float32))) * self._idf[columns]
        return columns, values * math.sqrt(share / (float(values @ values) or 1))

"""TF-IDF vectors of words and of character runs, with the weights that training found."""

import math
from collections import Counter
from collections.abc import Container
from itertools import pairwise

import numpy as np

from assistant._nlu.files import Array
from assistant._nlu.message import Message
from assistant._nlu.settings import WordOptions
from assistant._nlu.tokens import fold, strip_accents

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


class TfIdf:
    """scikit-learn's sublinear TF-IDF, except that unseen terms count towards the length.

    Otherwise one familiar word in a strange sentence would look like a whole training example.
    """

    def __init__(self, terms: list[str], idf: Array) -> None:
        self.columns = {term: column for column, term in enumerate(terms)}
        self._idf: list[float] = idf.tolist()
        self._unseen_idf = max(self._idf, default=1.0)

    def weigh(self, terms: list[str]) -> tuple[Array, Array]:
        """The columns that are not zero, and their values."""
        columns, values, square = [], [], 0.0
        for term, count in Counter(terms).items():
            column = self.columns.get(term)
            idf = self._unseen_idf if column is None else self._idf[column]
            value = (1 + math.log(count)) * idf
            square += value * value
            if column is not None:
                columns.append(column)
                values.append(value)
        return np.array(columns, np.int64), np.array(values, np.float32) / math.sqrt(square or 1)

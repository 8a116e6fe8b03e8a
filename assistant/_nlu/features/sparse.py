"""TF-IDF vectors of words and of character n-grams, with the weights that training found."""

import math
from collections import Counter
from collections.abc import Container
from itertools import count, pairwise, repeat

import msgspec
import numpy as np
from msgspec import field

from assistant._arrays import Array
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.options import WordOptions
from assistant._nlu.features.tokens import fold, strip_accents

_NGRAM_SIZES = (2, 3, 4)


class Analyzer:
    """Turns a message into the terms that are counted."""

    def __init__(self, options: WordOptions, known_words: Container[str] | None = None) -> None:
        self._options = options
        self._known_words = known_words
        self._stop_words = set(map(self._fold, options.stop_words))
        self._oov_words = set(map(self._fold, options.oov_words))
        self._oov_token = self._fold(options.oov_token or "")

    def word_terms(self, doc: Doc) -> list[str]:
        words = [self._or_oov(word) for word in self._words(doc)]
        pairs = [f"{first} {second}" for first, second in pairwise(words)]
        return [*words, *pairs, *(f"<{match.name}>" for match in doc.matches)]

    def character_terms(self, doc: Doc) -> list[str]:
        # People leave accents out, so the n-grams never have them.
        padded = [f" {strip_accents(word)} " for word in self._words(doc)]
        return [
            word[start : start + length]
            for word in padded
            for length in _NGRAM_SIZES
            for start in range(len(word) - length + 1)
        ]

    def _words(self, doc: Doc) -> list[str]:
        words = (self._fold(token.text) for token in doc.tokens)
        return [word for word in words if word not in self._stop_words]

    def _fold(self, word: str) -> str:
        word = fold(word, cased=not self._options.lowercase)
        return strip_accents(word) if self._options.strip_accents else word

    def _or_oov(self, word: str) -> str:
        if not self._oov_token:
            return word
        unseen = self._known_words is not None and word not in self._known_words
        return self._oov_token if unseen or word in self._oov_words else word


class TermCounts(msgspec.Struct, frozen=True):
    """Document frequencies: how many of the counted texts have each term."""

    texts: int = field(name="texts")
    words: dict[str, int] = field(name="words")
    characters: dict[str, int] = field(name="characters")
    word_share: float = field(name="word_share")  # of a cosine; the rest is the n-grams'


class TfidfVectorizer:
    """Makes sublinear TF-IDF vectors, in which unseen terms count towards the norm.

    Otherwise one familiar word in a strange sentence would look like a whole training example.
    """

    def __init__(self, term_counts: TermCounts, options: WordOptions) -> None:
        words, characters = term_counts.words, term_counts.characters
        self._analyzer = Analyzer(options, words)
        self._word_share = term_counts.word_share
        self._words = dict(zip(words, count()))
        self._characters = dict(zip(characters, count(len(words))))
        self.width = len(words) + len(characters)
        frequencies = np.array([*words.values(), *characters.values(), 1])  # the last is any unseen
        self._idf = (1 + np.log((1 + term_counts.texts) / (1 + frequencies))).astype(np.float32)

    def transform(self, doc: Doc) -> tuple[Array, Array]:
        """Returns the columns that are not zero, and their values."""
        words, ngrams = self._analyzer.word_terms(doc), self._analyzer.character_terms(doc)
        word_columns, word_values = self._weigh(words, self._words, self._word_share)
        ngram_columns, ngram_values = self._weigh(ngrams, self._characters, 1 - self._word_share)
        columns = np.concatenate([word_columns, ngram_columns])
        seen = columns >= 0
        return columns[seen], np.concatenate([word_values, ngram_values])[seen]

    def _weigh(self, terms: list[str], known: dict[str, int], share: float) -> tuple[Array, Array]:
        counts = Counter(terms)
        columns = np.fromiter(map(known.get, counts, repeat(-1)), np.int32)
        values = (1 + np.log(np.fromiter(counts.values(), np.float32))) * self._idf[columns]
        return columns, values * math.sqrt(share / (float(values @ values) or 1))

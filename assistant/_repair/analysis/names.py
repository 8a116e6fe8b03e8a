"""Finds the names of places, people and things, and addresses and codes, whatever the bot is for.

Two logistic regressions read each token's vector and shape: one says whether it is part of a
name, and the other of which type.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from assistant._arrays import Array
from assistant._nlu.entities.tagger import CENTRING, token_vectors
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import Token, covering, strip_accents
from assistant._nlu.intents.classifier import softmax
from assistant._repair.analysis.mentions import Mention
from assistant._repair.model import NAME_TYPES
from assistant._repair.words import Lexicon, Word

NEIGHBOUR_SIZE = 24  # of the principal components, how many a token lends to those beside it

_SHAPES = 14
_SENTENCE_ENDS = ".?!:;\u00bf\u00a1"
_INSIDE = 0.5
_BESIDE = 0.2  # the probability that suffices next to a name
_SURE = 0.85


class _Scored(NamedTuple):
    word: Word
    text: str  # as written
    prob: float


def centred_vectors(doc: Doc) -> Array:
    vectors = token_vectors(doc).astype(np.float32)
    centred: Array = vectors - CENTRING / len(vectors) * vectors.sum(axis=0)
    return centred


def shape_features(tokens: Sequence[Token], lexicon: Lexicon) -> Array:
    """A row for each token. Lower case means more where the writer capitalises other words."""
    rows = np.zeros((len(tokens), _SHAPES), np.float32)
    carriers, common, first_names = lexicon["carrier"], lexicon["common"], lexicon["first_name"]
    opens, end, uses_capitals = True, -1, False
    for row, token in zip(rows, tokens, strict=True):
        text, word = token.text, strip_accents(token.text.lower())
        if not text[0].isalnum():
            row[0 if text in _SENTENCE_ENDS else 1 if text == "," else 2] = 1
        elif text[0].isdigit():
            row[3] = 1
        elif text.islower() or text == "I":
            row[4] = 1
        else:
            row[6 if opens else 7] = 1
            row[8] = len(text) > 1 and text.isupper()
            uses_capitals |= not opens
        row[9:] = token.start == end, word in carriers, word in common, word in first_names, opens
        opens, end = text in _SENTENCE_ENDS, token.end
    rows[:, 5] = rows[:, 4] * uses_capitals
    return rows


def token_features(components: Array, shapes: Array) -> Array:
    lent = np.concatenate([components[:, :NEIGHBOUR_SIZE], shapes], axis=1)
    beside = np.zeros((len(lent) + 2, lent.shape[1]), np.float32)
    beside[1:-1] = lent
    ones = np.ones((len(lent), 1), np.float32)
    return np.concatenate([components, shapes, beside[:-2], beside[2:], ones], axis=1)


def _is_shouted(text: str) -> bool:
    """Whether a sentence is all in capitals, which then mark no name."""
    return text.isupper() and len(text.split()) > 2


class NameFinder:
    def __init__(self, weights: Mapping[str, Array], lexicon: Lexicon) -> None:
        self._weights = weights
        self._lexicon = lexicon

    def logits(self, doc: Doc) -> tuple[Array, Array]:
        """For each token, the log-odds that it is part of a name, and each type's score."""
        weights = self._weights
        components = (centred_vectors(doc) - weights["mean"]) @ weights["components"]
        tokens = doc.tokens
        if _is_shouted(doc.text):
            tokens = [Token(text.lower(), *span) for text, *span in tokens]
        features = token_features(components, shape_features(tokens, self._lexicon))
        return features @ weights["inside"], features @ weights["types"]

    def find(self, doc: Doc, words: Sequence[Word], taken: Sequence[Mention]) -> Iterator[Mention]:
        """The names that lie outside the `taken` spans."""
        odds, types = self.logits(doc)
        probs = (1 / (1 + np.exp(-np.clip(odds, -30, 30)))).tolist()
        if max(probs) <= _INSIDE:
            return
        spans = [covering(doc.tokens, word.start, word.end) for word in words]
        cased = str.lower if _is_shouted(doc.text) else str
        scored = [
            _Scored(
                word,
                cased(doc.text[word.start : word.end]),
                max((probs[at] for at in span), default=0),
            )
            for word, span in zip(words, spans, strict=True)
        ]
        is_address = types.argmax(axis=1) == NAME_TYPES.index("address")
        stretches: list[list[_Scored]] = [[]]
        for at, item in enumerate(scored):
            is_taken = any(mention.overlaps(item.word) for mention in taken)
            in_address = bool(at and is_address[spans[at - 1]].any())
            if is_taken or (at and self._is_break(scored[at - 1], item, doc.text, in_address)):
                stretches.append([])
            stretches[-1] += [item] * (not is_taken)
        for run in (run for stretch in stretches for run in self._runs(stretch, doc.text)):
            start, end = run[0].word.start, run[-1].word.end
            confidence = (sum(item.prob for item in run) / len(run) + max(i.prob for i in run)) / 2
            shares = softmax(types[covering(doc.tokens, start, end)].mean(axis=0)).tolist()
            yield Mention("proper", start, end, confidence=confidence, name_types=shares)

    def _is_break(self, before: _Scored, after: _Scored, text: str, in_address: bool) -> bool:
        """Whether the punctuation between two words ends any name."""
        gap = text[before.word.end : after.word.start].strip(" ")
        if gap == ".":
            is_initial = len(before.text) == 1 and before.text.isalpha()
            is_short = is_initial or before.word.text in self._lexicon["abbreviation"]
            return not is_short or after.word.text in self._lexicon["opener"]
        if gap == ",":
            is_code = len(after.text) == 2 and after.text.isupper()
            return not (in_address or is_code or after.word.text in self._lexicon["region"])
        return any(mark in gap for mark in ".,?!;\n")

    def _runs(self, items: list[_Scored], text: str) -> Iterator[list[_Scored]]:
        """The runs of words that are names. A word beside one needs less evidence of its own."""
        inside, pairs = [item.prob > _INSIDE for item in items], [*pairwise(range(len(items)))]
        for known, at in [*pairs, *(pair[::-1] for pair in pairs[::-1])]:
            item, first, second = items[at], items[min(known, at)], items[max(known, at)]
            is_hyphenated = text[first.word.end : second.word.start] == "-"
            is_initial = item.text.isupper() and text[item.word.start + 1 :].startswith(".")
            is_surname = (
                at > known and item.text.istitle() and item.word.text not in self._lexicon["seen"]
            )
            is_likely = item.prob > _BESIDE and item.word.text not in self._lexicon["carrier"]
            inside[at] |= inside[known] and (is_hyphenated or is_initial or is_surname or is_likely)
        for is_name, group in groupby(zip(inside, items, strict=True), key=lambda pair: pair[0]):
            if is_name and (run := self._trimmed([item for _, item in group])):
                yield run

    def _trimmed(self, run: list[_Scored]) -> list[_Scored]:
        """The run without the ordinary words at either end."""
        lexicon = self._lexicon
        has_capitals = any(item.text.istitle() for item in run[1:]) or run[0].text.istitle()

        def is_ordinary(item: _Scored) -> bool:
            word, is_lower = item.word.text, item.text.islower()
            if word in lexicon["first_name"] or word in lexicon["abbreviation"]:
                return False
            if word in lexicon["introduction"] or (is_lower and word in lexicon["relation"]):
                return True
            is_known = (
                word in lexicon["carrier"]
                or word in lexicon["auxiliary"]
                or (word in lexicon["own"] and item.prob < _SURE)
            )
            return is_lower and (is_known or (has_capitals and item.prob < _SURE))

        for end in (0, -1):
            while run and is_ordinary(run[end]):
                del run[end]
        return run

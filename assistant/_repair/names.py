"""Finds the names of places, people and things, and addresses and codes, whatever the bot is for.

Two logistic regressions read each token's vector and shape: one says whether it is part of a
name, and the other of which type.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

import numpy as np

from assistant._arrays import Array
from assistant._nlu.entities.tagger import CENTRING, token_vectors
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import Token, covering, strip_accents
from assistant._nlu.intents.classifier import softmax
from assistant._repair.mentions import Mention
from assistant._repair.model import NAME_TYPES
from assistant._repair.words import Lexicon, Word

NEIGHBOUR_SIZE = 24  # of the principal components, how many a token lends to those beside it

_SHAPES = 14
_SENTENCE_ENDS = ".?!:;\u00bf\u00a1"
_INSIDE = 0.5
_BESIDE = 0.2  # the probability that suffices next to a name
_IN_A_WORD = re.compile("[\\w'\u2019-]+")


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


class NameFinder:
    def __init__(self, weights: Mapping[str, Array], lexicon: Lexicon) -> None:
        self._weights = weights
        self._lexicon = lexicon

    def logits(self, doc: Doc) -> tuple[Array, Array]:
        """For each token, the log-odds that it is part of a name, and each type's score."""
        weights = self._weights
        components = (centred_vectors(doc) - weights["mean"]) @ weights["components"]
        features = token_features(components, shape_features(doc.tokens, self._lexicon))
        inside = features @ weights["inside"]
        return inside[:, 1] - inside[:, 0], features @ weights["types"]

    def find(self, doc: Doc, words: Sequence[Word]) -> Iterator[Mention]:
        odds, types = self.logits(doc)
        probs = 1 / (1 + np.exp(-np.clip(odds, -30, 30)))
        is_place = (types.argmax(axis=1) == NAME_TYPES.index("place")).tolist()
        inside = self._inside(doc.tokens, probs.tolist(), is_place)
        for is_name, group in groupby(
            zip(inside, doc.tokens, strict=True), key=lambda pair: pair[0]
        ):
            run = [token for _, token in group]
            named = [w for w in words if run[0].start <= w.start < run[-1].end] if is_name else []
            if named := self._trimmed(named, doc.text):
                span = covering(doc.tokens, named[0].start, named[-1].end)
                confidence = float(probs[span].mean() + probs[span].max()) / 2
                shares = softmax(types[span].mean(axis=0)).tolist()
                yield Mention(
                    "proper", named[0].start, named[-1].end, None, False, confidence, shares
                )

    def _trimmed(self, words: list[Word], text: str) -> list[Word]:
        """The words without those at either end that the bot's examples have outside names."""
        lexicon = self._lexicon

        def is_plain(word: Word) -> bool:
            if word.text in lexicon["first_name"]:
                return False
            is_known = word.text in lexicon["own"] or word.text in lexicon["carrier"]
            return word.text in lexicon["introduction"] or (is_known and text[word.start].islower())

        while words and is_plain(words[0]) and words[0].text not in lexicon["abbreviation"]:
            words = words[1:]
        while words and is_plain(words[-1]):
            words = words[:-1]
        return words

    def _inside(
        self, tokens: Sequence[Token], probs: list[float], is_place: list[bool]
    ) -> list[bool]:
        """Which tokens are in names. A name cuts no word, and crosses no end of a sentence."""
        inside = [prob > _INSIDE for prob in probs]
        texts, plain = [token.text for token in tokens], self._lexicon["carrier"]
        pairs = [*pairwise(range(len(tokens)))]
        for known, at in [*pairs, *(pair[::-1] for pair in pairs[::-1])]:
            if inside[known] and not inside[at]:
                first, second = sorted((tokens[known], tokens[at]), key=lambda token: token.start)
                is_joined = first.end == second.start and _IN_A_WORD.fullmatch(
                    first.text + second.text
                )
                is_initial = len(texts[at]) == 1 and texts[at + 1 : at + 2] == ["."]
                is_likely = (
                    texts[at].isalpha()
                    and texts[known].isalpha()
                    and probs[at] > _BESIDE
                    and texts[at].lower() not in plain
                )
                inside[at] = bool(is_joined or is_likely or (is_initial and texts[at].isupper()))
        for at in range(1, len(tokens)):
            if texts[at] in _SENTENCE_ENDS:
                before = texts[at - 1].lower()
                is_short = (
                    len(before) == 1 and tokens[at - 2].end != tokens[at - 1].start
                ) or before in self._lexicon["abbreviation"]
                inside[at] = inside[at - 1] and (
                    texts[at] == ":" or (texts[at] == "." and is_short)
                )
            elif texts[at] == "," and inside[at - 1] and any(inside[at + 1 : at + 2]):
                inside[at] |= is_place[at - 1] and (is_place[at + 1] or texts[at + 1].isupper())
        return inside

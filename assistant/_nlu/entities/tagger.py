"""Runs the entity tagger, a convolutional network with a CRF that torch trained, in NumPy."""

from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

import msgspec
import numpy as np

from assistant._nlu.entities.crf import Decoder
from assistant._nlu.entities.gazetteer import Gazetteer
from assistant._nlu.features.featurizer import Message
from assistant._nlu.features.tokens import Token, covering, fold
from assistant._nlu.files import Array, Files, unpack_arrays
from assistant._nlu.intents.classifier import softmax

DESCRIPTION = "tagger.json"
ARRAYS = "tagger.npz"

ATTRIBUTES = ("role", "group")
REACHES = (1, 2)  # how far to either side each layer looks
# The encoder tints every token with the whole sentence. This much of their mean is taken off.
CENTRING = 0.5


class Vocabulary(msgspec.Struct, frozen=True):
    """What the network's inputs and outputs stand for."""

    traits: dict[str, int]  # numbered from 1; 0 is any other
    patterns: list[str]
    entities: list[str]
    gazetteer: Gazetteer
    # By attribute: its values, None first, and which of them each entity was seen with.
    values: dict[str, list[str | None]]
    allowed: dict[str, dict[str, list[int]]]

    @property
    def output_sizes(self) -> list[int]:
        return [2 * len(self.entities) + 1, *(len(self.values[name]) for name in ATTRIBUTES)]


def traits(tokens: list[Token]) -> Iterator[tuple[str, ...]]:
    """For each token: three traits of its spelling, its shape, and whether a space precedes it."""
    previous_end = -1
    for text, start, end in tokens:
        word = fold(text)
        spacing = "joined" if start == previous_end else "apart"
        yield f"w:{word}", f"p:{word[:3]}", f"s:{word[-3:]}", shape(text), spacing
        previous_end = end


def shape(text: str) -> str:
    if text.isdigit():
        return f"shape:d{min(len(text), 12)}"
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "." for c in text)
    return "shape:" + "".join(kind for kind, _ in groupby(kinds))[:4]


def trait_numbers(message: Message, vocabulary: Vocabulary) -> Array:
    known = vocabulary.traits
    return np.array([[known.get(trait, 0) for trait in row] for row in traits(message.tokens)])


def clues(message: Message, vocabulary: Vocabulary) -> Array:
    """For each token, the gazetteer's evidence and then the patterns' flags."""
    evidence = np.zeros((len(message.tokens), vocabulary.gazetteer.width), np.float32)
    words = [fold(token.text) for token in message.tokens]
    for position, column, value in vocabulary.gazetteer.evidence(words):
        evidence[position, column] = value
    return np.concatenate([evidence, pattern_flags(message, vocabulary)], 1)


def pattern_flags(message: Message, vocabulary: Vocabulary) -> Array:
    """Two columns a pattern: a hit begins at this token, and a hit goes on through it."""
    flags = np.zeros((len(message.tokens), 2 * len(vocabulary.patterns)), bool)
    for name, start, end in message.hits:
        span = covering(message.tokens, start, end)
        if span and name in vocabulary.patterns:  # those that some example matched
            column = 2 * vocabulary.patterns.index(name)
            flags[span.start, column] = 1
            flags[span.start + 1 : span.stop, column + 1] = 1
    return flags


def token_vectors(message: Message) -> Array:
    if message.vectors is None:
        return np.zeros((len(message.tokens), 0), np.float16)
    return message.vectors.tokens


class Tagger:
    def __init__(self, files: Files) -> None:
        self._vocabulary = msgspec.json.decode(files[DESCRIPTION], type=Vocabulary)
        self._weights = unpack_arrays(files[ARRAYS])
        self._transposed = {
            name.removesuffix(".weight"): weight.T.copy()
            for name, weight in self._weights.items()
            if name.endswith(".weight")
        }
        self._decoder = Decoder(self._weights["transitions"])
        self._borders = list(pairwise(accumulate(self._vocabulary.output_sizes, initial=0)))

    def logits(self, message: Message) -> Array:
        """A row a token: the scores of the tags, then of the roles, then of the groups."""
        weights = self._weights
        vectors = token_vectors(message).astype(np.float32)
        count = len(vectors)
        vectors -= CENTRING / count * vectors.sum(axis=0) + weights["centre"]
        vectors *= weights["scale"]
        spelled = weights["traits"][trait_numbers(message, self._vocabulary)].sum(axis=1)
        spelled += self._linear("clues", clues(message, self._vocabulary))
        states = np.concatenate([self._linear("meaning", vectors), spelled], 1)
        for layer, reach in enumerate(REACHES):
            own = _normalised(states)
            window = np.zeros((count, 3, own.shape[1]), np.float32)
            window[reach:, 0], window[:, 1], window[:-reach, 2] = own[:-reach], own, own[reach:]
            change = self._linear(f"layers.{layer}", window.reshape(count, -1))
            if layer:
                change += self._linear("whole", own.sum(axis=0) / count)
            states = states + np.maximum(change, 0)
        states = _normalised(states)
        so_far = states.cumsum(axis=0) / np.arange(1, len(states) + 1, dtype=np.float32)[:, None]
        attributes = self._linear("attributes", np.concatenate([states, so_far], 1))
        return np.concatenate([self._linear("tags", states), attributes], 1)

    def _linear(self, name: str, rows: Array) -> Array:
        product: Array = rows @ self._transposed[name]
        product += self._weights[f"{name}.bias"]
        return product

    def tag(self, message: Message) -> list[dict[str, object]]:
        """The entities, each with its name, offsets, confidence, and any role and group."""
        vocabulary = self._vocabulary
        scores = self.logits(message)
        tag_logits, *attribute_logits = (scores[:, start:stop] for start, stop in self._borders)
        path = self._decoder.best_tags(tag_logits)
        if not any(path):
            return []
        chances = self._decoder.tag_chances(tag_logits)
        entities: list[dict[str, object]] = []
        for first, tag in enumerate(path):
            if tag % 2 == 0:
                continue
            stop = first + 1
            while stop < len(path) and path[stop] == tag + 1:
                stop += 1
            name = vocabulary.entities[tag // 2]
            confidence = chances[first:stop, tag : tag + 2].sum(axis=1).min()
            entity: dict[str, object] = {
                "entity": name,
                "start": message.tokens[first].start,
                "end": message.tokens[stop - 1].end,
                "confidence_entity": min(float(confidence), 1.0),
            }
            for attribute, logits in zip(ATTRIBUTES, attribute_logits, strict=True):
                allowed = vocabulary.allowed[attribute][name]
                if allowed == [0]:  # it never has one
                    continue
                shares = softmax(logits[first:stop, allowed].mean(axis=0))
                if value := vocabulary.values[attribute][allowed[shares.argmax()]]:
                    entity |= {attribute: value, f"confidence_{attribute}": float(shares.max())}
            entities.append(entity)
        return entities


def _normalised(rows: Array) -> Array:
    width = rows.shape[1]  # `mean` is several times slower than `sum` on arrays this small
    rows = rows - rows.sum(axis=1, keepdims=True) / width
    normalised: Array = rows / np.sqrt((rows * rows).sum(axis=1, keepdims=True) / width + 1e-5)
    return normalised

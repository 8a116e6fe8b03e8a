"""Runs the entity tagger, a bidirectional LSTM that torch trained, in NumPy."""

from collections.abc import Iterator
from itertools import groupby

import msgspec
import numpy as np

from assistant._nlu.classifier import softmax
from assistant._nlu.files import Array, Files, unpack_arrays
from assistant._nlu.message import Message
from assistant._nlu.tokens import Token, covering, fold

DESCRIPTION = "tagger.json"
ARRAYS = "tagger.npz"

OUTSIDE = 0  # entity number `e` begins with tag 2e + 1 and goes on with tag 2e + 2
ATTRIBUTES = ("role", "group")


class Vocabulary(msgspec.Struct, frozen=True):
    """What the network's inputs and outputs stand for."""

    traits: dict[str, int]  # numbered from 1; 0 is any other
    patterns: list[str]
    entities: list[str]
    # By attribute: its values, None first, and which of them each entity was seen with.
    values: dict[str, list[str | None]]
    allowed: dict[str, dict[str, list[int]]]

    @property
    def output_sizes(self) -> list[int]:
        return [2 * len(self.entities) + 1, *(len(self.values[name]) for name in ATTRIBUTES)]


def traits(tokens: list[Token], lowercase: bool = False) -> Iterator[tuple[str, ...]]:
    """For each token: three traits of its spelling, its shape, and whether a space precedes it."""
    previous_end = -1
    for text, start, end in tokens:
        word = fold(text)
        shape = _shape(text.lower() if lowercase else text)
        spacing = "joined" if start == previous_end else "apart"
        yield f"w:{word}", f"p:{word[:3]}", f"s:{word[-3:]}", f"shape:{shape}", spacing
        previous_end = end


def _shape(text: str) -> str:
    if text.isdigit():
        return f"d{min(len(text), 12)}"
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "." for c in text)
    return "".join(kind for kind, _ in groupby(kinds))[:4]


def trait_numbers(message: Message, vocabulary: Vocabulary, lowercase: bool = False) -> Array:
    known = vocabulary.traits
    rows = [[known.get(trait, 0) for trait in row] for row in traits(message.tokens, lowercase)]
    return np.array(rows, np.int64)


def pattern_flags(message: Message, vocabulary: Vocabulary) -> Array:
    """Two columns a pattern: a hit begins at this token, and a hit goes on through it."""
    flags = np.zeros((len(message.tokens), 2 * len(vocabulary.patterns)), np.float32)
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


def best_tags(scores: Array) -> list[int]:
    """Viterbi's path, among those on which an entity goes on only after it has begun."""
    length, tags = scores.shape
    inner = np.arange(2, tags, 2)
    totals = scores[0].astype(np.float64)
    totals[inner] = -np.inf
    sources = np.zeros((length, tags), np.int64)
    for position in range(1, length):
        sources[position] = totals.argmax()
        sources[position, inner] = inner - (totals[inner - 1] >= totals[inner])
        totals = totals[sources[position]] + scores[position]
    path = [int(totals.argmax())]
    for position in range(length - 1, 0, -1):
        path.append(int(sources[position, path[-1]]))
    return path[::-1]


class Tagger:
    def __init__(self, files: Files) -> None:
        self._vocabulary = msgspec.json.decode(files[DESCRIPTION], type=Vocabulary)
        self._weights = unpack_arrays(files[ARRAYS])

    def logits(self, message: Message) -> Array:
        """A row a token: the scores of the tags, then of the roles, then of the groups."""
        weights = self._weights
        embedded = weights["traits.weight"][trait_numbers(message, self._vocabulary)].sum(axis=1)
        flags = pattern_flags(message, self._vocabulary)
        inputs = np.hstack([token_vectors(message), flags, embedded], dtype=np.float32)
        onward = self._lstm("onward", inputs)
        backward = self._lstm("backward", inputs[::-1].copy())[::-1]
        hidden = np.hstack([onward, backward, flags])
        logits: Array = _times(hidden, weights["output.weight"]) + weights["output.bias"]
        return logits

    def _lstm(self, name: str, inputs: Array) -> Array:
        weights = self._weights
        recurrent = weights[f"{name}.weight_hh_l0"]
        driven = _times(inputs, weights[f"{name}.weight_ih_l0"])
        driven += weights[f"{name}.bias_ih_l0"] + weights[f"{name}.bias_hh_l0"]
        size = recurrent.shape[1]
        states = np.zeros((len(inputs), size), np.float32)
        state = cell = np.zeros(size, np.float32)
        for position, drive in enumerate(driven):
            gates = (drive + recurrent @ state).reshape(4, size)
            admit, keep, _, show = 0.5 + 0.5 * np.tanh(0.5 * gates)  # a sigmoid with no overflow
            cell = keep * cell + admit * np.tanh(gates[2])
            states[position] = state = show * np.tanh(cell)
        return states

    def tag(self, message: Message) -> list[dict[str, object]]:
        """The entities, each with its name, offsets, confidence, and any role and group."""
        vocabulary = self._vocabulary
        borders = np.cumsum(vocabulary.output_sizes)[:-1]
        tag_logits, *attribute_logits = np.split(self.logits(message), borders, axis=1)
        path = best_tags(tag_logits)
        chances = softmax(tag_logits)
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
                shares = softmax(logits[first:stop, allowed].mean(axis=0))
                if value := vocabulary.values[attribute][allowed[shares.argmax()]]:
                    entity |= {attribute: value, f"confidence_{attribute}": float(shares.max())}
            entities.append(entity)
        return entities


def _times(rows: Array, weights: Array) -> Array:
    # einsum, unlike BLAS, starts no threads to fight with those of other messages.
    product: Array = np.einsum("ti,oi->to", rows, weights)
    return product

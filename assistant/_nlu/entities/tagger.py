"""Runs the entity tagger, a convolutional network with a CRF that torch trained, in NumPy."""

from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

import msgspec
import numpy as np
from msgspec import field

from assistant._arrays import Array, Files, unpack_arrays
from assistant._nlu.entities.crf import CrfDecoder
from assistant._nlu.entities.entity import ATTRIBUTES, Entity
from assistant._nlu.entities.gazetteer import Gazetteer
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import Token, covering, fold
from assistant._nlu.intents.classifier import softmax

SPEC = "tagger.json"
ARRAYS = "tagger.npz"

DILATIONS = (1, 2)  # how far to either side each layer looks
# Every token's vector also reflects the whole sentence, so this much of their mean is subtracted.
CENTRING = 0.5


class TaggerSpec(msgspec.Struct, frozen=True):
    """What the network's inputs and outputs stand for."""

    lexical: dict[str, int] = field(name="traits")  # numbered from 1; 0 is any other
    patterns: list[str] = field(name="patterns")
    entities: list[str] = field(name="entities")
    gazetteer: Gazetteer = field(name="gazetteer")
    # By attribute: its values, None first, and which of them each entity was seen with.
    values: dict[str, list[str | None]] = field(name="values")
    allowed: dict[str, dict[str, list[int]]] = field(name="allowed")

    @property
    def output_sizes(self) -> list[int]:
        return [2 * len(self.entities) + 1, *(len(self.values[name]) for name in ATTRIBUTES)]


def lexical_features(tokens: list[Token]) -> Iterator[tuple[str, ...]]:
    """For each token: its word, prefix, suffix and shape, and whether a space precedes it."""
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


def lexical_ids(doc: Doc, spec: TaggerSpec) -> Array:
    rows = lexical_features(doc.tokens)
    return np.array([[spec.lexical.get(feature, 0) for feature in row] for row in rows])


def match_features(doc: Doc, spec: TaggerSpec) -> Array:
    """For each token, the gazetteer's features and then the patterns' flags."""
    gazetteer = np.zeros((len(doc.tokens), spec.gazetteer.width), np.float32)
    for position, column, value in spec.gazetteer.features(doc.words()):
        gazetteer[position, column] = value
    return np.concatenate([gazetteer, pattern_flags(doc, spec)], 1)


def pattern_flags(doc: Doc, spec: TaggerSpec) -> Array:
    """Two columns per pattern: a match begins at this token, or continues through it."""
    flags = np.zeros((len(doc.tokens), 2 * len(spec.patterns)), bool)
    for name, start, end in doc.matches:
        span = covering(doc.tokens, start, end)
        if span and name in spec.patterns:  # those that some example matched
            column = 2 * spec.patterns.index(name)
            flags[span.start, column] = 1
            flags[span.start + 1 : span.stop, column + 1] = 1
    return flags


def token_vectors(doc: Doc) -> Array:
    if doc.vectors is None:
        return np.zeros((len(doc.tokens), 0), np.float16)
    return doc.vectors.tokens


class Tagger:
    def __init__(self, files: Files) -> None:
        self._spec = msgspec.json.decode(files[SPEC], type=TaggerSpec)
        self._weights = unpack_arrays(files[ARRAYS])
        self._transposed = {
            name.removesuffix(".weight"): weight.T.copy()
            for name, weight in self._weights.items()
            if name.endswith(".weight")
        }
        self._decoder = CrfDecoder(self._weights["transitions"])
        self._borders = list(pairwise(accumulate(self._spec.output_sizes, initial=0)))

    def prefetch(self, doc: Doc) -> None:
        doc.prefetch(self._sparse_states)

    def _sparse_states(self, doc: Doc) -> Array:
        states: Array = self._weights["traits"][lexical_ids(doc, self._spec)].sum(axis=1)
        states += self._linear("clues", match_features(doc, self._spec))
        return states

    def logits(self, doc: Doc) -> Array:
        """A row per token: the scores of the tags, then of the roles, then of the groups."""
        weights = self._weights
        vectors = token_vectors(doc).astype(np.float32)
        count = len(vectors)
        vectors -= CENTRING / count * vectors.sum(axis=0) + weights["centre"]
        vectors *= weights["scale"]
        sparse = doc.features(self._sparse_states)
        states = np.concatenate([self._linear("meaning", vectors), sparse], 1)
        for layer, dilation in enumerate(DILATIONS):
            own = _layer_norm(states)
            window = np.zeros((count, 3, own.shape[1]), np.float32)
            window[dilation:, 0], window[:-dilation, 2] = own[:-dilation], own[dilation:]
            window[:, 1] = own
            change = self._linear(f"layers.{layer}", window.reshape(count, -1))
            if layer:
                change += self._linear("whole", own.sum(axis=0) / count)
            states = states + np.maximum(change, 0)
        states = _layer_norm(states)
        so_far = states.cumsum(axis=0) / np.arange(1, len(states) + 1, dtype=np.float32)[:, None]
        attributes = self._linear("attributes", np.concatenate([states, so_far], 1))
        return np.concatenate([self._linear("tags", states), attributes], 1)

    def _linear(self, name: str, rows: Array) -> Array:
        product: Array = rows @ self._transposed[name]
        product += self._weights[f"{name}.bias"]
        return product

    def tag(self, doc: Doc) -> list[Entity]:
        """The entities, each with its name, offsets, confidence, and any role and group."""
        spec = self._spec
        scores = self.logits(doc)
        tag_logits, *attribute_logits = (scores[:, start:stop] for start, stop in self._borders)
        path = self._decoder.viterbi(tag_logits)
        if not any(path):
            return []
        marginals = self._decoder.marginals(tag_logits)
        entities: list[Entity] = []
        for first, tag in enumerate(path):
            if tag % 2 == 0:
                continue
            stop = first + 1
            while stop < len(path) and path[stop] == tag + 1:
                stop += 1
            name = spec.entities[tag // 2]
            confidence = marginals[first:stop, tag : tag + 2].sum(axis=1).min()
            entity: Entity = {
                "entity": name,
                "start": doc.tokens[first].start,
                "end": doc.tokens[stop - 1].end,
                "confidence_entity": min(float(confidence), 1.0),
            }
            for attribute, logits in zip(ATTRIBUTES, attribute_logits, strict=True):
                allowed = spec.allowed[attribute][name]
                if allowed == [0]:  # it never has one
                    continue
                probs = softmax(logits[first:stop, allowed].mean(axis=0))
                if value := spec.values[attribute][allowed[probs.argmax()]]:
                    entity |= {attribute: value, f"confidence_{attribute}": float(probs.max())}
            entities.append(entity)
        return entities


def _layer_norm(rows: Array) -> Array:
    width = rows.shape[1]  # `mean` is several times slower than `sum` on arrays this small
    rows = rows - rows.sum(axis=1, keepdims=True) / width
    normalised: Array = rows / np.sqrt((rows * rows).sum(axis=1, keepdims=True) / width + 1e-5)
    return normalised

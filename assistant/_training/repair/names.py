"""Fits the weights with which `assistant._repair.analysis.names` finds names."""

from collections.abc import Sequence

import numpy as np

from assistant._arrays import Array
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import Token, covering
from assistant._project.model.nlu_data import Annotation
from assistant._repair.analysis.names import centred_vectors, shape_features, token_features
from assistant._repair.model import NAME_TYPES
from assistant._repair.words import Lexicon

_COMPONENTS = 160
_NEWTON_STEPS = 7
_PENALTY = 1e-4
_LOWER_CASED = 3  # every nth message is also learned in lower case
_OUTSIDE, _UNTYPED = -1, -2


def fit_names(
    samples: Sequence[tuple[Doc, Sequence[Annotation]]], lexicon: Lexicon
) -> dict[str, Array]:
    """Each sample's annotations are its names. Those not of NAME_TYPES teach only boundaries."""
    vectors = [centred_vectors(doc) for doc, _ in samples]
    mean, components = _principal_components(np.concatenate(vectors))
    rows, labels = [], []
    for number, ((doc, marks), own) in enumerate(zip(samples, vectors, strict=True)):
        types = np.full(len(doc.tokens), _OUTSIDE)
        for mark in marks:
            known = NAME_TYPES.index(mark.entity) if mark.entity in NAME_TYPES else _UNTYPED
            types[covering(doc.tokens, mark.start, mark.end)] = known
        spellings = [doc.tokens]
        if marks and number % _LOWER_CASED == 0:
            spellings.append([Token(text.lower(), *span) for text, *span in doc.tokens])
        for tokens in spellings:
            rows.append(token_features((own - mean) @ components, shape_features(tokens, lexicon)))
            labels.append(types)
    features, y = np.concatenate(rows), np.concatenate(labels)
    typed = features[y >= 0]
    return {
        "mean": mean,
        "components": components,
        "inside": _logistic_regression(features, y != _OUTSIDE),
        "types": np.stack(
            [_logistic_regression(typed, y[y >= 0] == n) for n in range(len(NAME_TYPES))], axis=1
        ),
    }


def _principal_components(vectors: Array) -> tuple[Array, Array]:
    """The mean, and a projection that gives each component the spread of a shape feature."""
    mean = vectors.mean(axis=0)
    centred = vectors[::2] - mean
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    largest = slice(None, -_COMPONENTS - 1, -1)
    return mean, directions[:, largest] * 0.2 / np.sqrt(np.maximum(variances[largest], 1e-6))


def _logistic_regression(features: Array, is_positive: Array) -> Array:
    """By Newton's method, since importing scikit-learn would take longer than all the fitting."""
    weights = np.zeros(features.shape[1], np.float32)
    penalty = np.float32(_PENALTY * len(features))
    for _ in range(_NEWTON_STEPS):
        probs = 1 / (1 + np.exp(-np.clip(features @ weights, -30, 30)))
        scaled = features * np.sqrt(probs * (1 - probs))[:, None]
        hessian = scaled.T @ scaled + penalty * np.eye(len(weights), dtype=np.float32)
        weights -= np.linalg.solve(hessian, (probs - is_positive) @ features + penalty * weights)
    return weights

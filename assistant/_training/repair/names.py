"""Fits the weights with which `assistant._repair.names` finds names."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from assistant._arrays import Array
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import Token, covering
from assistant._nlu.intents.classifier import softmax
from assistant._project.model.nlu_data import Annotation
from assistant._repair.model import NAME_TYPES
from assistant._repair.names import centred_vectors, shape_features, token_features
from assistant._repair.words import Lexicon

_COMPONENTS = 160
_ITERATIONS = 40
_PENALTY = 2e-4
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
    return {
        "mean": mean,
        "components": components,
        "inside": _logistic_regression(features, (y != _OUTSIDE).astype(int), 2),
        "types": _logistic_regression(features[y >= 0], y[y >= 0], len(NAME_TYPES)),
    }


def _principal_components(vectors: Array) -> tuple[Array, Array]:
    """The mean, and a projection that gives each component the spread of a shape feature."""
    mean = vectors.mean(axis=0)
    centred = vectors[::2] - mean
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    largest = slice(None, -_COMPONENTS - 1, -1)
    return mean, directions[:, largest] * 0.2 / np.sqrt(np.maximum(variances[largest], 1e-6))


def _logistic_regression(features: Array, y: Array, classes: int) -> Array:
    """Uses SciPy, since importing scikit-learn would take longer than all the fitting."""
    rows = np.arange(len(y))

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(-1, classes).astype(np.float32)
        errors = softmax(features @ weights)
        loss = -np.log(errors[rows, y] + 1e-9).mean() + _PENALTY * flat @ flat / 2
        errors[rows, y] -= 1
        return loss, (features.T @ errors).ravel() / len(y) + _PENALTY * flat

    start, options = np.zeros(features.shape[1] * classes), {"maxiter": _ITERATIONS}
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    return np.asarray(found.x, np.float32).reshape(-1, classes)

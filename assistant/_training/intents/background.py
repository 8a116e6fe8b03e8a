"""Adds synthetic examples for the classifier: intents' names, everyday text and negations.

The same model-written texts calibrate the encoder, since each has its own spread of cosines.
"""

import math
from collections.abc import Sequence

import numpy as np
import regex

from assistant._arrays import Array
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import fold
from assistant._nlu.intents.classifier import Embedder
from assistant._repair.words import name_in_words
from assistant._training.nlu.bundled_texts import Featurize, bundled_texts

_Synthetic = list[tuple[Doc, str | None]]  # None is for a text that no label fits

# Cosines here are on the scale on which the pairs in paraphrases.txt have this mean.
_PARAPHRASE = 0.46
_RELATED = 0.45  # above this, an everyday text may well be something that the bot is for
_SAME = 0.6  # above this, a word means what an example does
_SAME_DENIAL = 0.75
_MEAN_POOLED = 0.9  # cosine of tokens' mean and sentence vector that shows mean pooling

_OPPOSITES = (
    (("good", "great", "happy", "fine", "well", "nice"), ("bad", "sad", "unhappy", "terrible")),
    (("correct", "right", "true", "ok", "exactly"), ("wrong", "incorrect", "no")),
    (("sure", "certain"), ("unsure", "maybe")),
    (("helpful", "useful"), ("useless",)),
)
_DENIALS = ("not {}", "I am not {}", "that's not {}")
_NEVER_DENIED = {"no", "maybe"}  # nobody puts "not" before these
_NEGATION = regex.compile(r"\b(not|never|cannot|dont|isnt)\b|n't\b")


def _embedder(everyday: Sequence[Doc]) -> Embedder:
    """Centres on everyday text, which makes unrelated sentences orthogonal in any encoder."""
    vectors = [doc.vectors for doc in everyday if doc.vectors]
    pooled = np.array([vector.sentence for vector in vectors])
    if vectors[0].tokens.shape[1] >= pooled.shape[1]:
        uncentred = Embedder(np.zeros_like(pooled[0]), from_tokens=True)
        from_tokens = np.array([uncentred.embed(doc) for doc in everyday])
        if np.mean(np.sum(from_tokens * pooled, axis=1)) >= _MEAN_POOLED:
            return Embedder(from_tokens.mean(axis=0), from_tokens=True)
    return Embedder(pooled.mean(axis=0))


class BackgroundCorpus:
    def __init__(self, featurize: Featurize) -> None:
        self._featurize = featurize
        self._everyday = featurize([*bundled_texts("unrelated"), *bundled_texts("requests")])
        self.embedder = _embedder(self._everyday)
        pairs = (line.split(" | ") for line in bundled_texts("paraphrases"))
        first, second = zip(*pairs, strict=True)
        alike = np.mean(np.sum(self._vectors(first) * self._vectors(second), axis=1))
        self.cosine_power = math.log(_PARAPHRASE) / math.log(np.clip(alike, 0.2, 0.95))

    def examples(self, docs: Sequence[Doc], labels: Sequence[str], dense: Array) -> _Synthetic:
        """Returns examples to learn from beside the author's, whose vectors are `dense`."""
        written = {fold(doc.text) for doc in docs}
        named = {label: name_in_words(label) for label in sorted(set(labels))}
        named = {label: name for label, name in named.items() if name}
        synthetic: _Synthetic = list(zip(self._featurize(list(named.values())), named, strict=True))
        nearest, _ = self._nearest([doc.text for doc in self._everyday], dense)
        synthetic += [(self._everyday[index], None) for index in np.flatnonzero(nearest < _RELATED)]
        synthetic += self._denials(docs, labels, dense)
        return [(doc, label) for doc, label in synthetic if fold(doc.text) not in written]

    def _denials(self, docs: Sequence[Doc], labels: Sequence[str], dense: Array) -> _Synthetic:
        """Labels "not good" like "bad", or not at all, since encoders put it near "good"."""
        denying = np.array([bool(_NEGATION.search(fold(doc.text))) for doc in docs])
        plain = np.flatnonzero(~denying)
        if not plain.size:
            return []
        words = [word for sides in _OPPOSITES for side in sides for word in side]
        cosines, nearest = self._nearest(words, dense[plain])
        means = {
            word: (cosine, labels[plain[index]])
            for word, cosine, index in zip(words, cosines, nearest, strict=True)
            if cosine >= _SAME
        }
        denials: dict[str, str | None] = {}
        affirmations: dict[str, str | None] = {}
        for side, other in [pair for sides in _OPPOSITES for pair in (sides, sides[::-1])]:
            best = max((means[word] for word in side if word in means), default=None)
            if best is None:
                continue
            rivals = [means[word] for word in other if word in means and means[word][1] != best[1]]
            opposite = max(rivals)[1] if rivals else None
            for word in side:
                if word not in _NEVER_DENIED:
                    denials |= {form.format(word): opposite for form in _DENIALS}
                    if opposite:  # or else "I am not fine" would draw "I am fine" after it
                        affirmations[f"I am {word}"] = best[1]
        if denials and denying.any():  # the author's own denials prevail
            cosines, _ = self._nearest(list(denials), dense[denying])
            close = dict(zip(denials, cosines >= _SAME_DENIAL, strict=True))
            denials = {text: label for text, label in denials.items() if not close[text]}
        both = denials | affirmations
        return list(zip(self._featurize(list(both)), both.values(), strict=True))

    def _vectors(self, texts: Sequence[str]) -> Array:
        return np.array([self.embedder.embed(doc) for doc in self._featurize(texts)])

    def _nearest(self, texts: Sequence[str], dense: Array) -> tuple[Array, Array]:
        """For each text, its highest cosine with a row of `dense`, and that row's index."""
        cosines = self._vectors(texts) @ dense.T
        return np.maximum(cosines.max(axis=1), 0) ** self.cosine_power, cosines.argmax(axis=1)

"""Turns a text into a `Doc`, in the same way for training and for serving."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from assistant._nlu.features.doc import Doc
from assistant._nlu.features.encoder import Encoder, Vectors
from assistant._nlu.features.patterns import Patterns
from assistant._nlu.features.spacy import SpacyFeaturizer
from assistant._nlu.features.tokens import tokenize
from assistant._text import without_surrogates

MAX_CHARACTERS = 20_000  # the rest of a longer message is not read


@dataclass(frozen=True)
class Featurizer:
    encoder: Encoder | None = None
    patterns: Patterns | None = None
    spacy: SpacyFeaturizer | None = None

    def featurize(self, text: str, on_encoding: Callable[[Doc], None] | None = None) -> Doc:
        """`on_encoding` gets the doc without its vectors, as the encoder lets go of the GIL."""
        doc = self.preprocess(text)
        if not self.encoder:
            return doc
        return replace(doc, vectors=self.vectors(doc, on_encoding and partial(on_encoding, doc)))

    def preprocess(self, text: str) -> Doc:
        """Computes all but the vectors, which are the costly part."""
        text = without_surrogates(text[:MAX_CHARACTERS])
        tokens = tokenize(text)
        matches = self.patterns.find(text, tokens) if self.patterns else []
        return Doc(text, self.spacy.split(text, tokens) if self.spacy else tokens, matches, None)

    def vectors(self, doc: Doc, on_start: Callable[[], None] | None = None) -> Vectors:
        assert self.encoder
        sentence, tokens = self.encoder.encode(doc.text, doc.tokens, on_start)
        if self.spacy:
            tokens = self.spacy.append_vectors(tokens, doc.text, doc.tokens)
        return Vectors(sentence, tokens)

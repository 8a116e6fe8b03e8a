"""Turns a text into a `Doc`, in the same way for training and for serving."""

from dataclasses import dataclass, replace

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

    def featurize(self, text: str) -> Doc:
        doc = self.preprocess(text)
        return replace(doc, vectors=self.vectors(doc)) if self.encoder else doc

    def preprocess(self, text: str) -> Doc:
        """Computes all but the vectors, which are the costly part."""
        text = without_surrogates(text[:MAX_CHARACTERS])
        tokens = tokenize(text)
        matches = self.patterns.find(text, tokens) if self.patterns else []
        return Doc(text, self.spacy.split(text, tokens) if self.spacy else tokens, matches, None)

    def vectors(self, doc: Doc) -> Vectors:
        assert self.encoder
        sentence, tokens = self.encoder.encode(doc.text, doc.tokens)
        if self.spacy:
            tokens = self.spacy.append_vectors(tokens, doc.text, doc.tokens)
        return Vectors(sentence, tokens)

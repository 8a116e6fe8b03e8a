"""Runs a trained pipeline on messages."""

from collections.abc import Sequence

from assistant._arrays import Array
from assistant._nlu.features.featurizer import Featurizer
from assistant._nlu.steps.base import NluStep, ParseData
from assistant._text import without_surrogates


class Interpreter:
    """Turns text into Rasa's parse data. Safe to call from several threads."""

    def __init__(self, featurizer: Featurizer, steps: Sequence[NluStep]) -> None:
        self.extractors = [step.name for step in steps if step.learns_entities]
        self.may_wait = any(step.may_wait() for step in steps)
        self._featurizer = featurizer
        self._steps = steps

    def sentence_vector(self, text: str) -> Array | None:
        vectors = self._featurizer.featurize(text).vectors
        return vectors.sentence if vectors else None

    def parse(self, text: str) -> ParseData:
        return self.parse_batch([text])[0]

    def parse_batch(self, texts: Sequence[str]) -> list[ParseData]:
        """Parses each text on its own, a step at a time, so that the weights stay in cache."""
        featurize = self._featurizer.featurize
        parses = [empty_parse(without_surrogates(text)) for text in texts]
        docs = [(data["text"], featurize(data["text"])) for data in parses]
        for step in self._steps:
            for index, data in enumerate(parses):
                text, doc = docs[index]
                if data["text"] != text:  # a custom component rewrote it
                    text, doc = docs[index] = data["text"], featurize(data["text"])
                if doc.tokens:
                    step.process(doc, data)
        return parses


def empty_parse(text: str) -> ParseData:
    return {
        "text": text,
        "intent": {"name": None, "confidence": 0.0},
        "intent_ranking": [],
        "entities": [],
    }

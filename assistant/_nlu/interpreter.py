"""Runs a trained pipeline on messages."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from assistant._arrays import Array
from assistant._nlu.entities.entity import Entity
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.featurizer import Featurizer
from assistant._nlu.steps.base import UNPUBLISHED, NluStep, ParseData
from assistant._nlu.steps.duckling import DucklingStep
from assistant._nlu.steps.fallback import FallbackStep
from assistant._nlu.steps.intents import IntentStep
from assistant._nlu.steps.responses import ResponseStep
from assistant._nlu.steps.synonyms import SynonymStep
from assistant._text import without_surrogates

# Starts work in another thread, which spares the parse that work if it is done in time.
Helper = Callable[[Callable[[], None]], object]


class Interpreter:
    """Turns text into Rasa's parse data. Safe to call from several threads."""

    def __init__(self, featurizer: Featurizer, steps: Sequence[NluStep]) -> None:
        self.extractors = [step.name for step in steps if step.learns_entities]
        self.may_wait = any(step.may_wait() for step in steps)
        self._featurizer = featurizer
        self._steps = _with_selector_before_fallback(steps)

    def sentence_vector(self, text: str) -> Array | None:
        vectors = self._featurizer.featurize(text).vectors
        return vectors.sentence if vectors else None

    def featurize(self, text: str) -> Doc:
        return self._featurizer.featurize(text)

    def now(self) -> datetime | None:
        """The time in the zone that the pipeline resolves dates in, if it names one."""
        return next((step.now() for step in self._steps if isinstance(step, DucklingStep)), None)

    def classify(self, doc: Doc) -> ParseData:
        """The parse data without entities."""
        data = empty_parse(doc.text)
        for step in self._steps:
            if step.sets_intent or isinstance(step, ResponseStep | FallbackStep):
                step.process(doc, data)
        data.pop(UNPUBLISHED, None)
        return data

    def own_score(self, doc: Doc, intent: str) -> float:
        """The intent's score from 0 to 1, with no rival. It is 0 without our own classifier."""
        scores = (s.own_score(doc, intent) for s in self._steps if isinstance(s, IntentStep))
        return min(max([0, *scores]), 1)

    def map_synonyms(self, entities: list[Entity]) -> None:
        for step in self._steps:
            if isinstance(step, SynonymStep):
                step.map_values(entities)

    def synonym_spellings(self) -> list[str]:
        steps = (step for step in self._steps if isinstance(step, SynonymStep))
        return [spelling for step in steps for spelling in step.spellings]

    def parse(self, text: str) -> ParseData:
        return self.parse_batch([text])[0][1]

    def parse_batch(
        self, texts: Sequence[str], helper: Helper | None = None
    ) -> list[tuple[Doc, ParseData]]:
        """Parses each text on its own, a step at a time, so that the weights stay in cache."""

        def on_encoding(doc: Doc) -> None:
            if helper:
                helper(partial(self._prefetch, doc))

        featurize = partial(self._featurizer.featurize, on_encoding=on_encoding)
        parses = [empty_parse(without_surrogates(text)) for text in texts]
        docs = [(data["text"], featurize(data["text"])) for data in parses]
        for step in self._steps:
            for index, data in enumerate(parses):
                text, doc = docs[index]
                if data["text"] != text:  # a custom component rewrote it
                    text, doc = docs[index] = data["text"], featurize(data["text"])
                if doc.tokens:
                    step.process(doc, data)
        for data in parses:
            data.pop(UNPUBLISHED, None)
        return [(doc, data) for (_, doc), data in zip(docs, parses, strict=True)]

    def _prefetch(self, doc: Doc) -> None:
        for step in self._steps if doc.tokens else ():
            step.prefetch(doc)


def _with_selector_before_fallback(steps: Sequence[NluStep]) -> list[NluStep]:
    """The fallback weighs the selected response, wherever the config lists the selector."""
    first = next(
        (at for at, step in enumerate(steps) if isinstance(step, FallbackStep)), len(steps)
    )
    later = sorted(steps[first:], key=lambda step: not isinstance(step, ResponseStep))
    return [*steps[:first], *later]


def empty_parse(text: str) -> ParseData:
    return {
        "text": text,
        "intent": {"name": None, "confidence": 0.0},
        "intent_ranking": [],
        "entities": [],
    }

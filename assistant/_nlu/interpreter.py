"""Runs a trained pipeline on messages."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import msgspec

from assistant._errors import AssistantError
from assistant._nlu import settings
from assistant._nlu.custom import CustomStep
from assistant._nlu.entities.duckling import DucklingStep, server_url
from assistant._nlu.entities.spacy import SpacyStep
from assistant._nlu.entities.steps import MatchStep, SynonymStep, TaggerStep
from assistant._nlu.features.encoder import Encoder
from assistant._nlu.features.featurizer import Featurizer, Step
from assistant._nlu.features.patterns import PATTERNS, Patterns
from assistant._nlu.features.spacy import FEATURES, SpacyFeatures
from assistant._nlu.files import Array, Files, under
from assistant._nlu.intents.steps import FallbackStep, IntentStep, KeywordStep, ResponseStep
from assistant._plugins.namespace import Namespace
from assistant._text import without_surrogates

_STEPS: dict[type, Callable[[Any, Files], Step]] = {
    settings.Intents: IntentStep,
    settings.Keywords: KeywordStep,
    settings.Entities: TaggerStep,
    settings.Matches: MatchStep,
    settings.Duckling: DucklingStep,
    settings.SpacyEntities: SpacyStep,
    settings.Synonyms: SynonymStep,
    settings.Responses: ResponseStep,
    settings.Fallback: FallbackStep,
}
_LEARNED_EXTRACTORS = settings.Entities | settings.Matches


class Interpreter:
    """Turns text into Rasa's parse data. Safe to call from several threads."""

    def __init__(
        self, featurizer: Featurizer, steps: Sequence[Step], plan: Sequence[settings.AnySettings]
    ) -> None:
        # The config's names for those that learn from the data.
        self.extractors = [s.name for s in plan if isinstance(s, _LEARNED_EXTRACTORS)]
        self.may_wait = any(  # on a server, or on the author's code
            isinstance(s, settings.Custom) or (isinstance(s, settings.Duckling) and server_url(s))
            for s in plan
        )
        self._featurizer = featurizer
        self._steps = steps

    @classmethod
    def load(cls, files: Mapping[str, bytes], namespace: Namespace) -> "Interpreter":
        kinds = _STEPS | {settings.Custom: partial(CustomStep, namespace=namespace)}
        try:
            manifest = msgspec.json.decode(files[settings.MANIFEST], type=settings.Manifest)
            if manifest.format != settings.FORMAT:
                raise ValueError(f"its format is {manifest.format}, not {settings.FORMAT}")
            pretrained = under("encoder", files)
            featurizer = Featurizer(
                Encoder(pretrained) if manifest.has_encoder else None,
                Patterns.load(files[PATTERNS]),
                SpacyFeatures.load(pretrained[FEATURES]) if FEATURES in pretrained else None,
            )
            steps = [
                kinds[type(options)](options, under(f"steps/{index}", files))
                for index, options in enumerate(manifest.steps)
            ]
        except AssistantError:
            raise
        except Exception as error:  # ONNX Runtime and tokenizers raise no narrower class
            raise AssistantError(
                f"The model's NLU part cannot be read ({type(error).__name__}: {error}). "
                "Train the model again."
            ) from error
        return cls(featurizer, steps, manifest.steps)

    def sentence_vector(self, text: str) -> Array | None:
        vectors = self._featurizer.read(text).vectors
        return vectors.sentence if vectors else None

    def parse(self, text: str) -> dict[str, Any]:
        return self.parse_batch([text])[0]

    def parse_batch(self, texts: Sequence[str]) -> list[dict[str, Any]]:
        """Each text is computed alone, but step by step, so that a step's weights stay cached."""
        read = self._featurizer.read
        parses = [unparsed(without_surrogates(text)) for text in texts]
        messages = [(data["text"], read(data["text"])) for data in parses]
        for step in self._steps:
            for index, data in enumerate(parses):
                text, message = messages[index]
                if data["text"] != text:  # a custom component rewrote it
                    text, message = messages[index] = data["text"], read(data["text"])
                if message.tokens:
                    step.process(message, data)
        return parses


def unparsed(text: str) -> dict[str, Any]:
    return {
        "text": text,
        "intent": {"name": None, "confidence": 0.0},
        "intent_ranking": [],
        "entities": [],
    }

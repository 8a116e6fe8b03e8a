"""Runs a trained pipeline on messages."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec

from assistant._errors import AssistantError
from assistant._nlu import settings
from assistant._nlu.custom import CustomStep
from assistant._nlu.duckling import DucklingStep
from assistant._nlu.encoder import Encoder
from assistant._nlu.entities import MatchStep, SynonymStep, TaggerStep
from assistant._nlu.files import Files, under
from assistant._nlu.intents import FallbackStep, IntentStep, KeywordStep, ResponseStep
from assistant._nlu.message import Featurizer, Step
from assistant._nlu.patterns import PATTERNS, Patterns
from assistant._nlu.spacy import FEATURES, SpacyFeatures
from assistant._nlu.spacy_step import SpacyStep
from assistant._nlu.tokens import without_surrogates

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
    settings.Custom: CustomStep,
}


class Interpreter:
    """Turns text into Rasa's parse data. Safe to call from several threads."""

    def __init__(
        self, featurizer: Featurizer, steps: Sequence[Step], extractors: list[str]
    ) -> None:
        self.extractors = extractors  # the config's names for those that learn from the data
        self._featurizer = featurizer
        self._steps = steps

    @classmethod
    def load(cls, files: Mapping[str, bytes]) -> "Interpreter":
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
                _STEPS[type(options)](options, under(f"steps/{index}", files))
                for index, options in enumerate(manifest.steps)
            ]
        except AssistantError:
            raise
        except Exception as error:  # ONNX Runtime and tokenizers raise no narrower class
            raise AssistantError(
                f"The model's NLU part cannot be read ({type(error).__name__}: {error}). "
                "Train the model again."
            ) from error
        learned = settings.Entities | settings.Matches
        names = [step.name for step in manifest.steps if isinstance(step, learned)]
        return cls(featurizer, steps, names)

    def parse(self, text: str) -> dict[str, Any]:
        text = without_surrogates(text)
        data: dict[str, Any] = {
            "text": text,
            "intent": {"name": None, "confidence": 0.0},
            "intent_ranking": [],
            "entities": [],
        }
        message = self._featurizer.read(text)
        for step in self._steps:
            if data["text"] != text:  # a custom component rewrote it
                text = data["text"]
                message = self._featurizer.read(text)
            if not message.tokens:
                break
            step.process(message, data)
        return data

    def parse_batch(self, texts: Sequence[str]) -> list[dict[str, Any]]:
        return [self.parse(text) for text in texts]

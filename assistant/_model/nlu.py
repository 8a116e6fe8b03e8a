"""Packs and loads the archive's `nlu` folder. Step `n` owns the files under `steps/n/`."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar, Union

import msgspec
from msgspec import field

from assistant._errors import AssistantError
from assistant._model.archive import Files, into, under
from assistant._nlu.features.encoder import Encoder
from assistant._nlu.features.featurizer import Featurizer
from assistant._nlu.features.options import SpacyOptions
from assistant._nlu.features.patterns import PatternData, Patterns
from assistant._nlu.features.spacy import SpacyFeaturizer
from assistant._nlu.interpreter import Interpreter
from assistant._nlu.steps.base import NluStep, StepFiles
from assistant._nlu.steps.registry import step_classes
from assistant._plugins.namespace import Namespace

_FORMAT = 1
_PIPELINE = "pipeline.json"
_PATTERNS = "patterns.json"
_ENCODER = "encoder"
_SPACY = f"{_ENCODER}/spacy.json"
_STEP = "steps/{}"
_SHARED_TEXTS = 8  # several steps examine the same negated clauses of a message

_StepT = TypeVar("_StepT")


class _Pipeline(msgspec.Struct, Generic[_StepT]):
    format: int = field(name="format")
    has_encoder: bool = field(name="has_encoder")
    steps: list[_StepT] = field(name="steps")


def pack_nlu(
    steps: Sequence[tuple[NluStep, StepFiles]],
    patterns: PatternData,
    encoder: Files,
    spacy: SpacyOptions | None,
) -> Files:
    files: Files = {}
    for index, (_, own) in enumerate(steps):
        files |= into(_STEP.format(index), own)
    files[_PIPELINE] = msgspec.json.encode(_Pipeline(_FORMAT, bool(encoder), [s for s, _ in steps]))
    files[_PATTERNS] = msgspec.json.encode(patterns)
    files |= into(_ENCODER, encoder)
    if spacy:
        files[_SPACY] = msgspec.json.encode(spacy)
    return files


def load_interpreter(files: Mapping[str, bytes], namespace: Namespace) -> Interpreter:
    schema: Any = _Pipeline  # its union of steps is known only at run time
    try:
        pipeline = msgspec.json.decode(files[_PIPELINE], type=schema[Union[*step_classes()]])
        if pipeline.format != _FORMAT:
            raise ValueError(f"its format is {pipeline.format}, not {_FORMAT}")
        encoder = Encoder(under(_ENCODER, files)) if pipeline.has_encoder else None
        patterns = Patterns(msgspec.json.decode(files[_PATTERNS], type=PatternData))
        spacy = None
        if _SPACY in files:
            spacy = SpacyFeaturizer(msgspec.json.decode(files[_SPACY], type=SpacyOptions))
        featurizer = Featurizer(encoder, patterns, spacy)
        featurize = lru_cache(_SHARED_TEXTS)(featurizer.featurize)
        for index, step in enumerate(pipeline.steps):
            step.attach(featurize)
            step.load(under(_STEP.format(index), files), namespace)
    except AssistantError:
        raise
    except Exception as error:  # ONNX Runtime and tokenizers raise no narrower class
        raise AssistantError(
            f"The model's NLU part cannot be read ({type(error).__name__}: {error}). "
            "Train the model again."
        ) from error
    return Interpreter(featurizer, pipeline.steps)

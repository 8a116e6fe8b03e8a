"""The step that runs a component of the author's own, named in the pipeline by class path."""

import copy
import hashlib
import inspect
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from assistant._errors import AssistantError
from assistant._exits import exits_as_errors
from assistant._nlu.features.doc import Doc
from assistant._nlu.steps.base import NluStep, ParseData, Planner, StepFiles, Trainer
from assistant._plugins.class_paths import describe_error, load_class
from assistant._plugins.namespace import Namespace
from assistant._plugins.options import Options

logger = logging.getLogger(__name__)

_STATE = "state.json"
_GUIDE = "docs/extending.md"


class _Intent(Struct):
    name: str | None
    confidence: float


class _Entity(Struct):
    entity: str
    value: Any
    start: int = 0
    end: int = 0


class _ValidParse(Struct):
    """The parts of the parse data that later steps and the dialogue rely on."""

    text: str
    intent: _Intent
    intent_ranking: list[_Intent]
    entities: list[_Entity]


class CustomStep(NluStep, tag="Custom"):
    options: dict[str, Any] = field(name="options", default_factory=dict)
    source_digest: str = field(name="source_digest", default="")  # so that an edit retrains

    sets_intent = True  # it may, at least

    @classmethod
    def plan(cls, options: Options, planner: Planner) -> None:
        try:
            source = inspect.getsourcefile(_import_component(options.name, planner.namespace))
            given = msgspec.json.decode(msgspec.json.encode(options.given))
        except AssistantError as error:
            options.error(str(error))
        except TypeError as error:
            options.error(
                f"the component '{options.name}' cannot be stored: {error}. See {_GUIDE}."
            )
        else:
            digest = hashlib.sha256(Path(source).read_bytes()).hexdigest() if source else ""
            planner.steps.append(cls(options.name, given, digest))

    def train(self, trainer: Trainer) -> StepFiles | None:
        with self._new_component(trainer.namespace, "train()") as component:
            if not hasattr(component, "train"):
                return {}
            examples = [
                {
                    "text": example.text,
                    "intent": example.full_intent,
                    "entities": [asdict(mark) for mark in example.entities],
                    "metadata": dict(example.metadata),
                }
                for example in trainer.data.examples
            ]
            with trainer.progress.stage(self.name):
                return {_STATE: _to_json(component.train(examples))}

    def load(self, files: StepFiles, namespace: Namespace) -> None:
        self._lock = threading.Lock()  # authors need not think about threads
        with self._new_component(namespace, "load()") as self._component:
            if _STATE in files:
                self._component.load(msgspec.json.decode(files[_STATE]))

    def may_wait(self) -> bool:
        return True

    def process(self, doc: Doc, data: ParseData) -> None:
        draft = copy.deepcopy(data)
        try:
            with self._lock, exits_as_errors():
                self._component.process(draft)
            written = _to_json(draft)
            msgspec.json.decode(written, type=_ValidParse)
        except Exception:
            logger.exception(
                "The component '%s' failed; the message goes on without it.", self.name
            )
            return
        data.clear()
        data.update(msgspec.json.decode(written))

    @contextmanager
    def _new_component(self, namespace: Namespace, method: str) -> Iterator[Any]:
        """Constructs the component, and reports an exception in the block as its failure."""
        kind = _import_component(self.name, namespace)
        try:
            takes_options = self.options or kind.__init__ is not object.__init__
            yield kind(copy.deepcopy(self.options)) if takes_options else kind()
        except Exception as error:
            raise AssistantError(
                f"The component '{self.name}' failed in __init__() or {method} "
                f"({describe_error(error, namespace.folder)}). "
                f"{_GUIDE} describes what it is given and must return."
            ) from error


def _import_component(path: str, namespace: Namespace) -> type[Any]:
    found = load_class(path, namespace, kind="component", guide=_GUIDE)
    if not callable(getattr(found, "process", None)):
        raise AssistantError(
            f"the component '{path}' must be a class with a method process(message). See {_GUIDE}."
        )
    if hasattr(found, "train") and not hasattr(found, "load"):
        raise AssistantError(
            f"the component '{path}' has train() but no load(state) to take back what it learned. "
            f"See {_GUIDE}."
        )
    return found


def _to_json(value: Any) -> bytes:
    return msgspec.json.encode(value, enc_hook=_from_numpy)


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"JSON cannot hold a {type(value).__name__}")
    return value.tolist()

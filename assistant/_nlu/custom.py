"""Components that authors write themselves, named in the pipeline by class path."""

import copy
import logging
import threading
import traceback
from typing import TYPE_CHECKING, Any

import msgspec

from assistant._errors import AssistantError
from assistant._nlu import settings
from assistant._plugins.class_paths import load_class
from assistant._plugins.namespace import Namespace

if TYPE_CHECKING:  # planning imports this module, and needs no encoder
    from assistant._nlu.features.featurizer import Message, ParseData
    from assistant._nlu.files import Files

logger = logging.getLogger(__name__)

STATE = "state.json"
_GUIDE = "docs/extending.md"


def import_component(path: str, namespace: Namespace) -> type:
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


def construct(component_class: type[Any], step: settings.Custom) -> Any:
    if component_class.__init__ is object.__init__ and not step.options:
        return component_class()
    return component_class(copy.deepcopy(step.options))


def component_failure(path: str, doing: str, error: Exception) -> AssistantError:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return AssistantError(
        f"The component '{path}' failed in {doing} with {type(error).__name__}: {error} "
        f"({frame.filename}:{frame.lineno}). {_GUIDE} describes what it is given and must return."
    )


def to_json(value: Any) -> bytes:
    return msgspec.json.encode(value, enc_hook=_from_numpy)


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"JSON cannot hold a {type(value).__name__}")
    return value.tolist()


class _Intent(msgspec.Struct):
    name: str | None
    confidence: float


class _Entity(msgspec.Struct):
    entity: str
    value: Any
    start: int = 0
    end: int = 0


class _Shape(msgspec.Struct):
    """What later steps and the dialogue rely on."""

    text: str
    intent: _Intent
    intent_ranking: list[_Intent]
    entities: list[_Entity]


class CustomStep:
    def __init__(self, options: settings.Custom, files: "Files", namespace: Namespace) -> None:
        self._name = options.name
        self._lock = threading.Lock()  # authors need not think about threads
        component_class = import_component(options.name, namespace)
        try:
            self._component = construct(component_class, options)
            if STATE in files:
                self._component.load(msgspec.json.decode(files[STATE]))
        except Exception as error:
            raise component_failure(options.name, "__init__() or load()", error) from error

    def process(self, message: "Message", data: "ParseData") -> None:
        draft = copy.deepcopy(data)
        try:
            with self._lock:
                self._component.process(draft)
            written = to_json(draft)
            msgspec.json.decode(written, type=_Shape)
        except Exception:
            logger.exception(
                "The component '%s' failed; the message goes on without it.", self._name
            )
            return
        data.clear()
        data.update(msgspec.json.decode(written))

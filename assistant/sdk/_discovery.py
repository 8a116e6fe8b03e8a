"""Finds the actions in a project's code, and explains why code does not load."""

import inspect
import logging
import traceback
from collections.abc import Iterator
from pathlib import Path

from assistant._errors import AssistantError
from assistant.sdk._action import Action
from assistant.sdk._importing import ProjectCode
from assistant.sdk._rasa_imports import PACKAGES

logger = logging.getLogger(__name__)


def find_actions(module: str, code: ProjectCode) -> dict[str, Action]:
    """One instance of each action that the module defines or imports, by name."""
    earlier = set(_descendants(Action))
    try:
        modules = code.import_all(module)
    except AssistantError:
        raise
    except (Exception, SystemExit) as error:
        place = _place_of_error(error, code.folder) or module
        raise AssistantError(f"{place}: cannot load the actions: {_explain(error)}") from error

    named = [
        value for found in modules for value in vars(found).values() if isinstance(value, type)
    ]
    made = [kind for kind in _descendants(Action) if kind not in earlier]
    actions: dict[str, Action] = {}
    for kind in dict.fromkeys(named + made):
        if not issubclass(kind, Action) or kind.__module__.startswith("assistant.sdk."):
            continue
        if (action := _create(kind, code.folder)) is None:
            continue
        rival = actions.get(action.name())
        if isinstance(rival, kind):
            continue  # a subclass replaces its parent, in whichever order they are met
        if rival is not None and not isinstance(action, type(rival)):
            logger.warning(
                "%s: this action replaces the one at %s, since both are named '%s'. Rename one.",
                _place_of_class(kind, code.folder),
                _place_of_class(type(rival), code.folder),
                action.name(),
            )
        actions[action.name()] = action
    return actions


def _descendants(kind: type[Action]) -> Iterator[type[Action]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)


def _create(kind: type[Action], folder: Path) -> Action | None:
    """An instance, or None for a class that only serves as a base for others."""
    if inspect.isabstract(kind):
        return None
    try:
        action = kind()
        name = action.name()
    except (Exception, SystemExit) as error:
        if kind.__subclasses__() and isinstance(error, NotImplementedError | TypeError):
            return None
        place = _place_of_error(error, folder) or _place_of_class(kind, folder)
        cause = _explain(error)
        raise AssistantError(
            f"{place}: cannot create the action {kind.__name__}: {cause}"
        ) from error
    if not isinstance(name, str) or not name:
        if kind.__subclasses__():
            return None
        raise AssistantError(
            f"{_place_of_class(kind, folder)}: {kind.__name__}.name() returns {name!r}. "
            "Return the name that the domain lists under 'actions'."
        )
    return action


def _explain(error: BaseException) -> str:
    detail = error.msg if isinstance(error, SyntaxError) else error
    cause = f"{type(error).__name__}: {detail}"
    package = (error.name or "").partition(".")[0] if isinstance(error, ImportError) else ""
    if package in PACKAGES:
        return f"{cause}. That part of {package} is not provided; docs/actions.md lists what is."
    if package in ("rasa", "rasa_core", "rasa_nlu"):
        return f"{cause}. Actions cannot use Rasa's internals; import from assistant.sdk instead."
    if package and isinstance(error, ModuleNotFoundError):
        return f"{cause}. Correct the name, or install the package that has it with pip."
    return cause


def _place_of_error(error: BaseException, folder: Path) -> str | None:
    """The innermost line of the project's own code that led to the error."""
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno))
    for file, line in reversed(lines):
        path = Path(file)
        is_library = "site-packages" in path.parts or path.parent == Path(__file__).parent
        if path.is_relative_to(folder) and not is_library:
            return _place(path, line, folder)
    return None


def _place_of_class(kind: type, folder: Path) -> str:
    try:
        return _place(Path(inspect.getfile(kind)), inspect.getsourcelines(kind)[1], folder)
    except (OSError, TypeError):  # a class made at run time has no source
        return kind.__module__


def _place(path: Path, line: int | None, folder: Path) -> str:
    shown = path.relative_to(folder) if path.is_relative_to(folder) else path
    return f"{shown}:{line}" if line else str(shown)

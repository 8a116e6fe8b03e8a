"""Loads the classes that config.yml and credentials.yml name, and says why one does not load."""

import traceback
from pathlib import Path

from assistant._errors import AssistantError
from assistant._plugins.namespace import Namespace

_RASA_PACKAGES = ("rasa", "rasa_core", "rasa_nlu")
_FRAMEWORK = Path(__file__).resolve().parents[1]


def load_class(
    path: str, namespace: Namespace, *, kind: str, guide: str, secret: bool = False
) -> type:
    """Imports the class at `path`. `kind` and `guide` name its role and its page in the docs.

    With `secret`, an exception's message is not shown unless it is about the code alone.
    """
    subject = f"the {kind} '{path}'"
    on_rasa = AssistantError(
        f"{subject} is written on Rasa's internals, so it cannot run here. "
        f"Remove it, or port it as {guide} shows."
    )
    module, _, name = path.rpartition(".")
    try:
        found = getattr(namespace.import_module(module), name)
    except Exception as error:  # importing runs the author's code
        if is_rasa_import(error):
            raise on_rasa from None
        cause = describe_error(error, namespace.folder, secret=secret)
        raise AssistantError(
            f"{subject} cannot be imported ({cause}). Check the class path, which starts at the "
            f"project's folder. If it is written on Rasa's internals, port it as {guide} shows."
        ) from None
    if not isinstance(found, type):
        raise AssistantError(f"{subject} is not a class. See {guide}.")
    if any(base.__module__.partition(".")[0] in _RASA_PACKAGES for base in found.__mro__):
        raise on_rasa
    return found


def is_rasa_import(error: BaseException) -> bool:
    """Whether `error` comes from importing one of Rasa's own packages."""
    return isinstance(error, ImportError) and (error.name or "").split(".")[0] in _RASA_PACKAGES


def describe_error(error: BaseException, folder: Path, *, secret: bool = False) -> str:
    """The exception's type and message, and the line of the author's code that led to it."""
    is_about_code = isinstance(error, ImportError | SyntaxError | NameError | AttributeError)
    message = f": {error}" if is_about_code or not secret else ""
    place = place_of_error(error, folder)
    return f"{type(error).__name__}{message}" + (f", at {place}" if place else "")


def place_of_error(error: BaseException, folder: Path) -> str | None:
    """The innermost line of the code in `folder` that led to `error`."""
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno))
    for file, line in reversed(lines):
        path = Path(file)
        is_library = "site-packages" in path.parts or path.is_relative_to(_FRAMEWORK)
        if path.is_relative_to(folder) and not is_library:
            return f"{path.relative_to(folder)}:{line}"
    return None

"""Conversational assistants that train in seconds.

The names below and those of `assistant.sdk` are the public API. All else is private.
"""

import importlib as _importlib
import typing as _typing

from assistant._errors import AssistantError
from assistant._version import __version__

if _typing.TYPE_CHECKING:
    from assistant._runtime.assistant import Assistant
    from assistant._training.api import train

__all__ = ["Assistant", "AssistantError", "__version__", "train"]

# Imported on first use, so that an action server loads none of the ML stack.
_HOMES = {"Assistant": "assistant._runtime.assistant", "train": "assistant._training.api"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'assistant' has no attribute '{name}'")
    return getattr(_importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "sdk"]

"""Opens the store that endpoints.yml names. A driver is imported only when it is needed."""

import importlib
from pathlib import Path

from assistant._errors import AssistantError
from assistant._project.model.config import StoreSettings
from assistant._stores.store import Store


def open_store(
    settings: StoreSettings, folder: Path, *, default: str = "memory", must_exist: bool = False
) -> Store:
    """Calls `open_backend` in the module that `settings` name, or else in `default`.

    With `must_exist`, a store that can hold no conversation yet is an error, and is not created.
    """
    kind = settings.kind or default
    try:
        module = importlib.import_module(f"assistant._stores.{kind}")
    except ImportError as error:
        raise AssistantError(
            f"{settings.place}: this store needs the package '{error.name}'. "
            f"Install assistant with its '{kind}' extra."
        ) from None
    return Store(module.open_backend(settings, folder, must_exist), settings.keep_seconds)


def open_existing_store(settings: StoreSettings, folder: Path) -> Store:
    """Opens the store of `assistant run`, to read from it."""
    return open_store(settings, folder, default="sqlite", must_exist=True)

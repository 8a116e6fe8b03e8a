"""Opens the store that endpoints.yml names. A driver is imported only when it is needed."""

import importlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from assistant._errors import AssistantError, UnavailableError
from assistant._project.model.config import StoreSettings
from assistant._stores.backend import Backend, describe_error
from assistant._stores.sqlite import DEFAULT_FILE
from assistant._stores.store import Store

logger = logging.getLogger(__name__)


def open_store(
    settings: StoreSettings, folder: Path, *, default: str = "memory", must_exist: bool = False
) -> Store:
    """Opens the store that `settings` name, or else one of the kind `default`.

    With `must_exist`, nothing is created, and a store that can hold no conversation is an error.
    """
    kind = settings.kind or default
    backend = _open_backend(kind, settings, folder, must_exist)
    if kind in ("mongodb", "mysql") and (folder / DEFAULT_FILE).exists():
        # An earlier release lacked these stores, and used that file in their place.
        message = "The conversations in %s are not in %s. docs/operations.md says how to move them."
        logger.warning(message, folder / DEFAULT_FILE, backend.title)
    return Store(backend, settings.keep_seconds, read_only=must_exist)


def open_existing_store(settings: StoreSettings, folder: Path) -> Store:
    """Opens the store of `assistant run`, to read from it."""
    return open_store(settings, folder, default="sqlite", must_exist=True)


@contextmanager
def existing_backend(settings: StoreSettings, folder: Path) -> Iterator[Backend]:
    """Opens the store of `assistant run` for blocking reads in this thread."""
    backend = _open_backend(settings.kind or "sqlite", settings, folder, must_exist=True)
    try:
        backend.prepare(read_only=True)
        yield backend
    except backend.errors as error:
        raise UnavailableError(f"{backend.title} cannot be read: {describe_error(error)}") from None
    finally:
        backend.disconnect()
        backend.close()


def _open_backend(kind: str, settings: StoreSettings, folder: Path, must_exist: bool) -> Backend:
    try:
        module = importlib.import_module(f"assistant._stores.{kind}")
    except ImportError as error:
        raise AssistantError(
            f"{settings.place}: this store needs the package '{error.name}'. "
            f"Install assistant with its '{kind}' extra."
        ) from None
    backend: Backend = module.open_backend(settings, folder, must_exist)
    return backend

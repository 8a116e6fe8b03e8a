"""Lets a config name classes that live in the project's folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_from_projects: set[str] = set()


@contextmanager
def importable(folder: Path) -> Iterator[None]:
    """Imports afresh, since the code may have been edited, or be another bot's of the same name."""
    while _from_projects:
        sys.modules.pop(_from_projects.pop(), None)
    root, before = folder.resolve(), set(sys.modules)
    sys.path.insert(0, str(root))
    try:
        yield
    finally:
        sys.path.remove(str(root))
        _from_projects.update(name for name in set(sys.modules) - before if _lies_in(root, name))


def _lies_in(root: Path, module: str) -> bool:
    top = module.partition(".")[0]
    found = sys.modules.get(top)
    places = [*getattr(found, "__path__", ()), getattr(found, "__file__", None)]
    return top != "assistant" and any(place and Path(place).parent == root for place in places)

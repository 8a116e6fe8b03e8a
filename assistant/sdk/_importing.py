"""Imports a project's Python code, and keeps it apart from other projects' code."""

import importlib
import importlib.util
import pkgutil
import sys
import threading
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import ClassVar

from assistant._errors import AssistantError
from assistant.sdk._rasa_imports import PACKAGES, redirect_rasa_imports

_SDK_NAMES = (*PACKAGES, "assistant.sdk")


class ProjectCode:
    """The modules in one project's folder.

    Nearly every project calls its package `actions`, so one project at a time has its modules in
    `sys.modules` and its folder on `sys.path`. Code that is already imported runs either way.
    """

    _lock = threading.RLock()
    _current: ClassVar["ProjectCode | None"] = None

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._set_aside: dict[str, ModuleType] = {}
        self._foreign: set[str] = set()

    def import_all(self, name: str) -> list[ModuleType]:
        """Import a module afresh, with everything under it."""
        if not all(part.isidentifier() for part in name.split(".")):
            raise AssistantError(
                f"'{name}' is not the name of a Python module. Write it with dots and without "
                "'.py', such as 'actions' or 'actions.shop'."
            )
        with self._lock:
            redirect_rasa_imports()
            self.activate()
            importlib.invalidate_caches()
            self._import_root(name.partition(".")[0])
            return list(_with_submodules(importlib.import_module(name)))

    def activate(self) -> None:
        """Let import statements find this project's modules."""
        with self._lock:
            previous = ProjectCode._current
            if previous is self:
                return
            if previous is not None:
                previous._deactivate()
            self._foreign = set(sys.modules) - set(self._set_aside)
            sys.modules.update(self._set_aside)
            sys.path.insert(0, str(self.folder))
            ProjectCode._current = self

    def _deactivate(self) -> None:
        own = {
            name
            for name, module in list(sys.modules.items())
            if "." not in name and name not in self._foreign and self._holds(module)
        }
        self._set_aside = _remove_modules(own)
        if str(self.folder) in sys.path:
            sys.path.remove(str(self.folder))

    def _holds(self, module: ModuleType) -> bool:
        attributes = getattr(module, "__dict__", {})
        places = attributes.get("__path__") or [attributes.get("__file__")]
        return any(place and Path(place).parent == self.folder for place in places)

    def _import_root(self, root: str) -> None:
        """Take the top package from the folder, whatever else on `sys.path` has its name."""
        spec = PathFinder.find_spec(root, [str(self.folder)])
        if spec is None:
            # Any other name may be an installed package; `actions` would be another project's.
            if root == "actions" or importlib.util.find_spec(root) is None:
                raise AssistantError(
                    f"There is no {root}.py or {root}/ in {self.folder}. Run from the project's "
                    "folder, or name the module of your actions with --actions."
                )
            return
        if root == "assistant" or root in sys.stdlib_module_names:
            raise AssistantError(
                f"The module '{root}' in {self.folder} would hide the one that is installed. "
                "Rename it, for instance to 'actions'."
            )
        if spec.origin is None:  # no __init__.py; a fixed path keeps it from merging with others
            spec.submodule_search_locations = [str(self.folder / root)]
        self._foreign.discard(root)
        _remove_modules({root})
        module = sys.modules[root] = importlib.util.module_from_spec(spec)
        if spec.loader is not None:
            spec.loader.exec_module(module)


def _remove_modules(roots: set[str]) -> dict[str, ModuleType]:
    names = [name for name in list(sys.modules) if name.partition(".")[0] in roots]
    return {name: sys.modules.pop(name) for name in names}


def _with_submodules(module: ModuleType) -> Iterator[ModuleType]:
    yield module
    paths = list(getattr(module, "__path__", ()))
    loose = [name for path in paths for name in _loose_modules(Path(path))]
    regular = [found.name for found in pkgutil.iter_modules(paths) if found.name != "__main__"]
    for name in loose + regular:
        yield from _with_submodules(importlib.import_module(f"{module.__name__}.{name}"))


def _loose_modules(package: Path) -> Iterator[str]:
    """Files that use the SDK, in subfolders with no __init__.py.

    Such folders also hold scripts, tests and virtual environments, which must not be run.
    """
    for folder in sorted(package.iterdir()) if package.is_dir() else ():
        if not folder.is_dir() or folder.is_symlink() or not folder.name.isidentifier():
            continue
        if any((folder / marker).exists() for marker in ("__init__.py", "pyvenv.cfg")):
            continue
        for file in sorted(folder.glob("*.py")):
            if file.stem.isidentifier() and not file.stem.startswith(("test_", "conftest")):
                source = file.read_bytes()
                if any(name.encode() in source for name in _SDK_NAMES):
                    yield f"{folder.name}.{file.stem}"
        yield from (f"{folder.name}.{name}" for name in _loose_modules(folder))

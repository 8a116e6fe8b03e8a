"""Imports an author's modules, and keeps them apart from those of other bots in the process."""

import builtins
import importlib
import importlib.util
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

_LONGEST_IMPORT = 60  # seconds that another bot waits: a worker's endless loop may be an import

_switching = threading.Condition()
_current: "Namespace | None" = None
_importing: "list[tuple[int, Namespace]]" = []  # each import under way, with its thread
_authors_names: set[str] = set()  # the top-level modules of every namespace


class Namespace:
    """The modules in one bot's folder. A new namespace imports them afresh.

    Nearly every bot has an `actions` module, so only one namespace at a time is in `sys.modules`
    and on `sys.path`. Its modules get an `__import__` that switches to it, so that an import
    inside a function finds the right bot's module whenever it runs.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._names: set[str] = set()  # of its top-level modules
        self._modified: dict[str, int] = {}  # the time of each file, when it was imported
        # What it adds to sys.modules and sys.path, kept here while another namespace is current.
        self._modules: dict[str, ModuleType] = {}
        self._path = [str(self.folder)]
        self._outer_path: list[str] = []
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self.import_module, __getattr__=partial(getattr, importlib)
        )
        # CPython looks these up directly when it pickles an iterator or a method.
        self._builtins = _Builtins(
            __import__=self._import, iter=iter, reversed=reversed, getattr=getattr
        )

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        with self._active():
            importlib.invalidate_caches()
            return importlib.import_module(name, package)

    def import_from_folder(self, name: str) -> ModuleType | None:
        """Imports a top-level module from the folder, even if one of that name is imported."""
        with self._active():
            importlib.invalidate_caches()
            spec = _Finder.find_spec(name, [str(self.folder)])
            if spec is None:
                return None
            if spec.origin is None:  # no __init__.py; a fixed path keeps it from merging
                spec.submodule_search_locations = [str(self.folder / name)]
            _remove_modules({name})
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            if spec.loader is not None:
                spec.loader.exec_module(module)
            return module

    def is_outdated(self) -> bool:
        """Whether a file has changed since it was imported."""
        return any(_modified(file) != then for file, then in self._modified.copy().items())

    def activate(self) -> None:
        """Lets libraries that import by name, such as pickle, find its modules. Never waits."""
        _switch_unless_importing(self)

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or top in _authors_names or top not in sys.modules:
            with self._active():
                return __import__(name, globals, locals, fromlist, level)
        module = __import__(name, globals, locals, fromlist, level)
        return self._importlib if module is importlib else module

    @contextmanager
    def _active(self) -> Iterator[None]:
        """Keeps this namespace current, once other threads' imports from others have ended."""
        entry = thread, _ = threading.get_ident(), self
        with _switching:
            if not _switching.wait_for(
                lambda: _current is self or all(t == thread for t, _ in _importing), _LONGEST_IMPORT
            ):
                _importing.clear()
            _switch(self)
            _importing.append(entry)
        try:
            yield
        finally:
            with _switching, suppress(ValueError):  # it may have been cleared
                _importing.remove(entry)
                if _importing:  # a module that loads another bot as it is imported
                    _switch(_importing[-1][1])
                _switching.notify_all()

    def _added_path(self) -> list[str]:
        """The subfolders that its code has put on `sys.path`, other than installed libraries."""
        return [
            entry
            for entry in sys.path
            if isinstance(entry, str)
            and entry not in self._outer_path
            and self.folder in Path(entry).resolve().parents
            and not any(Path(entry).glob("*.dist-info"))
        ]

    def _adopt(self, spec: ModuleSpec) -> None:
        """Marks a module that is about to be imported as this bot's, if it is."""
        if "." not in spec.name:
            roots = {self.folder, *(Path(entry).resolve() for entry in self._added_path())}
            places = spec.submodule_search_locations or [spec.origin or ""]
            if any(Path(place).parent.resolve() in roots for place in places):
                self._names.add(spec.name)
                _authors_names.add(spec.name)
        if spec.name.partition(".")[0] in self._names and type(spec.loader) is SourceFileLoader:
            spec.loader = _Loader(spec.name, spec.loader.path)
            spec.loader.builtins = self._builtins
            self._modified[spec.loader.path] = _modified(spec.loader.path)


@contextmanager
def restoring_namespace() -> Iterator[None]:
    """Leaves `sys.path` and `sys.modules` without the namespaces that the block has used."""
    before = _current
    try:
        yield
    finally:
        _switch_unless_importing(before)


def _switch_unless_importing(namespace: Namespace | None) -> None:
    with _switching:
        if not _importing:
            _switch(namespace)


def _switch(namespace: Namespace | None) -> None:
    global _current
    if _current is namespace:
        return
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
    if _current:
        _current._modules = _remove_modules(_current._names)
        _current._path = [str(_current.folder), *_current._added_path()]
        for entry in _current._path:
            if entry in sys.path:
                sys.path.remove(entry)
    if _current := namespace:
        _current._outer_path = sys.path.copy()
        sys.modules.update(_current._modules)
        sys.path[:0] = _current._path


def _modified(file: str) -> int:
    return Path(file).stat().st_mtime_ns if Path(file).exists() else 0


# A live view of the real builtins, so that a patch of one is seen too.
_READING = ("get", "keys", "items", "values", "__iter__", "__contains__")
_VIEW = {name: getattr(vars(builtins), name) for name in _READING}
_Builtins = type("_Builtins", (dict,), _VIEW | {"__missing__": vars(builtins).__getitem__})


class _Loader(SourceFileLoader):
    builtins: dict[str, Any]

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.builtins
        super().exec_module(module)


class _Finder:
    """An import hook that records each imported module in the current namespace."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and _current:
            _current._adopt(spec)
        return spec


def _remove_modules(tops: set[str]) -> dict[str, ModuleType]:
    names = [name for name in list(sys.modules) if name.partition(".")[0] in tops]
    return {name: sys.modules.pop(name) for name in names}

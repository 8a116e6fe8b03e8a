"""Reads one component's options, and knows which of them nobody asked for."""

import math
from typing import Any

import msgspec

from assistant._project.config import Component
from assistant._project.problems import Problems, suggest
from assistant._training.nlu.aliases import LACKING_OPTIONS, TUNING_OPTIONS


class Options:
    def __init__(self, component: Component, name: str, problems: Problems) -> None:
        self.name = name
        self._component = component
        self._problems = problems
        self._asked: set[str] = set()

    def get(self, key: str, kind: Any, expected: str, default: Any = None) -> Any:
        """The option as a `kind`. Quoted numbers and truths, as `${VAR}` leaves them, will do."""
        self._asked.add(key)
        value = self._component.options.get(key)
        if value is None:
            return default
        try:
            return msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError:
            self._refuse(key, expected)
            return default

    def flag(self, key: str, default: bool) -> bool:
        return bool(self.get(key, bool, "true or false", default))

    def text(self, key: str) -> str | None:
        return self.get(key, str, "text") or None

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.get(key, str | tuple[str, ...], "a list of words", ())
        return (value,) if isinstance(value, str) else tuple(value)

    def integer(self, key: str) -> int | None:
        value: int | None = self.get(key, int, "a whole number")
        return value

    def number(self, key: str, default: float, at_most: float = math.inf) -> float:
        expected = f"a number from 0 to {at_most:g}"
        value: float = self.get(key, float, expected, default)
        if 0 <= value <= at_most:
            return value
        self._refuse(key, expected)
        return default

    def accept(self, *keys: str) -> None:
        self._asked.update(keys)

    def error(self, message: str) -> None:
        self._problems.error(self._component.place, message)

    def warn(self, message: str) -> None:
        self._problems.warn(self._component.place, message)

    def finish(self) -> list[str]:
        """Warns of options that we lack or do not know, and returns the ignored tuning options."""
        left = [str(key) for key in self._component.options if key not in self._asked]
        for key in left:
            if key in LACKING_OPTIONS and self._component.options[key] is not None:
                self.warn(f"{self.name}'s '{key}' is not supported: {LACKING_OPTIONS[key]}.")
            elif key not in TUNING_OPTIONS and key not in LACKING_OPTIONS:
                advice = suggest(key, sorted(self._asked | TUNING_OPTIONS), "Remove it.")
                self.warn(f"{self.name} has no option '{key}', so it is ignored. {advice}")
        return [key for key in left if key in TUNING_OPTIONS]

    def _refuse(self, key: str, expected: str) -> None:
        self.error(f"{self.name}'s '{key}' is {self._component.options[key]!r}. Use {expected}.")

"""Reads the options of an NLU component, a policy or a channel, and reports the wrong ones."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from assistant._project.model.config import Component, is_http_url
from assistant._project.problems import Problems, suggest

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0", "none", ""), False
)


class Options:
    """Reads a component's options. A bad value is reported, and the default is returned.

    Messages begin with `name`. With `secret`, they never quote a value.
    """

    def __init__(
        self, component: Component, name: str, problems: Problems, *, secret: bool = False
    ) -> None:
        self.name = name
        self.given = component.options
        self._place = component.place
        self._problems = problems
        self._secret = secret
        self._read: set[str] = set()

    def get(self, key: str, kind: Any, expected: str, default: Any = None) -> Any:
        """The option as a `kind`. A quoted number, as `${VAR}` leaves one, counts as a number."""
        self._read.add(key)
        if self.given.get(key) is None:
            return default
        try:
            return msgspec.convert(self.given[key], kind, strict=False)
        except msgspec.ValidationError:
            self.refuse(key, expected)
            return default

    def flag(self, key: str, default: bool = False) -> bool:
        word = str(self.get(key, Any, "", default)).lower()
        if word not in _TRUTHS:
            self.refuse(key, "true or false")
        return _TRUTHS.get(word, default)

    def text(self, key: str, default: str = "", *, needed: str = "") -> str:
        """The option as text. `needed` makes it required, and describes the value."""
        text = str(self.get(key, str | int | float, "text, in quotes", "")).strip()
        if needed and not text and isinstance(self.given.get(key), str | None):
            self.error(f"{self.name}: '{key}' is missing. Set it to {needed}.")
        return text or default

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
        self.refuse(key, expected)
        return default

    def url(self, key: str, default: str = "", *, needed: str = "") -> str:
        url = self.text(key, default, needed=needed)
        if url and not is_http_url(url):
            self.refuse(key, "a web address, like https://example.com/path")
            return default
        return url

    def choice(self, key: str, choices: Sequence[str]) -> str:
        """One of `choices`, of which the first is the default."""
        chosen = self.text(key, choices[0])
        if chosen not in choices:
            self.refuse(key, f"one of: {', '.join(choices)}")
        return chosen

    def pairs(self, key: str) -> dict[str, str]:
        value = self.get(key, dict[Any, Any] | Literal[""], "'key: value' lines") or {}
        return {str(name): str(item) for name, item in value.items()}

    def accept(self, *keys: str) -> None:
        """Counts these keys as read."""
        self._read.update(keys)

    def unread(self) -> list[str]:
        return [str(key) for key in self.given if key not in self._read]

    def warn_of_unknown(self, key: str, also_known: Sequence[str] = ()) -> None:
        advice = suggest(key, sorted({*self._read, *also_known}), "Remove it.")
        shown = key.partition(":")[0]  # with no space after the colon, the value follows
        self.warn(f"{self.name} has no option '{shown}', so it is ignored. {advice}")

    def refuse(self, key: str, expected: str) -> None:
        found = "" if self._secret else f", not {self.given.get(key)!r}"
        self.error(f"{self.name}: '{key}' must be {expected}{found}.")

    def error(self, message: str) -> None:
        self._problems.error(self._place, message)

    def warn(self, message: str) -> None:
        self._problems.warn(self._place, message)

"""Parses specs such as `name:positional:key=value`, and calls a class with their options."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from assistant._errors import AssistantError
from assistant._project.problems import suggest


@dataclass(frozen=True)
class Spec:
    name: str
    positional: tuple[str, ...]
    options: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> "Spec":
        """Splits a spec at its colons. In a value, `;` stands for a colon."""
        name, *parts = text.strip().removeprefix("internal:").split(":")
        pairs = [part.replace(";", ":").partition("=") for part in parts]
        positional = tuple(key for key, equals, _ in pairs if not equals)
        options = {key.replace("-", "_"): value for key, equals, value in pairs if equals}
        return cls(name, positional, options)

    def make(self, factory: Callable[..., Any], defaults: Mapping[str, Any]) -> Any:
        """Calls `factory` with the spec's options, and those of `defaults` that it accepts."""
        signature = inspect.signature(factory)
        known = signature.parameters
        takes_any = any(p.kind is p.VAR_KEYWORD for p in known.values())
        for key in () if takes_any else self.options.keys() - known.keys():
            advice = suggest(key, known, f"It has: {', '.join(known) or 'none'}.")
            raise AssistantError(f"'{self.name}' has no option '{key}'. {advice}")
        placed = [*known.values()][: len(self.positional)]
        options = {k: v for k, v in defaults.items() if k in known and known[k] not in placed}
        options |= {key: _convert(key, text, known.get(key)) for key, text in self.options.items()}
        positional = [
            _convert(parameter.name, text, parameter)
            for text, parameter in zip(self.positional, placed, strict=False)
        ]
        try:
            bound = signature.bind(*positional, *self.positional[len(placed) :], **options)
        except TypeError as error:
            usage = ":".join([self.name, *(f"{key}=..." for key in known)])
            raise AssistantError(f"'{self.name}': {error}. Write {usage}") from None
        return factory(*bound.args, **bound.kwargs)


def _convert(key: str, text: str, parameter: inspect.Parameter | None) -> Any:
    annotation = parameter.annotation if parameter else None
    if annotation in (str, str | None, "str"):  # a file may well be called 2024
        return text
    value: Any = {"true": True, "false": False}.get(text.lower(), text)
    for kind in (float, int):
        with suppress(ValueError):
            value = kind(text)
    needed = next((kind for kind in (bool, int, float) if annotation in (kind, kind | None)), None)
    if needed and type(value) not in (needed, int):
        raise AssistantError(f"'{key}' is '{text}'. Give a value of the type {needed.__name__}.")
    return value

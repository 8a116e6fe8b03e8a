"""Errors and warnings about an author's files, gathered so that one pass reports them all."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from assistant._errors import AssistantError


@dataclass(frozen=True, order=True)
class Place:
    """A file and a line in it, counted from 1. Line 0 stands for the whole file."""

    path: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


@dataclass(frozen=True, kw_only=True)
class Placed:
    """An item with the file and line that define it. Equality ignores that place."""

    place: Place = field(default=Place(), compare=False, repr=False)


@dataclass(frozen=True)
class Problem:
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place.path else self.message


@dataclass
class Problems:
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def error(self, place: Place, message: str) -> None:
        self.errors.append(Problem(place, message))

    def warn(self, place: Place, message: str) -> None:
        self.warnings.append(Problem(place, message))

    def report(self, warn: Callable[[str], None]) -> None:
        """Hands each warning to `warn`, and then raises the errors."""
        for warning in in_file_order(self.warnings):
            warn(str(warning))
        self.raise_errors()

    def raise_errors(self) -> None:
        if self.errors:
            raise AssistantError("\n".join(map(str, in_file_order(self.errors))))


def in_file_order(problems: Iterable[Problem]) -> list[Problem]:
    return sorted(dict.fromkeys(problems), key=lambda problem: problem.place)


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """Returns "Did you mean ...?" with the closest known name, or `otherwise` if none is close."""
    close = difflib.get_close_matches(name, list(known), n=1, cutoff=0.7)
    return f"Did you mean '{close[0]}'?" if close else otherwise

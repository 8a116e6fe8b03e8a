"""Training data for understanding messages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from assistant._project.problems import Placed


@dataclass(frozen=True)
class Annotation:
    """An entity in an example. Offsets index the text without markup; `end` is exclusive."""

    entity: str
    start: int
    end: int
    value: Any  # differs from the marked text where the author gave a synonym
    role: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Example(Placed):
    text: str
    intent: str | None  # `faq` for `faq/hours`; None where an example only shows entities
    entities: tuple[Annotation, ...] = ()
    response_key: str | None = None  # `hours` for `faq/hours`
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def full_intent(self) -> str | None:
        return f"{self.intent}/{self.response_key}" if self.response_key else self.intent


@dataclass(frozen=True)
class Synonym(Placed):
    value: str
    spellings: tuple[str, ...]


@dataclass(frozen=True)
class Regex(Placed):
    name: str
    pattern: str


@dataclass(frozen=True)
class Lookup(Placed):
    name: str
    entries: tuple[str, ...]


@dataclass(frozen=True)
class NluData:
    examples: tuple[Example, ...] = ()
    synonyms: tuple[Synonym, ...] = ()  # the declared ones; annotations imply more
    regexes: tuple[Regex, ...] = ()
    lookups: tuple[Lookup, ...] = ()

    @classmethod
    def from_items(cls, items: Sequence[Placed]) -> "NluData":
        """Sorts items by their type, and leaves out those that are not NLU data."""
        return cls(
            tuple(item for item in items if isinstance(item, Example)),
            tuple(item for item in items if isinstance(item, Synonym)),
            tuple(item for item in items if isinstance(item, Regex)),
            tuple(item for item in items if isinstance(item, Lookup)),
        )

"""The list that a message may refer to, and what the finders of references share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from assistant._conversation.replies import Button
from assistant._repair.analysis.analyzer import MAX_WORDS, Analysis
from assistant._repair.analysis.mentions import Mention
from assistant._repair.knowledge import Knowledge
from assistant._repair.words import Word, split_words

# The kinds of reference. Its value is an index of the list, which may be negative.
POSITION, TITLE = "position", "title"


@dataclass(frozen=True)
class Listing:
    """The buttons that the bot last offered for an entity with `from_buttons`."""

    entity: str | None = None
    buttons: list[Button] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    categories: list[list[Any]] = field(default_factory=list)  # each payload's other entity values
    text: str = ""  # of the message with the buttons, and those before it in that turn
    discussed: list[int] = field(default_factory=list)  # the items named since, the latest first

    def values_in(self, category: Any) -> list[Any]:
        items = zip(self.values, self.categories, strict=True)
        return [value for value, categories in items if category in categories]

    def value_at(self, index: int, category: Any = None) -> Any:
        """The item at an index, counted within `category` if any item is in it."""
        own = self.values_in(category)
        for values in (own, self.values):  # "the sixth flat" may also be the list's number 6
            if -len(values) <= index < len(values) and values[index] in (own or values):
                return values[index]
        return None


class Finder:
    """Gives access to a message's words by their index."""

    def __init__(self, knowledge: Knowledge, analysis: Analysis, listing: Listing) -> None:
        self.analysis, self.listing, self.lexicon = analysis, listing, knowledge.lexicon
        self.words: Sequence[Word] = split_words(analysis.text)[:MAX_WORDS]

    def word(self, at: int) -> str:
        return self.words[at].text if 0 <= at < len(self.words) else ""

    def is_in(self, at: int, *lists: str) -> bool:
        return any(self.word(at) in self.lexicon[name] for name in lists)

    def is_function_word(self, word: str) -> bool:
        return any(word in self.lexicon[name] for name in ("carrier", "auxiliary", "joining"))

    def reference(self, kind: str, span: range, index: int) -> Mention:
        return Mention(kind, self.words[span[0]].start, self.words[span[-1]].end, index)

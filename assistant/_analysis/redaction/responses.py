"""Tells which parts of a bot's reply are the author's own words, and which a slot filled in."""

import re
from collections.abc import Collection, Iterator

from assistant._analysis.redaction.secrets import spellings
from assistant._analysis.redaction.spans import REDACTED, Span
from assistant._project.model.domain import Domain
from assistant._repair.wording import WORDINGS

_PLACEHOLDER = re.compile(r"\{([\w.-]+)\}")


class Templates:
    """The texts of the domain's responses, before slots are filled in."""

    def __init__(self, domain: Domain) -> None:
        self._texts = {name: [text] for name, text in WORDINGS.items()} | {
            name: [*spellings([variation.content for variation in variations])]
            for name, variations in domain.responses.items()
        }
        self.fixed = {text for texts in self._texts.values() for text in texts}
        self._conditions = {
            name: {slot for variation in variations for slot, _ in variation.conditions}
            for name, variations in domain.responses.items()
        }

    def depends_on(self, response: str, slots: Collection[str]) -> bool:
        """Whether one of these slots chooses among the response's variations."""
        return not self._conditions.get(response, set()).isdisjoint(slots)

    def filled_in(self, response: str, text: str, names: Collection[str]) -> Iterator[Span]:
        """Finds what took the place of the placeholders with these names."""
        for template in self._texts.get(response, ()):
            first, *rest = _PLACEHOLDER.split(template)
            placeholders, following = rest[::2], [*map(re.escape, rest[1::2])]
            if not any(name in names for name in placeholders):
                continue
            following[-1] += r"\Z"
            pattern = re.escape(first) + "".join(f"(?>(.+?){words})" for words in following)
            if match := re.match(pattern, text, re.DOTALL):
                for group, name in enumerate(placeholders, 1):
                    if name in names:
                        yield Span(*match.span(group), REDACTED)

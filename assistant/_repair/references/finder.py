"""Puts a message's references together."""

import re

from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention
from assistant._repair.knowledge import Knowledge
from assistant._repair.references.base import POSITION, Finder, Listing
from assistant._repair.references.positions import PositionFinder
from assistant._repair.references.titles import TitleFinder
from assistant._repair.values.negation import NegationFinder


def find_references(knowledge: Knowledge, analysis: Analysis, listing: Listing) -> list[Mention]:
    """The references in order, without any that is ruled out in favour of another."""
    if not analysis.clauses:
        return []
    by_title = TitleFinder(knowledge, analysis, listing)
    by_position = PositionFinder(knowledge, analysis, listing)
    titles = [*by_title.titles()]
    found = [title for title in titles if listing.value_at(title.value) is not None]
    for group in (by_position.relatives(), by_position.ordinals(), by_position.numerals()):
        found += [new for new in group if not any(map(new.overlaps, found))]
    found = sorted(found or titles or by_title.other_names(), key=lambda mention: mention.start)
    return [mention for mention in found if not _is_negated(by_title, mention, found)] or found


def category_after(reference: Mention, listing: Listing, analysis: Analysis) -> Mention | None:
    """The category that follows a position: the "bungalow" of "the second bungalow"."""
    if reference.kind != POSITION:
        return None
    start = reference.end + 1
    listed = [*dict.fromkeys(c for own in listing.categories for c in own if isinstance(c, str))]
    tagged = (entity for entity in analysis.parse["entities"] if entity.get("start") == start)
    found = [Mention("category", start, entity["end"], entity["value"]) for entity in tagged]
    for name in filter(str.strip, listed):
        spellings = "|".join(map(re.escape, (name, name.split()[-1])))  # "house" for "town house"
        if word := re.match(rf"(?i)({spellings})s?\b", analysis.text[start:]):
            found.append(Mention("category", start, start + word.end(), name))
    return max(found, key=lambda mention: (mention.end, mention.value in listed), default=None)


def _is_negated(finder: Finder, reference: Mention, found: list[Mention]) -> bool:
    before = [word.text for word in finder.words if word.end <= reference.start][-2:]
    if not finder.lexicon["joining"].isdisjoint(before):  # "better than the first"
        return False
    clause = next(clause for clause in finder.analysis.clauses if reference.start < clause.end)
    own = [other for other in found if clause.start <= other.start < clause.end]
    return NegationFinder(finder.analysis, finder.lexicon).is_negated(reference, clause, own)

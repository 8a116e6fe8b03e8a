"""Finds a message's references to the items of a list: by position, by number or by title."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from assistant._conversation.replies import Button
from assistant._repair.analysis.analyzer import MAX_WORDS, Analysis
from assistant._repair.analysis.mentions import Mention, mention_of
from assistant._repair.buttons import ORDINALS
from assistant._repair.knowledge import Knowledge
from assistant._repair.values.negation import NegationFinder
from assistant._repair.words import Word, is_typo_of, normalised, split_words

# The kinds of reference. Its value is an index of the list, which may be negative.
POSITION, TITLE = "position", "title"

_SURE_NAME = 0.8
_LONGEST_LIST = 20  # a greater number is no position
_NUMERAL = re.compile(r"1?[1-9]|[12]0")


@dataclass(frozen=True)
class Listing:
    """The buttons that the bot last offered for an entity with `from_buttons`."""

    entity: str | None = None
    buttons: list[Button] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    text: str = ""  # all that the bot said in that turn
    discussed: list[int] = field(default_factory=list)  # the items named since, the latest first

    def value_at(self, index: int) -> Any:
        return self.values[index] if -len(self.values) <= index < len(self.values) else None


class ReferenceFinder:
    def __init__(self, knowledge: Knowledge, analysis: Analysis, listing: Listing) -> None:
        self._analysis, self._listing = analysis, listing
        self._lexicon = lexicon = knowledge.lexicon
        self._terms = knowledge.term_words
        self._words = split_words(analysis.text)[:MAX_WORDS] if analysis.clauses else []
        self._words = [self._mended(at, word) for at, word in enumerate(self._words)]
        self._item_titles = [normalised(button.title).split() for button in listing.buttons]
        self._plain = lexicon["carrier"] | lexicon["auxiliary"] | lexicon["joining"]
        names = knowledge.name_entities
        self._names = [mention_of(e) for e in analysis.parse["entities"] if e["entity"] in names]
        self._numbers = {
            at: int(mention.value)
            for mention in analysis.mentions
            if mention.kind == "number" and mention.value in range(1, _LONGEST_LIST + 1)
            for at, word in enumerate(self._words)
            if (mention.start, mention.end) == (word.start, word.end)
        } | {at: int(w.text) for at, w in enumerate(self._words) if _NUMERAL.fullmatch(w.text)}

    def _mended(self, at: int, word: Word) -> Word:
        """Turns "the secnd" into "the second", and "2's" into "2"."""
        if word.text.endswith("s") and _NUMERAL.fullmatch(word.text[:-1]):
            return word._replace(text=word.text[:-1])
        is_odd = self._is_in(at - 1, "definite") or self._is_in(at + 1, "for_noun")
        is_odd &= not self._is_in(at, "common", "seen", *ORDINALS)
        meant = (
            name
            for name in ORDINALS
            if is_odd and name in self._lexicon[name] and is_typo_of(word.text, name)
        )
        return word._replace(text=next(meant, word.text))

    def find(self) -> list[Mention]:
        """The references in order, without any that is ruled out in favour of another."""
        found: list[Mention] = []
        for group in (self._titles(), self._relatives(), self._ordinals(), self._numerals()):
            found += [new for new in group if not any(map(new.overlaps, found))]
        found = found or [*self._other_names()]
        found.sort(key=lambda reference: reference.start)
        return [reference for reference in found if not self._is_negated(reference, found)] or found

    def _is_negated(self, reference: Mention, found: list[Mention]) -> bool:
        before = [word.text for word in self._words if word.end <= reference.start][-2:]
        if not self._lexicon["joining"].isdisjoint(before):  # "better than the first"
            return False
        clause = next(c for c in self._analysis.clauses if reference.start < c.end)
        own = [other for other in found if clause.start <= other.start < clause.end]
        return NegationFinder(self._analysis, self._lexicon).is_negated(reference, clause, own)

    def _reference(self, kind: str, span: range, index: int, is_weak: bool = False) -> Mention:
        return Mention(kind, self._words[span[0]].start, self._words[span[-1]].end, index, is_weak)

    def _word(self, at: int) -> str:
        return self._words[at].text if 0 <= at < len(self._words) else ""

    def _is_in(self, at: int, *lists: str) -> bool:
        return any(self._word(at) in self._lexicon[name] for name in lists)

    def _titles(self) -> Iterator[Mention]:
        """Finds each longest run of a title's words. One that fits several is of no item."""
        titles, at = self._item_titles, 0
        while titles and at < len(self._words):
            runs = [self._run(at, title) for title in titles]
            ranks = [(len(run), len(run) == len(t)) for run, t in zip(runs, titles, strict=True)]
            index, owners = ranks.index(max(ranks)), ranks.count(max(ranks))
            if runs[index] and (found := self._title(runs[index], index, owners)):
                yield found if owners == 1 else replace(found, value=len(titles), is_weak=True)
            at += len(runs[index]) or 1

    def _run(self, start: int, title: list[str]) -> range:
        """The words from `start` on that are the title's, with no function word at either end."""
        following = range(start, len(self._words))
        inside = takewhile(lambda at: any(self._stands_for(at, part) for part in title), following)
        telling = [at for at in inside if self._word(at) not in self._plain]
        return range(start, telling[-1] + 1 if start in telling else start)

    def _stands_for(self, at: int, part: str) -> bool:
        word = self._word(at)
        if word.removesuffix("s") == part.removesuffix("s"):
            return True
        is_known = self._is_in(at, "common", "own")
        return not is_known and (
            is_typo_of(word, part) or (word[3:] != "" and part.startswith(word))
        )

    def _title(self, run: range, index: int, owners: int) -> Mention | None:
        """The reference, if it is one. It is weak if the words may well mean something else."""
        lexicon, reference = self._lexicon, self._reference(TITLE, run, index)
        words = [self._word(at) for at in run]
        names = [name for name in self._names if name.overlaps(reference)]
        in_names = (at for at, w in enumerate(self._words) if any(n.covers(w) for n in names))
        if not all(map(self._may_be_in_title, in_names)):
            return None
        if words[1:] and len(run) >= sum(p not in self._plain for p in self._item_titles[index]):
            return reference
        new = {word for word in words if lexicon.is_new(word)}
        is_marked = names or (new and self._is_in(run.start - 1, "definite"))
        # In "is it county owned?", the item is "it".
        is_subject = words[1:] or not lexicon.occurs("anaphor", self._words[: run.start][-3:])
        is_telling = bool(new - self._terms) and (is_marked or is_subject)
        is_chosen = self._is_in(run.stop, "for_noun")  # "the Leeds one"
        # Words that the list has elsewhere too may be a street, or the town of all its items.
        elsewhere = f" {normalised(self._listing.text)} ".count(f" {' '.join(words)} ") - owners
        if is_telling and (is_chosen or elsewhere <= 0):
            return reference
        is_weak = is_chosen or (is_marked and elsewhere <= 0) or (is_telling and elsewhere == 1)
        return replace(reference, is_weak=True) if is_weak else None

    def _may_be_in_title(self, at: int) -> bool:
        """Whether a word of a name leaves it possible that the name is an item's."""
        is_ordinary = not self._lexicon.is_new(self._word(at)) or self._word(at) in self._terms
        parts = (part for title in self._item_titles for part in title)
        return (
            is_ordinary
            or self._word(at) in self._plain
            or any(self._stands_for(at, part) for part in parts)
        )

    def _other_names(self) -> Iterator[Mention]:
        """Finds an untagged name that no title has, lest it be taken for the last item."""
        tagged = [*map(mention_of, self._analysis.parse["entities"])]
        for name in () if self._lexicon.occurs("anaphor", self._words) else self._analysis.mentions:
            is_name = name.kind == "proper" and name.confidence > _SURE_NAME
            if is_name and not any(map(name.overlaps, tagged)):
                yield Mention(TITLE, name.start, name.end, len(self._item_titles), is_weak=True)

    def _relatives(self) -> Iterator[Mention]:
        """Finds "the next one", "the other one" and "the second to last"."""
        count, discussed = len(self._listing.values), self._listing.discussed
        indices = {"penultimate": -2}
        if discussed:
            others = discussed[1:] or [1 - discussed[0]] * (count == 2)
            indices |= {"following_item": discussed[0] + 1, "preceding_item": discussed[0] - 1}
            indices |= {"other_item": others[0]} if others else {}
        for name, index in indices.items():
            for span in self._lexicon.find(name, self._words):
                yield self._reference(POSITION, span, index)

    def _ordinals(self) -> Iterator[Mention]:
        """Finds "the second" and "the last two", but not "my first" or "a second"."""
        lexicon, words = self._lexicon, self._words
        idioms = {at for span in lexicon.find("not_a_position", words) for at in span}
        for index, name in [*enumerate(ORDINALS), (-1, "last")]:
            for span in lexicon.find(name, words):
                before = span.start - 1
                is_noun_phrase = self._is_in(
                    before, "definite", "demonstrative", "joining", "position"
                )
                is_noun_phrase |= (
                    self._is_in(span.stop, "for_noun", "joining") or span.stop in self._numbers
                )
                is_noun_phrase |= self._word(span.start)[0].isdigit() or index > 0 or before < 0
                is_noun_phrase |= (
                    index == 0 and self._word(before) in self._plain
                )  # "last" and "first" are adverbs too
                if (
                    span.start in idioms
                    or not is_noun_phrase
                    or self._is_in(before, "possessive", "indefinite")
                ):
                    continue
                count = self._numbers.get(span.stop, 1) if index <= 0 else 1
                whole = range(span.start, span.stop + (count > 1))
                first = index if index >= 0 else -count
                yield from (self._reference(POSITION, whole, first + n) for n in range(count))

    def _numerals(self) -> Iterator[Mention]:
        """Finds "number 2", "2's", "1 and 3" and "is 2 open?", but not "2 miles" or "those two"."""
        for at, number in self._numbers.items():
            word, before = self._words[at], self._analysis.text[: self._words[at].start]
            is_possessive = word.end - word.start > len(word.text)
            is_marked = is_possessive or before.endswith("#") or self._is_in(at - 1, "numbering")
            is_first_of_two = self._is_in(at + 1, "joining") and at + 2 in self._numbers
            is_second = self._is_in(at - 1, "joining") and at - 2 in self._numbers
            is_bare = (is_second or self._stands_alone(at)) and not self._is_in(at, "for_noun")
            if is_marked or is_first_of_two or is_bare:
                yield self._reference(POSITION, range(at, at + 1), number - 1)

    def _stands_alone(self, at: int) -> bool:
        """Whether a number counts nothing and is no label, unlike in "room 4" and "at 5"."""
        if self._is_in(at - 1, "determiner", "demonstrative", "locating"):
            return False
        word = self._words[at]
        clause = next(c for c in self._analysis.clauses if word.start < c.end)
        is_early = any(other.start == word.start for other in clause.words[:2])
        is_last = clause.end == word.end or self._word(at + 1) in self._plain
        is_object = is_last and (is_early or self._word(at - 1) in self._plain)
        return is_object or self._is_in(at - 1, "asking")

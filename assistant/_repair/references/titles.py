"""Finds references by title: whole, in part or mistyped."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention, mention_of
from assistant._repair.knowledge import Knowledge
from assistant._repair.references.base import TITLE, Finder, Listing
from assistant._repair.words import is_typo_of, normalised

_SURE_NAME = 0.8


class TitleFinder(Finder):
    """A reference that fits several titles, or none, gets the index after the last item's."""

    def __init__(self, knowledge: Knowledge, analysis: Analysis, listing: Listing) -> None:
        super().__init__(knowledge, analysis, listing)
        self._terms = knowledge.term_words
        full = dict(entry.split() for entry in self.lexicon["title_abbreviation"])
        self.words = [word._replace(text=full.get(word.text, word.text)) for word in self.words]
        titles = (normalised(button.title).split() for button in listing.buttons)
        self._titles = [[full.get(word, word) for word in title] for title in titles]
        names = knowledge.name_entities
        self._names = [mention_of(e) for e in analysis.parse["entities"] if e["entity"] in names]

    def titles(self) -> Iterator[Mention]:
        """Finds each longest run of a title's words."""
        titles, at = self._titles, 0
        while titles and at < len(self.words):
            runs = [self._run(at, title) for title in titles]
            ranks = [(len(run), len(run) == len(t)) for run, t in zip(runs, titles, strict=True)]
            index, owners = ranks.index(max(ranks)), ranks.count(max(ranks))
            if runs[index] and (found := self._judged(runs[index], index, owners)):
                yield found if owners == 1 else replace(found, value=len(titles), is_weak=True)
            at += len(runs[index]) or 1

    def other_names(self) -> Iterator[Mention]:
        """Finds an untagged name that no title has, so that it is not taken for the last item."""
        tagged = [*map(mention_of, self.analysis.parse["entities"])]
        for name in () if self.lexicon.occurs("anaphor", self.words) else self.analysis.mentions:
            is_name = name.kind == "proper" and name.confidence > _SURE_NAME
            if is_name and not any(map(name.overlaps, tagged)):
                yield Mention(TITLE, name.start, name.end, len(self._titles), is_weak=True)

    def _run(self, start: int, title: list[str]) -> range:
        """The words from `start` on that are the title's, with no function word at either end."""
        following = range(start, len(self.words))
        inside = takewhile(lambda at: self._is_of(at, title), following)
        telling = [at for at in inside if not self.is_function_word(self.word(at))]
        return range(start, telling[-1] + 1 if start in telling else start)

    def _is_of(self, at: int, title: list[str]) -> bool:
        """Whether the word is one of the title's, or an unknown typo or start of one."""
        word = self.word(at)
        if any(word.removesuffix("s") == part.removesuffix("s") for part in title):
            return True
        may_be_odd = len(word) > 3 and not self.is_in(at, "common", "own")
        return may_be_odd and any(is_typo_of(word, part) or part.startswith(word) for part in title)

    def _judged(self, run: range, index: int, owners: int) -> Mention | None:
        """The reference, if it is one. It is weak if the words may well mean something else."""
        lexicon, reference = self.lexicon, self.reference(TITLE, run, index)
        words = [self.word(at) for at in run]
        names = [name for name in self._names if name.overlaps(reference)]
        in_names = (at for at, w in enumerate(self.words) if any(n.covers(w) for n in names))
        if not all(map(self._may_be_in_title, in_names)):
            return None
        title = [word for word in self._titles[index] if not self.is_function_word(word)]
        is_start = self._is_of(run.start, title[:1]) and not self._terms.issuperset(words)
        if words[1:] and len(run) >= (len(title) * 2 / 3 if is_start else len(title)):
            return reference
        new = {word for word in words if lexicon.is_new(word)}
        is_capitalised = run.start and self.analysis.text[reference.start].isupper()
        is_marked = names or (new and (is_capitalised or self.is_in(run.start - 1, "definite")))
        # In "is it county owned?", the item is "it".
        is_subject = words[1:] or not lexicon.occurs("anaphor", self.words[: run.start][-3:])
        is_telling = bool(new - self._terms) and (is_marked or is_subject)
        is_chosen = self.is_in(run.stop, "for_noun")  # "the Leeds one"
        # Words that the list has elsewhere too may be a street, or the town of all its items.
        elsewhere = f" {normalised(self.listing.text)} ".count(f" {' '.join(words)} ") - owners
        if is_telling and (is_chosen or elsewhere <= 0):
            return reference
        is_weak = (
            is_chosen
            or (is_marked and elsewhere <= 0)
            or (is_telling and elsewhere < len(self._titles) / 2)
        )
        return replace(reference, is_weak=True) if is_weak else None

    def _may_be_in_title(self, at: int) -> bool:
        """Whether a word of a name leaves it possible that the name is an item's."""
        word = self.word(at)
        is_ordinary = (
            word in self._terms or self.is_function_word(word) or not self.lexicon.is_new(word)
        )
        return is_ordinary or any(self._is_of(at, title) for title in self._titles)

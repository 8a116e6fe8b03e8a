"""Rewrites the words for days and times as the parser knows them: in English, and without typos."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from assistant._nlu.quantities.grammar import Phrase
from assistant._repair.words import Lexicon, Word, is_typo_of, spelled

_BEFORE_MONTH = re.compile(
    r"(?i)\. ?(?:jan|feb|m[aä]r|apr|mai|ju[nl]|aug|sep|okt|nov|dez)"
)  # "5. Mai"
_UNKNOWN = "*"  # in place of a foreign word, which might be an English one too


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class RewrittenText:
    def __init__(self, original: str, replacements: Iterable[Replacement]) -> None:
        self.text, copied = "", 0
        self._starts: list[int] = []  # in the original, for each character
        self._ends: list[int] = []
        for start, end, new in [*replacements, Replacement(len(original), len(original), "")]:
            self.text += original[copied:start] + new
            self._starts += [*range(copied, start), *[start] * len(new)]
            self._ends += [*range(copied + 1, start + 1), *[end] * len(new)]
            copied = end

    def in_original(self, phrase: Phrase) -> Phrase:
        return phrase._replace(start=self._starts[phrase.start], end=self._ends[phrase.end - 1])


class Calendar:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        pairs = (entry.partition(" means") for entry in lexicon["glossary"])
        self._english = {phrase: meaning.strip() for phrase, _, meaning in pairs}
        self._glossary = Lexicon({"phrases": list(self._english)})

    @property
    def translates(self) -> bool:
        return bool(self._english)

    def typos(self, words: Sequence[Word]) -> Iterator[Replacement]:
        names = self._lexicon["calendar"]
        for word, start, end in words:
            if len(word) < 5 or word in self._lexicon["common"] or word.rstrip("s") in names:
                continue
            if close := [name for name in names if is_typo_of(word, name)]:
                yield Replacement(start, end, min(close, key=lambda n: (len({*n} ^ {*word}), n)))

    def translations(
        self, text: str, words: Sequence[Word], numbers: Sequence[Phrase]
    ) -> list[Replacement]:
        """English for each phrase of the glossary, and digits for each of the `numbers`."""
        digits = {(n.start, n.end): str(int(n.value)) for n in numbers if n.value in range(60)}
        found: list[Replacement] = []
        at = 0
        while at < len(words):
            length = self._glossary.length_at("phrases", words, at)
            word, start, end = words[at]
            if length:
                phrase, end = spelled(words[at : at + length]), words[at + length - 1].end
                word = self._english[phrase]
                if phrase in self._lexicon["after_hour"] and found:  # "cuatro menos cuarto"
                    start, _, hour = found.pop()
                    word = f"{word} {hour}"
            elif word.isalpha():
                word = digits.get((start, end), _UNKNOWN)
            is_dotted = bool(_BEFORE_MONTH.match(text, end))
            if word.isdecimal() and (is_dotted or (found and found[-1].text.endswith("the"))):
                word, end = f"{word}th", end + is_dotted
            found.append(Replacement(start, end, word))
            at += length or 1
        return found

"""Splits text into words, and finds the function words of a language among them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from assistant._nlu.features.tokens import compiled, fold, strip_accents

_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['\u2019]\p{L}+)*|\p{Extended_Pictographic}"
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z]+)*")
_NAME_PART = r"\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{Lu}+(?!\p{Ll})|\d+"


class Word(NamedTuple):
    text: str  # without case, accents and apostrophes, which people leave out
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    if text.isascii():  # the same, and several times faster
        return [Word(m[0].replace("'", ""), *m.span()) for m in _ASCII_WORD.finditer(text.lower())]
    return [
        Word(strip_accents(fold(match[0])).replace("'", ""), *match.span())
        for match in compiled(_WORD).finditer(text)
    ]


def spelled(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)


def normalised(text: str) -> str:
    return spelled(split_words(text))


def name_in_words(name: str) -> str:
    """`faq/openingHours` is "opening hours"."""
    return " ".join(compiled(_NAME_PART).findall(name.rpartition("/")[2])).lower()


def stem(word: str) -> str:
    """A crude stem, under which "leave" and "leaving", or "ticket" and "tickets", are one."""
    for ending in ("ing", "es", "ed", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word


def is_typo_of(typed: str, meant: str) -> bool:
    """Whether the words begin alike and are one edit apart, or two if they are long."""
    if typed[:1] != meant[:1] or min(len(typed), len(meant)) < 4 or not typed.isalpha():
        return False
    return _within_edits(typed, meant, 2 if len(meant) >= 8 else 1)


def is_short_for(typed: str, meant: str) -> bool:
    """Whether it is the start of a much longer word, and perhaps later letters, as "appt" is."""
    letters = iter(meant)
    is_short = 3 <= len(typed) <= len(meant) - 3 and typed[:2] == meant[:2]
    return is_short and all(letter in letters for letter in typed)


def _within_edits(one: str, other: str, edits: int) -> bool:
    if abs(len(one) - len(other)) > edits:
        return False
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if one == other or not edits:
        return one == other
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    rests += [(one[2:], other[2:])] * (one[:2] == other[1::-1])
    return any(_within_edits(*rest, edits - 1) for rest in rests)


class Lexicon:
    """Lists of normalised words and phrases, by name. A language may lack any of them."""

    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        self._lists = {name: frozenset(phrases) for name, phrases in lists.items()}
        self._longest = {
            name: 1 + max((phrase.count(" ") for phrase in phrases), default=0)
            for name, phrases in lists.items()
        }
        self._first_words = {
            name: {phrase.partition(" ")[0] for phrase in phrases}
            for name, phrases in lists.items()
        }

    def __getitem__(self, name: str) -> frozenset[str]:
        return self._lists.get(name, frozenset())

    def length_at(self, name: str, words: Sequence[Word], index: int) -> int:
        """The number of words in the list's longest phrase that begins at `index`, or 0."""
        phrases, found, phrase = self[name], 0, ""
        for length, word in enumerate(words[index : index + self._longest.get(name, 0)], 1):
            phrase = f"{phrase} {word.text}" if phrase else word.text
            if phrase in phrases:
                found = length
        return found

    def find(self, name: str, words: Sequence[Word]) -> Iterator[range]:
        first_words = self._first_words.get(name, ())
        for index, word in enumerate(words):
            if word.text in first_words and (length := self.length_at(name, words, index)):
                yield range(index, index + length)

    def occurs(self, name: str, words: Sequence[Word]) -> bool:
        return any(self.find(name, words))

    def is_new(self, word: str) -> bool:
        """Whether it is a content word that the bot's examples lack."""
        spellings = {word, word.removesuffix("s")}
        lists = ("own", "carrier", "auxiliary", "pronoun", "question_word")
        return all(spellings.isdisjoint(self[name]) for name in lists)

    def is_proposal(self, question: Sequence[Word]) -> bool:
        """Whether a question offers a value, as "is Friday free?" and "can we do Friday?" do."""
        return bool(self.length_at("bidding", question, 0)) or self.occurs("proposing", question)

    def question_starts(self, words: Sequence[Word], index: int = 0) -> bool:
        if self.length_at("question_word", words, index):
            return True
        pair = [word.text for word in words[index : index + 2]]
        if len(pair) == 2 and pair[0] in self["asking"] and not index:
            return pair[1] not in self["negation"]
        return len(pair) == 2 and pair[0] in self["auxiliary"] and pair[1] in self["pronoun"]

"""Splits a message into clauses, each of which does one thing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from assistant._repair.analysis.mentions import Mention
from assistant._repair.words import Lexicon, Word, spelled

MAX_CLAUSES = 8  # the rest of a message goes into the last

_BREAK = re.compile(r"[.,;!?\n\u2026\u2014\u3002\uff0c\uff01\uff1f\u00bf\u00a1]|\s[-\u2013]+\s")
_LONGEST_OPENER = 5  # words
# These acts often run into the next clause with no comma, as in "ok wait" and "no make it two".
_OPENERS = ("yes", "no", "filler", "greet", "thanks", "wait", "unsure", "cancel", "wrong")


class Segment(NamedTuple):
    words: Sequence[Word]
    is_contrasted: bool  # it follows "but" or the like


class Segmenter:
    def __init__(self, lexicon: Lexicon, phrases: Mapping[str, str]) -> None:
        self._lexicon = lexicon
        self._phrases = phrases

    def split(self, text: str, words: Sequence[Word], values: Sequence[Mention]) -> list[Segment]:
        """Splits at punctuation, conjunctions and stock phrases, but never inside a value."""
        joined = {
            b.start
            for a, b in pairwise(words)
            if any(value.covers(a) and value.covers(b) for value in values)
        }
        in_values = {word.start for word in words if any(v.covers(word) for v in values)}
        segments = [
            segment
            for stretch in self._at_punctuation(text, words, joined)
            for segment in self._within(stretch, joined, in_values)
        ]
        if len(segments) > MAX_CLAUSES:
            rest = words[words.index(segments[MAX_CLAUSES - 1].words[0]) :]
            segments[MAX_CLAUSES - 1 :] = [Segment(rest, False)]
        return segments

    def _at_punctuation(
        self, text: str, words: Sequence[Word], joined: set[int]
    ) -> Iterator[Sequence[Word]]:
        first = 0
        for at in range(1, len(words)):
            before, gap = words[at - 1], text[words[at - 1].end : words[at].start]
            is_short = gap.strip() == "." and before.text in self._lexicon["abbreviation"]
            is_short |= len(gap) == 1 and (before.text + words[at].text).isdecimal()  # 9.30
            if _BREAK.search(gap) and not is_short and words[at].start not in joined:
                yield words[first:at]
                first = at
        yield words[first:]

    def _within(
        self, words: Sequence[Word], joined: set[int], in_values: set[int]
    ) -> Iterator[Segment]:
        lexicon, is_contrasted = self._lexicon, False
        while words:
            is_contrasted |= bool(lexicon.length_at("contrast", words, 0))
            if spelled(words) in self._phrases:
                length = len(words)
            elif (skipped := lexicon.length_at("conjunction", words, 0)) and words[skipped:]:
                words = words[skipped:]
                continue
            else:
                length = self._opener(words, in_values) or self._clause(words, joined, in_values)
            yield Segment(words[:length], is_contrasted)
            words, is_contrasted = words[length:], False

    def _opener(self, words: Sequence[Word], in_values: set[int]) -> int:
        """The length of a stock phrase that the words begin with, if a new clause follows it."""
        lexicon = self._lexicon
        for length in range(min(_LONGEST_OPENER, len(words) - 1), 0, -1):
            act, last = self._phrases.get(spelled(words[:length])), words[length - 1]
            if act not in _OPENERS or (
                last.start in in_values and words[length].start in in_values
            ):
                continue
            if any(lexicon.length_at("negation", words, at) for at in range(length)):
                is_complete = words[length].text in lexicon["subject"] or (
                    lexicon.length_at("restatement", words, length)
                    or lexicon.length_at("new_start", words, length)
                )
            elif spelled(words[:length]) in lexicon["interjection"]:
                is_complete = last.end - last.start == len(last.text)  # "we'll" is no "well"
            else:
                is_complete = words[0].text not in lexicon["subject"] and (
                    words[length].text in lexicon["subject"] - lexicon["pronoun"] | {"i", "we"}
                    or lexicon.length_at("question_word", words, length)
                    or spelled(words[length:]) in self._phrases
                )
            if is_complete:
                return length
        return 0

    def _clause(self, words: Sequence[Word], joined: set[int], in_values: set[int]) -> int:
        """The length of the first clause."""
        lexicon = self._lexicon
        phrases = (span for name in ("negation", "padding") for span in lexicon.find(name, words))
        in_phrases = {at for span in phrases for at in span[1:]}
        for at in range(1, len(words)):
            if words[at].start in joined or at in in_phrases:
                continue
            if (length := lexicon.length_at("conjunction", words, at)) and words[at + length :]:
                length += lexicon.length_at("conjunction", words[:-1], at + length)  # "and then"
                following = words[at + length]
                is_clause = following.text in lexicon["subject"] or (
                    following.text in lexicon["opener"] and len(words) > at + length + 1
                )
                is_next_step = (
                    lexicon.occurs("sequence", words[at : at + length]) and words[at + length + 2 :]
                )
                if is_clause or is_next_step or lexicon.length_at("contrast", words, at):
                    return at
            elif self._question_starts(words, at, words[at - 1].start in in_values) or (
                words[at].text in ("i", "we") and lexicon.occurs("disowning", words[: at - 1])
            ):
                return at
        return len(words)

    def _question_starts(self, words: Sequence[Word], at: int, follows_value: bool) -> bool:
        """Whether a question begins with no punctuation before it, as dictated ones do."""
        lexicon = self._lexicon
        if words[at].text not in lexicon["auxiliary"]:
            return follows_value and lexicon.question_starts(words, at)
        if not (words[at + 2 :] and words[at + 1].text in lexicon["personal"]):
            return False
        is_asking = lexicon.question_starts(words) or lexicon.occurs("question_word", words[:at])
        return follows_value or (at > 2 and not is_asking)

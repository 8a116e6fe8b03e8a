"""Cuts the words that only introduce a value off a clause, where no model marked the value."""

import re
from collections.abc import Sequence

from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.mentions import Mention
from assistant._repair.fields import Field
from assistant._repair.words import Lexicon, Word, stem

_LONGEST_NAME = 5  # words
_LONGEST_TITLE = 6
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}|^[b-df-hj-np-tv-xz]{4,}$|asdf|qwer|(.)\1{3}")


def bare_name(clause: Clause, field: Field, lexicon: Lexicon) -> Mention | None:
    """A person's name, without the words that introduce it or the digits that follow it."""
    words = list(clause.words)
    while words and words[-1].text.isdecimal():
        del words[-1]
    leading = (
        lexicon["carrier"] | lexicon["introduction"] | lexicon["relation"] | lexicon["pronoun"]
    )
    while words and (
        words[0].text in leading or stem(words[0].text) in field.names | field.question
    ):
        if (
            words[0].text in lexicon["first_name"]
            and len(words) > 1
            and words[1].text not in leading
        ):
            break
        is_owner = (
            words[0].text in lexicon["possessive"] and words[1:] and words[1].text not in leading
        )
        del words[: 2 if is_owner else 1]  # "my lodger"
    while words[1:] and words[-1].text in lexicon["polite"]:
        del words[-1]
    if not words or len(words) > _LONGEST_NAME or not all(word.text.isalpha() for word in words):
        return None
    is_first_name = words[0].text in lexicon["first_name"]
    inner = {word.text for word in words[1:-1]}
    if inner & (leading | lexicon["conjunction"]) - {"o", "de", "del", "la", "von"} or is_gibberish(
        words
    ):
        return None
    is_everyday = any(word.text in lexicon["common"] for word in words)
    if is_first_name and not (
        is_everyday and len(words) > 2 and words[0].text in lexicon["common"]
    ):
        return Mention("name", words[0].start, words[-1].end)
    # A surname may be an everyday word, as in "curtis bell".
    is_surname = words[0].text not in lexicon["common"] and len(words) == 2
    if is_everyday and not (is_surname and clause.probability("inform") > 0.5):
        return None
    return Mention("name", words[0].start, words[-1].end, is_weak=True)


def bare_value(clause: Clause, field: Field, lexicon: Lexicon) -> Mention | None:
    """What is left of a short clause without the words that the examples have around values."""
    words = list(clause.words)

    def is_plain(word: Word) -> bool:
        root = stem(word.text)
        is_cue = field.cues[f"near {root}"] or root in field.names | field.question
        return bool(is_cue or word.text in lexicon["carrier"] | lexicon["introduction"])

    for end in (0, -1):
        while words and is_plain(words[end]):
            del words[end]
    if not words or len(words) > _LONGEST_TITLE or is_gibberish(words):
        return None
    return Mention("bare", words[0].start, words[-1].end, is_weak=True)


def named_value(clause: Clause, field: Field, lexicon: Lexicon) -> int | None:
    """Where the value begins in a clause such as "the address is 4 Mill Lane"."""
    words, lead = clause.words, lexicon["carrier"] | lexicon["relation"] | lexicon["pronoun"]
    at = next((n for n, word in enumerate(words) if word.text not in lead), len(words))
    named = at
    while at < len(words) and stem(words[at].text) in field.names | field.question:
        at += 1
    first = at
    while at < len(words) and words[at].text in lexicon["link"]:
        at += 1
    is_named = any(stem(word.text) in field.names for word in words[named:first])
    return words[at].start if is_named and first < at < len(words) else None


def restated_value(clause: Clause, lexicon: Lexicon) -> int | None:
    """Where the value begins in a clause such as "I meant back pain"."""
    span = next(lexicon.find("restatement", clause.words), None)
    return clause.words[span.stop].start if span and clause.words[span.stop :] else None


def is_gibberish(words: Sequence[Word]) -> bool:
    return all(word.text.isalpha() and _UNSPEAKABLE.search(word.text) for word in words)

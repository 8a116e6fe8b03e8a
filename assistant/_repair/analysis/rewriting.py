"""Rewrites a clause in the words of the bot's examples, for the classifiers alone."""

from collections.abc import Callable
from itertools import groupby

from assistant._repair.words import Lexicon, is_short_for, is_typo_of, split_words


class Rewriter:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._shorthand = dict(entry.split(" ", 1) for entry in lexicon["shorthand"])
        by_letter = groupby(sorted(lexicon["own"]), key=lambda word: word[0])
        self._own_words = {letter: list(words) for letter, words in by_letter}

    def in_plain_words(self, text: str) -> str:
        """Turns "may I ask where r u" into "where are you"."""
        words = split_words(text)
        if words[2:] and words[-1].text in self._lexicon["instead"]:  # it suggests some change
            text = text[: words[-2].end]
        if (length := self._lexicon.length_at("padding", words, 0)) and words[length + 1 :]:
            text = text[words[length].start :]
        return _replaced(text, self._shorthand.get)

    def without_typos(self, text: str) -> str:
        """Mends each typo or short form of a word in the bot's examples."""
        return _replaced(text, self._meant)

    def without_pronouns(self, text: str) -> str:
        """Turns "move it" into "move the appointment", for a bot that is about appointments."""
        lexicon = self._lexicon
        topic = next(iter(lexicon["topic"]), None)
        nouns = dict.fromkeys(lexicon["for_noun"], topic)
        phrases = dict.fromkeys(lexicon["for_noun_phrase"], f"the {topic}")
        words = {word.text for word in split_words(text)}
        # Without a verb from a task's examples, the topic alone would make it a request.
        is_about_task = topic and words & (
            lexicon["task"] - lexicon["auxiliary"] | lexicon["another"]
        )
        return _replaced(text, (nouns | phrases).get) if is_about_task else text

    def _meant(self, word: str) -> str | None:
        if word in self._lexicon["seen"] or word in self._lexicon["common"]:
            return None
        known = self._own_words.get(word[:1], ())
        typos = (own for own in known if is_typo_of(word, own))
        shortened = (own for own in known if is_short_for(word, own))
        return next(typos, None) or next(shortened, None)


def _replaced(text: str, replacement: Callable[[str], str | None]) -> str:
    for word in split_words(text)[::-1]:
        if new := replacement(word.text):
            text = text[: word.start] + new + text[word.end :]
    return text

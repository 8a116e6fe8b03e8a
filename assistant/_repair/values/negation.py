"""Tells whether a value is ruled out, as in "not Friday" and "Friday is no good"."""

from collections.abc import Sequence

from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention, surroundings
from assistant._repair.words import Lexicon, Word, split_words

_REACH = 5  # words between a negation and its value


def follows_no(text: str, start: int, lexicon: Lexicon) -> bool:
    """Whether "no" comes just before `start`, as in "no milk" and unlike in "no, milk"."""
    before = split_words(text[:start])[-1:]
    return any(
        word.text in lexicon["lacking"] and text[word.end : start].isspace() for word in before
    )


class NegationFinder:
    def __init__(self, analysis: Analysis, lexicon: Lexicon) -> None:
        self._analysis, self._lexicon = analysis, lexicon

    def is_negated(self, mention: Mention, clause: Clause, values: Sequence[Mention]) -> bool:
        """A negation reaches no further than the next of the clause's `values`."""
        lexicon = self._lexicon
        before, after = surroundings(mention, clause.words, values)
        earlier = [value for value in values if value.end <= mention.start]
        if earlier and before and all(word.text in lexicon["alternative"] for word in before):
            return self.is_negated(max(earlier, key=lambda m: m.end), clause, values)
        if lexicon.occurs("affirmative", clause.words):
            return False
        if self._follows_negation(before, clause) or (
            mention.kind == "date" and self._is_none_of(mention)
        ):
            return True
        if any(value.start >= mention.end for value in values):
            return False
        trailing = lexicon.find("trailing_negation", after)
        return any(span.start < 2 for span in trailing) or self._is_retracted(clause)

    def _follows_negation(self, before: list[Word], clause: Clause) -> bool:
        lexicon, clauses = self._lexicon, self._analysis.clauses
        follows_yes = any(other.act == "yes" and other.end <= clause.start for other in clauses)
        for span in lexicon.find("negation", before):
            between = before[span.stop :]
            is_change = follows_yes or lexicon.occurs("link", between)
            if is_change and lexicon.length_at("contrast", before, span.start):
                continue  # "Yes, except Tuesday" gives what is to be different
            if len(between) < _REACH and not lexicon.occurs("new_start", between):
                return True
        return False

    def _is_none_of(self, mention: Mention) -> bool:
        """Whether it is "no Fridays", as opposed to "no Friday"."""
        words = split_words(self._analysis.text)
        at = next((n for n, word in enumerate(words) if mention.overlaps(word)), 0)
        beside = [word.text for word in words[max(at - 1, 0) : at + 2]]
        has_comma = self._analysis.text[: mention.start].rstrip().endswith(",")
        return words[at].text.endswith("days") and not (
            has_comma or self._lexicon["none"].isdisjoint(beside)
        )

    def _is_retracted(self, clause: Clause) -> bool:
        """Whether the next clause is "so that's out", with no value of its own."""
        later = (other.words for other in self._analysis.clauses if other.start > clause.start)
        words = next(later, ())
        has_value = any(m.overlaps(word) for m in self._analysis.mentions for word in words)
        return self._lexicon.occurs("retraction", words) and not has_value

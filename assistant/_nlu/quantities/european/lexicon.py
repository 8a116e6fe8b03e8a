"""Makes a language of its words and the shared rules.

A language gives patterns for these markers, which have no value:

    the, of, and, but, this    articles and so on, with contractions written out: "de el"
    on, in, during        what leads a day, a longer period, and a part of the day
    at, near              what leads any hour, and only one that is plainly a time: "à 5h"
    the-day, the-hour     the article that makes a number a day ("el 16") or an hour ("las 3")
    o-clock, sharp, roughly, minus, hedge, coming
    from, to, between, starting, onwards, lasting, rest
    since, by, until, within    "by" leaves the start open, and "until" starts now
    hence, ago            what leads a duration: "dentro de", "hace"
    later, earlier        what follows one: "después", "atrás"
    year-word, month-word, week-word
    very, slightly, entire, all-day, same-time, recurring-days, included
    working, vague-hour   what no rule reads, though it changes a time: "ouvrés", "à l'aube"
    unread, qualifier     other nouns and adjectives of the calendar that no rule reads

and for symbols that have one, such as `unit`, `step`, `part` and `side`. It may lack any of them.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial

from assistant._nlu.features.tokens import strip_accents
from assistant._nlu.quantities import cldr, common, periods, typos
from assistant._nlu.quantities.actions import days
from assistant._nlu.quantities.actions.holidays import add_holiday
from assistant._nlu.quantities.european import clocks, dates, intervals
from assistant._nlu.quantities.grammar import WORD, RuleSet
from assistant._nlu.quantities.language import Language, Links, Surroundings, word_set
from assistant._nlu.quantities.values import Grain

# A word that opens one of these is no noun that a number before it could count.
_PAUSING = (
    "the on in at near the-hour sharp included and from to between hence since until by within "
    "side weekday near-day step in-part day-part lasting"
)
_IDIOMATIC = (
    "time",
    "day",
    "date",
    "day-of-month",
    "day-part",
    "clock",
    "hours",
    "part",
    "in-part",
    "offset",
)
# The words and names that are one edit from a word whose typos are corrected.
_NO_TYPOS = word_set(
    "vienes domino dominga domenico dominica veneri ferrier janeiras janeira mogen moren manan "
    "mates mares marte sabao maggi monta gesten vandaan nachten passando denier derriere "
    "suivent amana"
)
_MENDED = ("near-day", "step", "post-step")  # as well as those names


class Lexicon(RuleSet):
    """The rules of one language. Accents in them are optional, since people leave them out."""

    def __init__(
        self, code: str, contractions: str, digraphs: Mapping[str, str] | None = None
    ) -> None:
        """`contractions` lists words and what they stand for: "del de el, al a el"."""
        super().__init__()
        self._code, self._digraphs = code, digraphs or {}
        self._contractions: dict[str, list[str]] = {}
        self._names: list[str] = []
        self._short_names: list[str] = []
        for contraction in contractions.split(", "):
            self.contract(*contraction.split())

    def contract(self, word: str, *parts: str) -> None:
        self._contractions[self._plain(word)] = [*map(self._plain, parts)]

    def compounds(self, firsts: Iterable[str], seconds: str) -> None:
        """Splits such words as "Montagabend"."""
        for first in firsts:
            for second in seconds.split():
                self.contract(first + second, first, second)

    def calendar(
        self, *, homonyms: str, weekdays: Mapping[int, str], months: Mapping[int, str]
    ) -> list[str]:
        """Adds the CLDR's names of weekdays and months, and returns those of the weekdays.

        `weekdays`, from 0, and `months`, from 1, give more abbreviations. `homonyms` are the
        weekdays' that are also common words.
        """
        names = cldr.calendar_names(self._code, "days", "wide", "abbreviated")
        for index, (full, short) in enumerate(names):
            day = periods.weekday(index)
            self.words("weekday", {" ".join(WORD.findall(full)).replace("-", "-?"): day})
            for name in [short, *weekdays.get(index, "").split()]:
                is_word = name in homonyms.split()
                self.words("weekday-homonym" if is_word else "weekday", {f"{name} .?": day})
                self._short_names.append(self._plain(name))
            self._names.append(full)
        for number, (full, short) in enumerate(
            cldr.calendar_names(self._code, "months", "wide", "abbreviated"), 1
        ):
            self.words("full-month", {full: periods.month(number)})
            for name in {short, *months.get(number, "").split()} - {full}:
                self.words("month-name", {f"{name} .?": periods.month(number)})
            self._names.append(full)
        return [full for full, _ in names]

    def units(self, *names: str) -> None:
        """Takes the words for each grain from seconds to years. Plurals come after a space."""
        for listed, grain in zip(names, Grain, strict=True):
            self.words("unit", {listed.replace(" ", "|"): grain})
            self.words("units", dict.fromkeys(listed.split()[1:], grain))

    def seasons(self, *names: str) -> None:
        self.words("season", dict(zip(names, days.SEASONS, strict=True)))

    def near_days(self, distances: Mapping[str, int]) -> None:
        for patterns, distance in distances.items():
            self.add("near-day", partial(days.from_today, days=distance), *patterns.split(", "))

    def holidays(self, patterns: Mapping[str, str]) -> None:
        for name, listed in patterns.items():
            add_holiday(self, name, listed)

    def language(
        self,
        *shared: RuleSet,
        pauses: str,
        labels: str,
        links: Links,
        idioms: Sequence[str],
        modifiers: Sequence[str],
    ) -> Language:
        """`idioms` and `modifiers` are for times, and are written without accents.

        So are `labels`, the words after which digits are a price, a code or a street's name.
        """
        spell = lru_cache(maxsize=4096)(self._spell)
        opening = {word for key in self.first_words(_PAUSING.split()) for word in spell(key)[:1]}
        short = "|".join(self._short_names)
        # An abbreviation is a weekday as the whole message, or with a number after it.
        abbreviation = rf"«(?:{short})\.?»(?!\W*(?:\w+ ){{0,2}}\d)"
        stray = rf"\w\W*{abbreviation}|{abbreviation}\W*\w"
        labelled = rf"\b(?:{labels.replace(' ', '|')})[ .:#°]+«(?:\d|\w+ \d+ \w+ \d+»)"
        known = frozenset(word for key in self.vocabulary() for word in spell(key))
        names = map(self._plain, [*self._names, *self.vocabulary(_MENDED)])
        return Language(
            rules=[self, *shared, dates.rules, clocks.rules, intervals.rules, common.rules],
            pauses=(word_set(self._plain(pauses)) | opening | {"-"}) - links.of,
            links=links,
            idioms=Surroundings(dict.fromkeys(_IDIOMATIC, (*idioms, stray, labelled))),
            modifiers=Surroundings({"time": modifiers}),
            spell=spell,
            mend=typos.mender(names, _NO_TYPOS | known, lenient=False),
        )

    def _plain(self, word: str) -> str:
        word = strip_accents(word).replace("ß", "ss")
        for digraph, letter in self._digraphs.items():
            word = word.replace(digraph, letter)
        return word

    def _spell(self, word: str) -> list[str]:
        if word.startswith("<"):  # a symbol
            return [word]
        plain = self._plain(word)
        return self._contractions.get(plain, [plain])

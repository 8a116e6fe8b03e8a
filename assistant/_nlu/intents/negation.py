"""Finds a message's negated clauses by their grammar, with no list of what can be negated."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from assistant._nlu.features.tokens import fold

# "don't call me"; "I'm not hungry"; and any other, such as "it wasn't nice" or "it didn't come".
Kind = Literal["refusal", "state", "statement"]


class NegatedClause(NamedTuple):
    kind: Kind
    text: str
    affirmed: str  # the same without its negation
    rest: str  # the message without the clause
    is_ending: bool  # it ends something, as "I don't want it any more" does


class _Grammar(NamedTuple):
    """Regexes of whole words, in lower case."""

    negations: dict[str, str]  # each with what stands in its place in an affirmation
    refusal: str
    state: str
    exempt: str  # an inability, a doubt or an idiom, which denies nothing
    joints: str  # the words that begin another clause
    report: str = "(?!)"  # how a statement of fact begins, as "I have a fever" does


_OPENING = (
    r"^(?:(?:please|pls|plz|kindly|just|so|and|but|oh|now|\w+ly|no|yes|ok|okay|wait|hey|hi) )*"
)
_ADVERB = r"(?:(?:\w+ly|just|still|even|also|sure) )?"
_I_AM = r"(?:i'?m|i am|i was|we'?re|we are|we were)"
# After these a missing "I" is understood, as in "don't see my refund".
_STATIVE = "have|see|get|recogni[sz]e|remember|recall|like|love|feel|think|believe|agree|seem|you"
_FAILING = (
    "getting|receiving|seeing|finding|being|having|feeling|working|showing|doing|recogni[sz]ing"
)

_GRAMMARS = {
    "en": _Grammar(
        {
            r"(?:do|did)(?:n'?t| not)|not|never|no longer|hardly|far from|anything but": "",
            r"no(?= need| \w+$)": "",
            r"(does|is|was|are|were|has|have|would|should|must|need)n'?t": r"\1",
            r"won'?t": "will",
            r"ain'?t": "am",
        },
        rf"{_OPENING}(?:don'?t|do not) (?!(?:{_STATIVE})\b)\w+"
        rf"|{_OPENING}never (?!\w+(?:ed|en|ot|me|d)\b)\w+"
        rf"|(?:(?:do|did|would)(?:n'?t| not)|never|no longer) {_ADVERB}"
        r"(?:want|wanna|need|wish|mean|meant|intend|plan|like to|ask(?:ed)?)\w*"
        rf"|{_I_AM} {_ADVERB}(?:not|no longer) {_ADVERB}"
        rf"(?!(?:{_FAILING})\b)(?:\w+ing|gonna|here to|interested in|ready to)"
        rf"|{_OPENING}not (?:trying|looking|asking|going|planning|here) (?:to|for)"
        r"|(?:i|we) (?:won'?t|will not) (?:be \w+ing|need)"
        r"|(?:rather|better|let'?s|(?:can|could|would|will) you(?: please)?) not"
        r"|(?:you|we) (?:should|must|need)(?:n'?t| not)"
        r"|you (?:don'?t|do not) have to|does(?:n'?t| not) need|no need|not to \w+",
        rf"(?:^|{_I_AM} {_ADVERB})not|(?:don'?t|do not) feel",
        r"can'?t|can ?not|could(?:n'?t| not)|(?:un)?able|why|if|not (?:only|just|sure|certain|yet)"
        r"|(?:don'?t|not|never) (?:\w+ly )?(?:know|understand|forget|let me|mind|worry|care)"
        r"|^(?:is|was|are|does)(?:n'?t| not)|(?:is|was)(?:n'?t| not) it$"
        r"|never (?:\w+ ){1,2}(?:better|worse|happier|so|such|more)",
        r"but|because|since|although|(?:so|and) (?:i|can|please|do|don'?t|not)"
        r"|(?<!not )(?<!n't )(?<!dont )(?<!\bi )(?<!'m )just"
        r"|(?<!that )(?<!if )(?<!why )(?<!and )(?<!so )(?<!but )i(?= want| need|'d| am|'m)",
        r"^(?:i|we|my|our|it|the|there)(?:'(?:ve|m|re|s))?"
        r"(?!.*(?:\?|\b(?:want|need|like|wonder|wait|expect|if|wh|how)))",
    ),
    "es": _Grammar(
        {"(?:ya )?no(?= )|nunca|nada(?= )": ""},
        r"no (?:(?:me|lo|la|los|las) )?(?:quiero|queremos|quer[ií]a|necesito|deseo|voy a|\w{3,}es)"
        r"|no hace falta|prefiero no|mejor no|por favor no",
        r"no (?:estoy|tengo|me siento)",
        r"no (?:\w+ )?(?:puedo|puede|pude|podemos|consigo|logro|s[eé]|olvides|estoy segur[oa])"
        r"|por ?qu[eé]",
        "pero|porque|sino|solo|sólo",
    ),
    "pt": _Grammar(
        {"(?:já )?n[aã]o(?= )|nunca": ""},
        r"n[aã]o (?:quero|queremos|queria|preciso|precisa|desejo|vou)|prefiro n[aã]o"
        r"|^(?:por favor )?n[aã]o \w{3,}(?:ele|que|gue|ar)",
        r"n[aã]o (?:estou|t[oô]|me sinto)",
        r"n[aã]o (?:consigo|consegui|posso|pode|sei|esque[cç]a)|por ?qu[eê]",
        "mas|porque|só|apenas",
    ),
    "it": _Grammar(
        {"non|mai": ""},
        r"non (?:(?:lo|la|mi) )?(?:voglio|vogliamo|volevo|vorrei|desidero|serve|ho bisogno)"
        r"|non \w+(?:are|ere|ire|ate|rl[oa]|rmi)|preferisco non",
        r"non (?:sono|sto|mi sento)",
        r"non (?:riesco|posso|può|so|sono sicur[oa]|dimenticare)|perch[eé]",
        "ma|però|solo",
    ),
    "fr": _Grammar(
        {"ne|n'|pas|jamais": ""},
        r"(?:veux|voulons|voulais|voudrais|souhaite|compte|vais) (?:pas|plus)|pas besoin"
        r"|ne pas \w+|^(?!vous )n(?:e |')(?:l[ea'] ?)?\w+ pas",
        r"(?:suis|vais|me sens) pas",
        r"(?:peux|peut|pouvons|arrive|sais|oublie[sz]?) pas|pas sûre?|pourquoi",
        "mais|parce que|car|juste",
    ),
    "de": _Grammar(
        {"nicht(?: mehr)?|nie": "", r"k(ein\w*)": r"\1"},
        r"(?:will|wollen|wollte|möchte|möchten|brauche|brauchen|bitte|lieber) (?:\w+ ){0,4}"
        r"(?:nicht|kein\w*)|^nicht \w+en$|^\w+en sie (?:\w+ ){0,3}nicht",
        r"^nicht|(?:bin|geht es|geht's) (?:\w+ )?nicht",
        r"kann|können|konnte|weiß|weiss|vergiss|vergessen|nicht sicher|warum|wieso",
        "aber|sondern|weil|nur",
    ),
    "nl": _Grammar(
        {"niet(?: meer)?|nooit": "", "geen": "een"},
        r"(?:wil|willen|wilde|hoef|hoeft|liever|graag|alsjeblieft) (?:\w+ ){0,4}(?:niet|geen)"
        r"|^niet \w+en$",
        r"^niet|(?:ben|voel me) (?:\w+ )?niet",
        r"kan|kunnen|kon|lukt|weet|vergeet|niet zeker|waarom",
        "maar|omdat|want|alleen",
    ),
}
LANGUAGES = frozenset(_GRAMMARS)

_ENDING = re.compile(r"\b(?:any ?more|no longer|again|ya no|más|mais|più|plus|mehr|meer)\b")
_LONGEST = 400  # characters; in a longer message, one clause does not decide the intent


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'])(?:{pattern})(?:(?<=')|(?![\w']))")


class NegationFinder:
    def __init__(self, language: str) -> None:
        grammar = _GRAMMARS[language]
        self._negations = [(_words(words), other) for words, other in grammar.negations.items()]
        self._kinds: dict[Kind, re.Pattern[str]] = {
            "refusal": _words(grammar.refusal),
            "state": _words(grammar.state),
        }
        self._exempt, self._report = _words(grammar.exempt), _words(grammar.report)
        self._border = re.compile(rf"[,.;:!?¿¡]+(?!\d)| -+ | (?=(?:{grammar.joints})\b)")

    def are_reports(self, texts: Sequence[str]) -> bool:
        """Whether most of the texts state a fact, and none has a negation."""
        texts = [fold(text) for text in texts]
        is_negated = any(words.search(text) for text in texts for words, _ in self._negations)
        return not is_negated and sum(bool(self._report.search(t)) for t in texts) > len(texts) / 2

    def clauses(self, text: str) -> Iterator[NegatedClause]:
        """The negated clauses, in lower case."""
        text = fold(text) if len(text) <= _LONGEST else ""
        if not any(words.search(text.rstrip(".!")) for words, _ in self._negations):
            return
        parts = [part.strip() for part in self._border.split(text) if part.strip()]
        for index, part in enumerate(parts):
            affirmed = part
            for words, other in self._negations:
                affirmed = words.sub(other, affirmed)
            if affirmed.strip() not in ("", part) and not self._exempt.search(part):
                kinds = (kind for kind, pattern in self._kinds.items() if pattern.search(part))
                rest = ", ".join(parts[:index] + parts[index + 1 :])
                yield NegatedClause(
                    next(kinds, "statement"), part, fold(affirmed), rest, bool(_ENDING.search(part))
                )

"""English: its rules, and the words that stand around its quantities."""

from assistant._nlu.quantities import common, typos
from assistant._nlu.quantities.english import (
    amounts,
    clocks,
    dates,
    durations,
    holidays,
    idioms,
    intervals,
    numbers,
)
from assistant._nlu.quantities.language import Language, Links, Surroundings, word_set

_PAUSES = (
    "a about after also an and are as at because before but by can could do does during for from "
    "i if in instead is it maybe my near next ok okay on or our please pls sharp should so thank "
    "thanks that the then this till to too until was we when which will with works would you your"
)
_MODIFIERS = {
    "time": (
        r"\b(?:every (?:other|second|third)|the other|following|previous) «",
        r"\b(?:closest|nearest) «[a-z]+day\b",
        r"\b(?:next|last|this) (?:next|last) «|\b(?:next|last) «(?:next|last)\b|\bmid-?«",
        r"\b(?:nights?|fortnights?|eve|weekdays?|workdays?|dawn) «?(?:of|before|after) ",
        r"\b(?:chinese|lunar|jewish|islamic|persian|orthodox) «(?:new|christmas|easter|good|palm)",
        r"\b(?:diwali|holi|eid|ramadan|hanukkah|passover|purim|kippur|hashanah) «(?:in )?\d{4}",
        r"«(?:in )?(?:the \w+|coming|upcoming) (?:hour|day|week|month|year)s»",
        r"\b(?:business|working|work) ?days? «from |\beither side of «|» and \w+ sec",
        r"\b(?:(?:more|less) than|within) «\w+ \w+ (?:before|after|from) |» to date\b",
        r"\b(?:school|tax) «year",
        r"(?:week|weekend|month|year)» (?:after|before) the (?:next|last)\W*$",
        r"» (?:ago|b\.?c\b|(?:after next|before last|but one)\W*$|(?:plus|minus) \d)",
        # A weekday with more typos than can be corrected.
        r"\b(?!weekday|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
        r"(?:mo|tu|we|th|fr|sa|su)[a-z]{1,7}d[ae]?y,? «(?:at )?\d",
        # A zone that is not known.
        r"(?:\d|\d ?[ap]\.?m\.?|noon|clock)» (?!(?:my|our|a|the|any|what|which|that|this|is|in|on|"
        r"each|every|next|last|same|good|no|start|pickup|departure|arrival|lunch|dinner) )"
        r"[a-z]+ time(?: ?zone)?\W*$",
    ),
    "number": (
        r"\b(?:few|several|many) «(?:dozen|hundred|thousand|[mb]illion)",
        r"\d»\^|\d\^[-+]*«|\d»e[-+]\d|\de[-+]«",
        r"»[ -]+(?:\w+[ -])?(?:\w+ieth|(?:hundred|thousand|[a-z]+illion)th)s\b",
    ),
}
_NAMES = [names.split("|")[0] for names in (*dates.WEEKDAYS, *dates.MONTHS)]
# The words and names that are one edit from a word whose typos are corrected.
_NO_TYPOS = (
    "sundae sundry sunda monody frida fridas augusta auguste augusto mourning moaning mooring "
    "mooning"
)

LANGUAGE = Language(
    rules=[
        m.rules for m in (numbers, amounts, durations, dates, holidays, clocks, intervals, common)
    ],
    pauses=word_set(_PAUSES),
    links=Links(
        the=word_set("the a an"),
        at=word_set("at on in @"),
        of=word_set("of"),
        after=word_set("after before past"),
        to=word_set("- to till until through thru"),
        plus=word_set("and"),
        either=word_set("or"),
    ),
    idioms=Surroundings(idioms.IDIOMS),
    modifiers=Surroundings(_MODIFIERS),
    mend=typos.mender(
        [*_NAMES, "tomorrow", "yesterday", "tonight", "morning", "afternoon", "midnight"],
        word_set(_NO_TYPOS),
        lenient=True,
    ),
)

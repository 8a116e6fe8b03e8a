"""The places where a word for a quantity is used as an ordinary word."""

_HOMONYMS = r"(?:may|march|mar|apr|jan|august|sat|sun|wed|mon)\.?"
_SUBJECTS = "i|we|you|he|she|it|they|be|have|not"
# Each is searched in the text around the phrase, with the phrase itself in «».
IDIOMS = {
    "time": (
        # Unless a preposition makes it a date, or it is the whole message.
        rf"\w(?<!\bfor)(?<!\bof)\W*«{_HOMONYMS}»|(?<!\bfor )(?<!\bof )«{_HOMONYMS}»\W*\w",
        rf"«(?!in )(?:[^»]* )?may» (?:{_SUBJECTS}|need|want|take|help|seem|sound|also|well|work)\b",
        r"\b(?:i|we|you|he|she|they) «may\b|«(?:from|by|after|before) jan»",
        # A bare ordinal is a date only as an answer, or in "for the 15th".
        r"\w (?<!\bthe )«\d+(?:st|nd|rd|th)»",
        r"\w (?<!\bfor )(?<!\bis )the «\d+(?:st|nd|rd|th)»",
        r"«24/7»|«(?:just )?now»,? (?:i|we|you|that|what|let|can|it|the|my|there|been)\b",
        r"\b(?:rated?|rating|scored?|version|order|invoice|ticket|room|flat|size|no|number|ref)"
        r"(?: it| is)?[ .:#]+«[\d\W]+»|\b(?:retired?|married|died|graduated) «at \d\d»",
        r"\b(?:costs?|priced?|scale|aged?|ages)(?: is)? «(?:from|between) \d+ \w+ \d+»",
        r"\bfor «now»|\w\W+«(?:atm|cob)»|«(?:atm|cob)»\W+\w",
        r"(?:\b(?:am|is|are|was|were|be|running|arrived?)|'m|'re) «(?:late|early) ",
        r"\w «about [a-z]+day»|\w «about tomorrow»",
        r" at \d+» (?:\w+ )?(?:st|street|rd|road|ave|avenue|lane|drive|way|square)\b",
        r" at (?:\d+|one)» ?(?:%|percent|dollars|euros|pounds|degrees|different|more|of|point)",
        r"\b(?:nice|great|lovely|happy) «(?:weekend|[a-z]+day)»|\bgood «weekend»",
        r"«(?:at the )?end of the day»,|«(?:the )?(?:last|next) (?:day|days|hour)» of",
        r"«(?:at|after|before|until) one» (?:of|point|time|another)\b",
        r"«(?:one|1) night\b|\b(?:one|1|a) «night (?:on|of) ",
        r"«(?:in|after|within) a second» (?!or\b|please\b)[a-z]",
    ),
    "number": (
        r"\b(?:the|this|that|which|no|any|every|each|some|another|other|last|next|new|old|same|"
        r"right|wrong|good|first|second|third|\d(?:st|nd|rd|th))[ -]«one»",
        r"«24/7»|«one» (?:of|another|moment|who|or the other)\b|\bat «one» point",
    ),
    "ordinal": (
        r"\b(?:a|per|one|split|\d+)[ -]«second»|«second»[ -](?:hand|thoughts?|opinion)",
        r"«first»[ -](?:name|of all|aid)|\bat «first»|«first»,? (?:i|we|let|please)\b",
        r"\w (?<!\bthe )(?<!\bmy )«first»\W*$",
        r"\b(?:i|we) «second»|«third»[ -]party",
    ),
    "duration": (
        r"«an? (?:second|quarter)» (?!or\b|please\b|to\b|and\b)[a-z]",
        r"«(?:second|third|fifth|tenth|half|quarter) [a-z]+s?»(?<!hour»)",
        r"\b(?:once|twice|times|what|such|quite) «an? \w+»|«one day»,? (?:i|we|you)\b",
    ),
    "amount-of-money": (r"pounds?» of\b|\bweigh\w* «",),
}

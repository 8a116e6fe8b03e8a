"""What English adds to plain numerals: scales, fractions, and counts such as "a couple of"."""

from assistant._nlu.quantities import numerals
from assistant._nlu.quantities.grammar import RuleSet, constant, same

_DIGITS = "zero|oh one two three four five six seven eight nine"

rules = RuleSet()
rules.words(
    "scale",
    {
        "dozen|dozens": 12,
        "hundred|hundreds": 100,
        "thousand|thousands": 10**3,
        "lakh|lakhs|lac|lacs": 10**5,
        "million|millions|mn": 10**6,
        "crore|crores|cr|krore|krores|koti": 10**7,
        "billion|billions|bn": 10**9,
        "trillion|trillions": 10**12,
    },
)
rules.words("number", {"nil|naught|nought": 0, "a couple, a pair": 2, "dozen": 12})
rules.words("number", {"START single END": 1, "START couple END": 2, "START a? few END": 3})
rules.add("scaled", lambda c, scale: (scale, scale), "a <scale>")
rules.add("number", lambda c, number: -number if number > 0 else None, "minus|negative <number>")
rules.add("number", lambda c, digits: float(f"0.{digits}"), "START point <digits>|<whole>")
rules.add("decimals", same, "<digits>")
rules.words("decimal", {word: str(digit) for digit, word in enumerate(_DIGITS.split())})
rules.add("decimals", same, "<decimal>")
rules.add("decimals", lambda c, digits, digit: digits + digit, "<decimals> <decimal>")
rules.add("number", lambda c, whole, part: float(f"{whole}.{part}"), "<whole> point <decimals>")
rules.add(
    "number", lambda c, dozens: dozens[0] + 6 if dozens[1] == 12 else None, "<scaled> and a half"
)
rules.add("ordinal", lambda c, digits: int(digits), "<digits> st|nd|rd|th")

rules.words(
    "denominator",
    {"half": 2, "third|thirds": 3, "quarter|quarters": 4, "fifth|fifths": 5, "tenth|tenths": 10},
)
rules.add("fraction", lambda c, parts: 1 / parts, "a|an <denominator>")
rules.words("fraction", {"half": 0.5, "quarter": 0.25})
rules.add(
    "fraction", lambda c, n, parts: n / parts if n < parts else None, "<whole> -? <denominator>"
)
rules.add("number", lambda c, n, part: n + part if part < 1 else None, "<whole> and <fraction>")
rules.add("scaled", lambda c, part, scale: (part * scale, scale), "<fraction> of? a? <scale>")

# A count stands before a unit, where even "a" is a number.
rules.add("count", same, "<number>", "<number> -", "<fraction> of? a|an?")
rules.add(
    "count", lambda c, n, part: n + part if part < 1 else None, "<whole> and <fraction> of? a|an?"
)
rules.add("count", constant(1), "a|an")
rules.words("count", {"a? couple|pair of?": 2, "a? few": 3})
rules.add("number", numerals.scaled_sum, "<scaled> and? <number>")

"""What English adds to plain numerals: scales, fractions, and counts such as "a couple of"."""

from assistant._nlu.quantities import numerals
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, constant, same

_DIGITS = "zero|oh one two three four five six seven eight nine"
_PARTS = "third quarter fifth sixth seventh eighth ninth tenth"

rules = RuleSet()
rules.words(
    "scale",
    {
        "dozen|dozens|doz": 12,
        "hundred|hundreds": 100,
        "thousand|thousands, grand PAUSE, k PAUSE": 10**3,
        "lakh|lakhs|lac|lacs": 10**5,
        "million|millions|mn|mln, mil PAUSE": 10**6,
        "crore|crores|cr|krore|krores|koti": 10**7,
        "billion|billions|bn|bln": 10**9,
        "trillion|trillions|tn|tln": 10**12,
    },
)
rules.words("number", {"nil|naught|nought": 0, "a couple, a pair": 2, "dozen": 12})
rules.words("number", {"START single END": 1, "START couple END": 2, "START a? few END": 3})
rules.add("scaled", lambda c, scale: (scale, scale), "a <scale>")
rules.add("number", lambda c, number: -number if number > 0 else None, "minus|negative <number>")
rules.add(
    "number",
    lambda c, digits: float(f"0.{digits}"),
    "START point <digits>|<whole>",
    "nought|naught point <digits>|<whole>",
)
rules.add("scaled", lambda c, scale: (2 * scale, scale), "a? couple of <scale>")
rules.add("number", lambda c, a, b: a / b if 0 < a < b else None, "ALONE <whole> /|over <whole>")
rules.add("decimals", same, "<digits>")
rules.words("decimal", {word: str(digit) for digit, word in enumerate(_DIGITS.split())})
rules.add("decimals", same, "<decimal>")
rules.add("decimals", lambda c, digits, digit: digits + digit, "<decimals> <decimal>")
rules.add("number", lambda c, whole, part: float(f"{whole}.{part}"), "<whole> point <decimals>")
rules.add(
    "number",
    lambda c, scaled: scaled[0] + scaled[1] // 2 if scaled[1] != 100 else None,
    "<scaled> and a half",
)
rules.add("ordinal", lambda c, digits: int(digits), "<digits> st|nd|rd|th")

rules.words("denominator", {"half|halves": 2})
for _parts, _name in enumerate(_PARTS.split(), 3):
    rules.words("denominator", {f"{_name}|{_name}s": _parts})
rules.words("denominator", {"sixteenths": 16, "hundredths": 100, "thousandths": 1000})
rules.add("fraction", lambda c, parts: 1 / parts, "a|an <denominator>")
rules.words("fraction", {"half": 0.5, "quarter": 0.25})
rules.add(
    "fraction", lambda c, n, parts: n / parts if n < parts else None, "<whole> -? <denominator>"
)


@rules.rule("number", "<whole> and <fraction>")
def _mixed(context: Context, whole: int, part: float) -> float | None:
    """In "two million and a half", the half is of a million."""
    scale = next((scale for scale in (10**9, 10**6) if whole and not whole % scale), 1)
    return whole + part * scale if part < 1 else None


rules.add("scaled", lambda c, part, scale: (part * scale, scale), "<fraction> of? a? <scale>")

# A count stands before a unit, where even "a" is a number.
rules.add("count", same, "<number>", "<number> -", "<fraction> of? a|an?")
rules.add(
    "count", lambda c, n, part: n + part if part < 1 else None, "<whole> and <fraction> of? a|an?"
)
rules.add("count", constant(1), "a|an")
rules.words("count", {"a? couple|pair of?": 2, "a? few": 3})
rules.add("number", numerals.scaled_sum, "<scaled> and? <number>")

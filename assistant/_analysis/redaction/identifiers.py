"""Finds card numbers, national ids, phone numbers and e-mail addresses by their shape.

No checksum is asked for, since a number with a typo is as private as one without. So any long
number is found, unless it is written as a date, a time, a price or a postal code is.
"""

import re
from collections.abc import Iterator

from assistant._analysis.redaction.folding import SPACED, Folded
from assistant._analysis.redaction.spans import EMAIL, ID, NUMBER, Span

_LEAST_DIGITS = 7

_LABEL = rf"(?:{SPACED}|[-_]){{1,63}}+"
_MAILBOX = rf"(?<!{SPACED}){SPACED}(?:{SPACED}|(?!%40)[-_.+%'&#*]){{0,63}}+"
_MARK = r" (?:dot|punto|ponto|point|punkt|точка|underscore|dash|hyphen) | ?[(\[{]dot[)\]}] ?"
_DOT = rf"(?:\.| \. ?|{_MARK})"
_AT = r" ?(?:@+|%40|[(\[{]at[)\]}]) ?| (?:arroba|arobase|chiocciola|собака|at the rate(?: of)?) "
_ENDING = r"(?:com?|org|net|edu|gov|info|io|uk|de|fr|es|it|nl|br|pt|in|ca|au|ch|cn|ru|mx)\b"
_PROVIDER = r"(?:g ?mail|hotmail|outlook|yahoo|icloud|aol)\b"
_SPELLED_MAILBOX = rf"(?:\b\w ){{0,30}}{_MAILBOX}(?:(?:{_MARK}| (?=\d)){_LABEL}){{0,4}}"
_EMAILS = re.compile(
    rf"{_SPELLED_MAILBOX}(?:{_AT})(?:{_LABEL}{_DOT}){{1,8}}(?!\d){SPACED}{{2,24}}"
    # With a slip in the host, or without its ending.
    rf"|{_MAILBOX}@(?!\d+(?:[ap]m)?\b){_LABEL}(?:(?:[,.]{{1,2}} ?| ){_ENDING})?"
    rf"|(?!(?:us|me|it|them|look|online|available) at ){_SPELLED_MAILBOX} at (?!www)"
    rf"(?:(?:{_LABEL}{_DOT}){{1,4}}{_ENDING}(?!/)|{_PROVIDER})"
    rf"|(?:(?!{SPACED})\w){{1,16}}@\w{{1,63}}\.\w{{2,24}}"
)

_GAP = "[-. ]?"
_CODED_DIGIT = r"[\dlmnp-v]"  # Italy puts these letters for digits to tell two people apart
_LETTERED_IDS = (
    # The UK's National Insurance number, unless its first letters are a word before a date.
    rf"(?!(?:on|at|to|in|is|of|by|or|el|le|am|il|em|de) )[a-z]{{2}}(?:{_GAP}\d){{6}}{_GAP}[a-d]",
    rf"\d[a-z][a-z\d]\d{_GAP}[a-z][a-z\d]\d{_GAP}[a-z]{{2}}{_GAP}\d\d",  # Medicare's
    rf"[a-z]{{3}}{_GAP}[a-z]{{3}}{_GAP}\d{_CODED_DIGIT}{_GAP}[a-z]{_GAP}{_CODED_DIGIT}{{2}}"
    rf"{_GAP}[a-z]{_GAP}{_CODED_DIGIT}{{3}}{_GAP}[a-z]",  # the codice fiscale
    rf"[12](?:{_GAP}\d\d){{2}}{_GAP}2[ab](?:{_GAP}\d){{6,8}}",  # the French NIR, for Corsica
    rf"(?:\d{_GAP}){{8}}[a-z](?:{_GAP}\d){{3}}",  # Germany's pension insurance number
    r"[a-z]{3}[a-dfghjlpt][a-z][- ]\d{4}[- ][b-hj-z]",  # India's PAN
    r"[a-z]{1,3}\d{6,}[a-z]?",  # passports
    # Any other code that mixes letters with four digits or more.
    r"(?=[a-z\d]{9,20}(?![a-z\d]))(?=(?:[a-z]*+\d){4})\d*+[a-z]++\d++[a-z][a-z\d]*+",
)
_IDS = re.compile(rf"(?<![a-z\d])(?:{'|'.join(_LETTERED_IDS)})(?![a-z\d])")

_DAY, _YEAR = r"(?:[012]?\d|3[01])", r"(?:19|20)\d\d"
_DATE = "|".join(f"{_DAY}{s}{_DAY}{s}{_YEAR}|{_YEAR}{s}{_DAY}{s}{_DAY}" for s in ("-", "/", r"\."))
_TIME = r"[012]?\d[:h][0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?|(?:1[012]|\d)(?:\.[0-5]\d)?(?:am| ?pm)\b"
_MOMENT = rf"(?:{_DATE})(?:t(?:{_TIME}))?|{_TIME}"
_AMOUNT = r"(?:\d{1,3}(?:[,.']\d{2,3}){1,3}|\d{1,8})(?:[.,]\d\d?)?"
_CURRENCY = r"[$€£¥₹₩元円]|(?<![a-z])(?:usd|eur|gbp|inr|chf|brl|rs)(?![a-z])"
_UNIT = r"(?:dollars?|euros?|pounds|bucks|reais|pesos|rupees|yen|yuan)\b"
# These are passed over wherever they stand.
_HARMLESS = re.compile(
    r"\b(?=\d*[a-f]|\d{8}-)[\da-f]{8}(-?)(?:[\da-f]{4}\1){3}[\da-f]{12}\b"  # a UUID
    r"|〒 ?\d{3}-\d{4}(?!\d)"  # Japan's postal code
    rf"|(?:(?:{_CURRENCY}) ?{_AMOUNT}(?:-{_AMOUNT})?(?! \d{{3,4}} \d)"
    rf"|(?<![\d+])(?<!\d[-./])(?:(?:{_MOMENT})(?:-(?:{_MOMENT}))?"
    r"|(?<!\d,)\d{1,3}(?:,\d{3}){1,2}(?:\.\d\d?)?(?!,\d)"
    rf"|(?<!\d )(?:\d{{1,3}}(?: \d{{3}}){{1,2}}(?:,\d\d)?|{_AMOUNT})"
    rf" ?(?:{_CURRENCY}|{_UNIT})(?! ?\d)))(?![-./]?\d)"
)
# Groups of digits. A letter between two is a slip, such as O for 0, and a word is a pause.
# A comma, a full stop or a line's end joins only groups of the size that people dictate.
_JOINT = (
    r"(?:[-/_*·~() ]|%20){1,4}| ?\.|[a-wyz]|[- ]?[ol]{2,4}[- ]?|[- ][ol]|[ol][- ]| \. "
    r"|,? (?:(?:and )?then|u+[hm]+|erm?),? |,? and (?:the |my )?number is "
    r"|(?<=\d{3})(?<!\d{5})(?:, ?|\. | ?\n)(?=\d{2,4}(?!\d))|(?<!\d\d), ?(?=\d(?!\d))"
)
_RUN = re.compile(
    rf"(?:(?<![a-z])[xyz]-?|\(?\+ ?|\((?=\d{{1,5}}\)))?(?P<digits>\d++(?:(?:{_JOINT})\d++)*+)"
    r"(?: ?(?:ext\.?|x) ?\d{1,6}|(?<=\(\d)\)"
    r"|(?P<letter>[a-z]{1,2}|-[a-z]| [b-df-hj-np-tv-xz])(?![a-z\d']))?"
)
_SMALL = rf"{_YEAR}|\d{{1,7}}\.\d\d?|{_DAY}/{_DAY}(?:/\d\d)?|{_DAY}[-.]{_DAY}[-.]\d\d"
# These are passed over only if they are the whole run.
_ORDINARY = re.compile(
    rf"(?:{_SMALL})(?:(?:,? | ?[-/] ?)(?:{_SMALL})){{0,2}}"
    rf"|{_DAY} {_DAY} {_YEAR}|{_YEAR} {_DAY} {_DAY}"
    r"|\d{5} \d\d?|\d\d? \d{5}"  # a ZIP code beside a count
)
# And these only if nothing says that a phone number or an id follows.
_LIKELY_ORDINARY = re.compile(
    r"\d{5}-\d{3,4}|\d{4}-\d{3}"  # postal codes of the US, Brazil and Portugal
    r"|[1-9]\d{0,2}[. ]?\d00[. ]?000|\d{1,3}[03]0 ?- ?\d{1,3}[03]0"  # round sums and ranges
)
_CUE = re.compile(
    r"(?:phone|\btel|\bcel|mobil|movil|whatsapp|\bcall|\bnum|\bssn|\bid\b|\bdni|passport|电话|手机)"
    r"\D{0,20}$"
)
_PARTS_OF_NUMBERS = re.compile(
    r"(?:\bcv[vc]2?|security code|last (?:four|4)(?: digits)?|(?:ending|ends) (?:in|with)|尾号)"
    r"\D{0,24}?(?<!\d)(\d{3,4})(?![-./:]?\d)|[x*•]{2}[- ]?(\d{4})(?![\d*])"
)


def identifiers(folded: Folded) -> Iterator[Span]:
    text = folded.text
    if re.search("@|%40|at|arro|arob|chio|собака", text):
        yield from (folded.span(*match.span(), EMAIL) for match in _EMAILS.finditer(text))
    if not re.search(r"\d", text):
        return
    text = _HARMLESS.sub(lambda match: "#" * len(match[0]), text)
    yield from (folded.span(*match.span(), ID) for match in _IDS.finditer(text))
    for match in _RUN.finditer(text):
        if _is_identifier(match):
            yield folded.span(*match.span(), ID if match["letter"] else NUMBER)
    for match in _PARTS_OF_NUMBERS.finditer(text):
        yield folded.span(*match.span(match.lastindex or 0), NUMBER)


def _is_identifier(run: re.Match[str]) -> bool:
    digits, start = run["digits"], run.start()
    count = sum(map(str.isdecimal, digits))
    is_announced = "+" in run[0] or _CUE.search(run.string, max(start - 30, 0), start)
    if count < _LEAST_DIGITS - 1 or _ORDINARY.fullmatch(digits):
        return bool(is_announced and re.fullmatch(r"\d{4}[- ]\d{4}", digits))  # like two years
    if is_announced:
        return True
    return count >= _LEAST_DIGITS and (run[0] != digits or not _LIKELY_ORDINARY.fullmatch(digits))

"""E-mail addresses, URLs and phone numbers."""

import re
from collections.abc import Iterator

from assistant._nlu.quantities.grammar import Phrase

# Endings that make a bare name a host. Left out are those that are words, as in "fine.it works".
_ENDINGS = (
    "com|org|net|edu|gov|mil|int|info|biz|io|ai|app|dev|co|tv|ly|xyz|eu|uk|de|fr|es|nl|ch|se|dk|"
    "fi|pl|pt|cz|ru|ua|ie|ca|mx|br|ar|au|nz|za|cn|jp|kr|sg|hk|tw"
)
_LATIN = "a-z0-9À-ÖØ-öø-ɏ"  # not \w: Chinese puts no space around an address
_LABEL = rf"[{_LATIN}][{_LATIN}_-]{{0,62}}"
_MAILBOX = rf"(?<![{_LATIN}_.+%-])(?P<box>[{_LATIN}_][{_LATIN}_.+%'-]{{0,63}}"
_EMAIL = re.compile(rf"{_MAILBOX})@(?P<host>(?:{_LABEL}\.){{1,8}}[a-z]{{2,24}})", re.I)
_SPOKEN_EMAIL = re.compile(
    rf"{_MAILBOX}(?: dot \w{{1,63}}){{0,3}}) at "
    rf"(?P<host>(?:{_LABEL}(?:\.| dot )){{1,4}}(?:{_ENDINGS}))\b(?!/)",
    re.I,
)
_URL = re.compile(
    rf"(?<![{_LATIN}_@.-])(?P<scheme>[a-z]{{2,10}}://)?(?P<host>{_LABEL}(?:\.{_LABEL}){{0,8}})"
    r"(?::\d{2,5})?(?P<path>[/?#][^\s<>\"\u3002]+|/)?(?![a-z\d@])",
    re.I,
)
_KNOWN_HOST = re.compile(rf"www\..+\..+|.+\.(?:{_ENDINGS}|co\.\w\w)")
_PHONE = re.compile(
    r"(?<![a-z\d+$€£])(?<!\d[-.,/:])(?P<number>(?:\(?\+\d{1,3}\)?[ .-]{0,3})?"
    r"(?:\(\d{1,5}\)[ .-]{0,3})?\d(?:(?:[ .-]| - | ?\(\d{1,4}\) ?)?\d){4,16})"
    r"(?: ?(?:ext\.?|extension|x) ?(?P<extension>\d{1,6}))?(?![-.,/:]?\d|[a-z])",
    re.I,
)
# A decimal, a date, a span of years, an IP address, and thousands parted by points.
_NOT_A_PHONE = re.compile(
    r"\d+\.\d\d?|\d{4}([-.])\d\d?\1\d\d?(?: .*)?|\d\d?([-.])\d\d?\2\d{4}(?: .*)?"
    r"|(?:19|20)\d\d ?- ?(?:19|20)\d\d|\d{1,3}(?:\.\d{1,3}){3}|\d{1,2}(?:\.\d{3})+"
)


def emails(text: str) -> Iterator[Phrase]:
    matches = list(_EMAIL.finditer(text)) if "@" in text else []
    if " at " in text:
        # "Find us at example.com" is no address, so it takes a sign of one.
        matches += [
            match
            for match in _SPOKEN_EMAIL.finditer(text)
            if " dot " in match[0] or not match["box"].isalpha()
        ]
    for match in matches:
        address = f"{match['box']}@{match['host']}".replace(" dot ", ".")
        yield Phrase("email", *match.span(), {"type": "value", "value": address})


def urls(text: str) -> Iterator[Phrase]:
    for match in _URL.finditer(text):
        host = match["host"].lower()
        with_path = match["path"] and re.fullmatch(r".{2,}\.[a-z]{2,}", host)
        if match["scheme"] or with_path or host == "localhost" or _KNOWN_HOST.fullmatch(host):
            url = match[0].rstrip(".,;:!?'")
            if url.count(")") > url.count("("):
                url = url.removesuffix(")")
            value = {"type": "value", "value": url, "domain": host.removeprefix("www.")}
            yield Phrase("url", match.start(), match.start() + len(url), value)


def phone_numbers(text: str) -> Iterator[Phrase]:
    for match in _PHONE.finditer(text):
        written = match["number"]
        number: str | None = re.sub(r"\D", "", written)
        if not number or not 7 <= len(number) <= 15 or _NOT_A_PHONE.fullmatch(written):
            continue
        if "+" in written:
            number = _international(written)
        if number:
            extension = f" ext {match['extension']}" if match["extension"] else ""
            value = {"type": "value", "value": number + extension}
            yield Phrase("phone-number", *match.span(), value)


def _international(written: str) -> str | None:
    import phonenumbers

    try:
        number = phonenumbers.parse(written)
    except phonenumbers.NumberParseException:
        return None
    return f"(+{number.country_code}) {phonenumbers.national_significant_number(number)}"

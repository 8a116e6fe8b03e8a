"""Text utilities: decodes bytes, replaces surrogates and secrets, and changes nested strings."""

import logging
import re
from collections.abc import Callable
from typing import Any, NamedTuple

WINDOWS_1252 = "windows-1252"
# Takes any bytes, so the library never goes on to an XML declaration or to an installed detector.
UNKNOWN_ENCODING = "latin-1"

_SURROGATE = re.compile("[\ud800-\udfff]")
_SECRETS = re.compile(
    r"((?:token|password|secret|api_?key)=|Bearer )[^\s&'\"]+|(://[^\s:/@]*:)[^\s/]+(?=@)",
    re.IGNORECASE,
)


class Decoded(NamedTuple):
    text: str
    encoding: str
    bom: bytes  # `bom + text.encode(encoding)` gives the same bytes again


def decode(data: bytes) -> Decoded:
    """Decodes by the byte order mark, or else as UTF-8, or else as Windows-1252."""
    from bs4 import UnicodeDammit

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns about every empty file
    found = UnicodeDammit(data, user_encodings=["utf-8", WINDOWS_1252, UNKNOWN_ENCODING])
    bom = data[: len(data) - len(found.markup)]
    return Decoded(found.unicode_markup or "", found.original_encoding or UNKNOWN_ENCODING, bom)


def without_surrogates(text: str) -> str:
    """Replaces each lone surrogate, which UTF-8 cannot hold. The length stays the same."""
    return _SURROGATE.sub("\ufffd", text)


def without_secrets(text: str) -> str:
    """Masks the tokens and passwords of URLs and headers."""
    return _SECRETS.sub(lambda secret: f"{secret[1] or secret[2]}***", text)


def map_strings(change: Callable[[str], Any], value: Any) -> Any:
    """A copy of nested lists and dicts, with `change` applied to each string but the keys."""
    if isinstance(value, list):
        return [map_strings(change, item) for item in value]
    if isinstance(value, dict):
        return {key: map_strings(change, item) for key, item in value.items()}
    return change(value) if isinstance(value, str) else value

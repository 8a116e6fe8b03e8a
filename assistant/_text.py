"""Decodes the bytes of authors' files, and makes text safe to encode."""

import logging
import re
from typing import NamedTuple

WINDOWS_1252 = "windows-1252"
# Takes any bytes, so the library never goes on to an XML declaration or to an installed detector.
UNKNOWN_ENCODING = "latin-1"

_SURROGATE = re.compile("[\ud800-\udfff]")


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

"""Reads and writes JSON that strangers had a hand in: deeply nested, or with half an emoji."""

import json
import re
from itertools import accumulate
from typing import Any

import msgspec

MAX_NESTING = 64
MAX_REPLY_NESTING = 2 * MAX_NESTING  # an action may pass on what a user sent

_DEPTH_CHANGES = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{}]"))
# An escaped backslash or a whole pair, which stay; or one half, as an escape or as bytes.
_SURROGATES = re.compile(
    rb"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)"
    rb"|\\u[dD][89a-fA-F][0-9a-fA-F]{2}|\xed[\xa0-\xbf][\x80-\xbf]"
)


def decode_json(data: bytes, shape: Any = Any) -> Any:
    """Decodes `data` as `shape`, with U+FFFD in place of each lone surrogate."""
    return msgspec.json.decode(replace_surrogates(data), type=shape)


def encode_json(value: Any) -> bytes:
    """Encodes `value`, with U+FFFD in place of each lone surrogate."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        escaped = json.dumps(msgspec.to_builtins(value, enc_hook=msgspec.json.decode))
        return msgspec.json.encode(json.loads(replace_surrogates(escaped.encode())))


def replace_surrogates(data: bytes) -> bytes:
    if b"\\ud" in data or b"\\uD" in data or b"\xed" in data:
        return _SURROGATES.sub(lambda found: found[1] or "\ufffd".encode(), data)
    return data


def is_too_deep(data: bytes, limit: int = MAX_NESTING) -> bool:
    if data.count(b"[") + data.count(b"{") <= limit:
        return False
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    outside_strings = b"".join(unescaped.split(b'"')[::2])
    changes = memoryview(outside_strings.translate(_DEPTH_CHANGES, _NOT_BRACKETS)).cast("b")
    return limit + 1 in accumulate(changes)

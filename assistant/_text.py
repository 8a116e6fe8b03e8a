"""Makes text safe to encode."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    """Replaces each lone surrogate, which UTF-8 cannot hold. The length stays the same."""
    return _SURROGATE.sub("\ufffd", text)

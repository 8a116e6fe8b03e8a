"""An entry of Duckling's reply, which the built-in parser gives too."""

from typing import Any

import msgspec


class Match(msgspec.Struct):
    dim: str
    body: str
    start: int
    end: int
    value: dict[str, Any]

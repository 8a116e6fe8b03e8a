"""Reads the JSON inside a line: an entity's details, or the values in a Markdown story."""

import json
from typing import Any

from assistant._project.readers.limits import MAX_NESTING
from assistant._project.readers.yaml.tree import resolve_scalar

_DECODER = json.JSONDecoder(
    parse_float=resolve_scalar, parse_int=resolve_scalar, parse_constant=str, strict=False
)


def decode_json_at(text: str, start: int) -> tuple[Any, int]:
    """Returns the JSON value at `start`, and where it ends. Raises ValueError with advice."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        _check(value, MAX_NESTING // 2)  # which leaves room to write it as YAML
    except json.JSONDecodeError as error:
        raise ValueError(
            f"invalid JSON ({error.msg.removesuffix(' at').lower()}). "
            'Write it like {"name": "value"}, with straight double quotes.'
        ) from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply. Flatten it.") from None
    except UnicodeError:
        raise ValueError("the JSON has half of an escaped emoji. Type the emoji itself.") from None
    return value, end


def _check(value: Any, depth: int) -> None:
    if depth < 0:
        raise RecursionError
    if isinstance(value, str):
        value.encode()
    elif isinstance(value, list | dict):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(item, depth - 1)

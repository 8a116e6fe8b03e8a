"""Expands `${NAME}` in the config, endpoints and credentials."""

import os
import re
from dataclasses import replace

from assistant._project.readers.nodes import Node
from assistant._project.readers.yaml.tree import resolve_scalar

_VARIABLE = re.compile(r"\$\{(\w+)\}", re.ASCII)


def with_variables(node: Node, *, typed: bool = False) -> Node:
    """Expands environment variables. With `typed`, an unquoted `${EPOCHS}` may become a number."""
    if isinstance(node.value, list):
        return replace(node, value=[with_variables(item, typed=typed) for item in node.value])
    if isinstance(node.value, dict):
        entries = {key: with_variables(item, typed=typed) for key, item in node.value.items()}
        return replace(node, value=entries)
    names = _VARIABLE.findall(node.written)
    unset = [name for name in names if name not in os.environ]
    for name in unset:
        node.error(f"the environment variable {name} is not set. Set it, or write the value here.")
    if unset or not names:
        return node
    text = _VARIABLE.sub(lambda variable: os.environ[variable[1]], node.written)
    value = resolve_scalar(text) if typed and not node.style else text
    return replace(node, value=value, written=text)


def has_variables(node: Node) -> bool:
    return _VARIABLE.search(node.written) is not None


def variables_in(settings: object) -> list[str]:
    """The names of the environment variables that are written as `${NAME}`."""
    return sorted({*_VARIABLE.findall(repr(settings))})

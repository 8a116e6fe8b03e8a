"""Parses YAML 1.2 into nodes.

The tree is built here from the parser's events. PyYAML's own composer recurses without a limit,
follows YAML 1.1 (where `no` is false) and has constructors for tags.
"""

import math
import re
from dataclasses import dataclass, replace

import yaml

from assistant._project.problems import Problems
from assistant._project.readers.limits import MAX_ALIASED_VALUES, MAX_NESTING
from assistant._project.readers.nodes import NEEDS_SPACE, TIGHT_DASH, Node, Scalar
from assistant._project.readers.source_file import NO_BREAK_SPACES, SourceFile, with_plain_spaces

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAG_PREFIX = "tag:yaml.org,2002:"
_TEXT_TAGS = ("!", _TAG_PREFIX + "str", _TAG_PREFIX + "python/unicode", _TAG_PREFIX + "timestamp")
_DATA_TAGS = tuple(_TAG_PREFIX + name for name in ("int", "float", "bool", "null", "seq", "map"))
_ALLOWED_TAGS = {None, *_TEXT_TAGS, *_DATA_TAGS}
_CONSTANTS: dict[str, Scalar] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]+")
_HEX_OR_OCTAL = re.compile(r"0x[0-9a-fA-F]{1,15}|0o[0-7]{1,20}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
# A line's indentation, dashes and key, and its end: there a no-break space is never meant.
_GAP = f"[ \t{NO_BREAK_SPACES}]"
_STRUCTURE = re.compile(
    rf"(?m)^{_GAP}*+(?:-{_GAP}++)*+(?:[\w/.-]++:{_GAP}++)?|(?<!{_GAP}){_GAP}++$"
)
_INDENT = re.compile(r"(?m)^[ \t]*+(?:-[ \t]++)*+")
_TOO_DEEP = f"values are nested deeper than the limit of {MAX_NESTING}. Flatten them."
_UNKNOWN_TAG = "'!' starts a YAML tag, and tags are not run. Remove it, or put text in quotes."


class _BuildError(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line, self.message = line, message


def parse_yaml(source: SourceFile) -> Node:
    """Returns the file's tree. A file that is empty or cannot be parsed gives a null."""
    text = source.text
    if any(space in text for space in NO_BREAK_SPACES):
        text = _STRUCTURE.sub(lambda found: with_plain_spaces(found[0]), text)
    try:
        return _TreeBuilder(source).build(text)
    except _BuildError as error:
        source.fail(error.line, error.message)
    except yaml.YAMLError as error:
        if (width := _tab_width(source, text)) is not None:
            source.warn(
                0, f"YAML is indented with spaces, so each tab was read as {width}. Replace them."
            )
            return _TreeBuilder(source).build(_expand_tabs(text, width))
        source.fail(*_explain(error, text))
    return Node(source, 0)


def resolve_scalar(text: str) -> Scalar:
    """Returns the value of unquoted text. Numbers that JSON cannot hold stay text."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if _INTEGER.fullmatch(text):
        return int(text) if len(text) <= 18 else text
    if _HEX_OR_OCTAL.fullmatch(text):
        return int(text, 0)
    if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return text


def _expand_tabs(text: str, width: int) -> str:
    return _INDENT.sub(lambda indent: indent[0].expandtabs(width), text)


def _tab_width(source: SourceFile, text: str) -> int | None:
    """Returns the first of the usual tab widths at which the text is valid YAML."""
    for width in (2, 4, 8) if "\t" in text else ():
        try:
            _TreeBuilder(SourceFile(source.path, Problems())).build(_expand_tabs(text, width))
        except (yaml.YAMLError, _BuildError):
            continue
        return width
    return None


def _explain(error: yaml.YAMLError, text: str) -> tuple[int, str]:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return 0, "this is not valid YAML. Save it as UTF-8 text."
    problem, context = error.problem or "", error.context or ""
    lines = text.split("\n")
    line = min(error.problem_mark.line + 1, len(lines))
    if "nesting depth" in problem:  # libyaml looks ahead, and may meet its own limit before ours
        return line, _TOO_DEEP
    began = error.context_mark.line + 1 if error.context_mark else line
    if "simple key" in context or ("quoted scalar" in context and "escape" not in problem):
        line = min(began, len(lines))
    written = lines[line - 1]
    if TIGHT_DASH.match(written.lstrip()):
        return line, NEEDS_SPACE
    if written.startswith("```"):
        fix = "Remove the ``` lines that were pasted with it."
    elif "\t" in written:
        fix = "Replace the tabs with spaces."
    elif "escape" in problem or "hexdecimal" in problem:
        fix = "Inside double quotes write a backslash twice, or use single quotes."
    elif "quoted scalar" in context:
        fix = "Close the quote that opens here."
    elif "simple key" in context:
        fix = "Write 'key: value', with a space after the colon, or check the indentation."
    elif "flow" in context:
        fix = f"Close the bracket on line {began}, or put text that starts with one in quotes."
    else:
        fix = (
            "Check the indentation here and on the line above, and put text in quotes if it "
            "holds ': ' or starts with a symbol."
        )
    return line, f"this is not valid YAML ({problem}). {fix}"


@dataclass
class _OpenCollection:
    """A list or map that is still being parsed."""

    node: Node
    anchor: str | None
    size_before: int
    key: Node | None = None
    height: int = 1


class _TreeBuilder:
    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._open: list[_OpenCollection] = []
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # the node, its size and its height
        self._size = 0
        self._aliased = 0
        self._root = Node(source, 0)

    def build(self, text: str) -> Node:
        for event in yaml.parse(text, Loader=_LOADER):
            line = event.start_mark.line + 1 if event.start_mark else 0
            if getattr(event, "tag", None) not in _ALLOWED_TAGS:
                raise _BuildError(line, _UNKNOWN_TAG)
            if isinstance(event, yaml.ScalarEvent):
                self._scalar(event, line)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._start(event, line)
            elif isinstance(event, yaml.CollectionEndEvent):
                self._end()
            elif isinstance(event, yaml.AliasEvent):
                self._alias(event, line)
        return self._root

    def _scalar(self, event: yaml.ScalarEvent, line: int) -> None:
        style = event.style or ""
        typed = event.tag in _DATA_TAGS or (event.tag is None and not style)
        value = resolve_scalar(event.value) if typed else event.value
        node = Node(self._source, line, value, event.value, style, line + (style in ("|", ">")))
        size = 1 + len(event.value) // 100  # long text weighs more, each time that it is repeated
        self._size += size
        if event.anchor:
            self._anchors[event.anchor] = (node, size, 0)
        self._add(node, 0)

    def _start(self, event: yaml.CollectionStartEvent, line: int) -> None:
        self._check_depth(1, line)
        node = Node(self._source, line, [] if isinstance(event, yaml.SequenceStartEvent) else {})
        self._open.append(_OpenCollection(node, event.anchor, self._size))
        self._size += 1

    def _end(self) -> None:
        done = self._open.pop()
        if done.anchor:
            self._anchors[done.anchor] = (done.node, self._size - done.size_before, done.height)
        self._add(done.node, done.height)

    def _alias(self, event: yaml.AliasEvent, line: int) -> None:
        if event.anchor not in self._anchors:
            raise _BuildError(
                line,
                "'*' starts an alias, but no finished anchor has its name. Put text in quotes.",
            )
        node, size, height = self._anchors[event.anchor]
        self._size += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            raise _BuildError(
                line,
                f"the aliases stand for more than the limit of {MAX_ALIASED_VALUES:,} values. "
                "Use fewer aliases within aliases.",
            )
        self._check_depth(height, line)
        self._add(replace(node, line=line), height)

    def _check_depth(self, height: int, line: int) -> None:
        if len(self._open) + height > MAX_NESTING:
            raise _BuildError(line, _TOO_DEEP)

    def _add(self, node: Node, height: int) -> None:
        if not self._open:
            self._add_document(node)
            return
        parent = self._open[-1]
        parent.height = max(parent.height, height + 1)
        if isinstance(parent.node.value, list):
            parent.node.value.append(node)
        elif parent.key is None:
            if node.is_list or node.is_map:
                raise _BuildError(
                    node.line, "a key must be text. Put text that starts with a bracket in quotes."
                )
            parent.key = node
        elif isinstance(parent.node.value, dict):
            node.line = parent.key.line
            _put(parent.node.value, parent.key, node)
            parent.key = None

    def _add_document(self, node: Node) -> None:
        if self._root.is_null:
            self._root = node
        elif not node.is_null:
            raise _BuildError(
                node.line,
                "a second YAML document starts here. Remove the '---', or split the file.",
            )


def _put(entries: dict[str, Node], key: Node, node: Node) -> None:
    name = key.written
    if name == "<<" and not key.style:
        for merged in node.value if isinstance(node.value, list) else [node]:
            for inherited, value in merged.entries("what '<<' merges").items():
                # The style marks the value as one that the map may override.
                entries.setdefault(inherited, replace(value, line=key.line, style="<<"))
    elif name not in entries or entries[name].style == "<<":
        entries[name] = node
    elif not TIGHT_DASH.match(name):  # that typo is reported where a list is expected
        again = f"the key '{name.partition(':')[0]}' is already on line {entries[name].line}."
        if entries[name].plain() == node.plain():
            node.warn(f"{again} Remove one of the two.")
        else:
            node.fail(f"{again} Merge the two; if this starts a new list item, put '- ' before it.")

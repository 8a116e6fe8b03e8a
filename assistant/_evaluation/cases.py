"""Reads test conversations: what the user types, and what must be true after each message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from assistant._project.problems import Placed, Problems, suggest
from assistant._project.readers.files import YAML_SUFFIXES, Files
from assistant._project.readers.nodes import Node
from assistant._project.readers.source_file import open_source

_TEXT_CHECKS = ("bot", "bot_not", "utter", "action")
_SLOT_CHECKS = ("slot_was_set", "slot_was_not_set")
_KINDS = ("user", *_TEXT_CHECKS, *_SLOT_CHECKS)
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T](\d\d?:\d\d(?::\d\d)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?")
_YEARS = range(1971, 2200)  # that every platform's clock can hold, in any time zone


@dataclass(frozen=True)
class Check(Placed):
    kind: str
    subject: str
    value: Any = ...  # of a slot; `...` stands for any but null


@dataclass(frozen=True)
class Exchange(Placed):
    text: str
    checks: list[Check] = field(default_factory=list)


@dataclass(frozen=True)
class Case(Placed):
    name: str
    exchanges: list[Exchange]
    now: datetime | None = None  # at which the clock stands; local time if it has no offset


def has_test_cases(path: Path) -> bool:
    is_yaml = path.suffix.lower() in YAML_SUFFIXES
    return is_yaml and bool(re.search("(?m)^test_cases:", open_source(path, Problems()).text))


def read_cases(paths: Sequence[Path], problems: Problems) -> list[Case]:
    files = Files(problems)
    found = [top for top in paths if files.exists(top, "these test conversations", "--stories")]
    cases = []
    for path in dict.fromkeys(path for top in found for path in files.under(top)):
        if has_test_cases(path):
            root = files.yaml(path)
            now = _now(root)
            cases += [_case(item, now) for item in root.get("test_cases").items("'test_cases'")]
    return cases


def _now(parent: Node) -> datetime | None:
    """Reads the key `now`, if it is there."""
    if "now" not in parent:
        return None
    node = parent.get("now")
    if not (written := _MOMENT.fullmatch(node.written.strip())):
        node.error(
            "'now' must be a date, or a date and a time. Write it as 2027-01-04, "
            "2027-01-04 09:00 or 2027-01-04 09:00+01:00."
        )
        return None
    day, clock, offset = written.groups("")
    hour, _, rest = (clock or "0:00").partition(":")
    try:
        now = datetime.fromisoformat(f"{day} {hour:0>2}:{rest}{offset}")
    except ValueError:
        node.error(
            "'now' is a date or time that does not exist. Write year-month-day, and hours "
            "from 0 to 23, as in 2027-01-31 09:00."
        )
        return None
    if now.year not in _YEARS:
        node.error(f"'now' is out of range. Give a year from {_YEARS[0]} to {_YEARS[-1]}.")
        return None
    return now


def _case(item: Node, default_now: datetime | None) -> Case:
    item.check_keys("a test case", ("test_case", "now", "steps"))
    exchanges: list[Exchange] = []
    for step in item.get("steps").items("'steps'"):
        for kind, node in step.entries("a step").items():
            if kind not in _KINDS:
                advice = suggest(kind, _KINDS, f"Use one of: {', '.join(_KINDS)}.")
                node.error(f"unknown kind of step '{kind}'. {advice}")
            elif kind == "user":
                exchanges.append(Exchange(node.text("'user'") or "", place=node.place))
            elif exchanges:
                exchanges[-1].checks.extend(_checks(kind, node))
            else:
                node.error("there is nothing to check yet. Begin with a 'user' step.")
    if not exchanges:
        item.error("this test case has no message. Add '- user: ...' under 'steps:'.")
    name = item.get("test_case").label("the test case's name") or f"line {item.line}"
    return Case(name, exchanges, _now(item) or default_now, place=item.place)


def _checks(kind: str, node: Node) -> list[Check]:
    checks = []
    for item in node.items(f"'{kind}'") if node.is_list else [node]:
        if kind in _SLOT_CHECKS and item.is_map:
            checks += [Check(kind, *slot, place=item.place) for slot in item.plain().items()]
        else:
            checks.append(Check(kind, item.name(f"the value of '{kind}'") or "", place=item.place))
    return checks

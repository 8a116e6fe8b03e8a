"""Scores the built-in parser on the English examples of Duckling's corpus.

    python benchmarks/duckling_corpus.py PATH_OF_A_DUCKLING_CHECKOUT [--failures]

An example is right if the parser finds one entity, which covers the whole text and has the
corpus's value; a negative example, if it finds none. A hash of each group of examples puts it in
the development half or the held-out half. Work on the parser with the development half only.
"""

import argparse
import hashlib
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from assistant._nlu.quantities.parser import QuantityParser

DIMENSIONS = {
    "Numeral": "number",
    "Ordinal": "ordinal",
    "AmountOfMoney": "amount-of-money",
    "Email": "email",
    "PhoneNumber": "phone-number",
    "Url": "url",
    "Duration": "duration",
    "Time": "time",
    "Distance": "distance",
    "Temperature": "temperature",
    "Volume": "volume",
}
HALVES = ("development", "held out")
ZONE = timezone(timedelta(hours=-2))
NOW = datetime(2013, 2, 12, 4, 30, tzinfo=ZONE)
CURRENCIES = {"Dollar": "$", "Pound": "£", "Unnamed": "unknown"}
# These need options that Rasa never sends (latent matches), or another moment as "now".
SKIPPED = ("latentCorpus", "diffCorpus")

STRING = r'"(?:[^"\\]|\\.)*"'
LIST = rf"\[(?P<texts>(?:\s|,|{STRING})*)\]"
GROUP = re.compile(rf"examples\s*\((?P<head>(?:{STRING}|[^\[\"])*)\)\s*{LIST}")
NEGATIVES = re.compile(rf"xamples\s*=\s*{LIST}")
ATOM = re.compile(rf"{STRING}|-?\d[\d.e]*|\w+")


@dataclass(frozen=True)
class Group:
    row: str
    dimension: str
    locale: str | None
    texts: list[str]
    expected: dict[str, Any] | None  # None for a negative example

    @property
    def half(self) -> str:
        return HALVES[hashlib.sha256("\n".join(self.texts).encode()).digest()[0] % 2]


def unquote(literal: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape[1] or escape[2]:
            return chr(int(escape[1], 16) if escape[1] else int(escape[2]))
        return {"n": "\n", "t": "\t", "&": ""}.get(escape[3], escape[3])

    return re.sub(r"\\(?:x([0-9a-fA-F]+)|(\d+)|(.))", character, literal[1:-1])


def expected_time(kind: str, atoms: list[str]) -> dict[str, Any]:
    if "Holiday" in kind:
        atoms = atoms[:-1]  # its name is not compared
    side = {"After": "from", "Before": "to"}.get(atoms[0])
    numbers = [int(atom) for atom in atoms[bool(side) : -1]]
    if numbers[0] < 1:
        return {"type": "before the year 1, which Python cannot express"}
    moments = [
        datetime(year, month, day, tzinfo=ZONE) + timedelta(hours=h, minutes=m, seconds=s)
        for year, month, day, h, m, s in (numbers[i : i + 6] for i in range(0, len(numbers), 6))
    ]
    ends = [
        {"value": moment.isoformat(timespec="milliseconds"), "grain": atoms[-1].lower()}
        for moment in moments
    ]
    if side:
        return {"type": "interval", side: ends[0]}
    if len(ends) == 2:
        return {"type": "interval", "from": ends[0], "to": ends[1]}
    return {"type": "value", **ends[0]}


def expected_amount(dimension: str, kind: str, unit: str, numbers: list[str]) -> dict[str, Any]:
    if dimension == "amount-of-money":
        unit = CURRENCIES.get(unit, unit if unit.isupper() else unit.lower())
    else:
        unit = unit.lower()
    ends = [{"value": float(number), "unit": unit} for number in numbers]
    if kind == "simple":
        return {"type": "value", **ends[0]}
    sides = {"between": ("from", "to"), "above": ("from",), "under": ("to",)}[kind]
    return {"type": "interval", **dict(zip(sides, ends, strict=True))}


def expected_value(dimension: str, head: str) -> dict[str, Any]:
    kind, *atoms = ATOM.findall(head)
    match dimension:
        case "time":
            return expected_time(kind, atoms)
        case "number" | "ordinal":
            return {"value": float(atoms[0])}
        case "duration":
            return {"value": float(atoms[0]), "unit": atoms[1].lower()}
        case "email" | "phone-number":
            return {"value": unquote(atoms[0])}
        case "url":
            return {"value": unquote(atoms[0]), "domain": unquote(atoms[1])}
    return expected_amount(dimension, kind, atoms[0], atoms[1:])


def read_groups(path: Path, dimension: str) -> Iterator[Group]:
    region = path.parent.name if path.parent.parent.name == "EN" else None
    locale = region and f"en_{region}"
    source = re.sub(rf"({STRING})|--[^\n]*", lambda m: m[1] or "", path.read_text("utf-8"))
    for definition in re.split(r"\n(?=\w)", source):
        if definition.startswith((*SKIPPED, "diffExamples")):
            continue
        for group in GROUP.finditer(definition):
            row = f"{dimension}, holidays" if "Holiday" in group["head"] else dimension
            texts = [unquote(text) for text in re.findall(STRING, group["texts"])]
            yield Group(row, dimension, locale, texts, expected_value(dimension, group["head"]))
        for group in NEGATIVES.finditer(definition):
            for text in re.findall(STRING, group["texts"]):
                yield Group(f"{dimension}, negative", dimension, locale, [unquote(text)], None)


def read_corpus(checkout: Path) -> Iterator[Group]:
    for name, dimension in DIMENSIONS.items():
        for pattern in ("Corpus.hs", "EN/Corpus.hs", "EN/*/Corpus.hs"):
            for path in sorted((checkout / "Duckling" / name).glob(pattern)):
                yield from read_groups(path, dimension)


def agrees(expected: Any, found: Any) -> bool:
    if isinstance(expected, dict):
        return (
            isinstance(found, dict)
            and all(agrees(value, found.get(key)) for key, value in expected.items())
            and all((side in expected) == (side in found) for side in ("from", "to"))
        )
    if isinstance(expected, float):
        return isinstance(found, int | float) and math.isclose(expected, found)
    return bool(expected == found)


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    cli.add_argument("checkout", type=Path, help="a checkout of github.com/facebook/duckling")
    cli.add_argument(
        "--failures", action="store_true", help="list the development half's, and score no other"
    )
    arguments = cli.parse_args()
    groups = list(read_corpus(arguments.checkout))
    if not groups:
        sys.exit(f"{arguments.checkout} has no Duckling/*/EN/Corpus.hs. Give Duckling's checkout.")
    halves = HALVES[:1] if arguments.failures else HALVES
    right: Counter[tuple[str, str]] = Counter()
    total: Counter[tuple[str, str]] = Counter()
    for group in (group for group in groups if group.half in halves):
        parser = QuantityParser([group.dimension], "en", group.locale)
        for text in group.texts:
            found = parser.parse(text, NOW)
            correct = not found
            if group.expected:
                whole = [match.body for match in found] == [text.strip()]
                correct = whole and agrees(group.expected, found[0].value)
            for row in (group.row, "all"):
                right[row, group.half] += correct
                total[row, group.half] += 1
            if arguments.failures and not correct:
                got = [(m.body, {**m.value, "values": ...}) for m in found]
                print(f"{group.row} {group.locale or ''} {text!r}: {got}, not {group.expected}")
    print(f"{'':26}" + "".join(f"{half:>14}" for half in halves))
    for row in [*sorted({row for row, _ in total} - {"all"}), "all"]:
        print(f"{row:26}" + "".join(f"{f'{right[row, h]}/{total[row, h]}':>14}" for h in halves))


if __name__ == "__main__":
    main()

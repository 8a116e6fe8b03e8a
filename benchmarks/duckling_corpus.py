"""Scores the built-in parser on Duckling's corpus: all of its English, and six languages' times.

    python benchmarks/duckling_corpus.py PATH_OF_A_DUCKLING_CHECKOUT [--failures]

Each example has one of four outcomes:

    right    one entity, which covers the whole text and has the corpus's value
    trimmed  the same, but that the entity leaves out a preposition or an article
    wrong    any other entity: one with another value, or for only a part of the text
    missed   no entity

A negative example is right if the parser finds nothing, and else wrong. The parser is asked only
for the example's dimension. Of a time, the first candidate and its grain are compared, and not a
holiday's name. The examples that the corpus gives a holiday's name have rows of their own. Left
out are those that need latent matches or another moment as "now".

A hash of each group of examples with one value puts it in the development half or the held-out
half. Work on the parser with the development half only.
"""

import argparse
import hashlib
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from assistant._nlu.quantities.parser import QuantityParser
from assistant._nlu.quantities.values import DucklingMatch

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
# By language, the prepositions and articles that a "trimmed" entity may leave out.
FUNCTION_WORDS = {
    "en": "a an the at on in of for",
    "es": "el la los las a al en de del para por",
    "fr": "le la les l à au aux en de du d pour",
    "de": "der die das den dem am um im in an zum zur für",
    "pt": "o a os as à às ao em no na de do da para",
    "it": "il lo la l i le a al alle all in nel di del per",
    "nl": "de het op om in van voor",
}
OUTCOMES = ("right", "trimmed", "wrong", "missed")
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
    locale: str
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
    moments = [  # the corpus writes a year with 0 for its month and day
        datetime(year, month or 1, day or 1, tzinfo=ZONE) + timedelta(hours=h, minutes=m, seconds=s)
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


def read_groups(path: Path, dimension: str, locale: str) -> Iterator[Group]:
    name = f"{locale[:2]} {dimension}"
    source = re.sub(rf"({STRING})|--[^\n]*", lambda m: m[1] or "", path.read_text("utf-8"))
    for definition in re.split(r"\n(?=\w)", source):
        if definition.startswith((*SKIPPED, "diffExamples")):
            continue
        for group in GROUP.finditer(definition):
            row = f"{name}, holidays" if "Holiday" in group["head"] else name
            texts = [unquote(text) for text in re.findall(STRING, group["texts"])]
            yield Group(row, dimension, locale, texts, expected_value(dimension, group["head"]))
        for group in NEGATIVES.finditer(definition):
            for text in re.findall(STRING, group["texts"]):
                yield Group(f"{name}, negative", dimension, locale, [unquote(text)], None)


def read_corpus(checkout: Path) -> Iterator[Group]:
    for name, dimension in DIMENSIONS.items():
        folder = checkout / "Duckling" / name
        for path in folder.glob("Corpus.hs"):
            yield from read_groups(path, dimension, "en")
        for language in FUNCTION_WORDS if dimension == "time" else ["en"]:
            for path in sorted((folder / language.upper()).rglob("Corpus.hs")):
                locale = "_".join([language, *path.relative_to(folder).parts[1:-1]])
                yield from read_groups(path, dimension, locale)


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


def outcome(group: Group, text: str, found: list[DucklingMatch]) -> str:
    if group.expected is None:
        return "wrong" if found else "right"
    if not found:
        return "missed"
    if len(found) > 1 or not agrees(group.expected, found[0].value):
        return "wrong"
    if found[0].body == text.strip():
        return "right"
    left_out = re.findall(r"\w+", f"{text[: found[0].start]} {text[found[0].end :]}".lower())
    is_trimmed = left_out and set(left_out) <= set(FUNCTION_WORDS[group.locale[:2]].split())
    return "trimmed" if is_trimmed else "wrong"


def print_table(half: str, counts: dict[str, Counter[str]]) -> None:
    print(f"\n{half:30}{'examples':>9}" + "".join(f"{name:>14}" for name in OUTCOMES))
    for row, count in sorted(counts.items()):
        cells = (f"{count[name]} {count[name] / count.total():6.1%}" for name in OUTCOMES)
        print(f"{row:30}{count.total():9}" + "".join(f"{cell:>14}" for cell in cells))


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
    for half in HALVES[:1] if arguments.failures else HALVES:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for group in (group for group in groups if group.half == half):
            parser = QuantityParser([group.dimension], group.locale, None)
            for text in group.texts:
                found = parser.parse(text, NOW)
                result = outcome(group, text, found)
                counts[group.row][result] += 1
                if group.locale.startswith("en"):
                    counts["en, all"][result] += 1
                if arguments.failures and result != "right":
                    got = [(m.body, {**m.value, "values": ...}) for m in found]
                    label = f"{result}: {group.row} {group.locale[3:]}"
                    print(f"{label} {text!r}: {got}, not {group.expected}")
        print_table(half, counts)


if __name__ == "__main__":
    main()

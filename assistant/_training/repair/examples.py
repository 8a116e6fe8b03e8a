"""Reads the model-written files in `texts/`, and fills their placeholders with values."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from assistant._project.model.config import language_code
from assistant._project.model.nlu_data import Annotation, Example
from assistant._repair.model import NAME_TYPES
from assistant._repair.words import normalised
from assistant._training.nlu.bundled_texts import bundled_texts

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_BARE_NAMES = 40  # of each type


@cache
def read_sections(name: str) -> dict[str, list[str]]:
    """The lines under each heading of a file, or none if there is no such file."""
    path, heading = files(__package__).joinpath(f"texts/{name}.txt"), ""
    sections = defaultdict(list)
    for line in path.read_text("utf-8").splitlines() if path.is_file() else ():
        if line.startswith("# "):
            heading = line[2:]
        elif line and not line.startswith("//"):
            sections[heading].append(line)
    return dict(sections)


def word_lists(language: str) -> dict[str, list[str]]:
    """The language's function words and phrases, first names and common words, all normalised."""
    listed = read_sections(f"words.{language}") or read_sections("words.en")
    lists = {name: ",".join(lines).split(",") for name, lines in listed.items()}
    lists |= {name: " ".join(lines).split() for name, lines in read_sections("names").items()}
    lists["common"] = " ".join(bundled_texts("common")).split()
    return {name: [*map(normalised, phrases)] for name, phrases in lists.items()}


def _templates(language: str) -> Iterator[tuple[str, str]]:
    """English serves every language, through a multilingual encoder."""
    for code in dict.fromkeys(["en", language]):
        for act, lines in read_sections(f"acts.{code}").items():
            yield from ((act, line) for line in lines)


def _filled(template: str, act: str, rng: random.Random) -> Example:
    values, text, marks = read_sections("values"), "", []
    for index, piece in enumerate(_PLACEHOLDER.split(template)):
        if index % 2:
            kind, piece = piece, rng.choice(values[piece])
            marks.append(Annotation(kind, len(text), len(text) + len(piece), piece))
        text += piece
    return Example(text, act, tuple(marks))


@cache
def act_examples(language: str) -> list[Example]:
    """One clause for each line, labelled with its act. Each run gives the same, for the cache."""
    examples = [_filled(line, act, random.Random(line)) for act, line in _templates(language)]
    rng = random.Random(0)
    bare = [f"{{{kind}}}" for kind in read_sections("values")]
    return examples + [_filled(template, "inform", rng) for template in bare * 6]


@cache
def name_examples(language: str) -> list[Example]:
    """More messages with names, some of them with a second clause."""
    templates, rng = list(_templates(language)), random.Random(0)
    named = [line for _, line in templates if set(_PLACEHOLDER.findall(line)) & set(NAME_TYPES)]
    others = [line for act, line in templates if act in ("yes", "no", "filler", "request")]
    examples = []
    for line in named + [f"{{{kind}}}" for kind in NAME_TYPES] * _BARE_NAMES:
        other = rng.choice(others if rng.random() < 0.7 else named).rstrip("?")
        shape = rng.choice(
            ["{0}", "{0}", "{0}.", "{1}, {2}.", "{1}. {0}", "{0}. {1}.", "{0} and {3}"]
        )
        text = shape.format(_capitalised(line), _capitalised(other), line, other)
        examples.append(_filled(text.replace("?.", "?"), "inform", rng))
    return examples


def built_in_texts(locale: str) -> list[str]:
    language = language_code(locale)
    return [example.text for example in act_examples(language) + name_examples(language)]


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
